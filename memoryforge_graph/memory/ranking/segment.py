"""Some memories, indexed by their words and their vectors. A segment never changes."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from memoryforge_graph.memory.ranking.chance import Chance
from memoryforge_graph.memory.ranking.keywords import Keywords
from memoryforge_graph.memory.ranking.passages import Entry, Passage, passages
from memoryforge_graph.memory.vector_index import IndexLocation, VectorIndex
from memoryforge_graph.memory.vectors import Vector, Vectors

Positions = NDArray[np.intp]
# A collection in memory scans every point. Past this size it holds whole memories alone, and
# the parts are compared only for the memories that it or the words have put forward.
_MOST_POINTS_IN_MEMORY = 10_000


class Segment:
    """Qdrant, at `place`, finds the nearest memories. Without a place, all are compared.

    With `hide_later`, no memory is found by its details or its hindsight. They are still stored,
    so that openers with different `until`s can share one collection.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        vectors: Vectors,
        language: str,
        place: IndexLocation | None,
        hide_later: bool = False,
    ) -> None:
        self.entries, self.vectors, self.chance = entries, vectors, Chance(vectors)
        parts = [list(passages(entry)) for entry in entries]
        every = [passage for own in parts for passage in own]
        # Plain strings, which the garbage collector need not walk through for each open life.
        self._texts, self._kinds = tuple(p.text for p in every), tuple(p.kind for p in every)
        self._counts = np.array(list(map(len, parts)), np.intp)
        self._first_rows = np.cumsum(self._counts) - self._counts
        self._owners = np.repeat(np.arange(len(entries)), self._counts)
        self._is_hidden = np.array([hide_later and p.is_later for p in every], bool)
        self.keywords = Keywords([_words_of(own, hide_later) for own in parts], language)
        # Each passage's vector is read once it is needed, from the disk or else from Qdrant.
        self._matrix: NDArray[np.float32] | None = None
        self._is_loaded, self._lock = np.zeros(len(self._texts), bool), Lock()
        self._is_shared = bool(place and place.qdrant is not None)
        is_too_large = not self._is_shared and len(self._texts) > _MOST_POINTS_IN_MEMORY
        self._point_rows = self._first_rows if is_too_large else np.arange(len(self._texts))
        self._qdrant = place and VectorIndex(self._points(self._point_rows), vectors, place)
        if not self._is_shared:
            self._load(np.arange(len(self._texts)))

    def nearest(self, vector: Vector, limit: int) -> Positions:
        """The entries of the `limit` nearest points, nearest first."""
        if not self._qdrant:
            return np.arange(len(self.entries))
        rows = self._point_rows[list(self._qdrant.nearest(vector, limit))]
        return np.array(list(dict.fromkeys(self._owners[rows].tolist())), np.intp)

    def similarities(
        self, queries: NDArray[np.float32], positions: Positions
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The cosines of these entries' whole texts and best passages, by entry and query."""
        counts = self._counts[positions]
        starts = np.cumsum(counts) - counts
        rows = np.repeat(self._first_rows[positions] - starts, counts) + np.arange(counts.sum())
        cosines = self._cosines(queries, rows)
        return cosines[starts], np.maximum.reduceat(cosines, starts)

    def passages_of(self, position: int, vector: Vector) -> list[tuple[Passage, float]]:
        """An entry's passages that are not hidden, each with its cosine."""
        rows = self._first_rows[position] + np.arange(self._counts[position])
        rows = rows[~self._is_hidden[rows]]
        cosines = self._cosines(vector[np.newaxis], rows)[:, 0].tolist()
        found = (Passage(self._texts[row], self._kinds[row]) for row in rows)
        return list(zip(found, cosines, strict=True))

    def store_too(self, entries: Sequence[Entry]) -> None:
        """Put the points of memories that came later into a collection that others may read."""
        if self._qdrant and self._is_shared:
            self._qdrant.store([(e.id, passage.text) for e in entries for passage in passages(e)])

    @cached_property
    def similarity_by_chance(self) -> float:
        """The cosine that some passage here reaches with an unrelated question's subject."""
        if not self.entries:
            return 0
        if not self._qdrant:
            every_row = np.arange(len(self._texts))
            return float(np.median(self._cosines(np.array(self.chance.subjects), every_row).max(0)))
        nearest = (self._qdrant.nearest(subject, 1) for subject in self.chance.subjects)
        return median(max(found.values(), default=0) for found in nearest)

    def _cosines(self, queries: NDArray[np.float32], rows: Positions) -> NDArray[np.float32]:
        self._load(rows)
        assert self._matrix is not None
        cosines = self._matrix[rows] @ queries.T
        cosines[self._is_hidden[rows]] = -1
        return cosines

    def _load(self, rows: Positions) -> None:
        with self._lock:
            if not len(missing := rows[~self._is_loaded[rows]]):
                return
            if self._qdrant and self._is_shared:
                found = self._qdrant.vectors_of(missing.tolist())
            else:
                found = self.vectors.of_passages([self._texts[row] for row in missing])
            if self._matrix is None:
                self._matrix = np.zeros((len(self._texts), len(found[0])), np.float32)
            self._matrix[missing], self._is_loaded[missing] = found, True

    def _points(self, rows: Positions) -> list[tuple[str, str]]:
        owners = (self.entries[owner] for owner in self._owners[rows])
        return [(e.id, self._texts[row]) for e, row in zip(owners, rows, strict=True)]


def _words_of(parts: Sequence[Passage], hide_later: bool) -> str:
    shown = (p for p in parts if p.kind != "sentence" and not (hide_later and p.is_later))
    return "\n".join(passage.text for passage in shown)
