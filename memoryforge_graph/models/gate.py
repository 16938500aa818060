"""The limits on calls at once and on requests a minute, shared by the whole process."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition

USUAL_CONCURRENCY = 8
_GLANCE = 0.1


@dataclass(eq=False)
class _Call:
    concurrency: int | None
    per_minute: float | None


class _Gate:
    """First come, first served, under the tightest limits that any waiting or running call has."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._waiting: deque[_Call] = deque()
        self._running: list[_Call] = []
        self._last_start = float("-inf")

    @contextmanager
    def admitted(
        self, concurrency: int | None, per_minute: float | None, heed: Callable[[], None]
    ) -> Iterator[None]:
        """Wait for a turn. `heed` is called meanwhile, and raises to give up."""
        call = _Call(concurrency, per_minute)
        with self._changed:
            self._waiting.append(call)
            try:
                while (delay := self._delay(call)) > 0:
                    heed()
                    self._changed.wait(min(delay, _GLANCE))
                self._running.append(call)
                self._last_start = time.monotonic()
            finally:
                self._waiting.remove(call)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(call)
                self._changed.notify_all()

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


GATE = _Gate()
