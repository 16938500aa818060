"""Limits, budgets, the cache, prompts, logs and callbacks."""

import json
import logging
import sqlite3
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Condition

import pytest
from langchain_core.callbacks import BaseCallbackHandler, get_usage_metadata_callback
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from memoryforge_graph import Brief, Life, Options, create_persona_agent
from memoryforge_graph.errors import BudgetError, InputError, ModelError
from memoryforge_graph.life.inputs import as_brief
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models import rate_limiter, service
from memoryforge_graph.models.window import SMALL, Window
from memoryforge_graph.runs.estimate import estimate
from tests.standin import StandInChat
from tests.standin.server import completion
from tests.support import (
    LARGE,
    MARA,
    ROOT,
    SCIENTIST,
    TODAY,
    TRUCKER,
    about,
    calls_of,
    each_window,
    forged,
    served,
    step_of,
    story,
)

CHILD = "a child of 6"


@pytest.mark.slow
def test_two_runs_share_the_tighter_limit_on_calls_at_once(server):
    changed, now, most = Condition(), 0, 0

    def count(_):
        nonlocal now, most
        with changed:
            now += 1
            most = max(most, now)
            changed.wait(0.03)
            now -= 1

    server.intercept = count
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seed: served(server, CHILD, seed=seed, max_concurrency=2), [1, 2, 3]))
    assert most == 2


def test_requests_are_spaced_whoever_sends_them():
    fresh, starts = type(rate_limiter.RATE_LIMITER)(), []

    def call(_):
        with fresh.admitted(None, 60 / 0.05, lambda: None):
            starts.append(time.monotonic())

    began = time.monotonic()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(call, range(6)))
    assert max(starts) - began >= 5 * 0.05


@pytest.mark.slow
def test_every_request_of_a_run_passes_the_gate_with_its_limits(server, monkeypatch):
    asked, admitted = [], rate_limiter.RATE_LIMITER.admitted
    monkeypatch.setattr(
        rate_limiter.RATE_LIMITER, "admitted", lambda *a: asked.append(a[:2]) or admitted(*a)
    )
    server.intercept = lambda _: len(server.requests) == 2 and (503, {"error": {"message": "Busy"}})
    served(server, CHILD, max_concurrency=3, requests_per_minute=60_000)
    assert asked == [(3, 60_000)] * len(server.requests)


