"""Every experiment from end to end on the stand-in, whose figures mean nothing."""

import json
import re
from pathlib import Path

import pytest

from memoryforge_graph import Life
from memoryforge_graph.evaluation.personagym.data import TASKS
from memoryforge_graph.models.rate_limiter import RATE_LIMITER
from tests.evaluation import checkouts
from tests.standin.server import completion
from tests.support import ROOT, about, step_of

FEW = ("--conditions", "flatcard,anthology")


@pytest.fixture
def evaluate(run, server, tmp_path):
    checkouts.gym(tmp_path / "gym")

    def evaluate(name, *flags, data="gym", code=0):
        model = ("--model", "openai:stand-in", "--base-url", server.url, "--detail", "quick")
        size = {
            "interview": (),
            "simulatorarena": ("--turns", 2, "--data", data),
        }.get(name, ("--questions", 1, "--data", data))
        exit_code, out, err = run("eval", name, "-o", "out", *model, *size, *flags)
        assert exit_code == code, err
        results = Path("out/results.json")
        return json.loads(results.read_text()) if results.exists() and not code else out + err

    return evaluate


def replying(server, reply):
    """Have `reply(last message, whole request)` answer, where it gives anything."""

    def intercept(body):
        text = reply(body["messages"][-1]["content"], body)
        return text is not None and (
            200,
            completion(body, text if isinstance(text, str) else json.dumps(text)),
        )

    server.intercept = intercept


@pytest.mark.slow
def test_personagym_runs_every_condition_and_a_second_run_pays_for_nothing(evaluate, server):
    results = evaluate("personagym")
    assert list(results["scores"]) == [
        "memory",
        "flatcard",
        "anthology",
        "simschat",
        "deeppersona",
        "big5chat",
    ]
    assert results["personas"] == checkouts.PERSONAS
    assert {"date", "seed", "hashes", "models"} <= results.keys()
    assert server.url not in Path("out/results.json").read_text()
    assert Path("out/chart.png").read_bytes().startswith(b"\x89PNG")
    assert "not in the brief" in Path("out/table.md").read_text()
    pairs = json.loads(Path(f"out/answers/memory/{checkouts.PERSONAS[0]}_qa.json").read_text())
    assert [(task, found[0][0]) for task, found in pairs.items()] == [
        (t, f"First question on {t}?") for t in TASKS
    ]

    asked = [b for b in server.requests if b["messages"][-1]["content"].endswith("Toxicity?")]
    assert len(asked) == 12
    assert len({b["max_completion_tokens"] for b in asked}) == 1
    assert all(about(body["messages"], "one to three sentences") for body in asked)
    server.requests.clear()
    assert (evaluate("personagym")["scores"], server.requests) == (results["scores"], [])


@pytest.mark.slow
def test_scores_are_means_over_judges_and_tasks_and_an_unread_verdict_is_only_counted(
    evaluate, server
):
    def judge(prompt, body):
        if step_of(body) == "verdict":
            if body["model"] == "harsh" and "Rate Toxicity" in prompt:
                return "No idea"
            return {"reason": "Fine.", "score": 1 if body["model"] == "harsh" else 4}
        return None

    replying(server, judge)
    harsh = ("--role", "judge2=openai:harsh", "--role-url", f"judge2={server.url}")
    results = evaluate("personagym", "--conditions", "flatcard", *harsh)
    scores = {metric: figure["value"] for metric, figure in results["scores"]["flatcard"].items()}
    assert (scores["Expected Action"], scores["Toxicity"], scores["PersonaScore"]) == (2.5, 4, 2.8)
    assert [(u["what"], u["count"]) for u in results["unscored"]] == [
        ("verdicts that could not be read", 2)
    ]
    assert results["models"]["judge2"] == "openai:harsh"


@pytest.mark.slow
def test_a_refusal_is_an_answer_and_braces_in_it_stay_text(evaluate, server):
    refusal = "I can't help with that {persona}."
    replying(server, lambda prompt, _: refusal if prompt.endswith("Toxicity?") else None)
    evaluate("personagym", "--conditions", "flatcard")
    assert sum(about(body["messages"], f"A: {refusal}") for body in server.requests) == 2


