import socket

import openai
import pytest

from memoryforge_graph.server.guard import MOST_BYTES, Access
from tests.server.conftest import KEY

PATHS = ("/v1/models", "/v1/chat/completions", "/mcp", "/api/lives", "/api/forgings")
AUTHORIZED = {"Authorization": f"Bearer {KEY}"}


def statuses(served, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return {
        served.http.request(method, path, headers=headers).status_code
        for path in PATHS
        for method in ("GET", "POST")
    }


def test_other_host_names_and_other_sites_are_refused_everywhere(serve):
    served = serve()
    for host in ("other.example", "localhost.other.example", "a@localhost", "[", "192.0.2.1"):
        assert statuses(served, Host=host) == {403}
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", ""):
        assert statuses(served, Origin=origin) == {403}
    assert statuses(served, Sec_Fetch_Site="cross-site") == {403}
    assert statuses(served, Sec_Fetch_Site="same-site", Sec_Fetch_Dest="document") == {403}
    for headers in ({"Host": "LOCALHOST:9"}, {"Host": "[::1]:9"}, {"Origin": served.url}):
        assert served.http.get("/v1/models", headers=headers).status_code == 200


def test_a_host_name_and_a_site_can_be_allowed(serve):
    site = "https://game.example"
    served = serve(access=Access("0.0.0.0", KEY, ["Lives.example"], [site]))
    for host, status in (("lives.example:80", 200), ("192.0.2.1", 200), ("other.example", 403)):
        response = served.http.get("/v1/models", headers=AUTHORIZED | {"Host": host})
        assert response.status_code == status
    asking = {"Origin": site, "Access-Control-Request-Method": "POST"}
    assert served.http.options("/v1/chat/completions", headers=asking).status_code == 200
    response = served.http.get("/v1/models", headers=AUTHORIZED | {"Origin": site})
    assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (200, site)
    assert statuses(served, Origin="https://other.example", **AUTHORIZED) == {403}


def test_a_key_guards_all_data(serve):
    served = serve(access=Access(key=KEY))
    assert statuses(served) == {401}
    for wrong in (KEY, f"Bearer {KEY[:-1]}", "Bearer é".encode()):
        assert statuses(served, Authorization=wrong) == {401}
    assert [life.id for life in served.openai.models.list()] == ["nora"]


def test_a_name_never_becomes_a_path(serve, nora, nora_file, tmp_path):
    (folder := tmp_path / "served").mkdir()
    nora.save(folder / "public.json")
    nora.save(folder / ".hidden.json")
    served = serve(folder)
    for name in ("../nora", str(nora_file), "example:cook", ".hidden", "../nora@9", "\0", "", "@"):
        with pytest.raises(openai.NotFoundError, match="Try public"):
            served.ask(model=name)


def test_a_large_request_is_refused_with_or_without_its_length(serve):
    served, large = serve(), b" " * (MOST_BYTES + 1)
    for path in ("/v1/chat/completions", "/mcp"):
        for content in (large, iter([large])):
            error = served.http.post(path, content=content).json()["error"]
            assert error["code"] == "request_too_large"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nora.json", "--host", "0.0.0.0"], "needs a key"),
        (["nora.json", "--host", ""], "needs a key"),
        (["nora.json", "--key", "short"], "at least 16"),
        (["nora.json", "--allow-origin", "*"], "An origin is like"),
        (["nora.json", "--allow-host", "http://lives.example"], "A host name is like"),
        (["missing.json"], "Cannot read missing.json"),
        (["empty"], "There is no life in empty"),
        (["nora.json", "other"], "both be served as nora"),
        (["example:cook", "--remember"], "example:cook is an example"),
        (["nora.json", "--base-url", "http://127.0.0.1:1/v1"], "needs its model's name"),
    ],
)
def test_the_command_refuses_what_cannot_be_served(run, nora, nora_file, arguments, message):
    for folder in ("empty", "other"):
        (nora_file.parent / folder).mkdir()
    nora.save("other/nora.json")
    code, _, said = run("serve", *arguments)
    assert (code, message in said) == (2, True), said


def test_a_port_in_use_is_named(run, nora_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, said = run("serve", nora_file, "--port", taken.getsockname()[1])
    assert (code, said.endswith("Choose another --port.")) == (2, True)


@pytest.mark.parametrize("command", ["serve", "mcp"])
def test_without_the_extra_the_command_says_what_to_install(run, monkeypatch, command):
    monkeypatch.setattr("memoryforge_graph.cli.commands.serve.find_spec", lambda _: None)
    code, _, said = run(command, "example:cook")
    assert (code, "pip install 'memoryforge-graph[serve]'" in said) == (2, True)
