"""Give each slot its premise, a period at a time and oldest first.

An outline settles what other memories must agree with, so that all can be written side by side.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import cycle
from random import Random
from typing import Any

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, add_years
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.moment import moment_of, state_on
from memoryforge_graph.life.records import Period, Person
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import (
    TEXT,
    Schema,
    matching,
    number,
    one_of,
    record,
    sentences,
    several,
)
from memoryforge_graph.nodes.context.plan_input import UNTIL_SHAPE, YEAR_SHAPE
from memoryforge_graph.nodes.reply_checks import at_most, differs_from, is_chaste, knows_only
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.nodes.writer.assignment import Outlined, overview_of
from memoryforge_graph.planning.slots import FREE_TIME, Slot
from memoryforge_graph.planning.subjects import COMMON
from memoryforge_graph.planning.suggestions import suggest_initials
from memoryforge_graph.text.words import keywords

_FREQUENCY = one_of(["daily", "weekly", "monthly", "yearly"])
_HABIT = record({"activity": TEXT, "where": TEXT, "frequency": _FREQUENCY, "detail": sentences(1)})
_RECENT = {common.topic for common in COMMON if common.days}
_MOST_USED_SHOWN, _TOKENS_A_SLOT, _MOST_SLOTS_IF_SMALL = 3, 110, 8
_SAME_PREMISE = 0.5
_DETAILS_OF_A_PERIOD, _DETAILS_OF_TODAY = 4, 12
_OF_THE_PRESENT = ("an ordinary day now, from morning to night", "my days off")
_OF_SOMEONE_NEW = ("my first love", "a friend I lost")
_ANGLES = {
    "school": (
        *("a teacher's odd rule", "a game at break", "the lesson I was worst at"),
        *("the lesson I was best at", "getting into trouble at school", "school lunch"),
    ),
    "work": (
        *("the task I like best at work", "the task I hate at work", "a trick of my trade"),
        *("a regular I deal with at work", "how a working day starts", "breaks at work"),
    ),
    FREE_TIME: (
        *("my favourite food", "an animal I look after", "the music I listen to", "a chore"),
        *("a game we play", "a yearly trip", "a family feast", "what I spend money on"),
        *("a story or show I follow", "something I make or mend", "my days off", "a sport"),
    ),
}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "any")
# Left alone, a large model makes a comic anecdote of everything.
_MOODS = (
    *("funny", "funny", "simply happy", "simply happy", "ordinary", "ordinary", "sad", "angry"),
    *("frightening", "tender", "proud", "lonely", "humiliating", "puzzling"),
)


def outline_period(draft: Outlined, context: StepContext) -> Update:
    """Invent the next habits and events, and advance the state to the end of their periods."""
    waiting = [period for period in draft.periods if not period.state]
    if context.window.is_small:
        return _outline_one(waiting[0], draft, context)
    room, periods = context.window.items_a_call(_TOKENS_A_SLOT), list[Period]()
    for period in waiting:
        room -= 1 + len(_open_slots(period, draft))
        if room < 0 and periods:
            break
        periods.append(period)
    return _outline_several(periods, draft, context)


def all_outlined(draft: Outlined, _: StepContext) -> bool:
    """Whether every period has its state."""
    return all(period.state for period in draft.periods)


def _open_slots(period: Period, draft: Outlined) -> list[Slot]:
    return [slot for slot in draft.slots if slot.period_id == period.id and not slot.premise]


def _outline_one(period: Period, draft: Outlined, context: StepContext) -> Update:
    """For a small model, code has dated each slot and chosen its company."""
    waiting = _open_slots(period, draft)
    slots = keyed((s.kind, _with_angle(s, draft)) for s in waiting[:_MOST_SLOTS_IF_SMALL])
    moments = {key: moment_of(draft, s.start, s.end, s.people) for key, s in slots.items()}
    topics = {(slot.topic, slot.topics, slot.fact_id) for slot in slots.values()}
    used = [
        s.premise for s in draft.slots if s.premise and (s.topic, s.topics, s.fact_id) in topics
    ]
    habits = [moments[key] for key, slot in slots.items() if slot.kind == "habit"]
    prompt = context.render(
        "outline_period",
        period=period,
        tone=context.options.tone,
        speciality=draft.profile.speciality,
        moment=habits[0] if habits else moment_of(draft, period.start, period.end),
        used=used[-_MOST_USED_SHOWN:],
        wanted={key: (_topic(slot, draft), moments[key]) for key, slot in slots.items()},
    )
    fields = {}
    for key, slot in slots.items():
        if slot.topic in _OF_SOMEONE_NEW:
            fields[f"{key}_new_name"] = _new_name(draft, _OF_SOMEONE_NEW.index(slot.topic))
        fields[key] = outline_schema(slot)
    checks = {key: [knows_only(moments[key]), is_chaste, _is_new(draft.slots)] for key in slots}
    reply = context.model.ask_json(
        prompt, fields | {"outlook": TEXT}, checks | {"outlook": [at_most(24)]}
    )
    is_done = len(slots) == len(waiting)
    return {
        "slots": [with_outline(slot, reply[key]) for key, slot in slots.items()],
        "periods": [_advanced(period, draft, reply["outlook"])] if is_done else [],
    }


def _with_angle(slot: Slot, draft: Outlined) -> Slot:
    """Asked for a habit of school, a small model walks to school every time."""
    if slot.kind != "habit" or not (angles := _ANGLES.get(slot.topic)):
        return slot
    turn = [other.id for other in draft.slots if other.topic == slot.topic].index(slot.id)
    shuffled = Random(draft.profile.name).sample(angles, len(angles))
    return slot.model_copy(update={"topics": (shuffled[turn % len(angles)],)})


def _new_name(draft: Draft, number: int) -> Schema:
    """A name with a free initial. A small model would reuse one that it gave to the cast."""
    taken = {person.name[:1] for person in draft.people}
    letters = sorted(suggest_initials(draft.profile.name, 12, Random(0)), key=taken.__contains__)
    return matching(f"{letters[number]}[a-z]{{2,11}}") if letters else TEXT


def _topic(slot: Slot, draft: Draft) -> str:
    return next(map(keywords, draft.wordings([slot.fact_id])), next(iter(slot.topics), slot.topic))


def _is_new(slots: Sequence[Slot]) -> Check:
    differs = differs_from(
        (_gist(s) for s in slots if s.premise and not s.milestone_id), _SAME_PREMISE
    )
    return lambda answer: differs(
        answer if isinstance(answer, str) else f"{answer['activity']} {answer['where']}"
    )


def _gist(slot: Slot) -> str:
    return f"{slot.premise} {slot.setting or ''}"


def worth_writing(draft: Outlined) -> list[Slot]:
    """The slots, less any habit that the model would only outline as an earlier one again."""
    kept: list[Slot] = []
    for slot in draft.slots:
        earlier = (_gist(old) for old in kept if old.kind == "habit")
        optional = slot.kind == "habit" and not slot.fact_id
        if not (optional and differs_from(earlier, _SAME_PREMISE)(_gist(slot))):
            kept.append(slot)
    return kept


def outline_schema(slot: Slot) -> Schema:
    """What a model is asked for, to outline a slot whose dates and company are settled."""
    return _HABIT if slot.kind == "habit" else sentences(2)


def with_outline(slot: Slot, answer: str | dict[str, str]) -> Slot:
    """The slot with the model's answer to `outline_schema`."""
    if isinstance(answer, str):
        return slot.model_copy(update={"premise": answer, "title": answer, "details": ()})
    return slot.model_copy(
        update={
            "premise": answer["activity"],
            "title": answer["activity"],
            "setting": answer["where"],
            "frequency": answer["frequency"],
            "details": (answer["detail"],),
        }
    )