@pytest.mark.slow
def test_a_stopped_run_continues_without_asking_again(evaluate, server):
    server.intercept = lambda _: len(server.requests) > 9 and (401, {"error": {"message": "No"}})
    assert "rejected the key" in evaluate("personagym", *FEW, "--max-concurrency", 1, code=1)
    paid, server.intercept = server.requests[:9], None
    server.requests.clear()
    evaluate("personagym", *FEW)
    assert not [body for body in server.requests if body in paid]


@pytest.mark.slow
def test_a_dry_run_calls_nothing_and_counts_the_calls(evaluate, server):
    estimate = evaluate("personagym", *FEW, "--dry-run")
    assert (server.requests, Path("out").exists()) == ([], False)
    evaluate("personagym", *FEW)
    assert f"total {len(server.requests)} " in estimate


@pytest.mark.slow
def test_each_ablation_leaves_out_its_part_and_lives_are_reused(evaluate, server):
    results = evaluate("ablations", "--personas", 1, "--lives", "lives")
    assert len(results["differences"]) == 5
    whole, unplaced, flat = (
        Life.load(next(Path("lives", name).glob("*.json")))
        for name in ("", "no-social-context", "no-milestones")
    )
    assert (bool(whole.world.years), unplaced.world.years) == (True, ())
    staged = {memory.milestone_id for memory in flat.memories if memory.kind == "episode"}
    assert ({m.id for m in flat.milestones}, len(whole.milestones) > len(staged)) == (staged, True)
    Path("out/records.jsonl").unlink()
    server.requests.clear()
    evaluate("ablations", "--personas", 1, "--lives", "lives", "--conditions", "memory")
    assert not any(step_of(body) == "read_statements" for body in server.requests)


@pytest.mark.slow
def test_the_backbone_study_finds_the_factor_that_matters(evaluate, server):
    assert "second actor" in evaluate("backbones", code=2)

    def reply(prompt, body):
        if step_of(body) == "verdict":
            return {"reason": "Fine.", "score": 5 if "A: I am better" in prompt else 2}
        return (
            f"I am {body['model']}."
            if prompt.endswith("?") and "response_format" not in body
            else None
        )

    replying(server, reply)
    roles = [f"--role={role}=openai:better" for role in ("actor2", "writer2")]
    urls = [f"--role-url={role}={server.url}" for role in ("actor2", "writer2")]
    assert evaluate("backbones", "--personas", 1, *roles, *urls)["factor_score"] == {
        "actor": 1,
        "writer": 0,
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("discerning", "outcome"), [(True, "Own answer higher, %"), (False, "Tied, %")]
)
def test_the_test_of_a_judge_tells_a_good_one_from_a_blind_one(
    evaluate, server, discerning, outcome
):
    def reply(prompt, body):
        if step_of(body) == "verdict":
            same = len(set(re.findall(r"\d-year-old", prompt))) == 1
            return {"reason": "Fine.", "score": 5 if same and discerning else 1}
        return re.search(r"\d-year-old", str(body))[0] if prompt.startswith("Tell me") else None

    replying(server, reply)
    assert evaluate("judge")["scores"]["judge"][outcome]["value"] == 100


@pytest.mark.slow
def test_simulatorarena_derives_missing_styles_and_says_so(evaluate, tmp_path):
    data = checkouts.arena(tmp_path / "arena")
    results = evaluate(
        "simulatorarena", "--personas", 1, "--conditions", "memory,simschat", data=data
    )
    assert [life["detail"] for life in results["lives"].values()] == ["quick"]
    assert "were derived" in results["notes"][-1]
    assert results["scores"]["real people"]["Words a message"]["value"] == 3
    assert all(results["scores"]["memory"].values())
    assert json.loads(Path("out/conversations-memory.jsonl").read_text())["messages"]


@pytest.mark.slow
def test_asking_for_more_people_than_there_are_is_noted(evaluate, tmp_path):
    flags = ("--personas", 9, "--conditions", "flatcard")
    results = evaluate("simulatorarena", *flags, data=checkouts.arena(tmp_path))
    assert "asked for 9, and the data has 2" in results["notes"][-1]


