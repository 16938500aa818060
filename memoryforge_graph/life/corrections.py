"""Apply an author's fact to a life's plan."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.company import Company
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.occasions import LOSSES, day_of, redated
from memoryforge_graph.life.plan import OWN_MILESTONE
from memoryforge_graph.life.recasting import recast
from memoryforge_graph.life.records import (
    CORRECTION,
    Fact,
    Memory,
    Milestone,
    Period,
    Person,
    Record,
)
from memoryforge_graph.life.renaming import renamed
from memoryforge_graph.life.revision import renames, revised
from memoryforge_graph.life.words import full_name, split_name

Change = Literal[
    "death", "still alive", "birth", "wedding", "divorce", "name", "job", "event", "other"
]
_OCCASION = {"death": "loss", "birth": "birth of child", "wedding": "wedding", "divorce": "divorce"}


class Edit(Record):
    """What a correction says, of whom, and when. `words` are the new name or job."""

    text: str
    subject: str
    change: Change
    day: date | None = None
    words: str = ""
    replaces: str = ""


def occasion_of(change: str) -> str | None:
    """The type of milestone whose date such a change moves."""
    return _OCCASION.get(change)


def corrected(draft: Draft, edit: Edit, rng: Random) -> Draft:
    """The plan with the fact pinned, and with the records that it speaks of changed."""
    person = next((person for person in draft.people if person.id == edit.subject), None)
    new = draft
    if edit.replaces:
        new = renamed(draft, {edit.replaces: edit.words})
    elif person:
        changed = _changed(person, edit)
        cast = tuple(changed if other == person else other for other in draft.people)
        new = draft.model_copy(update={"people": cast})
    elif edit.change == "name":
        name = _full_name(edit.words, draft.profile.family_name)
        new = draft.model_copy(update={"profile": draft.profile.model_copy(update={"name": name})})
    new = new.model_copy(
        update={
            "facts": _pinned(new.facts, edit, person),
            "milestones": (*new.milestones, *_new_milestone(new, edit, rng)),
        }
    )
    new = revised(draft, new)
    swaps = swaps_of(edit, draft, new)
    facts = (
        renamed(fact, swaps)
        if fact.kind.startswith(CORRECTION) and fact.text != edit.text
        else fact
        for fact in new.facts
    )
    milestones = tuple(recast(milestone, draft, new, rng) for milestone in new.milestones)
    return new.model_copy(update={"milestones": milestones, "facts": tuple(facts)})


def swaps_of(edit: Edit, old: Draft, new: Draft) -> dict[str, str]:
    """The new name for each that the edit has changed."""
    return {edit.replaces: edit.words} if edit.replaces else renames(old, new)


def _changed(person: Person, edit: Edit) -> Person:
    if type := occasion_of(edit.change):
        if not edit.day:
            raise ImpossibleError(f'Say when the {edit.change} was, as in "in 1998".')
        if edit.change in ("wedding", "divorce") and not day_of(person, type):
            raise ImpossibleError(
                f"This life has no {edit.change} of {person.name}'s to move. To add one, forge it "
                "again with that in the brief."
            )
        return redated(person, type, edit.day)
    changes: dict[str, dict[str, object]] = {
        "still alive": {"death_date": None},
        "job": {"occupation": edit.words},
        "name": {"name": _full_name(edit.words, split_name(person.name)[1])},
    }
    return person.model_copy(update=changes.get(edit.change))


def _full_name(words: str, family: str) -> str:
    return words if " " in words else full_name(words, family)


def _pinned(facts: Sequence[Fact], edit: Edit, person: Person | None) -> tuple[Fact, ...]:
    """A second word on one person's death, birth or name takes the place of the first."""
    if edit.change in ("event", "other") or edit.replaces:
        again = (fact.id for fact in facts if fact.text == edit.text)
        id, kind = next(again, free_id(CORRECTION, facts)), CORRECTION
    else:
        field = "death" if edit.change == "still alive" else edit.change
        id, kind = f"{CORRECTION}-{edit.subject}-{field}", f"{CORRECTION} of a record"
    fact = Fact(
        id=id, text=edit.text, kind=kind, since=edit.day or (person.met if person else None)
    )
    return (*(other for other in facts if other.id != id), fact)


def _new_milestone(draft: Draft, edit: Edit, rng: Random) -> Iterator[Milestone]:
    """A day that the person would remember, unless the life has it already."""
    day, id = edit.day, free_id("milestone", draft.milestones)
    person = next((person for person in draft.people if person.id == edit.subject), None)
    if not day or day < draft.profile.birth_date:
        return
    if edit.change == "death" and person and person.met <= day:
        if not any(m.type in LOSSES and m.people[:1] == (person.id,) for m in draft.milestones):
            others = [p for p in draft.people if p != person]
            mourners = Company(others, draft.world.skeleton, rng).pick(day, "any family")
            people = (person.id, *(mourner.id for mourner in mourners))
            yield Milestone(id=id, type="loss", date=day, people=people, importance=9)
    elif edit.change in ("event", "birth") and all(fact.text != edit.text for fact in draft.facts):
        if edit.change == "birth" and any(edit.subject in m.people for m in draft.milestones):
            return
        if edit.change == "birth" and person and person.met != day:
            return
        people = (person.id,) if person and person.around_on(day) else ()
        yield Milestone(
            id=id, type=OWN_MILESTONE, date=day, people=people, importance=7, summary=edit.text
        )


def free_id(prefix: str, records: Sequence[Fact | Milestone | Memory | Period | Person]) -> str:
    """The next id with this prefix."""
    numbers = (re.fullmatch(rf"{prefix}-(\d+)", record.id) for record in records)
    return f"{prefix}-{1 + max((int(number[1]) for number in numbers if number), default=0)}"
