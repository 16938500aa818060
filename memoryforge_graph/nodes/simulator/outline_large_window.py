"""Outline whole periods with a large model, which also chooses each slot's dates and people.

Code then moves impossible dates, and leaves out people who could not have been there.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import cycle
from random import Random
from typing import Annotated, Any

from pydantic import Field

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, add_years
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.records import Period, Person
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, number, one_of, sentences, several
from memoryforge_graph.nodes.context.plan_input import UNTIL_SHAPE, YEAR_SHAPE
from memoryforge_graph.nodes.reply_checks import is_chaste, knows_only
from memoryforge_graph.nodes.simulator.outline_small_window import Frequency
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext
from memoryforge_graph.nodes.writer.assignment import SimulatorInput, overview_of
from memoryforge_graph.planning.slots import Slot
from memoryforge_graph.planning.subjects import COMMON
from memoryforge_graph.prompts.loader import Prompt

# Topics about the last few days. Code dates them, and the model is not asked to.
_RECENT_TOPICS = {common.topic for common in COMMON if common.days}
_PRESENT_HABIT_TOPICS = ("an ordinary day now, from morning to night", "my days off")
_MAX_DETAILS, _MAX_DETAILS_OF_LAST_PERIOD = 4, 12
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "any")
# Unless it is given a mood, a large model makes a comic anecdote of everything.
MOODS = (
    *("funny", "funny", "simply happy", "simply happy", "ordinary", "ordinary", "sad", "angry"),
    *("frightening", "tender", "proud", "lonely", "humiliating", "puzzling"),
)


class PeriodOutline(Reply):
    """The lasting facts of a period, and the person's outlook at its end."""

    details: tuple[str, ...]
    outlook: str


class DatedHabitOutline(Reply):
    """A habit, with its years and its people."""

    since: Annotated[str, YEAR_SHAPE] = Field(alias="from")
    until: Annotated[str, UNTIL_SHAPE]
    people: tuple[str, ...] = Field((), alias="with")
    where: str
    frequency: Frequency
    premise: Annotated[str, sentences(3)]
    details: Annotated[tuple[str, ...], several(TEXT, 0, 2)]
    title: str


class DatedEventOutline(Reply):
    """An event, with its date and its people."""

    date: str = ""
    weekday: str = ""
    people: tuple[str, ...] = Field((), alias="with")
    premise: Annotated[str, sentences(3)]
    details: Annotated[tuple[str, ...], several(TEXT, 0, 2)]
    title: str
    importance: Annotated[int, number(1, 10)]


def outline_periods(
    periods: Sequence[Period], draft: SimulatorInput, context: StepContext
) -> tuple[list[Slot], dict[str, str]]:
    """The slots of these periods with their premises, and each period's outlook by its id."""
    slots = {period.id: draft.slots_to_outline(period) for period in periods}
    schemas, checks = dict[str, Schema](), dict[str, list[Check]]()
    for period in periods:
        own = {period.id: _period_schema(period, draft)}
        own |= {slot.id: dated_outline_schema(slot, period, draft) for slot in slots[period.id]}
        knows_no_future = _ignoring_dates(knows_only(moment_of(draft, period.start, period.end)))
        schemas |= own
        checks |= {key: [knows_no_future, is_chaste] for key in own}
    prompt = _prompt(periods, slots, draft, context)
    kinds = PeriodOutline | DatedHabitOutline | DatedEventOutline
    reply: dict[str, Any] = context.model.ask_each(prompt, kinds, schemas, checks)
    outlined = [
        with_dated_outline(slot, reply[slot.id], period, draft, context.rng)
        for period in periods
        for slot in slots[period.id]
    ]
    outlined += [
        slot.model_copy(update={"details": reply[slot.period_id].details})
        for slot in draft.slots
        if slot.kind == "period" and slot.period_id in slots
    ]
    return outlined, {period.id: reply[period.id].outlook for period in periods}


