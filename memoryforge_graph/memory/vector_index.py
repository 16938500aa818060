"""One life's passages as points in a Qdrant collection, which other lives may share."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from qdrant_client import models

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.points import Points, matching
from memoryforge_graph.memory.vectors import Vector, Vectors

COLLECTION = "memoryforge"
_FILTERED = ("life_id", "embedder")


@dataclass(frozen=True)
class IndexLocation:
    """Where a life's points go. Without `qdrant`, that is a collection of its own in memory."""

    life_id: str = ""
    qdrant: Qdrant = None
    collection: str = COLLECTION


class VectorIndex:
    """Holds `(memory id, text)` passages, and knows each by its row among them.

    A point's id derives from its life, embedder and passage. So opening a life again adds
    nothing, and an edited passage is a new point whose predecessor can be seen to be stale.
    """

    def __init__(
        self, passages: Sequence[tuple[str, str]], vectors: Vectors, place: IndexLocation
    ) -> None:
        self._points = Points(place.qdrant, place.collection, indexed=_FILTERED)
        self._own = {"life_id": place.life_id, "embedder": vectors.embedder}
        # A local filter runs in Python, point by point, so a collection of one life goes without.
        self._filter = None if place.qdrant is None else matching(self._own)
        self._ids = [_point_id(*self._own.values(), *passage) for passage in passages]
        self._rows = {id: row for row, id in enumerate(self._ids)}
        self._passages, self._vectors = passages, vectors
        self._held = self._drop_stale(set(passages))
        self._add({id: passages[row] for id, row in self._rows.items() if id not in self._held})

    def nearest(self, vector: Vector, limit: int) -> dict[int, float]:
        """The cosine similarity of the `limit` nearest passages, by row."""
        found = self._points.nearest(vector, self._filter, limit)
        return {self._rows[str(point.id)]: point.score for point in found if point.id in self._rows}

    def vectors_of(self, rows: Sequence[int]) -> list[Vector]:
        """The stored vectors of these passages. One that has since been deleted is made again."""
        ids = [self._ids[row] for row in rows]
        found = {
            str(point.id): np.asarray(point.vector, np.float32)
            for point in self._points.with_vectors(list(dict.fromkeys(ids)))
        }
        gone = {
            id: self._passages[row][1] for id, row in zip(ids, rows, strict=True) if id not in found
        }
        found.update(zip(gone, self._vectors.of_passages(list(gone.values())), strict=True))
        return [found[id] for id in ids]

    def store(self, passages: Sequence[tuple[str, str]]) -> None:
        """Add the points that the collection lacks. `nearest` returns only those given at first."""
        by_id = {_point_id(*self._own.values(), *passage): passage for passage in passages}
        self._add({id: passage for id, passage in by_id.items() if id not in self._held})

    def _drop_stale(self, current: set[tuple[str, str]]) -> set[models.ExtendedPointId]:
        """Delete this life's outdated points, of any embedder. Returns the ids of the others."""
        payloads = self._points.payloads(matching({"life_id": self._own["life_id"]}))
        kept = {id for id, p in payloads.items() if (p.get("memory_id"), p.get("text")) in current}
        self._points.delete([id for id in payloads if id not in kept])
        return kept

    def _add(self, passages: dict[str, tuple[str, str]]) -> None:
        if not passages:
            return
        vectors = self._vectors.of_passages([text for _, text in passages.values()])
        points = [
            models.PointStruct(
                id=id,
                vector=vector.tolist(),
                payload={**self._own, "memory_id": memory_id, "text": text},
            )
            for (id, (memory_id, text)), vector in zip(passages.items(), vectors, strict=True)
        ]
        self._points.add(points, size=len(vectors[0]))
        self._held.update(passages)


def remove(place: IndexLocation, memory_ids: Collection[str]) -> None:
    """Delete these memories' points, of any embedder."""
    points = Points(place.qdrant, place.collection, indexed=_FILTERED)
    if not points.exist:
        raise InputError(f"That Qdrant has no collection {place.collection!r}.")
    # By their ids, since strict mode refuses a filter on `memory_id`, which has no index.
    payloads, gone = points.payloads(matching({"life_id": place.life_id})), set(memory_ids)
    points.delete([id for id, payload in payloads.items() if payload.get("memory_id") in gone])


def _point_id(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(parts)))
