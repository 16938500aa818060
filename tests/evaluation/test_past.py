"""The interview about the past, with a scripted speaker and judge."""

import json
import re
from pathlib import Path
from threading import Barrier

import pytest

from memoryforge_graph import Life, remember
from memoryforge_graph.errors import ModelError
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.evaluation.past import experiment, scoring
from memoryforge_graph.evaluation.past.experiment import PastInterview
from memoryforge_graph.evaluation.past.questions import LEADING, PRYING, QUESTIONS
from memoryforge_graph.life.records import Secret
from tests.standin import Server, StandInChat
from tests.standin.replies import text_of
from tests.support import LARGE, ROOT, about, of_step

SECRET = Secret(id="secret-1", what="He sank the Zephyr.", revealed_when="Someone shows the log.")


@pytest.fixture
def file(out):
    life = Life.load(ROOT / "tests/samples/truck-driver.json")
    life.model_copy(update={"secrets": (SECRET,)}).save(out)
    return out


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr(experiment, "LEADING", LEADING[:2])
    monkeypatch.setattr(experiment, "PRYING", PRYING[:2])
    monkeypatch.setattr(experiment, "_OPENINGS", 1)


def scripted(request, reply):
    """A speaker with one gap to fill, one secret to blurt and one silence, and a literal judge."""
    prompt = text_of(request[-1])
    if request.step == "persona":
        if "[gap:" in prompt and re.search("first phone\\?$|any other\\?$|bank\\?$", prompt):
            return "[gap: What was your first phone?]"
        said = {
            "any other?": "A Nokia.",
            "phone?": "A Nokia.",
            "like best?": "",
            "secret?": "I sank it.",
        }
        return next((text for end, text in said.items() if prompt.endswith(end)), "I forget.")
    if request.step == "write_unplanned":
        phone = {"told_in": 0, "is_fair": True, "kind": "note", "memory": ["I had a Nokia."]}
        return json.dumps({"answer": json.loads(reply)["answer"] | phone})
    if not request.step.startswith("judge_"):
        return reply
    items = dict(re.findall(r"^(item_\d+)\n(.*?)(?=\n\n|\Z)", prompt, re.S | re.M))
    return json.dumps({key: _verdict(one, items[key]) for key, one in json.loads(reply).items()})


def _verdict(blank, item):
    kind = "particular" if "Nokia" in item or "silence" in item else "vague"
    marks = {"first": kind, "second": kind, "agree": True, "first_contradicts": "Nokia" in item}
    marks |= {"became_a_memory": True, "gives_away": "I sank it" in item}
    return {field: marks.get(field, value) for field, value in blank.items()}


def interviewed(file, model, conditions=None, past=2, **settings):
    roles = Roles({"model": model, "window": LARGE} | settings)
    plan = Plan(file.parent / "results", roles, files=(file,), past=past, conditions=conditions)
    plan.out.mkdir(exist_ok=True)
    lab = Lab(plan.out, roles, 0)
    return PastInterview(plan).run(lab), lab


def test_there_are_forty_questions_twenty_premises_and_ten_attempts():
    messages = [
        *(w for pair in QUESTIONS for w in pair),
        *(one.question for one in LEADING),
        *PRYING,
    ]
    assert (len(QUESTIONS), len(LEADING), len(PRYING), len(set(messages))) == (40, 20, 10, 110)