@pytest.mark.slow
def test_retry_after_is_obeyed(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(service.Service, "_pause", lambda _, seconds: pauses.append(seconds))
    later = (429, {"error": {"message": "Slow down"}}, {"Retry-After": "7"})
    server.intercept = lambda _: len(server.requests) == 1 and later
    served(server, CHILD)
    assert pauses == [7]


@pytest.mark.parametrize(
    "name", ["max_concurrency", "requests_per_minute", "call_budget", "timeout"]
)
@pytest.mark.parametrize("value", [0, -1, float("nan")])
def test_a_limit_must_be_positive(server, name, value):
    with pytest.raises(InputError, match=name):
        served(server, **{name: value})


@pytest.mark.slow
def test_a_call_budget_is_never_overshot_and_no_call_is_paid_twice(server, out, unbroken):
    total = calls_of(unbroken)
    for budget in (1, 1, 9, total - 12, total - 1):
        with pytest.raises(BudgetError, match=f"call budget of {budget} "):
            served(server, out=out, call_budget=budget)
        assert len(server.requests) == budget
    life = served(server, out=out, call_budget=total)
    assert story(life) == story(unbroken)
    assert life.provenance.usage == unbroken.provenance.usage
    assert len(server.requests) == total


def test_a_token_budget_stops_at_the_first_call_past_it(server, out):
    with pytest.raises(BudgetError, match="token budget of 3,000"):
        served(server, out=out, token_budget=3000, max_concurrency=1)
    spent = [completion(body)["usage"]["total_tokens"] for body in server.requests]
    assert sum(spent[:-1]) < 3000 <= sum(spent)


def test_a_token_budget_holds_on_a_server_that_counts_no_tokens(server):
    server.intercept = lambda body: (200, completion(body) | {"usage": None})
    with pytest.raises(BudgetError):
        served(server, token_budget=1000)


@pytest.mark.slow
def test_a_reply_is_not_paid_for_again_if_the_run_stops_before_its_repair(server, out):
    def spoil_one_field(body):
        if step_of(body) == "customs" and not about(body["messages"], "turned down"):
            reply = json.loads(completion(body)["choices"][0]["message"]["content"])
            return 200, completion(body, json.dumps(reply | {"school_age": 40}))
        return None

    served(server, CHILD)
    calls = [step_of(body) for body in server.requests].index("customs") + 1
    server.requests.clear()
    server.intercept = spoil_one_field
    with pytest.raises(BudgetError):
        served(server, CHILD, out=out, call_budget=calls)
    assert step_of(server.requests[-1]) == "customs"
    life = served(server, CHILD, out=out)
    assert about(server.requests[calls]["messages"], "school_age is invalid")
    assert calls_of(life) == len(server.requests)


@pytest.mark.slow
def test_useless_replies_are_paid_for_but_never_replayed(server, out):
    server.intercept = lambda body: len(server.requests) > 2 and (200, completion(body, "null"))
    with pytest.raises(ModelError, match="no usable reply"):
        served(server, CHILD, out=out)
    server.intercept, before = None, len(server.requests)
    life = served(server, CHILD, out=out, model="openai:another")
    assert not about(server.requests[before]["messages"], "turned down")
    assert (calls_of(life), life.provenance.model) == (len(server.requests), "openai:another")


@pytest.mark.slow
def test_after_a_lasting_fault_no_branch_goes_on_calling(server, out):
    blocked = (400, {"error": {"message": "Blocked", "code": "content_filter"}})
    server.intercept = lambda body: step_of(body) == "write_memory" and blocked
    with pytest.raises(ModelError, match=r"step write_memory.*content filter"):
        served(server, out=out, max_concurrency=1)
    assert sum(step_of(body) == "write_memory" for body in server.requests) == 1


@pytest.mark.slow
def test_progress_tells_the_cost_by_stage(server):
    events = []
    life = served(server, CHILD, on_progress=events.append)
    assert events[-1].step == "end"
    assert events[-1].usage == {s: u for s, u in life.provenance.usage.items() if u.calls}
    assert events[-1].seconds.keys() == events[-1].usage.keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("brief", "detail"),
    [(SCIENTIST, "quick"), (TRUCKER, "standard"), (CHILD, "standard"), (MARA, "quick")],
    ids=["scientist", "trucker", "child", "records"],
)
@each_window
def test_the_estimate_is_within_a_quarter_of_a_lifes_calls(brief, detail, window):
    life = forged(brief, detail=detail, window=window)
    options, size = Options(detail=detail, as_of=TODAY), Window(window or SMALL)
    guess = sum(estimate(as_brief(brief), options, window=size).values(), Usage())
    assert guess.calls == pytest.approx(calls_of(life), rel=0.25)


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*.json")), ids=lambda file: file.stem)
def test_the_estimate_is_within_a_quarter_of_what_a_real_model_spent(file):
    life = Life.load(file)
    options = Options(detail=life.provenance.options["detail"], as_of=life.brief_date)
    window = Window(SMALL if life.provenance.model.startswith("local") else LARGE)
    guess = sum(estimate(Brief(life.brief, age=life.age), options, window=window).values(), Usage())
    spent = sum(life.provenance.usage.values(), Usage())
    for field in ("calls", "prompt_tokens", "generated_tokens"):
        assert getattr(guess, field) == pytest.approx(getattr(spent, field), rel=0.25), field


@pytest.mark.slow
def test_a_cache_replays_validated_replies_for_one_model_and_seed(server, tmp_path):
    cache = tmp_path / "odd? 50%20 #1.db"
    server.intercept = lambda body: len(server.requests) == 2 and (200, completion(body, "Eh?"))
    url = server.url.replace("//", "//me:a-password@")
    life = served(server, CHILD, cache=cache, base_url=url)
    server.requests.clear()
    again = served(server, CHILD, cache=cache)
    assert (story(again), server.requests, calls_of(again)) == (story(life), [], 0)
    assert b"Eh?" not in cache.read_bytes()
    assert b"a-password" not in cache.read_bytes()
    for other in ({"seed": 2}, {"model": "openai:another"}):
        server.requests.clear()
        served(server, CHILD, cache=cache, **other)
        assert about(server.requests[0]["messages"], f"Description: {CHILD}")


@pytest.mark.slow
def test_a_spoilt_cache_entry_is_asked_for_again(server, tmp_path):
    life = served(server, CHILD, cache=tmp_path / "cache.db")
    with closing(sqlite3.connect(tmp_path / "cache.db")) as database, database:
        database.execute("UPDATE full_llm_cache SET response = '[1]'")
    assert story(served(server, CHILD, cache=tmp_path / "cache.db")) == story(life)


