"""The real command line, with an embedder that needs no download."""

from memoryforge_graph.cli.app import main
from memoryforge_graph.runs import forge
from tests.support import WordEmbeddings

forge.default_embeddings = WordEmbeddings
main()
