"""Match a query's words against texts, by BM25."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN_PLUS
from numpy.typing import NDArray

from memoryforge_graph.text.words import search_terms

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]
# Terms of which any one will do, such as "mom" and "mother".
Topic = frozenset[str]
_STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)
# A long memory is no less about each of its parts, so length counts for less than the usual 0.75.
_LENGTH_NORMALIZATION = 0.4
_MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]{2,}")
logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets DEBUG as it is imported.


def terms(text: str, language: str) -> list[str]:
    """The terms that a text is indexed by, or a query searched by."""
    return search_terms(text, language, _STOP_WORDS)


@lru_cache(maxsize=4096)
def term_set(text: str, language: str) -> frozenset[str]:
    """The terms of a passage, each once."""
    return frozenset(terms(text, language))


@dataclass(frozen=True)
class WordMatch:
    """For each text, its BM25 score and the share of the query's topics that it holds.

    In that share a rare topic weighs more, and one that no text holds weighs most.
    """

    scores: Scores
    coverage: Scores


class Keywords:
    """A BM25 index of some texts. `proper_names` are the terms that are never written small."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self.count = len(texts)
        self._index = bm25s.BM25(k1=1.2, b=_LENGTH_NORMALIZATION)
        documents = [terms(text, language) for text in texts]
        self._terms = frozenset().union(*documents)
        words = set[str]().union(*map(_MID_SENTENCE.findall, texts))
        capitals = {word for word in words if word[0].isupper()}
        large, small = (
            set(terms(" ".join(some), language)) for some in (capitals, words - capitals)
        )
        self.proper_names = frozenset(large - small)
        if self._terms:
            self._index.index(documents, show_progress=False)

    def frequencies(self, topic: Topic) -> Scores:
        """Each text's BM25 score without the topic's rarity, which `match` takes from all texts."""
        best = np.zeros(self.count)
        for term in topic & self._terms:
            scores = self._index.get_scores([term])
            best = np.maximum(best, scores / _rarity(np.count_nonzero(scores), self.count))
        return best


def match(topics: Sequence[Topic], indexes: Sequence[Keywords]) -> WordMatch:
    """How the texts of these indexes, one after another, match the topics."""
    count = sum(index.count for index in indexes)
    scores, coverage, total = np.zeros(count), np.zeros(count), 0.0
    for topic in topics:
        frequencies = np.concatenate([index.frequencies(topic) for index in indexes])
        rarity = _rarity(np.count_nonzero(frequencies), count)
        scores += rarity * frequencies
        coverage += rarity * (frequencies > 0)
        total += rarity
    return WordMatch(scores, coverage / (total or 1))


def rarity_to_one(holders: int | np.intp, texts: int) -> float:
    """1 for what one text holds, and nearly 0 for what all do."""
    return _rarity(holders, texts) / _rarity(1, texts)


def _rarity(holders: int | np.intp, texts: int) -> float:
    """The inverse document frequency, as the library computes it."""
    return math.log(1 + (texts - int(holders) + 0.5) / (int(holders) + 0.5))
