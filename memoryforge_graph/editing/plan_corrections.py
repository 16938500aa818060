"""Apply an author's fact to a life's plan."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.editing.attendance import recast
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import Company
from memoryforge_graph.life.lookup.occasions import LOSSES, OCCASIONS, day_of, redated
from memoryforge_graph.life.records import (
    CORRECTION,
    Fact,
    Memory,
    Milestone,
    Period,
    Person,
    Record,
    Secret,
    Span,
    Thread,
)
from memoryforge_graph.planning.edits.plan_file import OWN_MILESTONE
from memoryforge_graph.planning.edits.renaming import renamed, texts_in
from memoryforge_graph.planning.edits.revision import STORY, blanked, renames, revised
from memoryforge_graph.planning.staging import AUTHORS_EVENT
from memoryforge_graph.text.words import full_name, names, split_name

Change = Literal[
    "death",
    "still alive",
    "does not exist",
    "birth",
    "wedding",
    "divorce",
    "name",
    "job",
    "event",
    "other",
]
_OCCASION = {"death": "loss", "birth": "birth of child", "wedding": "wedding", "divorce": "divorce"}


class Edit(Record):
    """What a correction says, of whom, and when. `words` are the new name or job.

    `others` do not exist either, as when a life with two sisters is to have none.
    """

    text: str
    subject: str
    others: tuple[str, ...] = ()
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
    elif edit.change == "does not exist":
        new, person = _without(draft, {edit.subject, *edit.others}), None
    elif person:
        changed = _changed(person, edit)
        cast = tuple(changed if other == person else other for other in draft.people)
        new = _without_facts(
            draft.model_copy(update={"people": cast}), _outdated(draft, person, edit)
        )
    elif edit.change == "name":
        name = _full_name(edit.words, draft.profile.family_name)
        new = draft.model_copy(update={"profile": draft.profile.model_copy(update={"name": name})})
    new = new.model_copy(
        update={
            "facts": _with_author_fact(new.facts, edit, person),
            "milestones": (*new.milestones, *_new_milestone(new, edit, rng)),
        }
    )
    new = revised(draft, new)
    swaps = replacements_of(edit, draft, new)
    facts = (
        renamed(fact, swaps)
        if fact.kind.startswith(CORRECTION) and fact.text != edit.text
        else fact
        for fact in new.facts
    )
    milestones = tuple(recast(milestone, draft, new, rng) for milestone in new.milestones)
    return new.model_copy(update={"milestones": milestones, "facts": tuple(facts)})


def replacements_of(edit: Edit, old: Draft, new: Draft) -> dict[str, str]:
    """The new name for each that the edit has changed."""
    return {edit.replaces: edit.words} if edit.replaces else renames(old, new)


def _without(draft: Draft, ids: set[str]) -> Draft:
    """The plan without these people, their own occasions, and the statements that gave them."""
    gone = [person for person in draft.people if person.id in ids]
    people = tuple(
        person.model_copy(update={"ties": tuple(t for t in person.ties if t.person_id not in ids)})
        for person in draft.people
        if person not in gone
    )
    false = {id for p in gone for id in p.fact_ids} - {id for p in people for id in p.fact_ids}

    def speaks_of_them(*texts: str) -> bool:
        return any(names(text, person.given_name) for text in texts for person in gone)

    false |= {fact.id for fact in draft.facts if speaks_of_them(fact.text)}
    secrets = tuple(secret for secret in draft.secrets if not speaks_of_them(secret.what))
    milestones = (
        blanked(m, *STORY) if speaks_of_them(*texts_in(m)) else m
        for m in draft.milestones
        if not (m.type in (*OCCASIONS, "parting") and ids.intersection(m.people[:1]))
        if not (m.type == AUTHORS_EVENT and false.intersection(m.fact_ids))
    )
    # A thread that turned on them is gone. Any other only loses its telling.
    threads = (
        thread.model_copy(update={"story": ""}) if speaks_of_them(thread.story) else thread
        for thread in draft.threads
        if not speaks_of_them(thread.title, thread.about)
    )
    periods = (
        period.model_copy(
            update={"title": period.stage, "theme": period.stage, "goals": (), "pressures": ()}
        )
        if speaks_of_them(period.title, period.theme, *period.goals, *period.pressures)
        else period
        for period in draft.periods
    )
    left = {"milestones": tuple(milestones), "threads": tuple(threads), "periods": tuple(periods)}
    return _without_facts(
        draft.model_copy(update=left | {"people": people, "secrets": secrets}), false
    )


def _outdated(draft: Draft, person: Person, edit: Edit) -> set[str]:
    """The ids of the brief's statements about `person` that give the year which is corrected."""
    type = "loss" if edit.change == "still alive" else occasion_of(edit.change)
    day = day_of(person, type) if type else None
    if not day or day == edit.day:
        return set()
    return {f.id for f in draft.facts if f.id in person.fact_ids and str(day.year) in f.statement}


def _without_facts(draft: Draft, ids: set[str]) -> Draft:
    def unlinked(record: Person | Milestone | Thread | Span | Secret) -> Record:
        kept = tuple(id for id in record.fact_ids if id not in ids)
        return record.model_copy(update={"fact_ids": kept})

    parts = ("people", "milestones", "threads", "spans", "secrets")
    return draft.model_copy(
        update={part: tuple(map(unlinked, getattr(draft, part))) for part in parts}
        | {"facts": tuple(fact for fact in draft.facts if fact.id not in ids)}
    )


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


def _with_author_fact(facts: Sequence[Fact], edit: Edit, person: Person | None) -> tuple[Fact, ...]:
    """A second word on one person's death, birth or name takes the place of the first."""
    if edit.change in ("event", "other", "does not exist") or edit.replaces:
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
            mourners = Company(draft, rng, others).pick(day, "any family")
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
