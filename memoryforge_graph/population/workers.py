"""The interface of a batch's workers, and the default ones: threads of this process."""

import math
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import replace
from threading import Event
from typing import Any, Protocol

from memoryforge_graph.models.specs import calls_at_once
from memoryforge_graph.population.job import Job, Outcome, attempt
from memoryforge_graph.runs.driver import RunSettings

_MAX_LIVES = 96
_THREADS_A_SLOT = 6


class Workers(Protocol):
    """Forges up to `capacity` lives at once."""

    @property
    def capacity(self) -> int: ...

    def submit(self, job: Job) -> Any:
        """Start a job, and return its future."""

    def wait_for_any(self, futures: Collection[Any]) -> dict[Any, Outcome]:
        """Wait until at least one of these has ended. Returns the outcome of each that has."""

    def close(self) -> None:
        """Stop the jobs that are still running. They can be resumed."""


def lives_and_threads(calls: int, lives: int) -> tuple[int, int]:
    """How many of `lives` to run at once to fill so many call slots, and the threads of each."""
    # Run 1.5 lives for each call slot, since some lives are always between calls.
    target = min(calls + calls // 2, _MAX_LIVES)
    # Lives take about equally long, so even out the rounds to avoid a mostly idle last one.
    at_once = math.ceil(lives / max(1, round(lives / target)))
    # If each life could fill every slot, thousands of waiting threads would stall the process.
    return at_once, min(calls, math.ceil(_THREADS_A_SLOT * calls / at_once))


class ThreadWorkers:
    """Threads of this process, which share its rate limits."""

    def __init__(self, settings: RunSettings, lives: int) -> None:
        calls = calls_at_once(settings.get("model", "local"), settings.get("max_concurrency"))
        self.capacity, self._threads_a_life = lives_and_threads(calls, lives)
        self._pool, self._stop = ThreadPoolExecutor(self.capacity), Event()

    def submit(self, job: Job) -> Future[Outcome]:
        job = replace(job, threads=self._threads_a_life)
        return self._pool.submit(copy_context().run, attempt, job, self._stop)

    def wait_for_any(self, futures: Collection[Future[Outcome]]) -> dict[Future[Outcome], Outcome]:
        return {done: done.result() for done in wait(futures, return_when=FIRST_COMPLETED).done}

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown()
