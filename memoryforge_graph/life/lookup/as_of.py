"""A life as seen from one of its days."""

import re
from datetime import date

from memoryforge_graph.dates.calendar import add_years, age_on
from memoryforge_graph.dates.partial import When, day_range
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.records import Memory

_RECENT_DAYS = 28
# The standard library's names follow the process's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


def today_of(life: Life, until: When | None) -> date:
    """The last day that `until` allows: a date, a month, a year, or an age from that birthday."""
    if until is None:
        return life.as_of
    if re.fullmatch(r"\d{1,3}", str(until).strip()):
        birth = birth_of(life)
        day = add_years(birth, min(int(str(until)), age_on(birth, life.as_of) + 1))
    else:
        day = day_range(until)[1]
    if day < (first := first_day_of(life)):
        began = "was born" if life.profile.birth_date else "has any memory"
        raise InputError(f"{until} is before {name_of(life)} {began}, on {first}.")
    return min(day, life.as_of)


def birth_of(life: Life) -> date:
    """The birth date, for when an age has been asked for."""
    if not life.profile.birth_date:
        raise InputError("This imported life has no birth date. Give a year instead of an age.")
    return life.profile.birth_date


def first_day_of(life: Life) -> date:
    """The birth date or, where that is unknown, the earliest date in the life."""
    return life.profile.birth_date or min(
        r.start for part in (life.periods, life.memories) for r in part
    )


def known_on(memory: Memory, day: date) -> Memory | None:
    """The memory as it stood on `day`.

    A habit under way is known, but not when it ends. A period under way is not, since its
    memory tells of all its years.
    """
    if memory.end <= day:
        return memory
    under_way = memory.kind == "habit" and memory.start <= day
    return memory.model_copy(update={"end": day}) if under_way else None


def when_words(birth: date | None, start: date, end: date, today: date) -> str:
    """Such as "1999-06-08, age 8", "2003-2009, age 12-18" or "2019 to today, age 28-35"."""
    years = f"{start.year} to today" if end == today else span_words(start.year, end.year)
    ages = f", age {span_words(age_on(birth, start), age_on(birth, end))}" if birth else ""
    return f"{start if start == end else years}{ages}"


def spoken_day(day: date) -> str:
    """Such as "8 June 1999". A model reads a date out in the form in which it was given."""
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def spoken_when(birth: date | None, day: date, today: date) -> str:
    """Such as "age 8, 8 June 1999" or "yesterday, 14 June 2026": first as a person would say it."""
    days = (today - day).days
    age = f"age {age_on(birth, day)}" if birth else ""
    lately = ("today", "yesterday")[days] if 0 <= days < 2 else f"{days} days ago"
    return ", ".join(filter(None, [lately if days < _RECENT_DAYS else age, spoken_day(day)]))


def span_words(first: int, last: int) -> str:
    """Such as "12-18", or "12" for a span of one."""
    return str(first) if first == last else f"{first}-{last}"
