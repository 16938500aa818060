"""Find the texts nearest in meaning to a query, with an in-memory Qdrant collection."""

from collections.abc import Mapping
from threading import Lock

from langchain_core.embeddings import Embeddings
from qdrant_client import QdrantClient, models

_COLLECTION = "memories"


class MemoryIndex:
    """An index of memory texts by id. It can always be rebuilt, and is safe to share."""

    def __init__(self, texts: Mapping[str, str], embeddings: Embeddings) -> None:
        self._ids, self._embeddings = list(texts), embeddings
        self._client, self._lock = QdrantClient(":memory:"), Lock()
        if vectors := embeddings.embed_documents(list(texts.values())) if texts else []:
            shape = models.VectorParams(size=len(vectors[0]), distance=models.Distance.COSINE)
            self._client.create_collection(_COLLECTION, shape)
            batch = models.Batch(ids=list(range(len(vectors))), vectors=vectors)
            self._client.upsert(_COLLECTION, batch)

    def recall(self, query: str, k: int) -> list[str]:
        """The ids of the `k` best memories, best first."""
        if not self._ids:
            return []
        vector = self._embeddings.embed_query(query)
        with self._lock:
            found = self._client.query_points(_COLLECTION, vector, limit=k)
        return [self._ids[int(str(point.id))] for point in found.points]
