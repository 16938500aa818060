"""Choose the days of a plan: as stated, else as wished, else as is usual."""

from datetime import date
from random import Random
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.planning.canon.limits import Birth, Limits
from memoryforge_graph.planning.canon.records import Planned
from memoryforge_graph.planning.canon.times import NOW, day_in, is_dated, range_of, years
from memoryforge_graph.planning.date_constraints import ZERO


def time_of(record: Planned, name: str) -> str | None:
    """The time that is stated for one of a record's days, or else the wished one."""
    times: tuple[str | None, ...] = getattr(record.stated, name), getattr(record.wished, name)
    return next(filter(is_dated, times), None)


def is_planned(record: Planned, name: str) -> bool:
    """Whether the record's "end" or "died" is planned, with or without a date."""
    return (getattr(record.stated, name) or getattr(record.wished, name) or NOW) != NOW


class Rank(NamedTuple):
    """Sorts records by time. Within a year, what ends comes first, however exact the dates are."""

    year: int
    begins: bool = False
    outlasts_the_year: bool = False
    day: date = date.min


def rank_of(record: Planned, last: str, birth: date, as_of: date) -> Rank | None:
    """By its start and its `last` day. Wishes count only if neither of those is stated."""
    for dates in (record.stated, record.wished):
        start, end = (
            range_of(time, birth, as_of)[0] if is_dated(time) else None
            for time in (getattr(dates, name) for name in ("start", last))
        )
        if day := start or end:
            return Rank(day.year, bool(start), not end or end.year > day.year, day)
    return None


class Schedule(Limits):
    """The timeline of a life whose birth is fixed."""

    def __init__(self, birth: date, as_of: date, rng: Random) -> None:
        super().__init__(Birth(birth, birth), as_of)
        self.birth, self.rng = birth, rng

    def at_age(self, youngest: float, oldest: float) -> date:
        """Any day between two ages of the protagonist, which may be negative."""
        return self.birth + DAY * years(self.rng.uniform(youngest, oldest))

    def shared_day(self, record: Planned, name: str) -> date | None:
        """A record's day, if it has a time. A job of 2012 gets the same as a move of 2012."""
        time = self._closest_time(record, name)
        if not time:
            return None
        return day_in(time, self.birth, self.as_of, Random(f"{self.birth} {time}"))

    def _closest_time(self, record: Planned, name: str) -> str | None:
        """A wish counts where nothing is stated, or where it narrows what is."""
        return self.narrowed(time_of(record, name), getattr(record.wished, name))

    def days_of(self, time: str | None) -> tuple[date, date] | None:
        """The first and last day of `time`, if it says when."""
        return range_of(time, self.birth, self.as_of) if time and is_dated(time) else None

    def narrowed(self, time: str | None, other: str | None) -> str | None:
        """`other` if it falls within `time`, and else `time`."""
        outer, inner = self.days_of(time), self.days_of(other)
        return other if outer and inner and outer[0] <= inner[0] <= inner[1] <= outer[1] else time

    def coincide(self, first: str | None, second: str | None) -> bool:
        """Whether two times, each of a year at most, have a day in common."""
        ours, theirs = self.days_of(first), self.days_of(second)
        if not (ours and theirs) or any((last - day).days > 366 for day, last in (ours, theirs)):
            return False
        return ours[0] <= theirs[1] and theirs[0] <= ours[1]

    def prefer_within(self, name: str, first: date | None, last: date | None) -> bool:
        """Keep a day within these if it can be, and say whether it could."""
        least, most = (day.toordinal() if day else None for day in (first, last))
        return self.prefer(ZERO, name, least, most)

    def settle(self, key: str, name: str, record: Planned, usual: date) -> date:
        """Fix one of a record's days. Nothing is settled after today."""
        self.prefer_within(f"{key} {name}", None, self.as_of)
        time = self._closest_time(record, name)
        wish = day_in(time, self.birth, self.as_of, self.rng) if time else usual
        first, last = self.bounds(f"{key} {name}")
        # A little inside its bounds, so that days which miss the same bound still differ.
        inward = min(last - first, DAY * 300) * self.rng.random()
        if not first <= wish <= last:
            wish = first + inward if wish < first else last - inward
        return self.fix(f"{key} {name}", wish)
