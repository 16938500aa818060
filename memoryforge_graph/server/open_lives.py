"""Keep the lives that were last used open, so that memory does not grow with the folder."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
USUALLY_OPEN = 100
_OPENING_AT_ONCE = 2


class OpenLives:
    """For use on one event loop. Requests for a life that is being opened share the work."""

    def __init__(self, most: int = USUALLY_OPEN) -> None:
        self._most = most
        self._open: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        # Its own threads, or a few slow openings would hold up recall in every conversation.
        self._openers = ThreadPoolExecutor(_OPENING_AT_ONCE, "memoryforge-open")

    async def get(self, key: Hashable, open: Callable[[], T]) -> T:
        """What `open` returned for this key. After a failure it is called again."""
        opening: Future[T] | None = self._open.pop(key, None)
        if opening is None or (opening.done() and opening.exception()):
            opening = self._openers.submit(open)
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
