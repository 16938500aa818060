"""One life's passages as points in a Qdrant collection, which other lives may share."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.clients import Qdrant, is_local, open_client, using
from memoryforge_graph.memory.vectors import Vector, Vectors

COLLECTION = "memoryforge"
_BATCH = 256
_CONFLICT = 409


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
        self._client, self._name = open_client(place.qdrant), place.collection
        self._own = {"life_id": place.life_id, "embedder": vectors.embedder}
        # A local filter runs in Python, point by point, so a collection of one life goes without.
        self._filter = None if place.qdrant is None else _matching(self._own)
        self._ids = [_point_id(*self._own.values(), *passage) for passage in passages]
        self._rows = {id: row for row, id in enumerate(self._ids)}
        held = self._drop_stale(set(passages))
        new = [row for id, row in self._rows.items() if id not in held]
        self._add(new, passages, vectors.of_passages([passages[row][1] for row in new]))

    def nearest(self, vector: Vector, limit: int) -> dict[int, float]:
        """The cosine similarity of the `limit` nearest passages, by row."""
        with using(self._client) as client:
            found = client.query_points(
                self._name, vector, query_filter=self._filter, limit=limit, with_payload=False
            )
        return {self._rows[str(p.id)]: p.score for p in found.points if p.id in self._rows}

    def similarity(self, vector: Vector, rows: Sequence[int]) -> dict[int, float]:
        """The cosine similarity of these passages, by row."""
        if not rows:
            return {}
        with using(self._client) as client:
            ids = [self._ids[row] for row in rows]
            found = client.retrieve(self._name, ids, with_payload=False, with_vectors=True)
        return {
            self._rows[str(point.id)]: float(np.asarray(point.vector, np.float32) @ vector)
            for point in found
        }

    def _drop_stale(self, current: set[tuple[str, str]]) -> set[models.ExtendedPointId]:
        """Delete this life's outdated points, of any embedder. Returns the ids of the others."""
        with using(self._client) as client:
            if not client.collection_exists(self._name):
                return set()
            passages = {
                point.id: (payload.get("memory_id"), payload.get("text"))
                for point in self._points(client)
                if (payload := point.payload)
            }
            if stale := [id for id, passage in passages.items() if passage not in current]:
                client.delete(self._name, models.PointIdsList(points=stale))
        return set(passages) - set(stale)

    def _points(self, client: QdrantClient) -> Iterator[models.Record]:
        ours, offset = _matching({"life_id": self._own["life_id"]}), None
        while True:
            points, offset = client.scroll(self._name, ours, limit=4096, offset=offset)
            yield from points
            if offset is None:
                return

    def _add(
        self, rows: list[int], passages: Sequence[tuple[str, str]], vectors: list[Vector]
    ) -> None:
        if not rows:
            return
        points = [
            models.PointStruct(
                id=self._ids[row],
                vector=vector.tolist(),
                payload={**self._own, "memory_id": passages[row][0], "text": passages[row][1]},
            )
            for row, vector in zip(rows, vectors, strict=True)
        ]
        with using(self._client) as client:
            self._prepare(client, len(vectors[0]))
            for first in range(0, len(points), _BATCH):
                client.upsert(self._name, points[first : first + _BATCH])

    def _prepare(self, client: QdrantClient, size: int) -> None:
        wanted = models.VectorParams(size=size, distance=models.Distance.COSINE)
        if not client.collection_exists(self._name):
            try:
                client.create_collection(self._name, wanted)
            except UnexpectedResponse as error:
                if error.status_code != _CONFLICT:  # Else another process has just created it.
                    raise
        info = client.get_collection(self._name)
        shape = info.config.params.vectors
        if isinstance(shape, dict | None) or (shape.size, shape.distance) != (
            size,
            wanted.distance,
        ):
            raise InputError(
                f"The Qdrant collection {self._name!r} was built for another embedder: this one "
                f"needs unnamed cosine vectors of {size} dimensions. Choose another collection."
            )
        if not is_local(client):
            for field in self._own.keys() - info.payload_schema.keys():
                client.create_payload_index(self._name, field, models.PayloadSchemaType.KEYWORD)


def remove(place: IndexLocation, memory_ids: Collection[str]) -> None:
    """Delete these memories' points, of any embedder."""
    theirs = models.FieldCondition(key="memory_id", match=models.MatchAny(any=list(memory_ids)))
    selected = models.Filter(must=[_matching({"life_id": place.life_id}), theirs])
    with using(open_client(place.qdrant)) as client:
        if not client.collection_exists(place.collection):
            raise InputError(f"That Qdrant has no collection {place.collection!r}.")
        client.delete(place.collection, selected)


def _point_id(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(parts)))


def _matching(values: dict[str, str]) -> models.Filter:
    return models.Filter(
        must=[
            models.FieldCondition(key=key, match=models.MatchValue(value=value))
            for key, value in values.items()
        ]
    )
