"""Date a life's milestones: its occasions, its author's events, and the turns of its threads."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from random import Random

from memoryforge_graph.dates.calendar import (
    ADULT,
    DAY,
    FIRST_MEMORY_AGE,
    YEAR,
    add_years,
    draw_day,
)
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import Circle, Company
from memoryforge_graph.life.lookup.occasions import LOSSES, OCCASIONS, day_of
from memoryforge_graph.life.lookup.skeleton import HIGHER_EDUCATION, own_spans
from memoryforge_graph.life.records import PASTIMES, Fact, Milestone, Person, Record, Span
from memoryforge_graph.planning.canon.records import PlannedEvent
from memoryforge_graph.planning.staging import AUTHORS_EVENT, can_be_staged
from memoryforge_graph.text.english.sexual_content import is_sexual

TURNING_POINT = "turning point"
_LOSSES = {"parent": "loss of parent", "partner": "loss of spouse"}
_IMPORTANCE = {
    **dict.fromkeys(("loss of spouse", "birth of child", "divorce", "arrest"), 10),
    **dict.fromkeys(("wedding", "loss of parent", "move", "release", AUTHORS_EVENT), 9),
    **dict.fromkeys(("first job", "career change", "retirement", "onset", "recovery"), 8),
}
_USUAL_IMPORTANCE = 7
_CLOSE: tuple[Circle, ...] = ("family", "friends")


class ThreadTurnDay(Record):
    """A day on which a thread turns. The model may have given it a `title`."""

    thread_id: str
    date: date
    title: str = ""
    people: tuple[str, ...] = ()


def blank_milestone(type: str, day: date, *present: Person, **more: object) -> Milestone:
    """A milestone that the model has yet to describe."""
    importance = _IMPORTANCE.get(type, _USUAL_IMPORTANCE)
    fields = {"id": "", "type": type, "date": day, "importance": importance}
    return Milestone.model_validate(fields | {"people": [p.id for p in present]} | more)


def occasions(draft: Draft) -> list[Milestone]:
    """Each day on which the people or the spans change."""
    found = [*_span_milestones(draft), *(m for p in draft.people for m in _person_milestones(p))]
    birth = draft.profile.birth_date
    return [milestone for milestone in found if birth <= milestone.date <= draft.as_of]


def _span_milestones(draft: Draft) -> Iterator[Milestone]:
    def of(type: str, span: Span, day: date | None = None) -> Milestone:
        return blank_milestone(type, day or span.start, fact_ids=span.fact_ids)

    for before, home in pairwise(own_spans(draft.spans, "home")):
        if home.what != before.what:
            yield of("move", home)
    jobs = own_spans(draft.spans, "job")
    yield from (of("first job", job) for job in jobs[:1])
    for before, job in pairwise(jobs):
        if job.what != before.what or job.fact_ids:
            yield of("career change", job)
    for span in own_spans(draft.spans, "school", "retirement", "custody", "condition"):
        if span.stage in HIGHER_EDUCATION:
            yield of("higher education", span)
        elif span.kind == "retirement":
            yield of("retirement", span, span.start - DAY)
        elif span.kind != "school":
            types = ("arrest", "release") if span.kind == "custody" else ("onset", "recovery")
            yield of(types[0], span)
            yield from (of(types[1], span, end) for end in [span.end] if end)


def _person_milestones(person: Person) -> Iterator[Milestone]:
    def of(type: str, day: date, **more: object) -> Milestone:
        return blank_milestone(type, day, person, fact_ids=person.fact_ids, **more)

    for type in ("wedding", "divorce"):
        yield from (of(type, day) for day in [day_of(person, type)] if day)
    if person.role == "child" and person.met == person.birth_date:
        yield of("birth of child", person.birth_date)
    if person.parted and person.fact_ids and not day_of(person, "wedding"):
        yield of("parting", person.parted)
    if person.death_date and person.met <= person.death_date and not person.parted:
        close = {"importance": 10} if person.role in ("child", "sibling") else {}
        yield of(_LOSSES.get(person.role, "loss"), person.death_date, **close)


def event_milestones(event: PlannedEvent, draft: Draft) -> Iterator[Milestone]:
    """An author's event, on the day of its fact. A record's words are kept as they are."""
    for fact in (f for f in draft.facts if f.id in event.fact_ids[:1] and f.since):
        assert fact.since
        people = [
            p for p in draft.people if event_names_person(event, p) and p.birth_date <= fact.since
        ]
        yield blank_milestone(
            AUTHORS_EVENT,
            fact.since,
            *(person for person in people if (person.death_date or date.max) >= fact.since),
            fact_ids=event.fact_ids,
            importance=event.importance or _IMPORTANCE[AUTHORS_EVENT],
            summary=fact.text if event.exact else "",
        )


def event_names_person(event: PlannedEvent, person: Person) -> bool:
    """Whether the event names this person."""
    return any(person.answers_to(name) for name in event.people)


def origin_of(fact: Fact, draft: Draft, rng: Random) -> Milestone:
    """The day on which a fact begins or, if it always held, on which it shows."""
    birth, as_of = draft.profile.birth_date, draft.as_of
    first = add_years(birth, ADULT if is_sexual(fact.text) else FIRST_MEMORY_AGE + 2)
    day = fact.since if fact.since and fact.since >= first else None
    day = min(day or draw_day(first, first + YEAR * 9, rng), as_of)
    return blank_milestone(
        "new pastime" if fact.kind in PASTIMES else "origin", day, fact_ids=[fact.id]
    )


def select_milestones(
    draft: Draft, given: Sequence[Milestone], turns: Sequence[ThreadTurnDay], extra_count: int
) -> list[Milestone]:
    """The `given` milestones, the brief's occasions, `extra_count` others, and the turns."""
    taken = {milestone.date for milestone in given}
    left = [m for m in occasions(draft) if m.date not in taken or m.type not in OCCASIONS]
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    stated, others, seen = [], [], set[tuple[str, tuple[str, ...]]]()
    # Of two that are as important, a death comes before a move.
    for milestone in sorted(left, key=lambda m: (-m.importance, m.type not in LOSSES, m.date)):
        # Of five children in one statement, the first birth is told.
        again = (milestone.type, milestone.fact_ids) in seen
        seen.add((milestone.type, milestone.fact_ids))
        if milestone.fact_ids and not again:
            stated.append(milestone)
        elif milestone.date >= first:
            others.append((again, milestone))
    more = [milestone for _, milestone in sorted(others, key=lambda pair: pair[0])[:extra_count]]
    turning = [
        blank_milestone(
            TURNING_POINT,
            turn.date,
            name=turn.title,
            thread_ids=[turn.thread_id],
            people=turn.people,
        )
        for turn in turns
    ]
    return [*given, *stated, *more, *turning]