def _prompt(
    periods: Sequence[Period],
    slots: Mapping[str, Sequence[Slot]],
    draft: SimulatorInput,
    context: StepContext,
) -> Prompt:
    overview, common = overview_of(draft), {one.topic for one in COMMON}
    habits = (slot for slot in draft.slots if slot.kind == "habit" and not slot.fact_id)
    present = [slot.id for slot in habits if slot.period_id == draft.periods[-1].id]
    uncommon = [slot.id for own in slots.values() for slot in own if slot.topic not in common]
    later = (s for s in draft.slots if s.topics and not s.premise and s.period_id not in slots)
    return context.render(
        "outline_periods",
        draft=draft.draft(),
        facts=KeepFirst(fact.statement for fact in draft.facts if not fact.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        timeline=KeepLast(overview.timeline),
        details=KeepLast(overview.details),
        periods=periods,
        slots=slots,
        usual=dict(zip(present, _PRESENT_HABIT_TOPICS, strict=False)),
        moods=dict(zip(uncommon, cycle(context.rng.sample(MOODS, len(MOODS))), strict=False)),
        others=KeepFirst(later),
        tone=context.options.tone,
    )


def _period_schema(period: Period, draft: Draft) -> Schema:
    most = _MAX_DETAILS_OF_LAST_PERIOD if period.end == draft.as_of else _MAX_DETAILS
    return schema_of(PeriodOutline, {"details": several(TEXT, 1, most)})


def dated_outline_schema(slot: Slot, period: Period, draft: Draft) -> Schema:
    """The schema of a habit's or an event's outline, with the people known in `period`."""
    known = _people_known_in(period, draft)
    schemas = {"with": several(one_of(known), 0, 3)} if known else {}
    if slot.kind == "habit":
        return schema_of(DatedHabitOutline, schemas)
    if slot.topic not in _RECENT_TOPICS:
        schemas |= {"date": YEAR_SHAPE, "weekday": one_of(_WEEKDAYS)}
    return schema_of(DatedEventOutline, schemas)


def _ignoring_dates(check: Check) -> Check:
    """A date outside the period is moved into it, so it is no reason to retry."""
    return lambda outline: check(outline.model_dump(exclude={"date", "since", "until"}))


def _people_known_in(period: Period, draft: Draft) -> dict[str, Person]:
    return {
        person.name: person
        for person in draft.people
        if person.met <= period.end and (person.death_date or date.max) >= period.start
    }


def with_dated_outline(
    slot: Slot,
    outline: DatedHabitOutline | DatedEventOutline,
    period: Period,
    draft: Draft,
    rng: Random,
) -> Slot:
    """The slot with its outline, on dates within `period` and with people who can be there."""
    people, first, last = _possible_people_and_dates(outline.people, slot, period, draft)
    update = outline.model_dump(include={"premise", "title", "details", "frequency", "importance"})
    if isinstance(outline, DatedHabitOutline):
        since = _clamped_days(outline.since, first, last, default=first)[0]
        until = _clamped_days(outline.until, first, last, default=last)[1]
        update |= {"start": min(since, until), "end": max(since, until), "setting": outline.where}
    else:
        earliest, latest = _clamped_days(outline.date, first, last, default=slot.start)
        day = _draw_weekday(earliest, latest, outline.weekday, rng)
        update |= {"start": day, "end": day, "setting": None}
    return slot.model_copy(update=update | {"people": tuple(person.id for person in people)})


def _possible_people_and_dates(
    names: Sequence[str], slot: Slot, period: Period, draft: Draft
) -> tuple[list[Person], date, date]:
    """The named people, and the first and last day on which all of them could be there.

    Anyone who cannot be there together with those named earlier is left out.
    """
    known, people = _people_known_in(period, draft), []
    first = max(period.start, add_years(draft.profile.birth_date, FIRST_MEMORY_AGE))
    last = period.end
    for person in (known[name] for name in dict.fromkeys(names)):
        since = max(first, person.met, person.birth_date)
        until = min(last, person.death_date or date.max)
        if since <= until and (slot.topic not in _RECENT_TOPICS or since <= slot.start <= until):
            people.append(person)
            first, last = since, until
    return people, first, last


def _clamped_days(when: str, first: date, last: date, default: date) -> list[date]:
    """The first and last day of the year, month or day `when`, within `first` to `last`."""
    with suppress(ValueError):  # It is blank or "now", or the date does not exist.
        return [min(max(day, first), last) for day in days_of(when)]
    return [min(max(default, first), last)] * 2


def _draw_weekday(first: date, last: date, weekday: str, rng: Random) -> date:
    """A day from `first` to `last`, on that weekday if there is one."""
    days = [first + DAY * offset for offset in range((last - first).days + 1)]
    return rng.choice([day for day in days if _WEEKDAYS[day.weekday()] == weekday] or days)
