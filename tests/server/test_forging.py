from threading import Event

import pytest

from memoryforge_graph import Life
from tests.server.conftest import ANSWER, answering, serving, wait_for
from tests.support import SCIENTIST

REQUEST = {"brief": SCIENTIST, "detail": "quick"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lives").mkdir()
    return tmp_path / "lives"


def begin(served, **changes):
    return served.http.post("/api/forgings", json=REQUEST | changes).json()["id"]


def job_when(served, id, condition):
    def look():
        job = served.http.get("/api/forging", params={"id": id}).json()
        return condition(job) and job

    return wait_for(look)


def test_nothing_is_forged_without_the_flag_or_a_folder(serve, nora_file, run):
    response = serve().http.post("/api/forgings", json=REQUEST)
    assert (response.status_code, "--forge" in response.text) == (403, True)
    assert list(nora_file.parent.iterdir()) == [nora_file]
    assert "--forge needs a folder" in run("serve", nora_file, "--forge")[2]


@pytest.mark.slow
def test_a_life_continues_after_a_restart_and_is_then_served(model, folder):
    go = Event()

    def hold_after_the_first_memory(_):
        if any('"memory"' in journal.read_text() for journal in folder.glob(".*.forging")):
            go.wait(60)

    model.intercept = hold_after_the_first_memory
    with serving([folder], model.url, forges=True) as served:
        id = begin(served)
        before = job_when(served, id, lambda job: "'memory'" in str(job["written"]))["written"]
    assert not list(folder.glob("*.json"))
    first = model.requests[0]
    with serving([folder], model.url, forges=True) as served:
        assert job_when(served, id, bool)["written"][: len(before)] == before
        model.intercept = None
        go.set()
        job_when(served, id, lambda job: job["state"] == "done")
        model.intercept = answering
        assert served.ask(model=id).choices[0].message.content == ANSWER
    assert [file.name for file in folder.iterdir()] == [f"{id}.json"]
    assert Life.load(folder / f"{id}.json").brief == SCIENTIST
    assert model.requests.count(first) == 1


@pytest.mark.slow
def test_failed_lives_say_why_and_can_be_continued_or_discarded(serve, model, folder):
    model.intercept = lambda _: (401, {"error": {"message": "No."}})
    served = serve(folder, forges=True)
    for wrong in ({"brief": " "}, {"brief": "x" * 20_001}, {"detail": "huge"}):
        assert served.http.post("/api/forgings", json=REQUEST | wrong).status_code == 400
    ids = [begin(served, brief=f"../../{SCIENTIST}") for _ in range(5)]
    assert served.http.post("/api/forgings", json=REQUEST).status_code == 429
    assert "rejected the key" in job_when(served, ids[-1], lambda job: job["error"])["error"]
    model.intercept, sent = lambda _: "never answer", len(model.requests)
    served.http.post("/api/forging", params={"id": ids[0]})
    wait_for(lambda: len(model.requests) > sent)
    for id in ids:
        assert served.http.delete("/api/forging", params={"id": id}).status_code == 204
    wait_for(lambda: not list(folder.iterdir()))
    assert served.http.delete("/api/forging", params={"id": "../nora"}).status_code == 404


def test_a_damaged_journal_is_named_and_left(serve, folder, caplog):
    (folder / ".baker.forging").write_text('{"brief": "a bak')
    assert serve(folder, forges=True).http.get("/api/lives").json()["unfinished"] == []
    assert ".baker.forging is damaged" in caplog.text
    assert (folder / ".baker.forging").exists()
