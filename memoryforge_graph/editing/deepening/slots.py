"""Choose when a round's memories fall and what they are about, with no model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.dates.calendar import (
    DAY,
    FIRST_MEMORY_AGE,
    YEAR,
    add_years,
    age_on,
    draw_day,
)
from memoryforge_graph.dates.partial import DayRange
from memoryforge_graph.editing.deepening.context import Round, RoundContext
from memoryforge_graph.editing.deepening.subjects import subjects_at
from memoryforge_graph.editing.plan_corrections import free_id
from memoryforge_graph.editing.stated_time import stated_days
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.company import Circle, Company
from memoryforge_graph.life.memory_edits import every_memory
from memoryforge_graph.life.records import Period, Person
from memoryforge_graph.nodes.mentions import mentioned
from memoryforge_graph.nodes.step_context import Update
from memoryforge_graph.planning.slots import Slot

_TOKENS_A_SLOT, _SLOTS_IF_SMALL = 140, 4
_SHARE_OF_HABITS, _SHARE_ALONE, _IMPORTANCE = 1 / 7, 0.3, 4
_NEAREST_TO_A_SUBJECT = 3
_CIRCLES: tuple[Circle, ...] = ("family", "friends", "daily")


def open_days(life: Life) -> DayRange:
    """The first and last day on which a new memory may fall. Lived days have their own."""
    birth = draft_of(life).profile.birth_date
    first, last = add_years(birth, FIRST_MEMORY_AGE + 1), life.brief_date
    if first > last:
        raise InputError(f"{life.profile.name} is too young to have more memories.")
    return first, last


def choose_slots(state: Round, context: RoundContext) -> Update:
    """As many slots as one call outlines. A small model is told of one period at a time."""
    life, draft, rng = context.so_far.life, context.so_far.draft, context.rng
    is_small = context.window.is_small
    most = _SLOTS_IF_SMALL if is_small else context.window.items_a_call(_TOKENS_A_SLOT)
    first, last = open_days(life)
    named = _who_can_be_there(mentioned(state.about, draft.people), first, last)
    for person in named:
        first, last = max(first, person.met), min(last, person.last_day())
    if state.about and is_small:
        first, last = _days_of_subject(state.about, first, last, bool(named), context)
    if is_small:
        thinnest = next(_thinnest_days(life, first, last, rng))
        first, last = _within(period_of(draft, thinnest), first, last)
    used = Counter(topic for memory in life.memories for topic in memory.topics)
    company, records = Company(draft, rng), list(every_memory(life))
    numbers = {kind: int(free_id(kind, records).split("-")[1]) for kind in ("event", "habit")}
    slots, thin_days = [], _thinnest_days(life, first, last, rng)
    for day in (next(thin_days) for _ in range(min(most, state.wanted))):
        kind: Literal["habit", "event"] = "habit" if rng.random() < _SHARE_OF_HABITS else "event"
        offered = subjects_at(age_on(draft.profile.birth_date, day), kind)
        topic = state.about or min(offered, key=lambda subject: used[subject] + rng.random())
        is_alone = rng.random() < _SHARE_ALONE
        circles = rng.sample(_CIRCLES, len(_CIRCLES))
        people = named or ([] if is_alone or state.about else company.pick(day, *circles))
        period = period_of(draft, day)
        end = min(day + YEAR, last, period.end, *(person.last_day() for person in people))
        slots.append(
            Slot(
                id=f"{kind}-{numbers[kind]}",
                kind=kind,
                period_id=period.id,
                start=day,
                end=end if kind == "habit" else day,
                people=tuple(person.id for person in people),
                importance=_IMPORTANCE,
                topic=topic,
                topics=(topic,),
            )
        )
        numbers[kind] += 1
        used[topic] += 1
    return {"slots": slots}


def period_of(draft: Draft, day: date) -> Period:
    """The period that holds `day`."""
    return next(period for period in draft.periods if day <= period.end)


def _days_of_subject(
    about: str, first: date, last: date, names_someone: bool, context: RoundContext
) -> DayRange:
    """For a small model, which cannot date: the time that it names, or a period that has it."""
    draft = context.so_far.draft
    with suppress(InputError):  # What looked like a date is none.
        stated = stated_days(about, draft.profile.birth_date)
        if stated and stated[0] <= last and stated[1] >= first:
            return max(first, stated[0]), min(last, stated[1])
    near = [] if names_someone else context.so_far.nearest(about, _NEAREST_TO_A_SUBJECT)
    days = [memory.start for memory in near if first <= memory.start <= last]
    return (
        _within(period_of(draft, context.rng.choice(days)), first, last) if days else (first, last)
    )


def _within(period: Period, first: date, last: date) -> DayRange:
    return max(first, period.start), min(last, period.end)


def _who_can_be_there(people: Sequence[Person], first: date, last: date) -> list[Person]:
    """The first of them who is around at some time from `first` to `last`."""
    return [p for p in people if max(first, p.met) <= min(last, p.last_day())][:1]


def _thinnest_days(life: Life, first: date, last: date, rng: Random) -> Iterator[date]:
    """Without end, a day in the year of age that has the fewest memories for its length."""
    birth = draft_of(life).profile.birth_date
    years = {
        age: (max(first, add_years(birth, age)), min(last, add_years(birth, age + 1) - DAY))
        for age in range(age_on(birth, first), age_on(birth, last) + 1)
    }
    room = {age: _recalled(age) * ((end - start).days + 1) for age, (start, end) in years.items()}
    told = (m for m in life.memories if m.kind != "period" and first <= m.start <= last)
    counts = Counter(age_on(birth, memory.start) for memory in told)
    while True:
        age = min(years, key=lambda age: ((counts[age] + 0.5) / room[age], rng.random()))
        counts[age] += 1
        yield draw_day(*years[age], rng)


def _recalled(age: int) -> float:
    """How much people remember of each age: little before 7, and most from 10 to 30."""
    return 0.4 if age < 7 else 1.4 if 10 <= age <= 30 else 1
