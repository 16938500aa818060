"""Read a correction: whom it is about, what it changes, and when."""

import re
from datetime import date
from random import Random
from typing import Annotated, Literal

from memoryforge_graph.dates.calendar import YEAR, add_years, draw_day
from memoryforge_graph.editing.plan_corrections import Change, Edit, free_id, occasion_of
from memoryforge_graph.editing.stated_time import day_for
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import PROTAGONIST, Person, Profile
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, one_of
from memoryforge_graph.nodes.finish import FinishInput
from memoryforge_graph.nodes.mentions import gives_own_name, mentioned, refuse_ambiguous
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.edits.renaming import texts_in
from memoryforge_graph.text.words import full_name, names

_SOMEONE_NEW = "someone else"
_KIN = {"brother": "sibling", "sister": "sibling", "son": "child", "daughter": "child"}


class Corrected(FinishInput):
    """The `life` as it was, the plan and memories as they are now, and the `stale` ones' ids."""

    life: Life
    correction: str
    edit: Edit | None = None
    stale: tuple[str, ...] = ()


class CorrectionReading(Reply):
    """Whom a correction is about, what kind of fact it gives, and any new and old name or job."""

    about: str
    gives: Change
    new: str
    old: str


class Newcomer(Reply):
    """Someone whom a correction mentions and the life does not list."""

    one_real_person: bool
    relation: str
    relative: bool
    gender: Literal["female", "male", "nonbinary"]
    first_name: str
    years_older: Annotated[int, number(-70, 70)]


def read_correction(state: Corrected, context: StepContext) -> Update:
    """The model says what kind of fact it is. Code believes only words that the text has."""
    text, profile = state.correction, state.profile
    # Offered the whole cast, a model may pick someone of whom the text says nothing.
    candidates = mentioned(text, state.people)
    options = {f"{profile.given_name} (main character)": PROTAGONIST}
    options |= {f"{person.given_name} ({person.relation})": person.id for person in candidates}
    options[_SOMEONE_NEW] = _SOMEONE_NEW
    reply = context.model.ask(
        context.render("read_correction", text=text, profile=profile, options=list(options)),
        CorrectionReading,
        {"about": one_of(options)},
        creative=False,
    )
    subject, change = options[reply.about], reply.gives
    if change in ("wedding", "divorce") and subject == PROTAGONIST:
        spouses = [p for p in state.people if day_of(p, change)] or [
            p for p in state.people if day_of(p, "wedding")
        ]
        if len(spouses) > 1:
            listed = " or ".join(spouse.given_name for spouse in spouses)
            raise ImpossibleError(f"That could be {listed}. Say it again with the name.")
        subject = next((spouse.id for spouse in spouses), subject)
    person = next((person for person in state.people if person.id == subject), None)
    if change == "does not exist":
        return {"edit": _removal(text, person, candidates)}
    if person:
        refuse_ambiguous(text, person, candidates)
    words = reply.new if reply.new in text else ""
    edit = Edit(text=text, subject=subject, change=change, words=words)
    if change in ("name", "job") and not words:
        edit = edit.model_copy(update={"change": "other"})
    if edit.change == "name":
        return {"edit": _renaming(edit, reply.old, person, state)}
    return {"edit": edit if edit.change == "other" else _dated(edit, person, state)}


def introduce(state: Corrected, context: StepContext) -> Update:
    """Add the person whom the correction is about, if the life lacks them."""
    edit, profile = state.edit, state.profile
    if not edit or edit.subject != _SOMEONE_NEW:
        return {}
    taken = [profile.given_name, *(person.given_name for person in state.people)]
    reply = context.model.ask(
        context.render("newcomer", text=edit.text, profile=profile, language=state.language),
        Newcomer,
        checks={"first_name": [lambda name: "is taken; give another" if name in taken else None]},
    )
    # In another language, "her brother" is recognised only now.
    known = mentioned(reply.relation, state.people)
    translated = not names(edit.text.lower(), reply.relation.lower().split()[-1])
    if known and translated and reply.one_real_person:
        refuse_ambiguous(edit.text, known[0], known)
        return {"edit": edit.model_copy(update={"subject": known[0].id})}
    if not reply.one_real_person or edit.change in ("wedding", "divorce"):
        plain = {"subject": PROTAGONIST, "change": "event" if edit.day else "other"}
        return {"edit": edit.model_copy(update=plain)}
    person = _newcomer(reply, edit, state)
    return {"people": [person], "edit": edit.model_copy(update={"subject": person.id})}


