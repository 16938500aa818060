"""Notes that are being taken in the background, in order for each user of each life."""

import logging
from collections.abc import Callable
from contextvars import copy_context
from pathlib import Path
from threading import Lock, Thread

_LATEST: dict[tuple[Path | str, str], Thread] = {}
_LOCK = Lock()
_LOG = logging.getLogger("memoryforge_graph")


def take_in_background(life: Path | str, user: str, take: Callable[[], object]) -> None:
    """Call `take` once this user's earlier notes are stored. The process does not exit before.

    `life` is the file that the notes go to, or the life's id if they go to a store.
    """
    key = _key(life, user)

    def run() -> None:
        try:
            if earlier:
                earlier.join()
            take()
        except Exception:
            _LOG.exception("That was not remembered.")
        finally:
            with _LOCK:
                if _LATEST.get(key) is thread:
                    del _LATEST[key]

    with _LOCK:
        earlier, thread = (
            _LATEST.get(key),
            Thread(target=copy_context().run, args=(run,), daemon=False),
        )
        thread.start()
        _LATEST[key] = thread


def wait_for_notes(life: Path | str, user: str, seconds: float | None = None) -> None:
    """Return when this user's pending notes are stored, or after `seconds`."""
    with _LOCK:
        latest = _LATEST.get(_key(life, user))
    if latest:
        latest.join(seconds)


def _key(life: Path | str, user: str) -> tuple[Path | str, str]:
    return life.resolve() if isinstance(life, Path) else life, user
