"""Turn texts into unit vectors, and keep those that will be wanted again on disk."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from threading import Lock

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.embedding import embedder_id
from memoryforge_graph.models.cache_folder import cache_folder

Vector = NDArray[np.float32]
_Embed = Callable[[list[str]], list[list[float]]]
_BATCH = 256


class Vectors:
    """Embeds no passage twice. With `keep`, neither does a later process."""

    def __init__(self, embeddings: Embeddings, keep: bool) -> None:
        self._embeddings, self._keep = embeddings, keep
        self._held: dict[tuple[str, str], Vector] = {}
        # Two locks, so that a search need not wait while another thread embeds many passages.
        self._locks = {"passage": Lock(), "query": Lock()}

    @cached_property
    def embedder(self) -> str:
        """Which embedder these vectors come from."""
        return embedder_id(self._embeddings)

    @cached_property
    def off_disk(self) -> "Vectors":
        """The same embedder, for texts that must leave no trace in the cache."""
        return Vectors(self._embeddings, keep=False)

    def of_query(self, text: str) -> Vector:
        """A query's vector. What users ask is never stored."""
        return _unit(self._embeddings.embed_query(text))

    def of_passages(self, texts: Sequence[str]) -> list[Vector]:
        """A vector for each text."""
        return self._kept("passage", texts, self._embeddings.embed_documents)

    def of_fixed_queries(self, texts: Sequence[str]) -> list[Vector]:
        """A vector for each of our own queries."""
        return self._kept("query", texts, lambda new: list(map(self._embeddings.embed_query, new)))

    def _kept(self, role: str, texts: Sequence[str], embed: _Embed) -> list[Vector]:
        if self._keep:
            return self._on_disk(role, texts, embed)
        with self._locks[role]:
            if new := [text for text in dict.fromkeys(texts) if (role, text) not in self._held]:
                self._held |= {(role, t): _unit(v) for t, v in zip(new, embed(new), strict=True)}
            return [self._held[role, text] for text in texts]

    def _on_disk(self, role: str, texts: Sequence[str], embed: _Embed) -> list[Vector]:
        found: list[Vector] = []
        with _store() as store:
            for first in range(0, len(texts), _BATCH):
                found += self._batch(store, role, texts[first : first + _BATCH], embed)
        return found

    def _batch(
        self, store: sqlite3.Connection, role: str, texts: Sequence[str], embed: _Embed
    ) -> list[Vector]:
        maker = _digest((self.embedder, role))
        keys = [_digest(text) + maker for text in texts]
        slots = ",".join("?" * len(keys))
        kept = dict(store.execute(f"SELECT key, vector FROM vectors WHERE key IN ({slots})", keys))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in kept}:
            vectors = (_unit(vector).tobytes() for vector in embed(list(new.values())))
            rows = list(zip(new, vectors, strict=True))
            with store:
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            kept.update(rows)
        return [np.frombuffer(kept[key], np.float32) for key in keys]


def discard(texts: Iterable[str]) -> None:
    """Delete these texts' vectors from the disk, whichever embedder made them."""
    # A key begins with its text's digest.
    spans = [(start, start + b"\xff" * len(start)) for start in map(_digest, texts)]
    with _store() as store, store:
        store.execute("PRAGMA secure_delete = ON")
        store.executemany("DELETE FROM vectors WHERE key BETWEEN ? AND ?", spans)


@contextmanager
def _store() -> Iterator[sqlite3.Connection]:
    path = cache_folder("vectors") / "vectors.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
            yield store
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use the vector cache {path}: {error}. It is safe to delete."
        ) from None


def _digest(value: object) -> bytes:
    return hashlib.sha256(repr(value).encode()).digest()[:16]


def _unit(values: Sequence[float]) -> Vector:
    vector = np.asarray(values, np.float32)
    return vector / np.float32(np.linalg.norm(vector) or 1)
