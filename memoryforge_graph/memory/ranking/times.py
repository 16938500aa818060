"""Which memories are of the time that a question names."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from memoryforge_graph.dates.partial import DayRange
from memoryforge_graph.memory.ranking.keywords import Mask, Scores
from memoryforge_graph.memory.ranking.passages import Entry

_DAYS_OF_A_YEAR = 365


class Times:
    """The dates of some entries, up to `today`."""

    def __init__(self, entries: Sequence[Entry], today: date) -> None:
        self._starts = np.array([entry.start.toordinal() for entry in entries], int)
        self._ends = np.array([min(entry.end, today).toordinal() for entry in entries], int)

    def within(self, span: DayRange | None, allowed: Mask) -> Mask | None:
        """The allowed entries of that time, or None if it has none.

        People misremember days and months, so one with no memory of its own counts as its year.
        """
        if not span:
            return None
        first, last = span
        is_short = (last - first).days + 1 < _DAYS_OF_A_YEAR
        if is_short and not (self.share_inside(span) == 1)[allowed].any():
            span = date(first.year, 1, 1), date(last.year, 12, 31)
        found = allowed & self.overlap(span)
        return found if found.any() else None

    def overlap(self, span: DayRange) -> Mask:
        """The entries with any day in `span`."""
        return np.asarray(self.share_inside(span) > 0)

    def share_inside(self, span: DayRange | None) -> Scores:
        """The share of each entry's days that are in `span`."""
        if not span:
            return np.zeros(len(self._starts))
        first, last = (day.toordinal() for day in span)
        inside = np.minimum(self._ends, last) - np.maximum(self._starts, first) + 1
        return np.asarray(np.maximum(inside, 0) / np.maximum(self._ends - self._starts + 1, 1))
