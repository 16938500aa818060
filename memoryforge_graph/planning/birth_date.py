"""Fix a life's two anchors, the birth date and today, from what the brief and options say."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from random import Random
from typing import Any

from memoryforge_graph.dates.brief_clues import Clues, read_clues
from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, age_on, birth_range, draw_day
from memoryforge_graph.dates.partial import parts_of
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.inputs import Brief

MAX_AGE = 120
# Grandparents' births and everyone's deaths must fit in the calendar too.
YEARS = range(300, 9800)


def clues_of(brief: Brief, of_the_text: Clues | None = None) -> Clues:
    """The clues of the brief's text and fields together, which must agree."""
    clues = of_the_text or read_clues(brief.text)
    if brief.age is not None:
        if clues.ages and not clues.ages[0] <= brief.age <= clues.ages[1]:
            raise ImpossibleError(
                f"The age {brief.age} contradicts the brief's text. Drop one of them."
            )
        clues = replace(clues, ages=(brief.age, brief.age))
    if born := brief.birth_date:
        parts = ("birth_year", "birth_month", "birth_day")
        given: dict[str, Any] = {
            part: value for part, value in zip(parts, parts_of(born), strict=True) if value
        }
        if any(getattr(clues, part) not in (None, value) for part, value in given.items()):
            raise ImpossibleError(f"The birth date {born} contradicts the brief's text. Drop one.")
        clues = replace(clues, **given)
    return clues


def refuse_impossible(brief: Brief, as_of: date | None, today: date) -> None:
    """Raise `ImpossibleError` now for dates that no reading of the brief could reconcile."""
    # Whose birth the text dates is for the model to read.
    _refuse(clues_of(brief, read_clues(brief.text).without_birth()), as_of, today)


@lru_cache(maxsize=1024)  # The rows of a batch mostly have the same clues.
def _refuse(clues: Clues, as_of: date | None, today: date) -> None:
    if clues.ages:
        _require_age(clues.ages[0])
    # A model may yet find an era in other words, which would explain a birth long ago.
    long_ago = clues.birth_year and clues.birth_year < today.year - MAX_AGE
    if as_of or clues.era or not long_ago:
        draw_dates(clues, as_of, today, 40, Random(0))


def draw_dates(
    clues: Clues, as_of: date | None, today: date, likely_age: int, rng: Random
) -> tuple[date, date]:
    """A birth date and an `as_of` that satisfy every clue; `rng` settles what they leave open."""
    as_of = as_of or _day_in_era(clues, rng) or today
    if as_of.year not in YEARS:
        raise ImpossibleError(f"A life cannot be set in the year {as_of.year}: use 300 to 9799.")
    youngest, oldest = clues.ages or (FIRST_MEMORY_AGE, MAX_AGE)
    _require_age(youngest)
    target = None
    if not clues.ages:
        target = likely_age + rng.randint(-(likely_age // 10), likely_age // 10)
        near = as_of.year - clues.birth_year if clues.birth_year else target
        near = min(max(near, youngest), oldest)
        reach = 8 if clues.birth_day else 1  # It may be so long between two 29ths of February.
        youngest, oldest = max(youngest, near - reach), min(oldest, near + reach)
    births = births_for(clues, as_of, youngest, oldest)
    if not births:
        raise ImpossibleError(_contradiction(clues, as_of))
    if target is not None and not clues.birth_year:
        nearest = min(abs(age_on(day, as_of) - target) for day in births)
        births = [day for day in births if abs(age_on(day, as_of) - target) == nearest]
    return rng.choice(births), as_of


def births_for(clues: Clues, as_of: date, youngest: int, oldest: int) -> list[date]:
    """The birth dates that fit the clues, and give one of these ages."""
    first, last = birth_range(oldest, as_of)[0], birth_range(youngest, as_of)[1]
    if clues.birth_year:
        first, last = (
            max(first, date(clues.birth_year, 1, 1)),
            min(last, date(clues.birth_year, 12, 31)),
        )
    every_day = (first + DAY * offset for offset in range((last - first).days + 1))
    return [day for day in every_day if fits(day, clues)]


def _day_in_era(clues: Clues, rng: Random) -> date | None:
    if not clues.era:
        return None
    first, last = clues.era
    if clues.birth_year:
        youngest, oldest = clues.ages or (FIRST_MEMORY_AGE + 1, MAX_AGE)
        first = min(max(first, clues.birth_year + youngest), last)
        last = max(min(last, clues.birth_year + oldest), first)
    if clues.birth_year and clues.ages:
        return date(last, 12, 31)
    return draw_day(date(max(first, 1), 1, 1), date(max(last, 1), 12, 31), rng)


def fits(day: date, clues: Clues) -> bool:
    """Whether `day` can be the birth date that the clues give."""
    return (
        clues.birth_year in (None, day.year)
        and clues.birth_month in (None, day.month)
        and clues.birth_day in (None, day.day)
    )


def _require_age(age: int) -> None:
    if not FIRST_MEMORY_AGE <= age <= MAX_AGE:
        raise ImpossibleError(f"The age {age} is out of range. Give one from 3 to {MAX_AGE}.")


def _contradiction(clues: Clues, as_of: date) -> str:
    parts = (clues.birth_year, clues.birth_month, clues.birth_day)
    born = "-".join(f"{part:02}" for part in parts if part)
    ages = clues.ages or (FIRST_MEMORY_AGE, MAX_AGE)
    age = " to ".join(map(str, dict.fromkeys(ages)))
    return (
        f"The birth date ({born}) does not give an age of {age} on {as_of}. "
        "Change the age or the birth date, or set another date with --as-of."
    )
