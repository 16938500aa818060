"""Times as the brief and the model give them, and the days that each stands for.

A time is "1999", "1999-06", "1999-06-08", "1990s", "age 4", "birth", "last year", "3 years ago" or
"5 months ago". Ages and the birth are the protagonist's. `NOW` says that something has not ended,
and `PAST` that it has, at a time that is not known.
"""

import math
import re
import unicodedata
from datetime import date
from random import Random
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY, birth_range, draw_day
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.planning.date_constraints import ZERO

BIRTH, NOW, PAST = "birth", "now", "past"
TIME_PATTERN = (
    r"[0-9]{3,4}(-[01][0-9](-[0-3][0-9])?|s)?|age [0-9]{1,3}|birth|(last|this) year"
    r"|[0-9]{1,3} (year|month)s? ago"
)


class Days(NamedTuple):
    """From `least` to `most` days after the day named `since`."""

    since: str
    least: int
    most: int


def years(count: float) -> int:
    """Enough days for so many years, wherever the leap days fall."""
    return math.ceil(count * 365.25)


def pattern_of_times_in(words: str) -> str:
    """`TIME_PATTERN`, with only the numbers that `words` have."""
    numbers = dict.fromkeys(re.findall("[0-9]+", unicodedata.normalize("NFKC", words)))
    forms = [BIRTH, "(last|this) year"]
    if long := "|".join(number for number in numbers if len(number) in (3, 4)):
        forms.append(f"({long})(-[01][0-9](-[0-3][0-9])?|s)?")
    if short := "|".join(number for number in numbers if len(number) < 3):
        forms += [f"age ({short})", f"({short}) (year|month)s? ago"]
    return "|".join(forms)


def is_dated(time: str | None) -> bool:
    """Whether `time` says when."""
    return time not in (None, NOW, PAST)


def days_in(time: str, as_of: date) -> Days:
    """The days that a dated `time` allows. One that no calendar has is a `ValueError`."""
    number = int(found[0]) if (found := re.search(r"\d+", time)) else 0
    if time == BIRTH:
        return Days(BIRTH, 0, 0)
    if time.startswith("age"):
        return Days(BIRTH, years(number), years(number + 1) - 3)
    if time.endswith(" year"):
        first, last = days_of(as_of.year - 1 if time == "last year" else as_of.year)
    elif "year" in time:
        first, last = birth_range(number, as_of)
    elif "month" in time:
        first, last = as_of - DAY * years((number + 1) / 12), as_of - DAY * years(number / 12)
    elif time.endswith("s"):
        first, last = days_of(number)[0], days_of(number + 9)[1]
    else:
        first, last = days_of(time)
    return Days(ZERO, first.toordinal(), last.toordinal())


def range_of(time: str, birth: date, as_of: date) -> tuple[date, date]:
    """The first and last day of a dated `time`."""
    since, least, most = days_in(time, as_of)
    offset = birth.toordinal() if since == BIRTH else 0
    return date.fromordinal(offset + least), date.fromordinal(offset + most)


def day_in(time: str, birth: date, as_of: date, rng: Random) -> date:
    """Any day of a dated `time`, up to today."""
    first, last = range_of(time, birth, as_of)
    return draw_day(first, min(last, as_of), rng)
