"""The plain searches that recall is compared with. Each sees only the memories' texts."""

from collections.abc import Callable

import bm25s
import numpy as np
import snowballstemmer
from qdrant_client import QdrantClient, models

from memoryforge_graph import Life
from memoryforge_graph.memory.embedding import default_embeddings
from memoryforge_graph.memory.vectors import Vectors

# From a query to the ids of the best memories.
Search = Callable[[str], list[str]]


def vector_search(life: Life, k: int) -> Search:
    """One embedding and one unfiltered query of Qdrant, which holds one vector a memory."""
    embedder, client = default_embeddings(), QdrantClient(":memory:")
    vectors = Vectors(embedder, keep=True).of_passages([memory.text for memory in life.memories])
    shape = models.VectorParams(size=len(vectors[0]), distance=models.Distance.COSINE)
    client.create_collection("plain", shape)
    client.upload_collection("plain", np.array(vectors), ids=range(len(vectors)))

    def search(query: str) -> list[str]:
        vector = np.array(embedder.embed_query(query), np.float32)
        found = client.query_points("plain", vector, limit=k, with_payload=False)
        return [life.memories[int(point.id)].id for point in found.points]

    return search


def bm25_search(life: Life, k: int) -> Search:
    """BM25 with stemming and stop words, at the library's default settings."""
    stemmer, index = snowballstemmer.stemmer("english"), bm25s.BM25()

    def tokens(texts: list[str]) -> list[list[str]]:
        return bm25s.tokenize(texts, stemmer=stemmer, return_ids=False, show_progress=False)

    index.index(tokens([memory.text for memory in life.memories]), show_progress=False)

    def search(query: str) -> list[str]:
        positions, _ = index.retrieve(tokens([query]), k=k, show_progress=False)
        return [life.memories[position].id for position in positions[0]]

    return search
