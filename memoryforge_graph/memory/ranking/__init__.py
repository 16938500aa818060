"""The parts of the ranking: words, meaning, neighbours, relevance and reranking."""
