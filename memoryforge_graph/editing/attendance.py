"""Who can still be at a milestone or in a memory, once someone's dates have changed."""

from collections.abc import Sequence
from datetime import date
from random import Random

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import Company
from memoryforge_graph.life.lookup.occasions import OCCASIONS
from memoryforge_graph.life.records import (
    Memory,
    Milestone,
    Person,
)
from memoryforge_graph.planning.edits.renaming import texts_in
from memoryforge_graph.planning.edits.revision import STORY, blanked
from memoryforge_graph.text.words import names


def company_on(
    draft: Draft, old: Draft, people: Sequence[str], start: date, end: date, rng: Random
) -> tuple[str, ...]:
    """Those of `people` who can still be there, or someone in their place."""
    before, now = ({person.id: person for person in d.people} for d in (old, draft))
    kept = [
        id
        for id in people
        if id in now
        if now[id] == before.get(id) or (now[id].around_on(start) and now[id].around_on(end))
    ]
    if len(kept) < len(people):
        free = [p for p in draft.people if p.id not in people and p.around_on(end)]
        company = Company(draft, rng, free)
        kept += [p.id for p in company.pick(start, "family", "friends", "daily", "any family")]
    return tuple(kept)


def removed(old: Draft, new: Draft) -> list[Person]:
    """Those of the old plan whom the new one lacks."""
    return [person for person in old.people if all(person.id != p.id for p in new.people)]


def fitted(memory: Memory, old: Draft, new: Draft) -> Memory | None:
    """The memory within its people's new dates, or None if it has to be written again."""
    before = {person.id: person for person in old.people}
    start, end = memory.start, memory.end
    for gone in removed(old, new):
        if gone.id in memory.people or any(map(gone.is_named_in, texts_in(memory))):
            return None
    for person in (p for p in new.people if p.id in memory.people and p != before.get(p.id)):
        was = before[person.id]
        if (person.met, person.last_day()) != (was.met, was.last_day()):
            start, end = max(start, person.met), min(end, person.last_day())
        if start > end or person.relation_on(start) != was.relation_on(memory.start):
            return None
    if memory.end == new.as_of != end:  # It is told in the present tense.
        return None
    return (
        memory.model_copy(update={"start": start, "end": end}) if memory.kind == "habit" else memory
    )


def recast(milestone: Milestone, old: Draft, new: Draft, rng: Random) -> Milestone:
    """A milestone that has lost someone, or has moved, is to be written again.

    An author's own words stay, unless they name someone who is no longer there.
    """
    was = next((other for other in old.milestones if other.id == milestone.id), None)
    if not was:
        return milestone
    fixed, day = int(milestone.type in OCCASIONS), milestone.date
    others = milestone.people[fixed:]
    cast = new.model_copy(
        update={"people": tuple(p for p in new.people if p.id not in milestone.people[:fixed])}
    )
    unchanged = old if was.date == day else old.model_copy(update={"people": ()})
    people = (*milestone.people[:fixed], *company_on(cast, unchanged, others, day, day, rng))
    if (people, day) == (was.people, was.date):
        return milestone
    absent = [p for p in old.people if p.id in was.people and p.id not in people]
    is_the_authors = any(fact.text == was.summary for fact in new.facts)
    holds = is_the_authors and not any(names(was.summary, p.given_name) for p in absent)
    kept = {"people": people, "summary": was.summary if holds else ""}
    return blanked(milestone, *STORY).model_copy(update=kept)
