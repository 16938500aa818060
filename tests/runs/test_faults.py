"""Failing services, kills, full disks and damage."""

import json
import multiprocessing
import os
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from random import Random
from threading import Lock, Timer
from types import SimpleNamespace

import pytest

from memoryforge_graph import Brief, Life, MemoryForgeError
from memoryforge_graph.errors import BudgetError
from memoryforge_graph.life.checks import check
from memoryforge_graph.runs import unfinished
from tests.standin.server import DROP, HANG, completion
from tests.support import SCIENTIST, WordEmbeddings, about, calls_of, served, story

CONCURRENCY = 4


def _status(code):
    return lambda _: (code, {"error": {"message": "Try later"}})


def _text(text, finish_reason="stop"):
    return lambda body: (200, completion(body, text, finish_reason))


PASSING_FAULTS = [
    *map(_status, (429, 500, 502, 503)),
    *(lambda _: DROP, lambda _: HANG),
    *map(_text, ("", "null", "I'm sorry, but I can't help with that.")),
    *(_text(" " * 400, "length"), _text("I went to the", "length")),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.faults) for seed in range(1, 20))]
)
def test_a_life_finishes_though_one_call_in_five_fails(server, seed):
    rng, failed = Random(seed), []

    def sometimes_fail(body):
        if rng.random() >= 0.2:
            return None
        failed.append(body)
        return rng.choice(PASSING_FAULTS)(body)

    server.intercept = sometimes_fail
    life = served(server, detail="standard" if seed else "quick", seed=seed, timeout=0.6)
    assert failed
    assert [finding for finding in check(life) if finding.severity == "error"] == []
    told = [text for m in life.memories for text in (m.text, *(turn.text for turn in m.turns))]
    assert not {"null", "I went to the", "I'm sorry, but I can't help with that."} & set(told)


def _forge_in_a_process(url, out):
    served(
        SimpleNamespace(url=url), out=out, max_concurrency=CONCURRENCY, embeddings=WordEmbeddings()
    )


@pytest.mark.faults
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("seed", range(20))
def test_a_killed_run_loses_only_the_calls_in_flight(server, out, unbroken, seed):
    rng, lock = Random(seed), Lock()
    # Some kills come as a request arrives, and others a little after, among the checkpoints.
    last_request, delay = rng.randint(1, calls_of(unbroken) - 4), rng.choice([0, rng.random() / 40])
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "langchain_openai"])
    process = processes.Process(target=_forge_in_a_process, args=(server.url, out))
    timers = []

    def kill(_):
        with lock:
            if len(server.requests) >= last_request and not timers:
                timers.append(Timer(delay, os.kill, (process.pid, signal.SIGKILL)))
                timers[0].start()

    server.intercept = kill
    process.start()
    process.join(60)
    assert process.exitcode == -signal.SIGKILL
    life = served(server, out=out)
    assert story(life) == story(unbroken)
    assert life.provenance.usage == unbroken.provenance.usage
    repeated = len(server.requests) - calls_of(unbroken)
    # Until the eras fan out, only one call is ever in flight.
    assert 0 <= repeated <= (1 if last_request <= 2 else CONCURRENCY)


@pytest.fixture
def stopped(server, out, unbroken):
    """A finished life, beside a forced run over it that has stopped halfway."""
    unbroken.save(out)
    with pytest.raises(BudgetError):
        served(server, out=out, force=True, call_budget=12)
    yield out.with_name("life.json.unfinished")
    assert Life.load(out).brief == unbroken.brief


def _cut_short(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def _changed(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        _cut_short,
        _changed("UPDATE checkpoints SET checkpoint = CAST(substr(checkpoint, 1, 40) AS BLOB)"),
        _changed("UPDATE run SET header = '{'"),
    ],
)
def test_a_damaged_checkpoint_is_named_and_kept(server, out, stopped, damage):
    damage(stopped)
    with pytest.raises(MemoryForgeError, match=r"life\.json\.unfinished are damaged"):
        served(server, out=out, force=True)
    assert stopped.exists()


@pytest.mark.slow
def test_a_full_disk_stops_the_run_until_there_is_room(server, out, stopped, unbroken, monkeypatch):
    def connect_to_a_full_disk(path, connect=unfinished._connect):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 1")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(unfinished, "_connect", connect_to_a_full_disk)
        with pytest.raises(MemoryForgeError, match=r"disk is full\. Make room"):
            served(server, out=out, force=True)
    assert Life.load(out) == unbroken
    assert story(served(server, out=out, force=True)) == story(unbroken)


@pytest.mark.slow
def test_a_life_that_cannot_be_saved_is_not_paid_for_again(
    server, out, stopped, unbroken, monkeypatch
):
    def no_room(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_room)
        with pytest.raises(MemoryForgeError, match="No space left"):
            served(server, out=out, force=True)
    assert Life.load(out) == unbroken
    served(server, out=out, force=True)
    assert len(server.requests) == calls_of(unbroken)


@pytest.mark.slow
def test_a_reply_cannot_change_a_pinned_name_or_age(server):
    def overrule(body):
        with suppress(ValueError):
            reply = json.loads(completion(body)["choices"][0]["message"]["content"])
            return 200, completion(body, json.dumps(reply | {"name": "Bo Other", "age": 70}))
        return None

    server.intercept = overrule
    life = served(server, Brief(SCIENTIST, name="Ada Okafor"))
    assert (life.profile.name, life.age) == ("Ada Okafor", 35)


@pytest.mark.slow
def test_a_run_works_on_a_server_that_rejects_schemas(server):
    refusal = (400, {"error": {"message": "json_schema is not supported"}})
    server.intercept = lambda body: "response_format" in body and refusal
    assert calls_of(served(server, "a child of 6")) == len(server.requests) - 1
    assert about(server.requests[1]["messages"], "follows this schema")