def _removal(text: str, person: Person | None, candidates: list[Person]) -> Edit:
    """Without a name, "no sister" means every sister."""
    named = [other for other in candidates if names(text, other.given_name)]
    if person and person not in named:
        person = next((other for other in named if other.role == person.role), person)
    meant = [person] if person and (named or len({p.role for p in candidates}) > 1) else candidates
    if not meant:
        return Edit(text=text, subject=PROTAGONIST, change="other")
    others = tuple(other.id for other in meant[1:])
    return Edit(text=text, subject=meant[0].id, others=others, change="does not exist")


def _renaming(edit: Edit, old: str, person: Person | None, state: Corrected) -> Edit:
    """The name is a listed person's, the protagonist's, or one that the life has for a thing."""
    old = old if names(edit.text, old) and old != edit.words else ""
    owners = {name: p.id for p in state.people for name in (p.name, p.given_name)}
    owners |= dict.fromkeys((state.profile.name, state.profile.given_name), PROTAGONIST)
    if old in owners:
        return edit.model_copy(update={"subject": owners[old]})
    texts = texts_in((state.draft(), state.memories))
    if old and not old[0].islower() and any(names(text, old) for text in texts):
        return edit.model_copy(update={"subject": PROTAGONIST, "replaces": old})
    if person or edit.subject == _SOMEONE_NEW or gives_own_name(edit.text, state.profile):
        return edit
    raise ImpossibleError(
        'Give the name that it replaces, spelt as the life has it: "It was called A, not B".'
    )


def _dated(edit: Edit, person: Person | None, state: Corrected) -> Edit:
    profile, type = state.profile, occasion_of(edit.change)
    known = day_of(person, type) if person and type else None
    birth = _birth_for_an_age(edit.text, person, profile)
    day = day_for(edit.text, birth, state.as_of, known, Random(edit.text))
    if edit.subject == PROTAGONIST and (type or (edit.change == "job" and not day)):
        raise ImpossibleError(
            f"That gives {profile.name} a {edit.change} that the whole plan would have to follow. "
            "Forge the life again, with it in the brief."
        )
    if edit.subject == PROTAGONIST and day and day < profile.birth_date:
        raise ImpossibleError(f"That is before {profile.name} was born, on {profile.birth_date}.")
    if edit.change == "event" or (edit.subject == PROTAGONIST and edit.change == "job"):
        edit = edit.model_copy(update={"change": "event" if day else "other"})
    return edit.model_copy(update={"day": day})


def _birth_for_an_age(text: str, person: Person | None, profile: Profile) -> date:
    """Whose age "at 30" or "when she was 7" is."""
    said = re.search(r"\bwhen (\w+) was \d", text)
    if not (person and said):
        return (person or profile).birth_date
    pronouns = {"female": "she", "male": "he", "nonbinary": "they"}
    either: tuple[Person | Profile, ...] = (person, profile)
    meant = [one for one in either if said[1] in (one.given_name, pronouns[one.gender])]
    if len(meant) != 1:
        raise ImpossibleError("It is unclear whose age that is. Give the year.")
    return meant[0].birth_date


def _newcomer(reply: Newcomer, edit: Edit, state: Corrected) -> Person:
    profile, relation, last = state.profile, reply.relation.lower(), edit.day or state.as_of
    about = add_years(profile.birth_date, -reply.years_older)
    born = draw_day(about - YEAR / 2, about + YEAR / 2, Random(edit.text))
    born = last if edit.change == "birth" else min(born, last - YEAR)
    met = max(born, profile.birth_date)
    given = edit.words.split()[0] if edit.change == "name" else reply.first_name
    kin = _KIN.get(relation.rpartition(" ")[2])
    return Person(
        id=free_id(kin or "person", state.people),
        name=full_name(given, profile.family_name) if kin else given,
        given_name=given,
        relation=relation,
        gender=reply.gender,
        birth_date=born,
        met=met if reply.relative else max(met, last - YEAR * 5),
    )
