"""Forge a batch's lives on a Dask cluster. Dask schedules them, and reruns a dead worker's."""

import gc
import logging
import math
import signal
import time
import uuid
from collections.abc import Collection
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from threading import Event
from typing import Any

import dask
import distributed

from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.models.specs import calls_at_once
from memoryforge_graph.population.job import Job, Outcome, attempt
from memoryforge_graph.population.workers import lives_and_threads
from memoryforge_graph.runs.driver import RunSettings

_CANCEL_POLL_SECONDS = 0.2
_WORKER_JOIN_SECONDS = 5
_CONNECT_TIMEOUT_SECONDS = 20
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A local cluster has no dashboard, and so needs neither its pages nor its frequent measurements.
_LOCAL_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.tick.interval": "1s",
}


class _DaskWorkers:
    """The workers of the client's cluster. Each job's limits are replaced by `limits`."""

    def __init__(
        self, client: Any, limits: RunSettings, own_limits: bool, threads: int | None = None
    ) -> None:
        self._client, self._limits = client, limits
        self._own_limits, self._threads_a_life = own_limits, threads

    def submit(self, job: Job) -> Any:
        job = replace(
            job,
            settings=job.settings | self._limits,
            own_limits=self._own_limits,
            threads=self._threads_a_life,
        )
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


class RemoteWorkers(_DaskWorkers):
    """Runs one life on each worker thread, and divides the rate limits equally among them."""

    def __init__(self, address: str, settings: RunSettings) -> None:
        _refuse_unserializable(settings)
        try:
            client: Any = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
        try:
            if not client.nthreads():
                logging.getLogger("memoryforge_graph").warning("Waiting for a worker to join.")
                _wait_for_workers(client)
            _refuse_other_releases(client)
        except BaseException:
            client.close()
            raise
        max_calls, threads = settings.get("max_concurrency"), sum(client.nthreads().values())
        self.capacity: int = min(threads, max_calls or threads)
        limits = _divided(max_calls, settings.get("requests_per_minute"), self.capacity)
        super().__init__(client, limits, own_limits=any(limits.values()))


class ProcessWorkers(_DaskWorkers):
    """Starts a cluster on this machine. The rate limits are divided among its processes."""

    def __init__(self, processes: int, settings: RunSettings, lives: int) -> None:
        model = settings.get("model", "local")
        _refuse_unserializable(settings)
        calls = calls_at_once(model, settings.get("max_concurrency"))
        processes = min(processes, calls, lives)
        lives_each, threads = lives_and_threads(calls // processes, math.ceil(lives / processes))
        self.capacity: int = lives_each * processes
        with dask.config.set(_LOCAL_CONFIG):
            self._cluster: Any = distributed.LocalCluster(
                n_workers=processes,
                threads_per_worker=self.capacity,
                host="127.0.0.1",
                # Dask runs any code that it is sent, so other users of this machine are kept out.
                security=True,
                # Without an address, it would still take port 8787.
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
        client: Any = distributed.Client(self._cluster, set_as_default=False)
        client.run(_prepare_local_worker)
        limits = _divided(calls, settings.get("requests_per_minute"), processes)
        super().__init__(client, limits, own_limits=False, threads=threads)

    def close(self) -> None:
        super().close()
        self._cluster.close()


def _divided(max_calls: int | None, rate: float | None, shares: int) -> RunSettings:
    return {
        "max_concurrency": max_calls and max_calls // shares,
        "requests_per_minute": rate and rate / shares,
    }


def _prepare_local_worker() -> None:
    # A terminal's Ctrl-C reaches every process. The batch stops its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Dozens of lives hold many objects, and each full collection would walk through all.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _wait_for_workers(client: Any) -> None:
    """Wait until workers stop joining, since the limits are divided only once."""
    client.wait_for_workers(1)
    workers = None
    while workers != (workers := client.nthreads()):
        time.sleep(_WORKER_JOIN_SECONDS)


def _refuse_other_releases(client: Any) -> None:
    def release() -> str | None:
        try:
            from memoryforge_graph._version import VERSION
        except ImportError:
            return None
        return VERSION

    for worker, installed in client.run(release).items():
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
