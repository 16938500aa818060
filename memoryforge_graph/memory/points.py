"""Read and write the points of a Qdrant collection, within the limits of its strict mode."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.clients import Qdrant, is_local, open_client, send
from memoryforge_graph.memory.vectors import Vector

T = TypeVar("T")
PointId = models.ExtendedPointId
_MOST_READ, _MOST_WRITTEN = 4096, 256
_CONFLICT = 409


class Points:
    """A collection, which `add` creates if need be. Filters may use the `indexed` fields only."""

    def __init__(self, qdrant: Qdrant, name: str, indexed: Sequence[str]) -> None:
        self._client, self._name, self._indexed = open_client(qdrant), name, indexed
        self._most_read, self._most_written = _MOST_READ, _MOST_WRITTEN
        self.exist: bool = self._send("collection_exists")
        if self.exist and self._read_limits().unindexed_filtering_retrieve is False:
            self._create_indexes()

    def nearest(
        self, vector: Vector, among: models.Filter | None, limit: int
    ) -> list[models.ScoredPoint]:
        """The `limit` nearest points, without their payloads."""
        found: list[models.ScoredPoint] = []
        while len(found) < limit:
            size = min(self._most_read, limit - len(found))
            page = self._send(
                "query_points",
                vector,
                query_filter=among,
                limit=size,
                offset=len(found),
                with_payload=False,
            ).points
            found += page
            if len(page) < size:
                break
        return found

    def with_vectors(self, ids: Sequence[PointId]) -> Iterator[models.Record]:
        """These points, without their payloads."""
        for part in _parts(ids, self._most_read):
            yield from self._send("retrieve", part, with_payload=False, with_vectors=True)

    def payloads(self, among: models.Filter) -> dict[PointId, dict[str, Any]]:
        """The payload of every point that passes the filter."""
        found: dict[PointId, dict[str, Any]] = {}
        offset = None
        while self.exist:
            page, offset = self._send("scroll", among, limit=self._most_read, offset=offset)
            found |= {point.id: point.payload or {} for point in page}
            if offset is None:
                break
        return found

    def add(self, points: Sequence[models.PointStruct], size: int) -> None:
        """Insert or replace points whose vectors have `size` dimensions."""
        wanted = models.VectorParams(size=size, distance=models.Distance.COSINE)
        if not self.exist:
            send(self._client, partial(_create, name=self._name, vectors=wanted))
            self.exist = True
            self._read_limits()
        shape = self._info.config.params.vectors
        if isinstance(shape, dict | None) or (shape.size, shape.distance) != (
            size,
            wanted.distance,
        ):
            raise InputError(
                f"The Qdrant collection {self._name!r} was built for another embedder: this one "
                f"needs unnamed cosine vectors of {size} dimensions. Choose another collection."
            )
        self._create_indexes()
        for part in _parts(points, self._most_written):
            self._send("upsert", part)

    def delete(self, ids: Sequence[PointId]) -> None:
        """Delete these points."""
        for part in _parts(ids, self._most_written):
            self._send("delete", models.PointIdsList(points=part))

    def _read_limits(self) -> models.StrictModeConfigOutput:
        """A request with more points than a minute's rate limit is refused at any time."""
        self._info: models.CollectionInfo = self._send("get_collection")
        self._unindexed = [name for name in self._indexed if name not in self._info.payload_schema]
        strict: models.StrictModeConfigOutput | None = self._info.config.strict_mode_config
        if not strict or not strict.enabled:
            strict = models.StrictModeConfigOutput()
        self._most_read = _least(_MOST_READ, strict.max_query_limit, strict.read_rate_limit)
        self._most_written = _least(
            _MOST_WRITTEN, strict.upsert_max_batchsize, strict.write_rate_limit
        )
        return strict

    def _create_indexes(self) -> None:
        while self._unindexed and not is_local(self._client):
            self._send(
                "create_payload_index", self._unindexed.pop(), models.PayloadSchemaType.KEYWORD
            )

    def _send(self, method: str, *arguments: object, **options: object) -> Any:
        return send(
            self._client, lambda client: getattr(client, method)(self._name, *arguments, **options)
        )


def matching(values: dict[str, str]) -> models.Filter:
    """A filter for the points whose payload has these values."""
    return models.Filter(
        must=[
            models.FieldCondition(key=key, match=models.MatchValue(value=value))
            for key, value in values.items()
        ]
    )


def _create(client: QdrantClient, name: str, vectors: models.VectorParams) -> None:
    try:
        if not (is_local(client) and client.collection_exists(name)):
            client.create_collection(name, vectors)
    except UnexpectedResponse as error:
        if error.status_code != _CONFLICT:  # Else another opener has just created it.
            raise


def _least(*limits: int | None) -> int:
    return min(filter(None, limits))


def _parts(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[first : first + size]) for first in range(0, len(items), size))
