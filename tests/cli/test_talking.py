import io
import json

import pytest

from tests.standin.server import completion


@pytest.fixture
def chat(run, nora_file, server, monkeypatch):
    def chat(typed, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return run("chat", nora_file, "--model", "openai:x", "--base-url", server.url, *flags)

    return chat


def test_recall_prints_dates_and_ages(run, nora_file):
    printed = "event-1 1994-07-02, age 8 event I nearly drowned swimming at Mullaghmore."
    assert run("recall", nora_file, "swimming", "-k", 1) == (0, printed, "")
    assert run("recall", nora_file, "swimming", "--until", 20) == (0, printed, "")
    assert "(thinks: Not the van.)" in run("recall", nora_file, "--kind", "episode", "--full")[1]


def test_recall_as_json_is_a_list_of_records_with_scores(run, nora_file, nora):
    best, other = json.loads(run("recall", nora_file, "swimming", "--json")[1])
    assert best == best | nora.memories[1].model_dump(mode="json")
    assert best["score"] > other["score"] > 0
    assert run("recall", nora_file, "quarks", "--json") == (
        0,
        "[]",
        "No memory is relevant to that.",
    )


@pytest.mark.parametrize("arguments", [["recall", "bees"], ["chat"], ["show", "--html", "x.html"]])
def test_a_missing_life_is_one_message(run, arguments):
    message = "Error: Cannot read gone.json: No such file or directory."
    assert run(arguments[0], "gone.json", *arguments[1:]) == (2, "", message)


def test_chat_streams_keeps_the_conversation_and_shows_what_it_recalls(chat, server):
    code, answers, notes = chat(
        "Ever nearly drowned?\n\nsoda bread\n/quit\nunread\n", "--show-recall"
    )
    assert (code, answers.count("Nora: I ")) == (0, 2)
    assert "synthetic person" in notes
    assert "recalls 1994-07-02, age 8: I nearly drowned" in notes
    assert all(body["stream"] for body in server.requests)
    said = [m["content"] for m in server.requests[-1]["messages"] if m["role"] == "user"]
    assert (said[0], len(said)) == ("Ever nearly drowned?", 2)


def test_an_answer_stays_text(chat, server):
    server.intercept = lambda body: (
        200,
        completion(body, "<think>Be brief.</think>\n[red]Hi[/] \x1b[2Jthere :smile:"),
    )
    assert chat("Hello\n")[:2] == (0, "Nora: [red]Hi[/] [2Jthere :smile:")


def test_a_rejected_key_is_one_message(chat, server):
    server.intercept = lambda _: (401, {"error": {"message": "no"}})
    code, _, message = chat("Hello\n")
    assert (code, "rejected the key (401)" in message) == (1, True)


def test_show_writes_a_page_but_never_over_a_life(run, nora_file, tmp_path):
    assert run("show", nora_file, "--html", "nora.html") == (0, "nora.html", "")
    assert "Mullaghmore" in (tmp_path / "nora.html").read_text("utf-8")
    before = nora_file.read_bytes()
    assert run("show", nora_file, "--html", nora_file)[0] == 2
    assert run("show", nora_file, "--html", "no/folder.html")[0] == 2
    assert nora_file.read_bytes() == before


def test_an_empty_answer_is_reported(chat, server):
    server.intercept = lambda body: (200, completion(body, "<think>Hm"))
    code, answers, message = chat("Hello\n")
    assert (code, answers, "empty answer" in message) == (1, "", True)
