"""Ask a user's reranker, a LangChain cross-encoder or document compressor, about some texts."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from langchain_core.documents import BaseDocumentCompressor, Document

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.ranking.keywords import Scores


@runtime_checkable
class CrossEncoder(Protocol):
    """As LangChain's `BaseCrossEncoder`."""

    def score(self, text_pairs: list[tuple[str, str]]) -> Any:
        """How well each pair's text answers its query."""


Reranker = BaseDocumentCompressor | CrossEncoder
# A text at this place in a compressor's order counts half as much as the first.
_HALF_AT_RANK = 5


def refuse_other_rerankers(reranker: object) -> None:
    """Raise unless this is a reranker or None."""
    if reranker is not None and not isinstance(reranker, BaseDocumentCompressor | CrossEncoder):
        raise InputError(
            "A reranker is a LangChain document compressor or cross-encoder, "
            f"not {type(reranker).__name__}."
        )


def rerank(reranker: Reranker, query: str, texts: Sequence[str]) -> Scores:
    """Each text's score, from 0 to 1. One that a compressor leaves out has NaN."""
    if not isinstance(reranker, BaseDocumentCompressor):
        raw = np.fromiter(reranker.score([(query, text) for text in texts]), float)
        return np.asarray((raw - raw.min()) / (np.ptp(raw) or 1))
    documents = [Document(text, metadata={"position": at}) for at, text in enumerate(texts)]
    scores = np.full(len(texts), np.nan)
    for rank, document in enumerate(reranker.compress_documents(documents, query)):
        # Some compressors drop the metadata, and others shorten the text.
        same_text = (at for at, text in enumerate(texts) if document.page_content in text)
        if (position := document.metadata.get("position", next(same_text, None))) is not None:
            scores[position] = _HALF_AT_RANK / (_HALF_AT_RANK + rank)
    return scores
