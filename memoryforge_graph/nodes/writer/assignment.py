"""The writer's input: an assignment for each memory, and an overview of the whole life."""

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

_MAX_ENTRIES_BEFORE, _MAX_DETAILS, _MAX_ENTRY_LENGTH = 6, 10, 400
_SAME_CONCERN_THRESHOLD = 0.25
_MILESTONE_FIELDS = {"id", "outcome", "place", "people", "thread_ids"}


class MemoryDetails(Record):
    """The lasting facts that the memory with this id establishes."""

    id: str
    texts: tuple[str, ...]


class TimelineEntry(Record):
    """One memory or milestone in short. `outcome` is how things stood after it."""

    id: str
    start: date
    end: date
    text: str
    outcome: str = ""
    place: str = ""
    people: tuple[str, ...] = ()
    thread_ids: tuple[str, ...] = ()


class SimulatorInput(Draft):
    """A draft, its slots, and the memories so far.

    `established` has the details of those memories, and `details` those from before this run.
    """

    slots: tuple[Slot, ...] = ()
    memories: tuple[Memory, ...] = ()
    established: tuple[MemoryDetails, ...] = ()
    details: tuple[Detail, ...] = ()

    def slots_to_outline(self, period: Period) -> list[Slot]:
        """The slots of `period` that have no premise yet."""
        return [slot for slot in self.slots if slot.period_id == period.id and not slot.premise]

    def all_details(self) -> list[Detail]:
        """All the details in date order, each dated at the end of its memory.

        Once a memory is written, its details replace those of its outline.
        """
        texts = {slot.id: slot.details for slot in self.slots}
        texts |= {written.id: written.texts for written in self.established}
        sources: list[Slot | Memory] = [*self.slots, *self.memories]
        dates = {one.id: one.end for one in sources}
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
    timeline: tuple[TimelineEntry, ...]
    details: tuple[Detail, ...]


class PeriodContext(Record):
    """A period, what changed in it, and the `pressure` or else the `goal` that marked it."""

    period: Period
    stretches: tuple[Stretch, ...]
    turnings: tuple[LifeChange, ...]
    pressure: str | None
    goal: str | None


class Assignment(Record):
    """A slot and its context. `before` is what last happened in its threads and with its people.

    For an episode, `played` has the scene's lines and `other` names the main other speaker. For a
    rewrite, `turned_down` is the rejected text and `faults` are the reasons.
    """

    slot: Slot
    moment: Moment
    milestone: Milestone | None = None
    years: PeriodContext | None = None
    facts: tuple[str, ...] = ()
    threads: tuple[Thread, ...] = ()
    before: tuple[TimelineEntry, ...] = ()
    details: tuple[str, ...] = ()
    played: tuple[Turn, ...] = ()
    other: str = ""
    turned_down: str = ""
    faults: tuple[str, ...] = ()


def overview_of(draft: SimulatorInput) -> Overview:
    """The timeline has each milestone's summary, and each other memory's premise or text."""
    entries = {
        memory.id: _timeline_entry(memory, _truncated(memory.text))
        for memory in draft.memories
        if not (memory.milestone_id or memory.kind == "period" or memory.doubt)
    }
    entries |= {
        slot.id: _timeline_entry(slot, slot.premise)
        for slot in draft.slots
        if slot.premise and not (slot.milestone_id or slot.kind == "period")
    }
    entries |= {
        m.id: TimelineEntry(
            start=m.date, end=m.date, text=m.summary, **m.model_dump(include=_MILESTONE_FIELDS)
        )
        for m in draft.milestones
    }
    timeline = sorted(entries.values(), key=lambda entry: (entry.start, entry.id))
    return Overview(
        draft=draft.draft(), timeline=tuple(timeline), details=tuple(draft.all_details())
    )


def _truncated(text: str) -> str:
    return text if len(text) <= _MAX_ENTRY_LENGTH else f"{text[:_MAX_ENTRY_LENGTH]}..."


def _timeline_entry(source: Memory | Slot, text: str) -> TimelineEntry:
    place = source.setting or ""
    return TimelineEntry(
        text=text,
        place=place,
        **source.model_dump(include=set(TimelineEntry.model_fields) - {"text"}),
    )


def assignment_of(slot: Slot, overview: Overview) -> Assignment:
    """The context that the writer needs for `slot`."""
    draft = overview.draft
    if slot.kind == "period":
        return _period_assignment(slot, overview)
    milestone = next((m for m in draft.milestones if m.id == slot.milestone_id), None)
    causes = milestone.causes if milestone else ()
    earlier = [entry for entry in overview.timeline if entry.end < slot.start]

    def relevance(entry: TimelineEntry) -> tuple[bool, bool, bool]:
        same_thread = not set(entry.thread_ids).isdisjoint(slot.thread_ids)
        return entry.id in causes, same_thread, not set(entry.people).isdisjoint(slot.people)

    before = sorted((entry for entry in earlier if any(relevance(entry))), key=relevance)
    others = [detail for detail in overview.details if detail.memory_id != slot.id]
    return Assignment(
        slot=slot,
        moment=moment_of(draft, slot.start, slot.end, slot.people),
        milestone=milestone,
        facts=draft.wordings(milestone.fact_ids if milestone else [slot.fact_id]),
        threads=tuple(thread for thread in draft.threads if thread.id in slot.thread_ids),
        before=tuple(sorted(before[-_MAX_ENTRIES_BEFORE:], key=lambda entry: entry.start)),
        details=tuple(
            d.text for d in relevant_details(slot.premise, others, slot.end, _MAX_DETAILS)
        ),
    )


def _period_assignment(slot: Slot, overview: Overview) -> Assignment:
    draft = overview.draft
    period, pressure, goal = next(
        c for c in _distinct_concerns(draft.periods) if c[0].id == slot.period_id
    )
    start, end = period.start, period.end
    # Given a friend and a relative, a small model makes both of them friends.
    lasting = (entry for entry in overview.timeline if start <= entry.start < entry.end <= end)
    company = [id for entry in lasting for id in entry.people]
    parents = [
        person.id for person in draft.people if person.role == "parent" and person.met <= end
    ]
    people = parents[:2] if start == draft.profile.birth_date else company[:1]
    return Assignment(
        slot=slot,
        moment=moment_of(draft, start, end, people, seen_from=end),
        years=PeriodContext(
            period=period,
            stretches=tuple(within(draft.world.skeleton, start, end)),
            turnings=life_changes(draft, start, end),
            pressure=pressure,
            goal=goal,
        ),
    )


def _distinct_concerns(
    periods: Sequence[Period],
) -> Iterator[tuple[Period, str | None, str | None]]:
    """Each period, with a pressure or else a goal that no earlier period was given.

    If four periods of one job were all about "long hours", they would get the same memory.
    """
    used: list[str] = []
    for period in periods:
        is_repeat = differs_from(used, _SAME_CONCERN_THRESHOLD)
        pressure = next((text for text in period.pressures if not is_repeat(text)), None)
        goal = None if pressure else next((t for t in period.goals if not is_repeat(t)), None)
        used += filter(None, [pressure, goal])
        yield period, pressure, goal


def slot_of(memory: Memory) -> Slot:
    """A slot in which `memory` can be written again."""
    shared = memory.model_dump(include=set(Slot.model_fields) - {"kind", "importance"})
    return Slot.model_validate(
        shared
        | {"kind": memory.kind if memory.kind in ("period", "habit", "episode") else "event"}
        | {"importance": memory.importance or 5, "premise": memory.title or memory.text}
    )