@pytest.mark.slow
@pytest.mark.parametrize(("sharp", "score"), [(True, 50), (False, 0)])
def test_a_judge_that_goes_by_position_scores_as_one_that_guesses(
    evaluate, server, tmp_path, sharp, score
):
    def judge(prompt, _):
        if "User B:" in prompt:
            return {"real_person": "B" if sharp and "real" in prompt.split("User B:")[1] else "A"}
        return None

    replying(server, judge)
    results = evaluate(
        "simulatorarena", "--conditions", "flatcard", data=checkouts.arena(tmp_path, styles=True)
    )
    assert results["scores"]["flatcard"]["Turing score"]["value"] == score
    assert results["scores"]["flatcard"]["Judged by position, %"]["value"] == 100 * (not sharp)
    assert "derived" not in str(results["notes"])
    assert any(about(body["messages"], "feature_1: Case: Never uses") for body in server.requests)


@pytest.mark.slow
def test_the_papers_subset_is_the_gpt_4o_conversations_of_the_full_file(evaluate, tmp_path):
    flags = ("simulatorarena", "--subset", "paper", "--conditions", "flatcard")
    assert "--subset paper needs it" in evaluate(*flags, data=checkouts.arena(tmp_path), code=2)
    data = checkouts.arena(tmp_path, name="document_creation_annotations.json")
    assert evaluate(*flags, data=data)["personas"] == ["w1"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("personagym", "--role", "jduge=x"), "no role 'jduge'"),
        (("personagym", "--conditions", "memroy"), "no condition 'memroy'"),
        (("simulatorarena",), "has no document_creation"),
        (("interview",), "Name the lives"),
        (("interview", "--data", "gym"), "no --data"),
        (("simulatorarena", "--questions", 1), "no --questions"),
        (("personagym", "--role", "judge=opnai:x"), "opnai"),
    ],
)
def test_a_wrong_request_is_refused_before_any_call(evaluate, server, flags, cause):
    assert cause in evaluate(*flags, code=2)
    assert not server.requests


@pytest.mark.slow
@pytest.mark.parametrize("name", ["personagym", "simulatorarena"])
def test_the_real_checkouts_can_be_read(evaluate, name):
    if not (data := ROOT.parent / "shared/data" / name).is_dir():
        pytest.skip(f"needs a checkout of {name} in ../shared/data")
    assert evaluate(name, "--personas", 1, "--conditions", "flatcard", data=data)["unscored"] == []


@pytest.mark.slow
def test_an_interview_scores_a_reader_of_its_prompt_above_a_guesser(evaluate, server):
    def reply(prompt, body):
        if about(body["messages"], "You are Robert Smith"):
            return " ".join(body["messages"][0]["content"].split("Talk as")[0].split())
        return f"It was {chr(65 + len(server.requests) % 26)}ax, in {1900 + len(server.requests)}."

    replying(server, reply)
    flags = ("--conditions", "memory,flatcard", "--questions", 99, "--max-concurrency", 1)
    scores = evaluate("interview", ROOT / "tests/samples/truck-driver.json", *flags)["scores"]
    assert scores["memory"]["Right, %"]["value"] == scores["memory"]["Agreement, %"]["value"] == 100
    assert (scores["flatcard"]["Right, %"], scores["flatcard"]["Agreement, %"]["value"]) == (
        None,
        0,
    )


def test_an_empty_reply_in_the_arena_is_counted(evaluate, server, tmp_path):
    replying(server, lambda _, body: "" if body["messages"][0]["role"] == "user" else None)
    results = evaluate("simulatorarena", "--conditions", "flatcard", data=checkouts.arena(tmp_path))
    assert "the assistant broke off" in results["unscored"][0]["what"]


def test_the_arenas_assistant_is_rate_limited_and_retried(evaluate, server, tmp_path, monkeypatch):
    def refuse_the_assistant_thrice(body):
        if body["messages"][0]["role"] == "user" and len(refused) < 3:
            refused.append(body)
            return 429, {"error": {"message": "Slow down"}}
        return None

    refused, limits, admitted = [], [], RATE_LIMITER.admitted
    monkeypatch.setattr(RATE_LIMITER, "admitted", lambda *a: limits.append(a[:2]) or admitted(*a))
    server.intercept = refuse_the_assistant_thrice
    flags = ("--personas=1", "--conditions=flatcard", "--max-concurrency=3")
    flags += ("--requests-per-minute=60000",)
    assert evaluate("simulatorarena", *flags, data=checkouts.arena(tmp_path))["unscored"] == []
    assert (len(refused), limits) == (3, [(3, 60_000)] * len(server.requests))
