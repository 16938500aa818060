"""Dask workers load this, to get an embedder that needs no download."""

from memoryforge_graph.memory import embedding
from tests.support import WordEmbeddings


def dask_setup(_):
    embedding.default_embeddings = lambda *_: WordEmbeddings()
