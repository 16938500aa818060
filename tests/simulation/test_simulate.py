"""Stopping and continuing `simulate`. The sample was written by release 0.2.0."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT

SAMPLES = ROOT / "tests/samples"
FIRST, SECOND = "Said by the first bot.", "Said by the second bot."
REFUSED = (401, {"error": {"message": "No"}})


@pytest.fixture
def simulate(run, server, monkeypatch):
    monkeypatch.syspath_prepend(".")
    shutil.copy(SAMPLES / "format-1.json", "life.json")
    Path("goals.txt").write_text("Get a refund\nChange an address\n")
    Path("bot.py").write_text(f"def reply(messages):\n    return {SECOND!r}\n")
    model = ("--model=openai:stand-in", "--base-url", server.url, "--max-concurrency=1")
    flags = ("--goals=goals.txt", "--assistant=bot.py:reply", "--turns=1", "-o", "out", *model)
    return lambda *more: run("simulate", "life.json", *flags, *more)


def bot_replies():
    files = sorted(Path("out/transcripts").iterdir())
    return [json.loads(file.read_text())["messages"][1]["content"] for file in files]


@pytest.mark.parametrize(("seed", "first"), [(0, FIRST), (1, SECOND)])
def test_a_stopped_run_of_release_0_2_continues_with_the_same_settings(simulate, seed, first):
    shutil.copytree(SAMPLES / "replies-0.2/stopped-simulation", "out")
    assert simulate("--seed", seed)[0] == 0
    assert bot_replies() == [first, SECOND]
    assert not Path("out/simulation.unfinished").exists()


def test_a_stopped_run_repeats_no_finished_conversation(simulate, server):
    server.intercept = lambda body: "an address" in str(body) and REFUSED
    assert (simulate()[0], bot_replies()) == (1, [SECOND])
    server.intercept = None
    server.requests.clear()
    assert (simulate()[0], bot_replies()) == (0, [SECOND] * 2)
    assert "Get a refund" not in str(server.requests)


def test_each_file_has_a_version_and_a_newer_stopped_run_is_left_alone(simulate):
    simulate()
    saved = [file.read_text() for file in Path("out").rglob("*.json")]
    saved += Path("out/outcomes.jsonl").read_text().splitlines()
    assert [json.loads(text)["format_version"] for text in saved] == [1] * 5
    Path("out/simulation.unfinished").write_text('{"format_version": 2}\n')
    code, _, error = simulate()
    assert (code, "has format version 2" in error, bot_replies()) == (2, True, [SECOND] * 2)


def test_an_assistant_that_always_refuses_is_a_failure_with_its_cause(simulate, server):
    server.intercept = lambda body: body["model"] == "bot" and REFUSED
    code, out, error = simulate(f"--assistant={server.url}#bot")
    assert (code, "Success" in out) == (1, False)
    assert "401" in error
    assert "The assistant failed in every conversation" in error


def test_a_column_of_the_goals_that_is_not_read_is_named(simulate):
    Path("goals.csv").write_text("goal,order number,private zip\nGet a refund,A-17,00501\n")
    code, _, error = simulate("--goals=goals.csv")
    assert (
        code,
        'ignored: order_number. For the user to know one, put "private"' in " ".join(error.split()),
    ) == (0, True)
