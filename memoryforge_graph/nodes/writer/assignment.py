"""What the writer is told: of one memory, and in a large window of the whole life."""

from collections.abc import Iterator, Sequence
from datetime import date

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.details import relevant_details
from memoryforge_graph.life.lookup.moment import LifeChange, Moment, life_changes, moment_of
from memoryforge_graph.life.lookup.periods import within
from memoryforge_graph.life.records import (
    Detail,
    Memory,
    Milestone,
    Period,
    Record,
    Stretch,
    Thread,
    Turn,
)
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.planning.slots import Slot

_MOST_BEFORE, _MOST_DETAILS, _LONGEST_LINE = 6, 10, 400
_SAME_CONCERN = 0.25
_OF_A_MILESTONE = {"id", "outcome", "place", "people", "thread_ids"}


class Established(Record):
    """The lasting facts that the memory with this id establishes."""

    id: str
    texts: tuple[str, ...]


class Line(Record):
    """One memory or milestone in short. `outcome` is how it left things."""

    id: str
    start: date
    end: date
    text: str
    outcome: str = ""
    place: str = ""
    people: tuple[str, ...] = ()
    thread_ids: tuple[str, ...] = ()


class Outlined(Draft):
    """A draft, with its slots, the memories so far, and the details that it began with."""

    slots: tuple[Slot, ...] = ()
    memories: tuple[Memory, ...] = ()
    established: tuple[Established, ...] = ()
    details: tuple[Detail, ...] = ()

    def all_details(self) -> list[Detail]:
        """In date order. Each is known by its memory's end. A memory's replace its outline's."""
        texts = {slot.id: slot.details for slot in self.slots}
        texts |= {written.id: written.texts for written in self.established}
        told: list[Slot | Memory] = [*self.slots, *self.memories]
        dates = {one.id: one.end for one in told}
        new = [
            Detail(id=f"{id}-detail-{number}", text=text, date=dates[id], memory_id=id)
            for id, own in texts.items()
            for number, text in enumerate(own, 1)
        ]
        old = [detail for detail in self.details if detail.memory_id not in texts]
        return sorted([*old, *new], key=lambda detail: detail.date)


class Overview(Record):
    """The whole life in short, for memories to agree with."""

    draft: Draft
    timeline: tuple[Line, ...]
    details: tuple[Detail, ...]


class Years(Record):
    """A period, what changed in it, and the `pressure` or else the `goal` that marked it."""

    period: Period
    stretches: tuple[Stretch, ...]
    turnings: tuple[LifeChange, ...]
    pressure: str | None
    goal: str | None


class Assignment(Record):
    """A slot and its context. `before` is what last happened in its threads and with its people.

    `played` is its scene with `other`, if it has one. With `faults`, it replaces `turned_down`.
    """

    slot: Slot
    moment: Moment
    milestone: Milestone | None = None
    years: Years | None = None
    facts: tuple[str, ...] = ()
    threads: tuple[Thread, ...] = ()
    before: tuple[Line, ...] = ()
    details: tuple[str, ...] = ()
    played: tuple[Turn, ...] = ()
    other: str = ""
    turned_down: str = ""
    faults: tuple[str, ...] = ()


def overview_of(draft: Outlined) -> Overview:
    """A milestone is told by its summary, and any other memory by its premise or its text."""
    lines = {
        memory.id: _line(memory, _start_of(memory.text))
        for memory in draft.memories
        if not (memory.milestone_id or memory.kind == "period" or memory.doubt)
    }
    lines |= {
        slot.id: _line(slot, slot.premise)
        for slot in draft.slots
        if slot.premise and not (slot.milestone_id or slot.kind == "period")
    }
    lines |= {
        m.id: Line(
            start=m.date, end=m.date, text=m.summary, **m.model_dump(include=_OF_A_MILESTONE)
        )
        for m in draft.milestones
    }
    timeline = sorted(lines.values(), key=lambda line: (line.start, line.id))
    return Overview(
        draft=draft.draft(), timeline=tuple(timeline), details=tuple(draft.all_details())
    )


def _start_of(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."


def _line(source: Memory | Slot, text: str) -> Line:
    place = source.setting or ""
    return Line(
        text=text, place=place, **source.model_dump(include=set(Line.model_fields) - {"text"})
    )


def assignment_of(slot: Slot, overview: Overview) -> Assignment:
    """What the writer of `slot` is told of its own time."""
    draft = overview.draft
    if slot.kind == "period":
        return _of_a_period(slot, overview)
    milestone = next((m for m in draft.milestones if m.id == slot.milestone_id), None)
    causes = milestone.causes if milestone else ()
    earlier = [line for line in overview.timeline if line.end < slot.start]

    def closeness(line: Line) -> tuple[bool, bool, bool]:
        same_thread = not set(line.thread_ids).isdisjoint(slot.thread_ids)
        return line.id in causes, same_thread, not set(line.people).isdisjoint(slot.people)

    before = sorted((line for line in earlier if any(closeness(line))), key=closeness)
    others = [detail for detail in overview.details if detail.memory_id != slot.id]
    return Assignment(
        slot=slot,
        moment=moment_of(draft, slot.start, slot.end, slot.people),
        milestone=milestone,
        facts=draft.wordings(milestone.fact_ids if milestone else [slot.fact_id]),
        threads=tuple(thread for thread in draft.threads if thread.id in slot.thread_ids),
        before=tuple(sorted(before[-_MOST_BEFORE:], key=lambda line: line.start)),
        details=tuple(
            d.text for d in relevant_details(slot.premise, others, slot.end, _MOST_DETAILS)
        ),
    )


def _of_a_period(slot: Slot, overview: Overview) -> Assignment:
    draft = overview.draft
    period, pressure, goal = next(c for c in _concerns(draft.periods) if c[0].id == slot.period_id)
    start, end = period.start, period.end
    # Given a friend and a relative, a small model makes both of them friends.
    lasting = (line for line in overview.timeline if start <= line.start < line.end <= end)
    company = [id for line in lasting for id in line.people]
    parents = [
        person.id for person in draft.people if person.role == "parent" and person.met <= end
    ]
    people = parents[:2] if start == draft.profile.birth_date else company[:1]
    return Assignment(
        slot=slot,
        moment=moment_of(draft, start, end, people, seen_from=end),
        years=Years(
            period=period,
            stretches=tuple(within(draft.world.skeleton, start, end)),
            turnings=life_changes(draft, start, end),
            pressure=pressure,
            goal=goal,
        ),
    )


def _concerns(periods: Sequence[Period]) -> Iterator[tuple[Period, str | None, str | None]]:
    """A plan may give four periods of one job "long hours", and so four times the same memory."""
    told: list[str] = []
    for period in periods:
        is_told = differs_from(told, _SAME_CONCERN)
        pressure = next((text for text in period.pressures if not is_told(text)), None)
        goal = None if pressure else next((t for t in period.goals if not is_told(t)), None)
        told += filter(None, [pressure, goal])
        yield period, pressure, goal


def slot_of(memory: Memory) -> Slot:
    """A slot in which `memory` can be written again."""
    shared = memory.model_dump(include=set(Slot.model_fields) - {"kind", "importance"})
    return Slot.model_validate(
        shared
        | {"kind": memory.kind if memory.kind in ("period", "habit", "episode") else "event"}
        | {"importance": memory.importance or 5, "premise": memory.title or memory.text}
    )