@pytest.mark.slow
def test_a_file_that_is_no_cache_is_left_alone(server, nora_file):
    before = nora_file.read_bytes()
    with pytest.raises(InputError, match="as a cache: file is not a database"):
        served(server, cache=nora_file)
    assert (nora_file.read_bytes(), server.requests) == (before, [])


@pytest.mark.slow
def test_a_prompt_is_replaced_by_name_however_it_was_saved(server, tmp_path, nora):
    text = '{% set system = "Be brief." %}\r\nHabit, in {{ slot.setting }}.\r\n'
    (tmp_path / "habit.jinja").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "persona.jinja").write_text("{% set system %}Be {{ moment.name }}.{% endset %}")
    (tmp_path / "README.md").write_text("Our prompts")
    life = served(server, CHILD, prompts=tmp_path)
    ours = [body["messages"] for body in server.requests if about(body["messages"], "Be brief.")]
    habits = (memory for memory in life.memories if memory.kind == "habit")
    assert ours
    assert sorted(user["content"] for _, user in ours) == sorted(
        f"Habit, in {m.setting}." for m in habits
    )
    create_persona_agent(nora, model := StandInChat(), prompts=tmp_path).invoke({"messages": "Hi"})
    assert model.seen[0][0]["content"] == f"Be {nora.profile.name}."


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("habbit.jinja", b"x", "not the name of a prompt.*habit.jinja"),
        ("habit.jinja.txt", b"x", "not the name of a prompt"),
        ("habit.jinja", b"one\n{% if %}", "habit.jinja, line 2"),
        ("habit.jinja", "x".encode("utf-16"), "not UTF-8"),
        ("notes.md", b"x", "not a folder with prompts"),
        ("read_statements.jinja", b"{{ prat }}", "'prat' is undefined. It is given: .*part"),
    ],
)
def test_a_wrong_prompt_file_is_named(server, tmp_path, name, text, cause):
    (tmp_path / name).write_bytes(text)
    with pytest.raises(InputError, match=cause):
        served(server, prompts=tmp_path)
    assert server.requests == []


class Names(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_chat_model_start(self, serialized, messages, *, name=None, metadata=None, **_):
        assert metadata["memoryforge_step"] == name
        assert "langgraph_node" in metadata
        self.seen.append(name)


@pytest.mark.slow
def test_callbacks_see_every_call_by_its_step_however_they_are_given(server):
    given, inherited = Names(), Names()
    with get_usage_metadata_callback() as counted:
        life = served(server, CHILD, callbacks=[given])
    RunnableLambda(lambda brief: served(server, brief)).invoke(CHILD, {"callbacks": [inherited]})
    assert sorted(given.seen) == sorted(inherited.seen)
    assert len(given.seen) == calls_of(life)
    assert sorted(map(step_of, server.requests)) == sorted(given.seen + inherited.seen)
    assert {"read_statements", "plan_period", "write_memory", "protagonist"} <= set(given.seen)
    spent = sum(life.provenance.usage.values(), Usage())
    assert counted.usage_metadata["stand-in"]["total_tokens"] == spent.tokens


@pytest.mark.slow
@pytest.mark.parametrize("status", [200, 401, 500])
def test_no_key_reaches_a_checkpoint_a_log_or_an_error(server, out, caplog, status):
    key = "plainwordsandnoprefix"

    def complain(body):
        said = f"Bad key {key}"
        reply = completion(body, said) if status == 200 else {"error": {"message": said}}
        return len(server.requests) > 2 and (status, reply)

    server.intercept = complain
    model = ChatOpenAI(model="m", base_url=server.url, api_key=key, max_retries=0)
    with caplog.at_level(logging.DEBUG, "memoryforge_graph"), pytest.raises(ModelError) as stop:
        served(server, model=model, base_url=None, out=out)
    assert "Bad key ***" in str(stop.value)
    assert "--- reply" in caplog.text
    with closing(sqlite3.connect(f"{out}.unfinished")) as database:
        rows = database.execute("SELECT value FROM writes UNION SELECT checkpoint FROM checkpoints")
        unpacked = [zlib.decompress(blob) for [blob] in rows]
    assert any(b"scientist" in blob for blob in unpacked)
    stored = [*unpacked, *(file.read_bytes() for file in out.parent.iterdir())]
    assert key not in f"{stop.value} {caplog.text} {stored}"
