"""Embedding, the Qdrant index and ranking."""
