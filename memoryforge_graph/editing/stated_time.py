"""The day that a sentence names, by its date or by an age."""

from datetime import date
from random import Random

from memoryforge_graph.dates.calendar import draw_day
from memoryforge_graph.dates.partial import DayRange
from memoryforge_graph.dates.reader import find_times, first_time
from memoryforge_graph.errors import ImpossibleError, InputError
from memoryforge_graph.text.english.times import CONTRAST, DENIAL


def stated_days(text: str, birth: date) -> DayRange | None:
    """The first and last day of the most exact time that `text` names. Ages count from `birth`."""
    time = first_time(text, "date", "decade", "year", "age", "likely age")
    try:
        # None of these kinds depends on today's date.
        return time.days(date.max, birth) if time else None
    except ValueError:
        raise InputError(f"{time and time.words!r} is not a date.") from None


def day_for(text: str, birth: date, as_of: date, known: date | None, rng: Random) -> date | None:
    """A day in the time that `text` names: the `known` one, if that already is."""
    try:
        span = stated_days(_without_denied_years(text), birth)
    except InputError as error:
        raise ImpossibleError(str(error)) from None
    if not span:
        return None
    if span[0] > as_of:
        raise ImpossibleError(f"That lies in the future: today, for this life, is {as_of}.")
    return (
        known
        if known and span[0] <= known <= span[1]
        else draw_day(span[0], min(span[1], as_of), rng)
    )


def _without_denied_years(text: str) -> str:
    """`text` without a year that it denies, as in "in 1998, not 2005"."""

    def year_count(words: str) -> int:
        return len({time.first for time in find_times(words, "year", "decade")})

    if year_count(text) > 1:
        clauses = CONTRAST.split(text)
        text = " ".join(c for c in clauses if not DENIAL.search(c))
        if year_count(text) != 1:
            raise InputError("That names more than one year. Give one fact at a time.")
    return text
