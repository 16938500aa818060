"""Partial dates: a year, a month or a day, such as 1999, "1999-06" or "1999-06-08"."""

import re
from calendar import monthrange
from datetime import date, datetime

from memoryforge_graph.errors import InputError

# A date, or a partial date as text or as a number.
When = date | str | int
# The first and the last day, both included.
DayRange = tuple[date, date]

_PARTIAL_DATE = re.compile(r"(\d{3,4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[ T][\d:.]+Z?)?)?)?")
_IN_TEXT = re.compile(r"(?<![\d/.-])\d{4}(?:[-/]\d\d?){0,2}(?![\d/-])")
_HINT = "Write 1999, 1999-06 or 1999-06-08"


def parts_of(when: object) -> tuple[int, int | None, int | None]:
    """The year, month and day, with None for a part left out. A `ValueError` for other text."""
    if isinstance(when, date):
        return when.year, when.month, when.day
    # As a number, 1999.1 may have been typed as 1999.10.
    if isinstance(when, float) or not (match := _PARTIAL_DATE.fullmatch(str(when).strip())):
        raise ValueError(f"{str(when)[:40]!r} is not a date. {_HINT}")
    year, month, day = match.groups()
    return int(year), int(month) if month else None, int(day) if day else None


def days_of_parts(year: int, month: int | None = None, day: int | None = None) -> DayRange:
    """The first and last day of a year, a month or a day. A `ValueError` if it does not exist."""
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    if day is None:
        return date(year, month, 1), date(year, month, monthrange(year, month)[1])
    return date(year, month, day), date(year, month, day)


def days_of(when: object) -> DayRange:
    """The first and last day of a partial date. Anything else is a `ValueError`."""
    return days_of_parts(*parts_of(when))


def day_range(when: When) -> DayRange:
    """`days_of` for a user's argument: it also takes any ISO timestamp, and raises `InputError`."""
    try:
        is_partial = isinstance(when, date) or _PARTIAL_DATE.fullmatch(str(when).strip())
        return days_of(when if is_partial else datetime.fromisoformat(str(when).strip()))
    except ValueError:
        raise InputError(f"{when!r} is not a date. {_HINT}.") from None


def as_partial_date(when: object) -> str:
    """A year, a month or a day as "1999", "1999-06" or "1999-06-08"."""
    first, last = days_of(when)
    return first.isoformat()[: 10 if first == last else 7 if first.month == last.month else 4]


def partial_dates_in(text: str) -> list[str]:
    """Every partial date that `text` writes in digits, with a year of four."""
    return _IN_TEXT.findall(text)
