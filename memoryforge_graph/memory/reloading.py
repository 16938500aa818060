"""Recall that keeps up with a life's file, and with who is talking."""

import os
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Unpack
from weakref import WeakValueDictionary

from langchain_core.embeddings import Embeddings

from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import mark_of, open_to_read
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.life.secrecy.hiding import revealed_ids
from memoryforge_graph.memory.current_call import store_of, user_of, value_in_call
from memoryforge_graph.memory.recall import Recall, Settings
from memoryforge_graph.memory.stored_notes import read_notes, with_notes

_USERS_KEPT_OPEN = 32
_OPEN: WeakValueDictionary[tuple[str, int], Recall] = WeakValueDictionary()


class ReloadingRecall:
    """Call it for the recall of this moment. A `Life` never changes, but a file may."""

    def __init__(self, source: LifeSource, **settings: Unpack[Settings]) -> None:
        self._path: Path | None = None
        if isinstance(source, str | os.PathLike):
            self._path = Path(source).expanduser().absolute()
        self._seen = mark_of(self._path) if self._path else None
        self._life, self._settings, self._lock = open_life(source), settings, Lock()
        self._shared: Recall | None = None
        self._opened = lru_cache(_USERS_KEPT_OPEN)(self._open)
        store_of(settings.get("store"))  # Raises at once if it is no store.
        self.without_notes()

    def __call__(self, revealed: frozenset[str] = frozenset()) -> Recall:
        """The life as it is now, with what the present user has said and has been let in on."""
        return self._recall_with(user_of(self._settings.get("user")), revealed)

    def without_notes(self) -> Recall:
        """It reads no store, which an async one would refuse on its own event loop."""
        return self._recall_with(None, frozenset())

    def _recall_with(self, user: str | None, revealed: frozenset[str]) -> Recall:
        if (reveal := self._settings.get("reveal")) is None:
            reveal = value_in_call("reveal")
        with self._lock:
            if self._path and (mark := mark_of(self._path)) and mark != self._seen:
                self._life, self._seen = open_to_read(self._path), mark
                self._opened.cache_clear()
        # Read each time, since another process may have added a note or forgotten one.
        notes = read_notes(store_of(self._settings.get("store")), self._life, user) if user else ()
        with self._lock:
            known = frozenset(secret.id for secret in self._life.secrets)
            revealed = known and (revealed & known | revealed_ids(self._life, reveal))
            has_notes = notes or user in self._life.confided
            return self._opened(user if has_notes else None, revealed, notes)

    def _open(
        self, user: str | None, revealed: frozenset[str], notes: tuple[Memory, ...]
    ) -> Recall:
        """One index serves all users. Each user's own memories are indexed beside it."""
        earlier = self._opened(None, revealed, ()) if user else None if revealed else self._shared
        life = with_notes(self._life, user or "", notes)
        recall = Recall(life, earlier, **self._settings | {"user": user, "reveal": revealed})
        if not (user or revealed):
            self._shared = recall
            if self._settings.get("until") is None:
                _OPEN[self._life.id, id(self._settings.get("embeddings"))] = recall
        return recall


def recall_for_editing(life: Life, user: str | None, embeddings: Embeddings | None) -> Recall:
    """The recall of a life and its secrets, from the index of a tool that has it open, if any."""
    earlier = None if life.secrets else _OPEN.get((life.id, id(embeddings)))
    return Recall(life, earlier, user=user, embeddings=embeddings, reveal=True, qdrant=False)