def _outline_several(periods: list[Period], draft: Outlined, context: StepContext) -> Update:
    """A large model chooses the dates and the company too, and code keeps them possible."""
    slots = {period.id: _open_slots(period, draft) for period in periods}
    fields: dict[str, Schema] = {}
    checks: dict[str, list[Check]] = {}
    for period in periods:
        most = _DETAILS_OF_TODAY if period.end == draft.as_of else _DETAILS_OF_A_PERIOD
        fields[period.id] = record({"details": several(TEXT, 1, most), "outlook": TEXT})
        fields |= {slot.id: _free_shape(slot, period, draft) for slot in slots[period.id]}
        sound = [_but_for_dates(knows_only(moment_of(draft, period.start, period.end))), is_chaste]
        checks |= {key: sound for key in fields if key not in checks}
    overview, common = overview_of(draft), {one.topic for one in COMMON}
    habits = (slot for slot in draft.slots if slot.kind == "habit" and not slot.fact_id)
    present = [slot for slot in habits if slot.period_id == draft.periods[-1].id]
    open_ = [slot.id for own in slots.values() for slot in own if slot.topic not in common]
    prompt = context.render(
        "outline_periods",
        draft=draft.draft(),
        facts=KeepFirst(fact.statement for fact in draft.facts if not fact.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        timeline=KeepLast(overview.timeline),
        details=KeepLast(overview.details),
        periods=periods,
        slots=slots,
        usual={slot.id: topic for slot, topic in zip(present, _OF_THE_PRESENT, strict=False)},
        moods=dict(zip(open_, cycle(context.rng.sample(_MOODS, len(_MOODS))), strict=False)),
        others=KeepFirst(
            slot
            for slot in draft.slots
            if slot.topics and not slot.premise
            if slot.period_id not in slots
        ),
        tone=context.options.tone,
    )
    reply = context.model.ask_json(prompt, fields, checks)
    outlined = [
        _freely_filled(slot, reply[slot.id], period, draft, context.rng)
        for period in periods
        for slot in slots[period.id]
    ]
    outlined += [
        slot.model_copy(update={"details": reply[slot.period_id]["details"]})
        for slot in draft.slots
        if slot.kind == "period" and slot.period_id in slots
    ]
    advanced = [_advanced(period, draft, reply[period.id]["outlook"]) for period in periods]
    return {"slots": [Slot.model_validate(dict(slot)) for slot in outlined], "periods": advanced}


def _but_for_dates(check: Check) -> Check:
    """A date outside the period is moved into it, and so need not be asked for again."""
    return lambda said: check([said[key] for key in said if key not in ("date", "from", "until")])


def _known_in(period: Period, draft: Draft) -> dict[str, Person]:
    return {
        person.name: person
        for person in draft.people
        if person.met <= period.end and (person.death_date or date.max) >= period.start
    }


def _free_shape(slot: Slot, period: Period, draft: Draft) -> Schema:
    known = _known_in(period, draft)
    company = {"with": several(one_of(known), 0, 3)} if known else {}
    told = {"premise": sentences(3), "details": several(TEXT, 0, 2), "title": TEXT}
    if slot.kind == "habit":
        dates = {"from": YEAR_SHAPE, "until": UNTIL_SHAPE}
        return record(dates | company | {"where": TEXT, "frequency": _FREQUENCY} | told)
    dates = {} if slot.topic in _RECENT else {"date": YEAR_SHAPE, "weekday": one_of(_WEEKDAYS)}
    return record(dates | company | told | {"importance": number(1, 10)})


def _freely_filled(
    slot: Slot, said: dict[str, Any], period: Period, draft: Draft, rng: Random
) -> Slot:
    known = _known_in(period, draft)
    people = [known[name] for name in dict.fromkeys(said.get("with", ()))]
    first = max(period.start, add_years(draft.profile.birth_date, FIRST_MEMORY_AGE))
    last = period.end
    for person in list(people):  # Whoever cannot be there with those before them is left out.
        since = max(first, person.met, person.birth_date)
        until = min(last, person.death_date or date.max)
        if since <= until and (slot.topic not in _RECENT or since <= slot.start <= until):
            first, last = since, until
        else:
            people.remove(person)

    def days(when: str, usual: date) -> list[date]:
        with suppress(ValueError):  # It is "now", or no calendar has the day.
            return [min(max(day, first), last) for day in days_of(when)]
        return [min(max(usual, first), last)] * 2

    if slot.kind == "habit":
        start, end = sorted([days(said["from"], first)[0], days(said["until"], last)[1]])
    else:
        earliest, latest = days(said.get("date", ""), slot.start)
        start = end = _day_between(earliest, latest, said.get("weekday"), rng)
    return slot.model_copy(
        update={
            "start": start,
            "end": end,
            "people": [person.id for person in people],
            "premise": said["premise"],
            "setting": said.get("where"),
            **{
                key: said[key]
                for key in ("title", "details", "frequency", "importance")
                if key in said
            },
        }
    )


def _day_between(first: date, last: date, weekday: str | None, rng: Random) -> date:
    days = [first + DAY * offset for offset in range((last - first).days + 1)]
    return rng.choice([day for day in days if _WEEKDAYS[day.weekday()] == weekday] or days)


def _advanced(period: Period, draft: Draft, outlook: str) -> Period:
    return period.model_copy(update={"state": state_on(draft, period.end, outlook)})
