"""Work on many items in threads, as many at once as the model takes calls."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import count
from threading import Event
from typing import TypeVar

from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.models.specs import calls_at_once

T = TypeVar("T")
R = TypeVar("R")


def map_in_parallel(
    label: str,
    work: Callable[[T], R],
    items: Iterable[T],
    settings: Settings,
    stop: Event,
    on_progress: Callable[[str], object],
) -> list[R]:
    """The results, in the items' order. The first error sets `stop`, and is raised."""
    todo, finished = list(items), count(1)

    def work_and_report(item: T) -> R:
        result = work(item)
        on_progress(f"{label}: {next(finished):,} of {len(todo):,}")
        return result

    pool = ThreadPoolExecutor(
        calls_at_once(settings.get("model", "local"), settings.get("max_concurrency"))
    )
    try:
        futures = [pool.submit(copy_context().run, work_and_report, item) for item in todo]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]
    except BaseException:
        stop.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
