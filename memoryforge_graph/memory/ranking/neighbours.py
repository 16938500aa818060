"""Memories that lie together, or share a thread, lend one another weight."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from memoryforge_graph.memory.ranking.keywords import Scores
from memoryforge_graph.memory.ranking.passages import Entry

# The share that a memory gains of the best score next to it, on its dates, and in its threads.
_ADJACENT, _SAME_DATES, _SAME_THREAD = 0.35, 0.2, 0.1


class Neighbours:
    """An answer often follows the words that match its question, as in any conversation."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        numbers: dict[object, int] = {}
        dates = [numbers.setdefault((entry.start, entry.end), len(numbers)) for entry in entries]
        self._dates = np.array(dates, np.intp)
        self._shares_dates_with_next = self._dates[:-1] == self._dates[1:]
        threads = defaultdict(list)
        for position, entry in enumerate(entries):
            for id in entry.thread_ids:
                threads[id].append(position)
        self._threads = list(map(np.array, threads.values()))

    def lend(self, scores: Scores) -> Scores:
        """The scores with what each gains. A memory on its own is the best of its dates."""
        adjacent = np.zeros(len(scores))
        adjacent[1:] = scores[:-1] * self._shares_dates_with_next
        adjacent[:-1] = np.maximum(adjacent[:-1], scores[1:] * self._shares_dates_with_next)
        of_dates = np.zeros(len(scores))
        np.maximum.at(of_dates, self._dates, scores)
        of_threads = scores.copy()
        for thread in self._threads:
            of_threads[thread] = np.maximum(of_threads[thread], scores[thread].max())
        lent = _ADJACENT * adjacent + _SAME_DATES * of_dates[self._dates]
        return scores + lent + _SAME_THREAD * of_threads