def with_company(draft: Draft, milestones: Sequence[Milestone], rng: Random) -> list[Milestone]:
    """Someone to share each milestone that has nobody to talk to."""
    company, shared = Company(draft, rng), []
    for milestone in milestones:
        day, present = milestone.date, list(milestone.people)
        at_work = milestone.type in ("first job", "career change", "higher education")
        alone = any(map(is_sexual, draft.wordings(milestone.fact_ids)))
        if not (alone or milestone.same_as or can_be_staged(milestone, draft.people, date.min)):
            if at_work:
                picked = company.pick(day, "daily")
            elif milestone.type == "birth of child":
                picked = [p for p in draft.people if p.role == "partner" and p.around_on(day)][:1]
            elif present:
                picked = company.pick(day, "family", "any family")
            else:
                picked = company.pick(day, *rng.sample(_CLOSE, 2), "daily", "any family")
            present += [person.id for person in picked if person.id not in present]
        shared.append(milestone.model_copy(update={"people": tuple(present)}))
    return shared


def recent_turns(draft: Draft, count: int, window: date, rng: Random) -> Iterator[Milestone]:
    """Days spread from `window` to today, on which the threads go on, to be played as scenes."""
    count = min(count, 1 + (draft.as_of - window).days // 120)
    step = (draft.as_of - window) // max(count, 1)
    for index in range(count):
        day = draw_day(window + step * (index + 0.25), window + step * (index + 1), rng)
        ids = [draft.threads[index % len(draft.threads)].id] if draft.threads else []
        yield blank_milestone(TURNING_POINT, day, thread_ids=ids, importance=6)


def number_milestones(draft: Draft, milestones: Sequence[Milestone]) -> list[Milestone]:
    """In date order, each with an id and the threads of its facts. A move begins its day."""
    ordered = sorted(milestones, key=lambda milestone: (milestone.date, milestone.type != "move"))
    return [
        milestone.model_copy(
            update={
                "id": f"milestone-{number}",
                "thread_ids": milestone.thread_ids
                or tuple(t.id for t in draft.threads if set(t.fact_ids) & set(milestone.fact_ids)),
            }
        )
        for number, milestone in enumerate(ordered, 1)
    ]
