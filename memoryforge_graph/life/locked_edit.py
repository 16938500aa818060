"""Edit a life's file under a lock, so that concurrent edits are not lost."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memoryforge_graph.errors import InputError, StoreError
from memoryforge_graph.files import copy_access, refuse_unwritable, remove_partials
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import open_life

_LOCK_SECONDS = 120
_LAST_SAVED: list[tuple[Path, object, Life]] = []


def editable_path(source: object) -> Path:
    """The path of a life to edit. A `Life` object, an example or a read-only file is refused."""
    if not isinstance(source, str | os.PathLike):
        raise InputError("A Life is frozen. To change one, save it and give the path of its file.")
    refuse_unwritable(source)
    return Path(source).expanduser()


def change(path: Path, edit: Callable[[Life], Life]) -> tuple[Life, Life]:
    """Lock, reload, edit and save. Returns the life before and after. `edit` must be quick."""
    refuse_unwritable(path)
    resolved = path.resolve()
    if not resolved.is_file():
        open_life(path)  # Raises the right error before a lock file is created.
    with locked(path):
        remove_partials(resolved)
        after = edit(before := open_life(path))
        if after is not before:
            open_life(after).save(path)
            _LAST_SAVED[:] = [(resolved, mark_of(resolved), after)]
        return before, after


def open_to_read(path: Path) -> Life:
    """The life at `path`. If this process has just saved it, it is not parsed again."""
    for saved_at, mark, life in _LAST_SAVED[:]:
        if saved_at == path.resolve() and mark and mark == mark_of(path):
            return life
    return open_life(path)


def mark_of(path: Path) -> object:
    """A value that differs after every save, or None if the file has gone."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


@contextmanager
def locked(path: Path, suffix: str = "lock") -> Iterator[None]:
    """Hold the file's lock of this `suffix`, against other threads and processes."""
    from filelock import FileLock, Timeout  # Slow to import, and most commands edit nothing.

    resolved = path.resolve()
    # The lock file is never deleted, or two waiters could lock different files of that name.
    lock = FileLock(resolved.with_name(f".{resolved.name}.{suffix}"), timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise StoreError(
            f"Another process has held {path} for {_LOCK_SECONDS} s. Stop it."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        # Whoever may edit the life must be able to lock it, even after root has.
        copy_access(resolved, Path(lock.lock_file))
        yield
    finally:
        lock.release()
