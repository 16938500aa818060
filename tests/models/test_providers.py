"""What holds for every provider, each through its own LangChain class."""

import socket
from types import SimpleNamespace

import pytest

from memoryforge_graph.errors import ModelError, ServiceError, UnusableError
from memoryforge_graph.models.specs import open_model
from tests.models.providers import (
    FLOOR,
    KEY,
    PROMPT,
    PROVIDERS,
    as_it_is,
    each_provider,
    ending,
    error,
    first,
    model_for,
    settings_for,
)
from tests.standin.dialects import limit_of
from tests.standin.server import DRIP, DROP, HANG
from tests.support import calls_of, errors, served

pytestmark = [pytest.mark.faults, pytest.mark.usefixtures("keys"), each_provider]


def test_it_forges_a_life_and_only_a_users_own_server_is_sent_schemas(server, provider):
    settings, bodies = settings_for(provider, server), []
    server.intercept = bodies.append
    assert type(open_model(*settings.values()).chat).__name__ == PROVIDERS[provider][2]
    life = served(server, "a child of 6", **settings)
    assert errors(life) == []
    assert calls_of(life) == len(bodies)
    assert KEY not in life.model_dump_json()
    assert all(2000 < limit_of(body) <= 6000 for body in bodies)
    assert ("input" in server.requests[0]) == (provider == "responses")
    assert not any(body.get("tools") for body in server.requests)
    formats = [body["response_format"] for body in bodies if "response_format" in body]
    if provider in ("compatible", "ollama"):
        assert {"schema" in form["json_schema"] for form in formats} == {True}
    else:
        json_mode = set() if provider in ("anthropic", "openrouter") else {"json_object"}
        assert {form.get("type") for form in formats} == json_mode


def test_passing_faults_are_retried_by_us_alone(server, provider, caplog):
    first(server, *(error(status, "Later") for status in (429, 500, 503, 529)), DROP)
    assert model_for(provider, server).ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert (len(server.requests), caplog.text.count("Trying again")) == (6, 5)


@pytest.mark.parametrize("silence", [HANG, DRIP])
def test_a_reply_that_never_comes_is_given_up_on(server, provider, silence):
    first(server, silence)
    assert model_for(provider, server, timeout=0.3).ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert len(server.requests) >= 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(401, f"Bad key {KEY}"), r"rejected the key.*Bad key \*\*\*"),
        (error(403, "Not for you"), "refused access"),
        (error(404, "No such model"), "was not found"),
        (error(400, "Your credit balance is too low"), "out of quota"),
        (error(402, "Pay"), "out of quota"),
    ],
)
def test_a_lasting_fault_is_not_retried(server, provider, answer, cause):
    first(server, answer)
    with pytest.raises(ServiceError, match=f"a_step.*{cause}"):
        model_for(provider, server).ask_json(PROMPT, FLOOR)
    assert len(server.requests) == 1


def test_a_cut_off_reply_is_asked_for_again_with_more_room(server, provider):
    first(server, ending('{"floor": 2}', "length"), None, ending("I went to the", "length"))
    model = model_for(provider, server)
    model.ask_json(PROMPT, FLOOR)
    assert "cut off" in str(server.requests[1])
    assert "went to the" not in model.speak(PROMPT)


def test_half_a_reply_from_a_content_filter_stops_the_run(server, provider):
    first(server, ending('{"floor": 2}', "content_filter"))
    with pytest.raises(UnusableError, match=r"a_step.*provider's content filter"):
        model_for(provider, server).ask_json(PROMPT, FLOOR)


@pytest.mark.filterwarnings("ignore:.*is not a valid")
def test_a_reason_for_finishing_that_is_not_known_is_retried_and_then_named(server, provider):
    server.intercept = ending("I went to the", "out_of_coffee")
    with pytest.raises(ModelError, match=r"no whole reply.*out_of_coffee"):
        model_for(provider, server).write(PROMPT)
    assert len(server.requests) == 9


@pytest.mark.parametrize(
    "body", [{}, {"choices": []}, {"error": {"message": "Upstream is down"}}, "<html>", "null", ""]
)
def test_a_200_that_holds_no_reply_is_retried(server, provider, body):
    first(server, as_it_is(body), None, as_it_is(body))
    model = model_for(provider, server)
    assert model.ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert model.write(PROMPT)
    assert len(server.requests) == 4


def test_an_address_where_nothing_listens_is_given_up_on_early(provider, caplog):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        nowhere = SimpleNamespace(server_port=unheard.getsockname()[1])
        with pytest.raises(ModelError, match="cannot be reached"):
            model_for(provider, nowhere).ask_json(PROMPT, FLOOR)
    assert caplog.text.count("Trying again") == 2
