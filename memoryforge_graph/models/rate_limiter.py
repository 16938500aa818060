"""The limits on calls at once and on requests a minute, shared by the whole process."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock

USUAL_CONCURRENCY = 8
_GLANCE = 0.5


@dataclass(eq=False)
class _Call:
    concurrency: int | None
    per_minute: float | None
    woken: Event = field(default_factory=Event)


class RateLimiter:
    """First come, first served, under the tightest limits that any waiting or running call has.

    A change wakes only the first in line: a batch has hundreds waiting.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._waiting: deque[_Call] = deque()
        self._running: list[_Call] = []
        self._last_start = float("-inf")

    @contextmanager
    def admitted(
        self, concurrency: int | None, per_minute: float | None, heed: Callable[[], None]
    ) -> Iterator[None]:
        """Wait for a turn. `heed` is called meanwhile, and raises to give up."""
        call = _Call(concurrency, per_minute)
        with self._lock:
            self._waiting.append(call)
        try:
            while (delay := self._admit(call)) > 0:
                heed()
                call.woken.wait(min(delay, _GLANCE))
            yield
        finally:
            with self._lock:
                (self._running if call in self._running else self._waiting).remove(call)
                self._wake()

    def _admit(self, call: _Call) -> float:
        """Let the call in, or say how long it should wait."""
        with self._lock:
            call.woken.clear()
            if (delay := self._delay(call)) <= 0:
                self._running.append(self._waiting.popleft())
                self._last_start = time.monotonic()
                self._wake()
            return delay

    def _wake(self) -> None:
        if self._waiting:
            self._waiting[0].woken.set()

    def _delay(self, call: _Call) -> float:
        if call is not self._waiting[0]:
            return _GLANCE
        calls = [*self._running, *self._waiting]
        most = min((c.concurrency for c in calls if c.concurrency), default=USUAL_CONCURRENCY)
        if len(self._running) >= most:
            return _GLANCE
        # Requests are spaced evenly, since providers also count over spans shorter than a minute.
        gap = max((60 / c.per_minute for c in calls if c.per_minute), default=0)
        return self._last_start + gap - time.monotonic()


RATE_LIMITER = RateLimiter()
