"""Date and age arithmetic. Someone born on 29 February turns a year older on 1 March."""

import math
from calendar import isleap
from datetime import date, timedelta
from random import Random

DAY = timedelta(days=1)
YEAR = timedelta(days=365)
FIRST_MEMORY_AGE = 3
ADULT = 18


def add_years(day: date, years: int) -> date:
    """The same day in another year, so `add_years(birth, n)` is the nth birthday."""
    year = day.year + years
    if (day.month, day.day) == (2, 29) and not isleap(year):
        return date(year, 3, 1)
    return day.replace(year=year)


def age_on(birth: date, day: date) -> int:
    """Completed years on `day`; negative before the birth."""
    return day.year - birth.year - ((day.month, day.day) < (birth.month, birth.day))


def draw_day(first: date, last: date, rng: Random) -> date:
    """A day from `first` to `last`, or `last` where that range is empty."""
    return last - DAY * rng.randint(0, max(0, (last - first).days))


def birth_range(age: int, day: date) -> tuple[date, date]:
    """The first and last birth dates of someone who is `age` on `day`."""

    def last_birth(years: int) -> date:
        birth = add_years(day, -years)
        return birth if age_on(birth, day) == years else birth - DAY

    return last_birth(age + 1) + DAY, last_birth(age)


def first_of_month_after(day: date, month: int) -> date:
    """The first 1st of `month` that is on or after `day`."""
    first = date(day.year, month, 1)
    return first if first >= day else add_years(first, 1)


def years_between(first: date, last: date) -> float:
    """The length of a span, for weighing spans against each other."""
    return (last - first).days / 365.25


def days_in_years(count: float) -> int:
    """Enough days for `count` years, wherever the leap days fall."""
    return math.ceil(count * 365.25)
