"""Who forges a batch's lives: threads of this process, unless there is a cluster."""

import math
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Event
from typing import Any, Protocol

from memoryforge_graph.models.specs import calls_at_once
from memoryforge_graph.population.job import Job, Outcome, attempt
from memoryforge_graph.runs.driver import RunSettings

_MOST_LIVES = 96


class Workers(Protocol):
    """Forges up to `width` lives side by side."""

    @property
    def width(self) -> int: ...

    def begin(self, job: Job) -> Any:
        """Start a job, and return its future."""

    def ended(self, futures: Collection[Any]) -> dict[Any, Outcome]:
        """Wait until some of these have ended."""

    def close(self) -> None:
        """Stop whatever still runs. It can be continued."""


class Threads:
    """Threads of this process, which share its limits."""

    def __init__(self, settings: RunSettings, lives: int) -> None:
        calls = calls_at_once(settings.get("model", "local"), settings.get("max_concurrency"))
        # Half as many lives again as calls, since some are always between two calls.
        usual = min(calls + calls // 2, _MOST_LIVES)
        # Lives take about equally long. A few left over would end the batch with idle slots.
        self.width = math.ceil(lives / max(1, round(lives / usual)))
        self._pool, self._stop = ThreadPoolExecutor(self.width), Event()

    def begin(self, job: Job) -> Future[Outcome]:
        return self._pool.submit(copy_context().run, attempt, job, self._stop)

    def ended(self, futures: Collection[Future[Outcome]]) -> dict[Future[Outcome], Outcome]:
        return {done: done.result() for done in wait(futures, return_when=FIRST_COMPLETED).done}

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown()
