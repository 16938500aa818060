"""The real command line, with an embedder that needs no download."""

from memoryforge_graph.cli.app import main
from memoryforge_graph.memory import embedding
from tests.support import WordEmbeddings

embedding.default_embeddings = lambda *_: WordEmbeddings()
main()
