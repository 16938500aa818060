"""Times as the brief and the model give them, and the days that each stands for.

A time is "1999", "1999-06", "1999-06-08", "1990s", "age 4", "birth", "last year", "3 years ago" or
"5 months ago". Ages and the birth are the protagonist's. `NOW` says that something has not ended,
and `PAST` that it has, at a time that is not known.
"""

import re
import unicodedata
from datetime import date
from random import Random
from typing import NamedTuple

from memoryforge_graph.dates.calendar import days_in_years, draw_day
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.dates.reader import first_time
from memoryforge_graph.planning.date_constraints import ZERO

BIRTH, NOW, PAST = "birth", "now", "past"
TIME_PATTERN = (
    r"[0-9]{3,4}(-[01][0-9](-[0-3][0-9])?|s)?|age [0-9]{1,3}|birth|(last|this) year"
    r"|[0-9]{1,3} (year|month)s? ago"
)
years = days_in_years


class Days(NamedTuple):
    """From `least` to `most` days after the day named `since`."""

    since: str
    least: int
    most: int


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
    if time == BIRTH:
        return Days(BIRTH, 0, 0)
    # The reader knows a decade by its four digits, and a plan may be set before the year 1000.
    found = first_time(time.zfill(5), "decade", "year") if time[-1:] == "s" else None
    found = found or first_time(time, "age", "years ago", "months ago", "last year", "this year")
    if found and found.is_age:
        return Days(BIRTH, days_in_years(found.first), days_in_years(found.last + 1) - 3)
    first, last = found.days(as_of) if found else days_of(time)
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
