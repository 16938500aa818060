"""Change a life's file, so that several processes lose nothing of each other's."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from memoryforge_graph.errors import InputError, StoreError
from memoryforge_graph.examples import refuse_to_change_example
from memoryforge_graph.files import remove_partials
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import open_life

_PATIENCE = 120


def path_of(source: object) -> Path:
    """The file of a life that is to be changed."""
    if not isinstance(source, str | os.PathLike):
        raise InputError("A Life is frozen. To change one, save it and give the path of its file.")
    refuse_to_change_example(source)
    return Path(source).expanduser()


def change(path: Path, edit: Callable[[Life], Life]) -> tuple[Life, Life]:
    """Lock, reload, edit and save. Returns the life before and after. `edit` must be quick."""
    refuse_to_change_example(path)
    real = path.resolve()
    if not real.is_file():
        open_life(path)  # It says what is wrong, before a lock leaves a file there.
    # The lock's file stays: were it deleted, two waiters could each lock a file of that name.
    lock = FileLock(real.with_name(f".{real.name}.lock"), timeout=_PATIENCE)
    try:
        lock.acquire()
    except Timeout:
        raise StoreError(f"Another process has held {path} for {_PATIENCE} s. Stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        remove_partials(real)
        after = edit(before := open_life(path))
        if after is not before:
            open_life(after).save(path)
        return before, after
    finally:
        lock.release()
