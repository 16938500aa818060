"""What nearly everyone has a memory of, and when in a life it tends to fall."""

from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, YEAR, add_years, draw_day
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import Circle
from memoryforge_graph.life.lookup.occasions import LOSSES
from memoryforge_graph.life.records import Record

SMALL_DAY = "a small incident"
_FAMILY: tuple[Circle, ...] = ("family", "any family")
_FRIENDS: tuple[Circle, ...] = ("friends", "daily")


class Common(NamedTuple):
    """A subject that falls at one of these `ages`, or else in the last `days`.

    A milestone of one of the `types` may tell it already. `circles` are who may be there.
    """

    topic: str
    importance: int
    ages: range = range(0)
    days: int = 0
    types: tuple[str, ...] = ()
    circles: tuple[Circle, ...] = ()


# A quick life gets the first ones. Most fall between 10 and 30, which people remember best.
COMMON = (
    Common("my earliest memory", 4, range(FIRST_MEMORY_AGE + 1, 6), circles=_FAMILY),
    Common("my first love", 7, range(14, 19)),
    Common("last week", 3, days=8, circles=(*_FRIENDS, *_FAMILY)),
    Common("the best day of my life", 8, range(10, 31), types=("birth of child", "wedding")),
    Common("the worst day of my life", 8, range(10, 31), types=(*LOSSES, "arrest", "divorce")),
    Common("a friend I lost", 6, range(10, 26)),
    Common("something I am ashamed of", 6, range(10, 21), circles=_FAMILY),
    Common("being ill or hurt", 6, range(8, 41), circles=_FAMILY),
    Common("being short of money", 5, range(18, 31)),
    Common("religion and what I believe", 5, range(10, 31), circles=_FAMILY),
    Common("how I look", 4, range(12, 21), circles=_FRIENDS),
    Common("the home I live in", 4, days=200),
    Common("what I hope for", 5, days=90),
    Common("my biggest regret", 7, range(18, 31), circles=_FAMILY),
)


class Subject(Record):
    """What one memory is to be about: a milestone's, or else a new one of that `day`."""

    topic: str
    day: date
    importance: int
    milestone_id: str | None = None
    circles: tuple[Circle, ...] = ()


def common_subjects(draft: Draft, count: int) -> list[Common]:
    """The first `count` that this person is old enough to have."""
    age = (draft.as_of - draft.profile.birth_date) / YEAR
    return [one for one in COMMON if age >= max(one.ages.start + 1, FIRST_MEMORY_AGE + 1)][:count]


def draw_subject(common: Common, draft: Draft, rng: Random) -> Subject:
    """The subject on a milestone of its types, or else on a day at its usual age."""
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    fitting = (m for m in draft.milestones if m.type in common.types and m.date >= first)
    told = min(fitting, key=lambda m: (-m.importance, m.date), default=None)
    if common.days:
        moved = max((span.start for span in draft.spans if not span.person_id), default=first)
        last = max(draft.as_of - DAY * 3, first, moved)
        day = draw_day(max(draft.as_of - DAY * common.days, first, moved), last, rng)
    else:
        day = told.date if told else day_between(common.ages, draft, rng)
    return Subject(
        topic=common.topic,
        day=min(day, draft.as_of),
        importance=common.importance,
        milestone_id=told.id if told else None,
        circles=common.circles,
    )


def day_between(ages: range, draft: Draft, rng: Random) -> date:
    """A day at one of these ages, or today if they are still to come."""
    first, last = (add_years(draft.profile.birth_date, age) for age in (ages.start, ages.stop))
    return draw_day(min(first, draft.as_of), min(last - DAY, draft.as_of), rng)


def event_count(age: int, at_35: int) -> int:
    """Events for a life of `age`: in step with the years remembered until 35, then more slowly."""
    remembered = max(0, age - FIRST_MEMORY_AGE) / (35 - FIRST_MEMORY_AGE)
    return round(at_35 * (remembered if age < 35 else 1 + (age - 35) / 100))


def days_in_memory_gaps(
    count: int, draft: Draft, taken: Sequence[date], rng: Random
) -> Iterator[Subject]:
    """Days in the longest times of which nothing is remembered yet."""
    first = min(add_years(draft.profile.birth_date, FIRST_MEMORY_AGE + 2), draft.as_of)
    days = sorted({first, draft.as_of, *(day for day in taken if day > first)})
    for _ in range(count):
        start, end = max(zip(days, days[1:] or days, strict=False), key=lambda gap: gap[1] - gap[0])
        day = draw_day(start + (end - start) / 3, end - (end - start) / 3, rng)
        days = sorted([*days, day])
        yield Subject(topic=SMALL_DAY, day=day, importance=4, circles=(*_FRIENDS, *_FAMILY))
