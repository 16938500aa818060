"""Forge a batch's lives on a Dask cluster. Dask schedules them, and reruns a dead worker's."""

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

_CANCEL_POLL_SECONDS = 0.2
_WORKER_JOIN_SECONDS = 5
_CONNECT_TIMEOUT_SECONDS = 20


class DaskWorkers:
    """Runs one life on each worker thread, and divides the rate limits equally among them."""

    def __init__(self, address: str, settings: RunSettings) -> None:
        _refuse_unserializable(settings)
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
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
        max_calls, rate = settings.get("max_concurrency"), settings.get("requests_per_minute")
        threads = sum(self._client.nthreads().values())
        self.capacity: int = min(threads, max_calls or threads)
        self._limits_per_life: RunSettings = {
            "max_concurrency": max_calls and max_calls // self.capacity,
            "requests_per_minute": rate and rate / self.capacity,
        }

    def submit(self, job: Job) -> Any:
        own_limits = any(self._limits_per_life.values())
        job = replace(job, settings=job.settings | self._limits_per_life, own_limits=own_limits)
        # The key is new each time, or Dask would hand back an earlier attempt's result.
        return self._client.submit(_run_on_worker, job, key=f"life-{uuid.uuid4().hex}")

    def wait_for_any(self, futures: Collection[Any]) -> dict[Any, Outcome]:
        try:
            done = distributed.as_completed(list(futures), loop=self._client.loop).next_batch()
            return {future: _outcome(future) for future in done}
        except (CancelledError, OSError):
            raise MemoryForgeError("The Dask scheduler is gone. Start it, and run again.") from None

    def close(self) -> None:
        self._client.close()

    def _wait_for_workers(self) -> None:
        """Wait until workers stop joining, since the limits are divided only once."""
        self._client.wait_for_workers(1)
        workers = None
        while workers != (workers := self._client.nthreads()):
            time.sleep(_WORKER_JOIN_SECONDS)

    def _refuse_other_releases(self) -> None:
        def release() -> str | None:
            try:
                from memoryforge_graph._version import VERSION
            except ImportError:
                return None
            return VERSION

        for worker, installed in self._client.run(release).items():
            if installed != VERSION:
                raise InputError(
                    f"The worker {worker} has {installed or 'no release'} of memoryforge-graph. "
                    f"Install memoryforge-graph[cluster]=={VERSION} on every worker."
                )


def _refuse_unserializable(settings: RunSettings) -> None:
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


def _run_on_worker(job: Job) -> Outcome:
    """Run the job, and poll for its cancellation, since Dask cannot interrupt a task."""
    worker, stop = distributed.get_worker(), Event()
    task = worker.state.tasks[worker.get_current_task()]
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(attempt, job, stop)
        while not wait([outcome], timeout=_CANCEL_POLL_SECONDS).done:
            if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                stop.set()
    return outcome.result()
