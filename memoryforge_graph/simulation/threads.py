"""Await blocking work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


async def in_own_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, it leaves the loop's few threads to the assistant."""
    pool = ThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(pool.submit(copy_context().run, work))
    finally:
        pool.shutdown(wait=False)
