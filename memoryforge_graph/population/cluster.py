"""Forge a batch's lives on a Dask cluster. Dask places them, and reruns a dead worker's."""

import logging
import time
import uuid
from collections.abc import Collection
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from threading import Event
from typing import Any

import distributed

from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.population.job import Job, Outcome, attempt
from memoryforge_graph.runs.driver import RunSettings

_GLANCE, _SETTLING, _PATIENCE = 0.2, 5, 20


class Cluster:
    """One life for each worker thread, each with an equal share of the limits."""

    def __init__(self, address: str, settings: RunSettings) -> None:
        _refuse_what_cannot_travel(settings)
        try:
            self._client: Any = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
        try:
            if not self._client.nthreads():
                logging.getLogger("memoryforge_graph").warning("Waiting for a worker to join.")
                self._wait_for_workers()
            self._refuse_other_releases()
        except BaseException:
            self._client.close()
            raise
        most, rate = settings.get("max_concurrency"), settings.get("requests_per_minute")
        threads = sum(self._client.nthreads().values())
        self.width: int = min(threads, most or threads)
        self._shares: RunSettings = {
            "max_concurrency": most and most // self.width,
            "requests_per_minute": rate and rate / self.width,
        }

    def begin(self, job: Job) -> Any:
        own_limits = any(self._shares.values())
        job = replace(job, settings=job.settings | self._shares, own_limits=own_limits)
        # The key is new each time, or Dask would hand back an earlier attempt's result.
        return self._client.submit(_on_a_worker, job, key=f"life-{uuid.uuid4().hex}")

    def ended(self, futures: Collection[Any]) -> dict[Any, Outcome]:
        try:
            done = distributed.as_completed(list(futures), loop=self._client.loop).next_batch()
            return {future: _outcome(future) for future in done}
        except (CancelledError, OSError):
            raise MemoryForgeError("The Dask scheduler is gone. Start it, and run again.") from None

    def close(self) -> None:
        self._client.close()

    def _wait_for_workers(self) -> None:
        """Until no more join, since the shares are set once."""
        self._client.wait_for_workers(1)
        known = None
        while known != (known := self._client.nthreads()):
            time.sleep(_SETTLING)

    def _refuse_other_releases(self) -> None:
        def release() -> str | None:
            try:
                from memoryforge_graph._version import VERSION
            except ImportError:
                return None
            return VERSION

        for worker, theirs in self._client.run(release).items():
            if theirs != VERSION:
                raise InputError(
                    f"The worker {worker} has {theirs or 'no release'} of memoryforge-graph. "
                    f"Install memoryforge-graph[cluster]=={VERSION} on every worker."
                )


def _refuse_what_cannot_travel(settings: RunSettings) -> None:
    if not isinstance(settings.get("model", ""), str):
        raise InputError("On a cluster, name the model as a string. Workers use their own keys.")
    for name in ("callbacks", "embeddings"):
        if settings.get(name):
            raise InputError(f"`{name}` cannot be sent to a cluster's workers.")


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except distributed.KilledWorker:
        return Outcome(None, error=MemoryForgeError("Each worker that took this life died."))
    return outcome


def _on_a_worker(job: Job) -> Outcome:
    """Dask cannot interrupt a task, so this one looks to see whether it is still wanted."""
    worker, stop = distributed.get_worker(), Event()
    task = worker.state.tasks[worker.get_current_task()]
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(attempt, job, stop)
        while not wait([outcome], timeout=_GLANCE).done:
            if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                stop.set()
    return outcome.result()
