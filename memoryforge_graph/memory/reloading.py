"""Recall that keeps up with a life's file, and with who is talking."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Unpack
from weakref import WeakValueDictionary

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import ensure_config

from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.secrecy.hiding import revealed_ids
from memoryforge_graph.memory.recall import Recall, Settings
from memoryforge_graph.text.words import encodable

_USERS_KEPT_OPEN = 32
_OPEN: WeakValueDictionary[tuple[str, int], Recall] = WeakValueDictionary()


class ReloadingRecall:
    """Call it for the recall of this moment. A `Life` never changes, but a file may."""

    def __init__(self, source: LifeSource, **settings: Unpack[Settings]) -> None:
        self._life, self._settings, self._lock = open_life(source), settings, Lock()
        self._path = None if isinstance(source, Life) else Path(source).expanduser().absolute()
        self._seen: object = None
        self._shared: Recall | None = None
        self._opened = lru_cache(_USERS_KEPT_OPEN)(self._open)
        self()

    def __call__(self, revealed: frozenset[str] = frozenset()) -> Recall:
        """The life as it is now, with what the present user has said and has been let in on."""
        user, reveal = user_of(self._settings.get("user")), self._settings.get("reveal")
        if reveal is None:
            reveal = ensure_config().get("configurable", {}).get("reveal")
        with self._lock:
            if self._path and (mark := _mark(self._path)) and mark != self._seen:
                self._life, self._seen = open_life(self._path), mark
                self._opened.cache_clear()
            known = frozenset(secret.id for secret in self._life.secrets)
            revealed = known and (revealed & known | revealed_ids(self._life, reveal))
            return self._opened(user if user in self._life.confided else None, revealed)

    def _open(self, user: str | None, revealed: frozenset[str]) -> Recall:
        """One index serves all users. Each user's own memories are indexed beside it."""
        earlier = self._opened(None, revealed) if user else None if revealed else self._shared
        recall = Recall(self._life, earlier, **self._settings | {"user": user, "reveal": revealed})
        if not (user or revealed):
            self._shared = recall
            if self._settings.get("until") is None:
                _OPEN[self._life.id, id(self._settings.get("embeddings"))] = recall
        return recall


def recall_for_editing(life: Life, user: str | None, embeddings: Embeddings | None) -> Recall:
    """The recall of a life and its secrets, from the index of a tool that has it open, if any."""
    earlier = None if life.secrets else _OPEN.get((life.id, id(embeddings)))
    return Recall(life, earlier, user=user, embeddings=embeddings, reveal=True)


def user_of(fixed: object) -> str | None:
    """The end user: the one given, or else the `user_id` in the config of the running call."""
    user = ensure_config().get("configurable", {}).get("user_id") if fixed is None else fixed
    return None if user in (None, "") else encodable(str(user))


def _mark(path: Path) -> object:
    """It differs after every save. A file that has gone leaves the life as it last was."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None
