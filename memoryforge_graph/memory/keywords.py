"""Match a query's words and names against passages, the rarer the stronger."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from memoryforge_graph.text.words import UNSPACED, bare, fold, stems

Scores = NDArray[np.float64]
Rows = NDArray[np.intp]
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]{{2,}}")
_MID_SENTENCE = re.compile(rf"(?<=[\w,] ){_WORD.pattern}")
# Everyday words that a query means as names only by a capital in mid-sentence.
_ALSO_WORDS = {"will", "may", "hope", "bill", "mark", "the", "my", "so", "do", "he", "an"}


class Keywords:
    """An inverted index. A name is one of `known_names`, or a word capitalised mid-sentence."""

    def __init__(self, passages: Sequence[str], known_names: Iterable[str], language: str) -> None:
        self._count = len(passages)
        known = {name for full in known_names for name in _WORD.findall(full)}
        inner = [word for text in passages for word in _MID_SENTENCE.findall(text)]
        # A word that is also written small, as in "Primary School" and "after school", is no name.
        proper = {fold(word) for word in inner if word[0].isupper()} - set(inner)
        proper |= set(map(fold, known))
        self._stems = _postings(stems(text, language) for text in passages)
        self._names = _postings(
            {
                bare(word)
                for word in _WORD.findall(text)
                if word[0].isupper() and fold(word) in proper
            }
            | {name for name in known_names if re.match(f"[{UNSPACED}]", name) and name in text}
            for text in passages
        )
        self._unspaced = [name for name in self._names if re.match(f"[{UNSPACED}]", name)]

    def coverage(self, topics: Iterable[frozenset[str]]) -> Scores:
        """The share of the query that each passage holds. A topic is a set of alternative stems."""
        scores, total = np.zeros(self._count), 0.0
        for topic in topics:
            held = np.zeros(self._count, bool)
            for stem in topic & self._stems.keys():
                held[self._stems[stem]] = True
            weight = self._rarity(np.count_nonzero(held))
            scores[held] += weight
            total += weight
        return scores / (total or 1)

    def named(self, query: str) -> list[tuple[Rows, float]]:
        """For each name in the query, case and accents aside: its passages, and its rarity to 1."""
        asked = set(map(bare, _WORD.findall(query))) - _ALSO_WORDS
        asked |= {bare(word) for word in _MID_SENTENCE.findall(query) if word.istitle()}
        asked |= {name for name in self._unspaced if name in query}
        holders = sorted(
            (self._names[name] for name in sorted(asked & self._names.keys())), key=len
        )
        return [(rows, self._rarity(len(rows)) / self._rarity(1)) for rows in holders]

    def _rarity(self, holders: int | np.intp) -> float:
        return math.log(1 + self._count / max(1, int(holders)))


def _postings(terms: Iterable[Iterable[str]]) -> dict[str, Rows]:
    rows = defaultdict(list)
    for row, own in enumerate(terms):
        for term in own:
            rows[term].append(row)
    return {term: np.array(held, np.intp) for term, held in rows.items()}
