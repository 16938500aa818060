"""The store of replies. A reply that is in it is not paid for again.

Only the storage differs between its uses:

    a run, until it ends      a table beside its checkpoints, in SQLite or Postgres
    --cache                   `CacheFile`
    `eval` and `simulate`     `RecordsFile`
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, Protocol
from weakref import WeakValueDictionary

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.life.provenance import Usage


@dataclass(frozen=True)
class StoredReply:
    """A `reply` as JSON data, or else why the model's replies were `unusable`.

    `labels` are for people who read the file, and take no part in a lookup.
    """

    key: str
    reply: Any = None
    usage: Usage = field(default_factory=Usage)
    unusable: str | None = None
    labels: Mapping[str, object] = field(default_factory=dict)
    # Only a run's table keeps these.
    cut_off: bool = False
    stage: str = ""
    seconds: float = 0

    def value(self) -> Any:
        """The reply, or `UnusableError`."""
        if self.unusable is not None:
            raise UnusableError(self.unusable)
        return self.reply


class PaidUnusableError(UnusableError):
    """An `UnusableError` with the `usage` of the tries that led to it."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


class Storage(Protocol):
    """Where a store's replies are written. Several threads may call it at once."""

    def find(self, key: str) -> Sequence[StoredReply]:
        """The replies with this key, oldest first."""

    def add(self, stored: StoredReply) -> None:
        """Write a reply, so that it outlives the process."""


class RunStorage(Storage, Protocol):
    """The table of one run, which holds each raw reply as it arrives.

    A checkpoint is saved only when a step ends. The table also has the replies of steps that were
    cut short, so a continued run pays for none twice.
    """

    def all(self) -> Iterable[StoredReply]:
        """Every reply, oldest first."""

    def invalidate(self, keys: Iterable[str]) -> None:
        """Keep `find` from returning these replies. Their cost still counts."""


class ReplyStore:
    """Returns a stored reply, or makes the call and stores its reply. It is thread-safe."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._lock = storage, Lock()
        self._key_locks = WeakValueDictionary[str, Any]()
        self._times_used = Counter[str]()

    def get_or_call(
        self,
        key: str,
        call: Callable[[], tuple[Any, Usage]],
        labels: Mapping[str, object] | None = None,
        is_valid: Callable[[Any], bool] = lambda _: True,
    ) -> StoredReply:
        """The latest reply under `key` if it is valid, or else that of `call`, which is stored.

        A thread that asks while another is making the same call waits, and gets the same reply.
        """
        with self._lock:
            key_lock = self._key_locks.setdefault(key, Lock())
        with key_lock:
            if (found := self._storage.find(key)) and is_valid(found[-1].reply):
                return found[-1]
            stored = StoredReply(key, labels=labels or {})
            try:
                reply, usage = call()
                stored = replace(stored, reply=reply, usage=usage)
            except UnusableError as error:
                usage = error.usage if isinstance(error, PaidUnusableError) else Usage()
                stored = replace(stored, unusable=str(error), usage=usage)
            self._storage.add(stored)
            return stored

    def next_unused(self, key: str) -> StoredReply | None:
        """The oldest reply under `key` that this store has not yet returned or added.

        A run that sends one request twice wants two replies, and replays them in their order.
        """
        with self._lock:
            unused = self._storage.find(key)[self._times_used[key] :]
            if unused:
                self._times_used[key] += 1
            return unused[0] if unused else None

    def add(self, stored: StoredReply) -> None:
        """Store a reply that its caller is using, so `next_unused` will skip it."""
        with self._lock:
            self._storage.add(stored)
            self._times_used[stored.key] += 1


def key_of(*parts: object) -> str:
    """A key for the store: the hash of some JSON data."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
