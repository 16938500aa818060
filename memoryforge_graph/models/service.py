"""A backend under one run's control: limited in concurrency, retried, and quick to stop."""

from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import BoundedSemaphore, Event, Thread

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models import failures
from memoryforge_graph.models.backend import Backend, Reply, Request

_RETRIES = 5


class Stopped(ModelError):  # noqa: N818
    """The run was interrupted, or another of its calls failed."""


class Service:
    """Shared by all the nodes of a graph."""

    def __init__(
        self, backend: Backend, concurrency: int | None = None, stop: Event | None = None
    ) -> None:
        self.backend = backend
        self.concurrency = concurrency or backend.concurrency
        self.stop = stop or Event()
        self._slots = BoundedSemaphore(self.concurrency)

    def send(self, request: Request) -> Reply:
        """The reply to `request`, or `ModelError` once retries cannot help."""
        attempt = 0
        while True:
            call = self._finished_call(request)
            error = call.exception()
            if error is None:
                return call.result()
            if attempt == _RETRIES or not failures.is_passing(error):
                raise ModelError(failures.describe(error, self.backend.name, request.step))
            self.stop.wait(failures.wait_after(error, attempt))
            attempt += 1

    def _finished_call(self, request: Request) -> Future[Reply]:
        """Call from a daemon thread, so that a stop need not wait for the reply."""
        call: Future[Reply] = Future()

        def run() -> None:
            try:
                with self._slots:
                    self._obey_stop()
                    call.set_result(self.backend.send(request))
            except Exception as error:
                call.set_exception(error)

        Thread(target=copy_context().run, args=(run,), daemon=True).start()
        while not wait([call], timeout=0.1).done:
            self._obey_stop()
        if call.exception():
            self._obey_stop()
        return call

    def _obey_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped("The run was stopped.")
