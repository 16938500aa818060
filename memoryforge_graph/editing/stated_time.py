"""The day that a sentence names, by its date or by an age."""

import re
from calendar import month_abbr
from datetime import date
from random import Random

from memoryforge_graph.dates.brief_clues import years_in
from memoryforge_graph.dates.calendar import DAY, add_years, draw_day
from memoryforge_graph.dates.partial import day_range
from memoryforge_graph.errors import ImpossibleError, InputError

_MONTHS = [name.lower() for name in month_abbr]
_DAY = r"(?:(\d\d?)(?:st|nd|rd|th)?,? )?"
_IN_WORDS = re.compile(
    rf"\b{_DAY}(?:of )?({'|'.join(_MONTHS[1:])})[a-z]*[.,]? {_DAY}(\d{{4}})", re.I
)


def stated_days(text: str, birth: date) -> tuple[date, date] | None:
    """The first and last day of the first time that `text` names. An age counts from `birth`."""
    year = years_in(text)
    if iso := re.search(r"\d{4}-(?:0\d|1[0-2])(?:-\d\d)?\b", text):
        return day_range(iso[0])
    if (said := _IN_WORDS.search(text)) and year and int(said[4]) == year[0]:
        day, month = said[1] or said[3], _MONTHS.index(said[2].lower())
        return day_range(f"{said[4]}-{month:02}" + (f"-{int(day):02}" if day else ""))
    if year:
        return day_range(f"{year[0]:04}")[0], day_range(f"{year[1]:04}")[1]
    if age := re.search(
        r"\b(?:at(?: the)?(?: age)?(?: of)?|aged|was) (\d{1,3})\b(?! ?[ap]m)", text
    ):
        return add_years(birth, int(age[1])), add_years(birth, int(age[1]) + 1) - DAY
    return None


def day_for(text: str, birth: date, as_of: date, known: date | None, rng: Random) -> date | None:
    """A day in the time that `text` names: the `known` one, if that already is."""
    try:
        span = stated_days(_affirmed(text), birth)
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


def _affirmed(text: str) -> str:
    """`text` without a year that it denies, as in "in 1998, not 2005"."""

    def years(words: str) -> int:
        return len(set(re.findall(r"(?<!\d)\d{4}(?!\d)", words)))

    if years(text) > 1:
        clauses = re.split(r"\bbut\b|;| (?=not\b|instead\b|rather\b)", text)
        text = " ".join(c for c in clauses if not re.search(r"\bnot\b|n't|instead|rather", c))
        if years(text) != 1:
            raise InputError("That names more than one year. Give one fact at a time.")
    return text
