"""A batch in Postgres, and on a Dask cluster."""

import multiprocessing
import time
from collections import Counter
from contextlib import ExitStack
from threading import Lock

import dask
import distributed
import psycopg
import pytest

from memoryforge_graph import Life, MemoryForgeError, forge_many
from memoryforge_graph.errors import BudgetError, InputError
from tests.population import services
from tests.population.test_batch import BRIEFS, OPTIONS, manifest, stories
from tests.standin import StandInChat
from tests.support import TODAY

needs_postgres = pytest.mark.skipif(
    not services.INITDB, reason="needs Postgres: no initdb on PATH or in /usr/lib/postgresql"
)
LIMIT = 4


@pytest.fixture
def database():
    with services.postgres() as url:
        yield url


def rows_in(url):
    tables = ("checkpoints", "checkpoint_blobs", "checkpoint_writes", "memoryforge_calls")
    with psycopg.connect(url) as connection:
        return sum(connection.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables)


def count_calls_in_flight(server):
    lock, flying = Lock(), Counter()

    def slowly(_):
        with lock:
            flying["now"] += 1
            flying["most"] = max(flying["most"], flying["now"])
        time.sleep(0.15)
        with lock:
            flying["now"] -= 1

    server.intercept = slowly
    return flying


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
@needs_postgres
def test_a_checkpoint_stays_in_postgres_until_its_life_is_written(
    database, server, tmp_path, monkeypatch
):
    def batch(folder, **more):
        served = {"model": "openai:stand-in", "base_url": server.url, "options": OPTIONS}
        return forge_many(BRIEFS[:1], tmp_path / folder, checkpoints=database, **served | more)

    def no_room(*_):
        raise InputError("No space left")

    with pytest.raises(BudgetError):
        batch("people", call_budget=5)
    with pytest.raises(InputError, match="Give --checkpoints again"):
        forge_many(BRIEFS[:1], tmp_path / "people", model=StandInChat())
    with monkeypatch.context() as patch:
        patch.setattr(Life, "save", no_room)
        with pytest.raises(InputError, match="No space"):
            batch("people")
    calls, kept = len(server.requests), rows_in(database)
    assert batch("another batch")[0].usage.calls == calls
    assert rows_in(database) == kept > 0
    assert batch("people")[0].usage.calls == calls
    assert (len(server.requests), rows_in(database)) == (2 * calls, 0)


@pytest.mark.parametrize("password", ["a-long-secret", "secr%et", "secr et", "a@secr", "a/secr"])
def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path, password):
    url = f"postgresql://forge:{password}@127.0.0.1:{services.free_port()}/lives"
    with pytest.raises(MemoryForgeError, match="--checkpoints") as caught:
        forge_many(BRIEFS, tmp_path, checkpoints=url)
    assert "secr" not in str(caught.value)


def test_a_model_object_and_its_key_never_travel(tmp_path):
    with pytest.raises(InputError, match="their own keys"):
        forge_many(BRIEFS, tmp_path, model=StandInChat(), scheduler="tcp://127.0.0.1:1")


@pytest.mark.slow
def test_local_processes_share_the_limits_resume_and_forge_the_same_lives(server, tmp_path):
    def batch(folder, **more):
        served = {"model": "openai:stand-in", "base_url": server.url, "options": OPTIONS}
        return forge_many(BRIEFS[:2], tmp_path / folder, n=2, **served | more)

    total = sum(entry.usage.calls for entry in batch("threads"))
    server.requests.clear()
    flying, children = count_calls_in_flight(server), set(multiprocessing.active_children())
    with dask.config.set({"distributed.worker.preload": ["tests.population.preload"]}):
        with pytest.raises(BudgetError):
            batch("processes", processes=2, max_concurrency=LIMIT, call_budget=20)
        assert len(server.requests) == 20
        batch("processes", processes=2, max_concurrency=LIMIT)
    assert stories(tmp_path / "processes") == stories(tmp_path / "threads")
    assert len(server.requests) == total
    assert LIMIT // 2 < flying["most"] <= LIMIT
    assert set(multiprocessing.active_children()) <= children


@needs_postgres
@pytest.mark.faults
def test_killing_a_worker_and_the_submitter_repeats_only_calls_in_flight(
    database, server, tmp_path
):
    (briefs := tmp_path / "briefs.txt").write_text("\n".join(BRIEFS))
    served = {"model": "openai:stand-in", "base_url": server.url}
    unbroken = forge_many(briefs, tmp_path / "unbroken", n=2, options=OPTIONS, **served)
    total = sum(entry.usage.calls for entry in unbroken)
    server.requests.clear()
    flying = count_calls_in_flight(server)
    port, folder = services.free_port(), tmp_path / "people"
    command = [
        *("tests.cli.launch", "batch", briefs, "-o", folder, "-n", 2, "--detail", "quick"),
        *("--seed", 1, "--as-of", TODAY, "--model", served["model"], "--base-url", server.url),
        *("--scheduler", f"tcp://127.0.0.1:{port}", "--checkpoints", database),
        *("--max-concurrency", LIMIT, "--call-budget", total),
    ]
    with ExitStack() as stack:
        stack.enter_context(services.scheduler(port, tmp_path))
        keys = ("the-first-workers-key", "the-second-workers-key")
        workers = [stack.enter_context(services.worker(port, tmp_path / k, k)) for k in keys]
        with distributed.Client(f"tcp://127.0.0.1:{port}", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        with services.process(*command, env={"OPENAI_API_KEY": "the-submitters-key"}) as submitter:
            wait_until(lambda: len(server.requests) >= total * 0.25, submitter)
            assert 1 < flying["most"] <= LIMIT
            workers[0].kill()
            wait_until(lambda: len(server.requests) >= total * 0.6, submitter)
            submitter.kill()
        assert len(list(folder.glob("*.json"))) < len(unbroken)
        with services.process(*command) as submitter:
            assert submitter.wait(120) == 0

    assert stories(folder) == stories(tmp_path / "unbroken")
    assert [(line["file"], line["status"]) for line in manifest(folder)] == [
        (entry.file, "done") for entry in unbroken
    ]
    # Each worker had two lives with one call each: one worker was killed, and one stopped.
    assert 0 <= len(server.requests) - total <= LIMIT
    assert server.keys >= set(keys)
    assert "the-submitters-key" not in server.keys
    assert rows_in(database) == 0
    assert not [file for key in keys for file in (tmp_path / key).iterdir()]
