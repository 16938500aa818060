"""The one reader of times in words: "June 1999", "the early 90s", "my mid-thirties", "last year".

Briefs, plans, corrections and recall queries all use it. Each names the kinds of time that it
accepts, since "at 6" is an age in "adopted at 6" but not in "do you get up at 6?".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from memoryforge_graph.dates.calendar import DAY, add_years, birth_range, days_in_years
from memoryforge_graph.dates.partial import DayRange, days_of_parts
from memoryforge_graph.text.english import times as english

# The first and the last year or age, both included.
Range = tuple[int, int]
Kind = Literal[
    "date",  # "8 June 1999", "June 1999", "1999-06"
    "year",  # "1999"
    "decade",  # "the late 1990s"
    "short decade",  # "the nineties"
    "years ago",
    "months ago",
    "weeks ago",
    "days ago",
    "recent days",  # "yesterday", "last week"
    "weekday",  # "last Tuesday"
    "day of the year",  # "December 17", "last March"
    "last season",
    "this season",
    "last year",
    "this year",
    "age",  # "age 4", "when you were 30", "my twenties"
    "likely age",  # "at 6", "she was 12", "her twenties"
    "life stage",  # "as a teenager"
]
OLDEST_AGE = 130
_PATTERNS: dict[Kind, tuple[str, ...]] = {
    "date": english.DATES,
    "year": english.YEARS,
    "decade": english.FULL_DECADES,
    "short decade": english.SHORT_DECADES,
    "years ago": english.YEARS_AGO,
    "months ago": english.MONTHS_AGO,
    "weeks ago": english.WEEKS_AGO,
    "days ago": english.DAYS_AGO,
    "day of the year": english.DAYS_OF_THE_YEAR,
    "last year": english.LAST_YEAR,
    "this year": english.THIS_YEAR,
    "age": english.OWN_AGES,
    "likely age": english.LIKELY_AGES,
}
# Phrases that stand for a fixed pair of numbers.
_PHRASES: dict[Kind, dict[str, Range]] = {
    "life stage": english.LIFE_STAGES,
    "recent days": english.RECENT_DAYS,
    "weekday": english.WEEKDAYS,
    "last season": english.LAST_SEASONS,
    "this season": english.THIS_SEASONS,
}
_WEEK = 7 * DAY


@dataclass(frozen=True)
class Time:
    """A time found in `words`. `first` and `last` are years, ages or a count, as `kind` says."""

    kind: Kind
    words: str
    first: int
    last: int
    month: int | None = None
    day: int | None = None

    @property
    def is_age(self) -> bool:
        """Whether `first` and `last` are ages."""
        return self.kind in ("age", "likely age", "life stage")

    def days(self, today: date, birth: date | None = None) -> DayRange:
        """Its first and last day. A `ValueError` if there is none, or for an age with no birth."""
        first, last = self.first, self.last
        if self.is_age:
            if not birth:
                raise ValueError(f"{self.words!r} is an age, and the birth date is unknown")
            first, last = min(first, OLDEST_AGE), min(last, OLDEST_AGE)
            return add_years(birth, first), add_years(birth, last + 1) - DAY
        match self.kind:
            case "years ago":
                return birth_range(first, today)
            case "months ago":
                most, least = days_in_years((first + 1) / 12), days_in_years(first / 12)
                return today - DAY * most, today - DAY * least
            case "weeks ago":
                return today - first * _WEEK - _WEEK // 2, today - first * _WEEK + _WEEK // 2
            case "days ago" | "recent days":
                return today - last * DAY, today - first * DAY
            case "weekday":
                day = today - ((today.weekday() - first) % 7 or 7) * DAY
                return day, day
            case "day of the year":
                first = last = today.year - ((self.month, self.day or 1) > (today.month, today.day))
            case "last season" | "this season":
                return _latest_season(first, today, must_be_over=self.kind == "last season")
            case "last year":
                first = last = today.year - 1
            case "this year":
                first = last = today.year
            case "short decade":
                century = (today.year - first) // 100 * 100
                first, last = first + century, last + century
        start, end = (days_of_parts(year, self.month, self.day) for year in (first, last))
        return start[0], end[1]


def _latest_season(month: int, today: date, must_be_over: bool) -> DayRange:
    """The last three months from `month` that have begun by `today`, or have ended."""
    seasons = (
        (date(year, month, 1), date(year + (month > 9), (month + 2) % 12 + 1, 1) - DAY)
        for year in range(today.year, today.year - 3, -1)
    )
    return next(s for s in seasons if (s[1] < today if must_be_over else s[0] <= today))


def find_times(text: str, *kinds: Kind) -> Iterator[Time]:
    """The times of these kinds in `text`, in the order of `kinds`."""
    for kind in kinds:
        for pattern in _PATTERNS.get(kind, ()):
            for match in re.finditer(pattern, text, re.I):
                yield Time(kind, match[0], *range_in(match), *date_in(match)[1:])
        for phrase, numbers in _PHRASES.get(kind, {}).items():
            for match in re.finditer(rf"\b(?:{phrase})\b", text, re.I):
                yield Time(kind, match[0], *numbers)


def first_time(text: str, *kinds: Kind) -> Time | None:
    """The first time that `find_times` finds."""
    return next(find_times(text, *kinds), None)


def years_in(text: str) -> Range | None:
    """The decade or the year that `text` names in digits."""
    time = first_time(text, "decade", "year")
    return (time.first, time.last) if time else None


def range_in(match: re.Match[str]) -> Range:
    """The numbers that a match names: by its groups `decade` and `part`, or by one number."""
    groups = match.groupdict()
    if decade := (groups.get("decade") or "").lower():
        start = english.DECADES.get(decade) or int(decade.rstrip("'s"))
        first, last = english.PARTS_OF_DECADE[(groups.get("part") or "").lower()]
        return start + first, start + last
    number = int(groups.get("year") or groups.get("age") or groups.get("count") or 1)
    return number, number


def date_in(match: re.Match[str]) -> tuple[int | None, int | None, int | None]:
    """The groups `year`, `month` and `day` of a match, as numbers. The month may be a name."""
    parts = (match.groupdict().get(key) for key in ("year", "month", "day"))
    year, month, day = ((english.MONTHS.get(p.lower()) or int(p)) if p else None for p in parts)
    return year, month, day
