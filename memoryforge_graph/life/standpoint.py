"""A life as seen from one of its days."""

import re
from calendar import monthrange
from datetime import date, datetime

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.calendar import add_years, age_on
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Memory

# A date, or text or a number such as "1999-06-08", "1999-06" or 1999.
When = date | str | int


def day_range(when: When) -> tuple[date, date]:
    """The first and last day of a day, a month or a year."""
    if isinstance(when, date):
        day = when.date() if isinstance(when, datetime) else when
        return day, day
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", str(when).strip()):
            year, first, last = int(match[1]), int(match[2] or 1), int(match[2] or 12)
            return date(year, first, 1), date(year, last, monthrange(year, last)[1])
        return day_range(datetime.fromisoformat(str(when).strip()))
    except ValueError:
        raise InputError(f"{when!r} is not a date. Write 1999, 1999-06 or 1999-06-08.") from None


def today_of(life: Life, until: When | None) -> date:
    """The last day that `until` allows: a date, a month, a year, or an age from that birthday."""
    if until is None:
        return life.as_of
    birth = life.profile.birth_date
    if re.fullmatch(r"\d{1,3}", str(until).strip()):
        day = add_years(birth, min(int(str(until)), life.age + 1))
    else:
        day = day_range(until)[1]
    if day < birth:
        raise InputError(f"{until} is before {life.profile.name} was born, on {birth}.")
    return min(day, life.as_of)


def known_on(memory: Memory, day: date) -> Memory | None:
    """The memory as it stood on `day`.

    A habit under way is known, but not when it ends. A period under way is not, since its
    memory tells of all its years.
    """
    if memory.end <= day:
        return memory
    under_way = memory.kind == "habit" and memory.start <= day
    return memory.model_copy(update={"end": day}) if under_way else None


def when_words(birth: date, start: date, end: date, today: date) -> str:
    """Such as "1999-06-08, age 8", "2003-2009, age 12-18" or "2019 to today, age 28-35"."""
    ages = span_words(age_on(birth, start), age_on(birth, end))
    if start == end:
        return f"{start}, age {ages}"
    years = f"{start.year} to today" if end == today else span_words(start.year, end.year)
    return f"{years}, age {ages}"


def span_words(first: int, last: int) -> str:
    """Such as "12-18", or "12" for a span of one."""
    return str(first) if first == last else f"{first}-{last}"
