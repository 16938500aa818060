"""Apply an author's fact to a life's plan, and find the memories that it puts out of date."""

import re
from calendar import month_abbr
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.errors import ImpossibleError, InputError
from memoryforge_graph.life.calendar import DAY, add_years, draw_day
from memoryforge_graph.life.clues import years_in
from memoryforge_graph.life.company import Company
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.occasions import LOSSES, OCCASIONS, day_of, redated
from memoryforge_graph.life.plan import OWN_MILESTONE
from memoryforge_graph.life.records import (
    CORRECTION,
    Fact,
    Memory,
    Milestone,
    Person,
    Record,
)
from memoryforge_graph.life.renaming import renamed
from memoryforge_graph.life.revision import STORY, blanked, renames, revised
from memoryforge_graph.life.standpoint import day_range
from memoryforge_graph.life.words import full_name, split_name

Change = Literal[
    "death", "still alive", "birth", "wedding", "divorce", "name", "job", "event", "other"
]
_OCCASION = {"death": "loss", "birth": "birth of child", "wedding": "wedding", "divorce": "divorce"}
_MONTHS = [name.lower() for name in month_abbr]
_DAY = r"(?:(\d\d?)(?:st|nd|rd|th)?,? )?"
_IN_WORDS = re.compile(
    rf"\b{_DAY}(?:of )?({'|'.join(_MONTHS[1:])})[a-z]*[.,]? {_DAY}(\d{{4}})", re.I
)


class Edit(Record):
    """What a correction says, of whom, and when. `words` are the new name or job."""

    text: str
    subject: str
    change: Change
    day: date | None = None
    words: str = ""
    replaces: str = ""


def stated_days(text: str, birth: date) -> tuple[date, date] | None:
    """The first and last day of the first time that `text` names. An age counts from `birth`."""
    year = years_in(text)
    if iso := re.search(r"\d{4}-(?:0\d|1[0-2])(?:-\d\d)?\b", text):
        return day_range(iso[0])
    if (said := _IN_WORDS.search(text)) and year and int(said[4]) == year[0]:
        day, month = said[1] or said[3], _MONTHS.index(said[2].lower())
        return day_range(f"{said[4]}-{month:02}" + (f"-{int(day):02}" if day else ""))
    if year:
        return day_range(f"{year[0]:04}")[0], day_range(f"{year[1]:04}")[1]
    if age := re.search(
        r"\b(?:at(?: the)?(?: age)?(?: of)?|aged|was) (\d{1,3})\b(?! ?[ap]m)", text
    ):
        return add_years(birth, int(age[1])), add_years(birth, int(age[1]) + 1) - DAY
    return None


def day_for(text: str, birth: date, as_of: date, known: date | None, rng: Random) -> date | None:
    """A day in the time that `text` names: the `known` one, if that already is."""
    try:
        span = stated_days(_affirmed(text), birth)
    except InputError as error:
        raise ImpossibleError(str(error)) from None
    if not span:
        return None
    if span[0] > as_of:
        raise ImpossibleError(f"That lies in the future: today, for this life, is {as_of}.")
    return (
        known
        if known and span[0] <= known <= span[1]
        else draw_day(span[0], min(span[1], as_of), rng)
    )


def _affirmed(text: str) -> str:
    """`text` without a year that it denies, as in "in 1998, not 2005"."""

    def years(words: str) -> int:
        return len(set(re.findall(r"(?<!\d)\d{4}(?!\d)", words)))

    if years(text) > 1:
        clauses = re.split(r"\bbut\b|;| (?=not\b|instead\b|rather\b)", text)
        text = " ".join(c for c in clauses if not re.search(r"\bnot\b|n't|instead|rather", c))
        if years(text) != 1:
            raise InputError("That names more than one year. Give one fact at a time.")
    return text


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
    recast = tuple(_recast(milestone, draft, new, rng) for milestone in new.milestones)
    return new.model_copy(update={"milestones": recast, "facts": tuple(facts)})


def swaps_of(edit: Edit, old: Draft, new: Draft) -> dict[str, str]:
    """The new name for each that the edit has changed."""
    return {edit.replaces: edit.words} if edit.replaces else renames(old, new)


def company_on(
    draft: Draft, old: Draft, people: Sequence[str], start: date, end: date, rng: Random
) -> tuple[str, ...]:
    """Those of `people` who can still be there, or someone in their place."""
    before, now = ({person.id: person for person in d.people} for d in (old, draft))
    kept = [
        id
        for id in people
        if now[id] == before.get(id) or (now[id].around_on(start) and now[id].around_on(end))
    ]
    if len(kept) < len(people):
        free = [p for p in draft.people if p.id not in people and p.around_on(end)]
        company = Company(free, draft.world.skeleton, rng)
        kept += [p.id for p in company.pick(start, "family", "friends", "daily", "any family")]
    return tuple(kept)


def fitted(memory: Memory, old: Draft, new: Draft) -> Memory | None:
    """The memory within its people's new dates, or None if it has to be written again."""
    before = {person.id: person for person in old.people}
    start, end = memory.start, memory.end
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


def _recast(milestone: Milestone, old: Draft, new: Draft, rng: Random) -> Milestone:
    """A milestone that has lost someone, or has moved, is to be written again."""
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
    return blanked(milestone, *STORY).model_copy(update={"people": people})


def free_id(prefix: str, records: Sequence[Fact | Milestone | Memory | Person]) -> str:
    """The next id with this prefix."""
    numbers = (re.fullmatch(rf"{prefix}-(\d+)", record.id) for record in records)
    return f"{prefix}-{1 + max((int(number[1]) for number in numbers if number), default=0)}"
