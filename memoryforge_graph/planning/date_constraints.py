"""Days that limit one another, such as a birth and a wedding: a simple temporal network.

Each day keeps its earliest and latest value, with the reasons for both. While no two limits
conflict, any value between them leaves room for every other day.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

# The day from which plain dates count.
ZERO = "zero"
_FIRST, _LAST = date(2, 1, 1).toordinal(), date(9900, 1, 1).toordinal()


class Reason(NamedTuple):
    """Why a limit holds: a `statement` of the brief, a `rule` of ours, or both."""

    statement: str = ""
    rule: str = ""


_NO_REASON = Reason()


class ConflictError(Exception):
    """Some limits cannot all hold."""

    def __init__(self, reasons: tuple[Reason, ...]) -> None:
        self.statements = tuple(dict.fromkeys(r.statement for r in reasons if r.statement))
        self.rules = tuple(dict.fromkeys(reason.rule for reason in reasons if reason.rule))


class _Bound(NamedTuple):
    day: int
    reasons: tuple[Reason, ...] = ()


class _Limit(NamedTuple):
    """`later` is at least `days` after `earlier`."""

    earlier: str
    later: str
    days: int
    reason: Reason


class Timeline:
    """Days by name. A new name may be any day."""

    def __init__(self) -> None:
        self._earliest = defaultdict(lambda: _Bound(_FIRST), {ZERO: _Bound(0)})
        self._latest = defaultdict(lambda: _Bound(_LAST), {ZERO: _Bound(0)})
        self._limits: defaultdict[str, tuple[_Limit, ...]] = defaultdict(tuple)

    def require(
        self,
        first: str,
        second: str,
        least: int | None,
        most: int | None = None,
        reason: Reason = _NO_REASON,
    ) -> None:
        """`second` is `least` to `most` days after `first`. A conflict raises, and is undone."""
        limits = [] if least is None else [_Limit(first, second, least, reason)]
        limits += [] if most is None else [_Limit(second, first, -most, reason)]
        with self.all_or_nothing():
            for name in (first, second):
                self._limits[name] += tuple(limits)
            self._spread(limits)

    def prefer(self, first: str, second: str, least: int | None, most: int | None = None) -> bool:
        """Require it if it is possible, and say whether it was."""
        try:
            self.require(first, second, least, most)
        except ConflictError:
            return False
        return True

    def bounds(self, name: str) -> tuple[date, date]:
        """The earliest and the latest that this day can be."""
        return date.fromordinal(self._earliest[name].day), date.fromordinal(self._latest[name].day)

    def fix(self, name: str, wish: date) -> date:
        """Settle on the possible day that is nearest to `wish`."""
        first, last = self.bounds(name)
        day = min(max(wish, first), last)
        self.require(ZERO, name, day.toordinal(), day.toordinal())
        return day

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """A conflict undoes all that was required within, and is raised."""
        before = self._earliest.copy(), self._latest.copy(), self._limits.copy()
        try:
            yield
        except ConflictError:
            self._earliest, self._latest, self._limits = before
            raise

    def _spread(self, new: list[_Limit]) -> None:
        waiting = deque(new)
        while waiting:
            limit = waiting.popleft()
            low, high = self._earliest[limit.earlier], self._latest[limit.later]
            # A chain with more links than there are days has gone round in a circle.
            circular = max(len(low.reasons), len(high.reasons)) > len(self._earliest) + 2
            if low.day + limit.days > high.day or circular:
                raise ConflictError((*low.reasons, limit.reason, *reversed(high.reasons)))
            if low.day + limit.days > self._earliest[limit.later].day:
                reasons = (*low.reasons, limit.reason)
                self._earliest[limit.later] = _Bound(low.day + limit.days, reasons)
                waiting += self._limits[limit.later]
            if high.day - limit.days < self._latest[limit.earlier].day:
                reasons = (*high.reasons, limit.reason)
                self._latest[limit.earlier] = _Bound(high.day - limit.days, reasons)
                waiting += self._limits[limit.earlier]