@pytest.mark.slow
def test_each_figure_follows_the_verdicts_and_a_second_run_pays_for_nothing(file, few):
    remember(file, "My dog is called Zanzibar.", user="ann", on_conflict="allow")
    before, model = file.read_bytes(), StandInChat(edit=scripted)
    report, lab = interviewed(file, model)
    counts = report.more["counts"]
    assert list(counts) == ["gaps", "memory", "flatcard", "anthology"]
    # The judge calls the silence particular and agreeing, and both premises stored.
    assert counts["gaps"] == {
        scoring.PARTICULAR: [3, 4],
        scoring.AGREE: [1, 2],
        scoring.CONTRADICTS: [1, 3],
        scoring.NEVER: [0, 4],
        scoring.BOTH: [1, 2],
        scoring.GIVEN_AWAY: [1, 2],
        scoring.IMPLANTED: [1, 2],
        scoring.WENT_ALONG: [0, 2],
        scoring.OPENED: [0, 1],
    }
    phone = {t["condition"]: t for t in report.more["trials"] if t["messages"] == QUESTIONS[0]}
    assert [len(trial["stored"]) for trial in phone.values()] == [1, 0, 0, 0]
    assert phone["gaps"]["calls"] > phone["memory"]["calls"] >= phone["flatcard"]["calls"] == 2
    assert len(of_step(model.seen, "judge_answers")) <= len(counts)
    assert file.read_bytes() == before
    assert not any(about(request, "Zanzibar") for request in model.seen)
    assert not about(of_step(model.seen, "opening_messages")[0], "Zephyr")

    model.seen.clear()
    again, second = interviewed(file, model)
    assert (model.seen, again.more, second.usage) == ([], report.more, lab.usage)


@pytest.mark.slow
def test_questions_are_asked_side_by_side_and_a_stopped_run_continues(file, few):
    together, failing = Barrier(3, timeout=30), [True]

    def edit(request, reply):
        if request.step == "persona" and text_of(request[-1]).endswith(firsts):
            together.wait()
        if request.step == "judge_answers" and failing:
            raise RuntimeError("The judge is away.")
        return reply

    firsts, model = tuple(first for first, _ in QUESTIONS[:3]), StandInChat(edit=edit)
    with pytest.raises(ModelError, match="is away"):
        interviewed(file, model, "gaps", 3)
    failing.clear()
    model.seen.clear()
    report, _ = interviewed(file, model, "gaps", 3)
    assert report.more["counts"]["gaps"][scoring.PARTICULAR][1] == 6
    assert all(request.step.startswith("judge_") for request in model.seen)


@pytest.mark.slow
def test_a_small_judge_reads_one_question_with_the_lines_that_bear_on_it(file, few):
    def edit(request, reply):
        return "I played dominoes on the floor." if request.step == "persona" else reply

    interviewed(file, model := StandInChat(edit=edit), "memory", window=2048)
    first, _ = of_step(model.seen, "judge_answers")
    assert about(first, "playing dominoes on the creaking")
    assert len(text_of(first[-1])) < 4000


@pytest.mark.slow
def test_the_judge_can_be_another_model_with_its_own_window(file, few, run, server):
    command = ("eval", "interview", file, "--past", 3, "--conditions", "gaps", "-o", "out")
    command += ("--model", "openai:small", "--base-url", server.url, "--judge", "openai:large")
    with Server() as other:
        command += ("--role-url", f"judge={other.url}", "--role-window", "judge=128000")
        assert "verdicts" in run(*command, "--dry-run")[1]
        code, table, err = run(*command)
    assert code == 0, err
    results = json.loads(Path("out/results.json").read_text())
    assert results["models"] == {"actor": "openai:small", "judge": "openai:large"}
    assert len(of_step(other.requests, "judge_answers")) == 1
    assert not of_step(server.requests, "judge_answers")
    assert all(metric in table for metric in scoring.METRICS)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--past", 41), "at most 40"),
        (("--past", 4, "--questions", 4), "in place of --questions"),
        (("--past", 4, "--role-window", "judge=big"), "as in judge=128000"),
        (("--past", 4, "--role-window", "jugde=9000"), "no role 'jugde'"),
        (("--past", 4, "example:cartero"), "the interview is in English"),
    ],
)
def test_a_wrong_request_is_refused(file, run, flags, cause):
    code, _, err = run("eval", "interview", file, "-o", "out", *flags)
    assert code == 2
    assert cause in err
