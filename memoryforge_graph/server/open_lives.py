"""Keep the lives that were last used open, so that memory does not grow with the folder."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from memoryforge_graph.errors import MemoryForgeError

T = TypeVar("T")
USUALLY_OPEN = 64
MOST_PENDING = 128
_OPENING_AT_ONCE, _SECONDS_FOR_A_TURN = 2, 1


class BusyError(MemoryForgeError):
    """Too much is waiting already. The same request may succeed later."""


class OpenLives:
    """For use on one event loop. Requests for a life that is being opened share the work."""

    def __init__(self, most: int = USUALLY_OPEN) -> None:
        self._most = most
        self._open: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._pending: list[Future[Any]] = []
        # Its own threads, or a few slow openings would hold up recall in every conversation.
        self._openers = ThreadPoolExecutor(_OPENING_AT_ONCE, "memoryforge-open")

    async def get(self, key: Hashable, open: Callable[[], T]) -> T:
        """What `open` returned for this key. After a failure it is called again."""
        opening: Future[T] | None = self._open.pop(key, None)
        if opening is None or (opening.done() and opening.exception()):
            self._pending = [other for other in self._pending if not other.done()]
            if len(self._pending) >= MOST_PENDING:
                raise BusyError(f"{MOST_PENDING} lives are waiting to be opened. Try again soon.")
            self._pending.append(opening := self._openers.submit(_after, self._pending[-1:], open))
        self._open[key] = opening
        if not opening.done():
            # One request may leave while others wait.
            await asyncio.wait([waited := asyncio.wrap_future(opening)])
            waited.exception()
        if opening.exception():
            self._open.pop(key, None)
        while len(self._open) > self._most:
            self._open.popitem(last=False)
        return opening.result()

    def close(self) -> None:
        """Open no more."""
        self._openers.shutdown(wait=False, cancel_futures=True)


def _after(earlier: list[Future[Any]], open: Callable[[], T]) -> T:
    """Side by side, openings are no quicker, and leave answers less of the interpreter.

    One that takes long is embedding or downloading, which others need not wait for.
    """
    wait(earlier, _SECONDS_FOR_A_TURN)
    return open()
