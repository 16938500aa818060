"""Add, replace and remove a life's memories, wherever in the life they are kept."""

from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lived_records import Living, Superseded
from memoryforge_graph.life.records import Memory

# For so long an observation can be recalled. After that it is kept only as evidence.
RECALLABLE_FOR = timedelta(days=28)


def every_memory(life: Life) -> Iterator[Memory]:
    """Current, superseded, observed and confided ones alike."""
    yield from life.memories
    yield from (old.memory for old in life.superseded)
    yield from life.living.observations if life.living else ()
    for told in life.confided.values():
        yield from told


def recallable(life: Life, user: str | None = None) -> tuple[Memory, ...]:
    """The current memories, the fresh observations, and what `user`, and only they, said."""
    seen = life.living.observations if life.living else ()
    fresh = (
        memory for memory in seen if life.as_of - memory.end < RECALLABLE_FOR and not memory.doubt
    )
    return (*life.memories, *fresh, *life.confided.get(user or "", ()))


def current_memory(life: Life, id: str, user: str | None) -> Memory:
    """The current memory with this id, among everyone's or else among `user`'s own."""
    for memory in life.confided.get(user, ()) if user else life.memories:
        if memory.id == id:
            return memory
    if life.living and id in (memory.id for memory in life.living.observations):
        raise InputError(f"{id} is an observation, which can be forgotten but not revised.")
    whose = f" kept for {user}" if user else ""
    raise InputError(f"No current memory{whose} has the id {id!r}.")


def memories_from(life: Life, source: str, user: str | None = None) -> list[Memory]:
    """The current memories of one source, among everyone's or else among `user`'s own."""
    own = life.confided.get(user, ()) if user else life.memories
    if found := [memory for memory in own if memory.source == source]:
        return found
    sources = ", ".join(sorted({memory.source for memory in own if memory.source})) or "none"
    raise InputError(f"No memory has the source {source!r}. The sources here: {sources}.")


def in_order(memories: Iterable[Memory]) -> tuple[Memory, ...]:
    """By date and clock. Those of one moment stay in the order in which they came."""
    return tuple(sorted(memories, key=lambda m: (m.start, m.kind != "period", m.clock or time.min)))


def period_on(life: Life, day: date) -> str:
    """The id of the period that holds `day`."""
    return next((period for period in life.periods if day <= period.end), life.periods[-1]).id


def with_memory(life: Life, memory: Memory, user: str | None) -> Life:
    """The life with one more memory. The one that it `replaces` is kept, as superseded."""
    own = life.confided.get(user, ()) if user else life.memories
    now = in_order([*(m for m in own if m.id != memory.replaces), memory])
    old = [current_memory(life, memory.replaces, user)] if memory.replaces else []
    superseded = (*life.superseded, *(Superseded(memory=m, on=life.as_of, user=user) for m in old))
    changed = {"confided": life.confided | {user: now}} if user else {"memories": now}
    details = tuple(detail for detail in life.details if detail.memory_id != memory.replaces)
    return life.model_copy(update=changed | {"superseded": superseded, "details": details})


def without_memories(life: Life, ids: Iterable[str]) -> Life:
    """The life without these memories, their other versions, and all that rests on them alone."""
    gone, everything = set(ids), list(every_memory(life))
    while more := {id for memory in everything for id in _also_removed(memory, gone)} - gone:
        gone |= more

    def kept(memories: Iterable[Memory]) -> tuple[Memory, ...]:
        return tuple(_without_citations(gone, m) for m in memories if m.id not in gone)

    changed: dict[str, object] = {
        "memories": kept(life.memories),
        "superseded": tuple(
            old.model_copy(update={"memory": memory})
            for old in life.superseded
            for memory in kept([old.memory])
        ),
        "confided": {user: left for user, told in life.confided.items() if (left := kept(told))},
        "details": tuple(detail for detail in life.details if detail.memory_id not in gone),
        "warnings": tuple(finding for finding in life.warnings if finding.record not in gone),
    }
    if life.living:
        changes = (
            change.model_copy(update={"evidence": cited})
            for change in life.living.absorptions
            if (cited := tuple(id for id in change.evidence if id not in gone))
        )
        parts = {"observations": kept(life.living.observations), "absorptions": tuple(changes)}
        changed["living"] = life.living.model_copy(update=parts)
    return life.model_copy(update=changed)


def without_user_notes(life: Life) -> Life:
    """The life without anything that an end user said. All that leaves its file begins here."""
    notes = {memory.id for memory in user_notes(life)}
    own = {
        "confided": {},
        "superseded": tuple(old for old in life.superseded if not old.user),
        "warnings": tuple(finding for finding in life.warnings if finding.record not in notes),
    }
    return life.model_copy(update=own)


def with_user_notes(life: Life, source: Life) -> Life:
    """`life` with the notes that `source` has. They lose their links to people who are gone."""
    cast = {person.id for person in life.people}

    def linked(note: Memory) -> Memory:
        return note.model_copy(update={"people": tuple(id for id in note.people if id in cast)})

    earlier = (
        old.model_copy(update={"memory": linked(old.memory)})
        for old in source.superseded
        if old.user
    )
    notes = {
        "confided": {user: tuple(map(linked, told)) for user, told in source.confided.items()},
        "superseded": (*without_user_notes(life).superseded, *earlier),
    }
    return life.model_copy(update=notes)


def user_notes(life: Life) -> Iterator[Memory]:
    """All that end users said, with its earlier versions."""
    yield from (old.memory for old in life.superseded if old.user)
    for told in life.confided.values():
        yield from told


def copy_of(life: Life, id: str) -> Life:
    """A life of its own that goes on from this one."""
    return without_user_notes(life).model_copy(
        update={"id": id, "copy_of": life.copy_of or life.id}
    )


def with_warnings_of_the_dead(life: Life) -> Life:
    """After a correction, an observation with someone who had died by then leaves recall."""
    if not life.living:
        return life
    deaths = {person.id: person.death_date or date.max for person in cast_of(life)}
    doubt = {"doubt": "has someone in it who had died by then"}
    seen = tuple(
        m.model_copy(update=doubt) if any(deaths.get(id, m.end) < m.end for id in m.people) else m
        for m in life.living.observations
    )
    return life.model_copy(update={"living": life.living.model_copy(update={"observations": seen})})


def citations(life: Life) -> Iterator[tuple[str, str]]:
    """Each record that rests on memories, with each id that it cites."""
    for memory in every_memory(life):
        yield from ((memory.id, id) for id in memory.evidence)
    yield from ((detail.id, detail.memory_id) for detail in life.details)
    for change in (life.living or Living()).absorptions:
        yield from ((f"the {change.aspect} of {change.date}", id) for id in change.evidence)


def _also_removed(memory: Memory, gone: set[str]) -> list[str]:
    versions = [memory.id, *filter(None, [memory.replaces])]
    unfounded = memory.evidence and gone.issuperset(memory.evidence)
    return versions if unfounded or not gone.isdisjoint(versions) else []


def _without_citations(gone: set[str], memory: Memory) -> Memory:
    def left(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(id for id in ids if id not in gone)

    turns = tuple(t.model_copy(update={"recalled": left(t.recalled)}) for t in memory.turns)
    return memory.model_copy(update={"evidence": left(memory.evidence), "turns": turns})
