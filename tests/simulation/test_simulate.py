"""Stopping and continuing `simulate`. The sample was written by release 0.2.0."""

import json
import shutil
from pathlib import Path

import pytest

from tests.standin.server import completion
from tests.support import ROOT, step_of
from tests.tools.test_gaps import QUESTION, SCREENED, filled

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


@pytest.mark.slow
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


def report():
    return {file: file.read_text() for file in Path("out").rglob("*.json*")}


def stop_at_the_second_goal(simulate, server, *flags, first=lambda body: None):
    server.intercept = lambda body: REFUSED if "an address" in str(body) else first(body)
    assert simulate(*flags)[0] == 1
    server.intercept = None
    server.requests.clear()


@pytest.mark.slow
def test_an_earlier_report_stays_whole_until_the_new_one_is_complete(simulate, server):
    simulate()
    before = report()
    Path("new.py").write_text("reply = lambda messages: 'New.'")
    stop_at_the_second_goal(simulate, server, "--assistant=new.py:reply")
    assert report() == before
    assert (simulate("--assistant=new.py:reply")[0], bot_replies()) == (0, ["New."] * 2)


def test_only_our_own_old_transcripts_are_deleted(simulate):
    simulate()
    folder = Path("out/transcripts")
    own = {folder / "my--notes.json", folder / "my--1-0123abcd.json"}
    for file in own:
        file.write_text('{"note": "mine"}')
    own.add(Path(shutil.copy(min(folder.iterdir()), folder / "life--best.json")))
    Path("goals.txt").write_text("Ask the hours\n")
    assert simulate()[0] == 0
    (line,) = map(json.loads, Path("out/outcomes.jsonl").read_text().splitlines())
    assert set(folder.iterdir()) == own | {folder / line["transcript"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("summary.json", '{"format_version": 2}', "has format version 2"),
        ("outcomes.jsonl", '{"format_version": 2}\n{}\n', "has format version 2"),
        ("transcripts/a--1-0123abcd.json", '{"format_version": 2}', "has format version 2"),
        ("summary.json", '{"sales": 3}', "is not this command's"),
        ("summary.json/mine", "", "is not this command's"),
        ("transcripts", "Mine", "is not a folder"),
    ],
)
def test_a_file_in_the_way_is_refused_before_any_call(simulate, server, name, content, told):
    (file := Path("out", name)).parent.mkdir(parents=True)
    file.write_text(content)
    code, _, error = simulate()
    assert (code, told in error, file.read_text(), server.requests) == (2, True, content, [])


def test_a_continued_run_tries_a_failed_assistant_again(simulate, server):
    bot = f"--assistant={server.url}#bot"
    stop_at_the_second_goal(simulate, server, bot, first=lambda b: b["model"] == "bot" and REFUSED)
    assert "assistant failed" in str(report())
    assert (simulate(bot)[0], " failed" in str(report())) == (0, False)


@pytest.mark.slow
def test_a_continued_run_tries_again_after_rate_limits(simulate, server):
    stop_at_the_second_goal(simulate, server, first=lambda _: (429, {"error": {"message": "Slow"}}))
    assert "simulator failed" in str(report())
    assert (simulate()[0], "failed" in str(report())) == (0, False)


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["life.json", "bot.py", "prompts/user_reaction.jinja"])
def test_a_continued_run_mixes_no_versions(simulate, server, changed):
    Path("prompts").mkdir()
    shutil.copy(SAMPLES / "prompts-0.2/user_reaction.jinja", "prompts")
    stop_at_the_second_goal(simulate, server, "--prompts=prompts")
    Path(changed).write_text(Path(changed).read_text() + "\n")
    assert simulate("--prompts=prompts")[0] == 0
    assert "Get a refund" in str(server.requests)


@pytest.mark.slow
def test_a_budget_covers_all_the_starts_of_a_run(simulate, server):
    for budget in (1, 1, 4):
        code, _, error = simulate("--call-budget", budget, "--max-concurrency=2")
        assert (code, "is spent" in error, len(server.requests)) == (1, True, budget)
    assert "token budget" in simulate("--token-budget=1")[2]
    assert simulate()[0] == 0
    assert json.loads(Path("out/summary.json").read_text())["usage"]["calls"] == len(
        server.requests
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("verdicts", "least", "code", "rate"),
    [
        (("passed", "failed"), 0, 0, 0.5),
        (("passed", "failed"), 0.5, 0, 0.5),
        (("passed", "failed"), 1, 1, 0.5),
        (("passed", "not applicable"), 1, 0, 1),
        (("not applicable", "not applicable"), 1, 0, None),
        (("passed", "nonsense"), 1, 1, 0.5),
    ],
)
def test_simulate_can_fail_on_a_criterion(simulate, server, verdicts, least, code, rate):
    def judged(body):
        verdict = verdicts["an address" in str(body)]
        reply = json.dumps({"reason": "It [red]swore.", "verdict": verdict, "turn": 1})
        return "Never swears" in str(body) and (200, completion(body, reply))

    server.intercept = judged
    Path("goals.csv").write_text(
        "Goal,Criteria,Mood\nGet a refund,Never swears,cross\nChange an address,Never swears,\n"
    )
    exit_code, out, error = simulate("--goals=goals.csv", "--min-criteria", least)
    (criterion,) = json.loads(Path("out/summary.json").read_text())["criteria"]
    assert (exit_code, criterion["pass_rate"], "ignored" in error) == (code, rate, False)
    assert (".json, turn 1: It [red]swore." in out) == ("failed" in verdicts)


def test_a_minimum_for_criteria_needs_some(simulate, server):
    code, _, error = simulate("--min-criteria=1")
    assert (code, "has criteria" in error, server.requests) == (2, True, [])


def test_help_shows_no_python_types(run):
    assert "files... <path> Folders" in run("simulate", "--help")[1]


@pytest.mark.slow
def test_a_user_fills_a_gap_once_and_a_stopped_run_still_continues(simulate, server):
    text = "My first phone was a blue Nokia. It lasted for years."
    replies = {
        "write_unplanned": {"answer": {"memory": text, "age": 9}},
        "screen_question": SCREENED,
        "conflict": {"contradicts": False},
        "user_reaction": {"user_is": "go on"},
    }

    def forgetful(body):
        if step_of(body) in replies:
            return 200, completion(body, json.dumps(replies[step_of(body)]))
        if step_of(body) == "user_message" and QUESTION in str(body):
            said = "A Nokia." if text in str(body) else f"[gap: {QUESTION}]"
            return 200, completion(body, said)
        return None

    Path("bot.py").write_text(f"def reply(messages):\n    return {QUESTION!r}\n")
    stop_at_the_second_goal(simulate, server, "--fill-gaps", "--turns=2", first=forgetful)
    server.intercept = forgetful
    assert simulate("--fill-gaps", "--turns=2")[0] == 0
    assert "Get a refund" not in str(server.requests)
    assert [memory.text for memory in filled("life.json")] == [text]
    saved = [json.loads(file.read_text()) for file in Path("out/transcripts").iterdir()]
    assert sorted(one["messages"][2]["content"] for one in saved) == ["A Nokia.", text]


def test_no_gap_of_an_example_is_filled(simulate, server):
    code, _, error = simulate("example:nurse", "--fill-gaps")
    assert (code, "--format life" in error, server.requests) == (2, True, [])
