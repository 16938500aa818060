"""Read a correction: whom it is about, what it changes, and when."""

import re
from collections.abc import Sequence
from typing import get_args

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.calendar import YEAR, add_years, draw_day
from memoryforge_graph.life.corrections import Change, Edit, day_for, free_id, occasion_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.occasions import day_of
from memoryforge_graph.life.records import PROTAGONIST, Person, Record
from memoryforge_graph.life.renaming import texts_in
from memoryforge_graph.life.words import fold, full_name, names
from memoryforge_graph.memory.question import relations_meant
from memoryforge_graph.models.shapes import TEXT, YES_OR_NO, number, one_of
from memoryforge_graph.nodes.finish import Written
from memoryforge_graph.nodes.kit import Kit, Update

_SOMEONE_NEW = "someone else"


class Doubt(Record):
    """Whether the memory with this id goes against the correction."""

    id: str
    contradicts: bool


class Corrected(Written):
    """The `life` as it was, the plan and memories as they are now, and the `stale` ones' ids."""

    life: Life
    correction: str
    edit: Edit | None = None
    stale: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()


def read_correction(state: Corrected, kit: Kit) -> Update:
    """The model says what kind of fact it is. Code believes only words that the text has."""
    text, profile = state.correction, state.profile
    mentioned = _mentioned(text, state.people)
    # Offered the whole cast, a model may pick someone of whom the text says nothing.
    options = {f"{profile.given_name} (main character)": PROTAGONIST}
    options |= {f"{person.given_name} ({person.relation})": person.id for person in mentioned}
    options[_SOMEONE_NEW] = _SOMEONE_NEW
    reply = kit.model.ask(
        kit.render("correction", text=text, profile=profile, options=list(options)),
        {"about": one_of(options), "gives": one_of(get_args(Change)), "new": TEXT, "old": TEXT},
        creative=False,
    )
    subject, change = options[reply["about"]], reply["gives"]
    if change in ("wedding", "divorce") and subject == PROTAGONIST:
        subject = next((p.id for p in state.people if day_of(p, "wedding")), subject)
    person = next((person for person in state.people if person.id == subject), None)
    _refuse_ambiguous(text, person, mentioned)

    words = reply["new"] if reply["new"] in text else ""
    old = reply["old"] if reply["old"] in text and reply["old"] != words else ""
    replaces = old if change == "name" and words and not person and _is_a_name(old, state) else ""
    if change in ("name", "job") and not words:
        change = "other"
    type = occasion_of(change)
    own_age = person and not re.search(r"\bwhen\b", text)
    birth = person.birth_date if person and own_age else profile.birth_date
    day = day_for(
        text, birth, state.as_of, day_of(person, type) if person and type else None, kit.rng
    )
    if subject == PROTAGONIST and type:
        raise ImpossibleError(
            f"That gives {profile.name} a {change} that the whole plan would have to follow. "
            "Forge the life again, with it in the brief."
        )
    if (subject == PROTAGONIST and change == "job") or (change == "event" and not day):
        change = "event" if day else "other"
    return {
        "edit": Edit(
            text=text,
            subject=PROTAGONIST if replaces else subject,
            change=change,
            day=day,
            words=words,
            replaces=replaces,
        )
    }


def introduce(state: Corrected, kit: Kit) -> Update:
    """Add the person whom the correction is about, if the life lacks them."""
    edit, profile = state.edit, state.profile
    if not edit or edit.subject != _SOMEONE_NEW:
        return {}
    taken = [profile.given_name, *(person.given_name for person in state.people)]
    reply = kit.model.ask(
        kit.render("newcomer", text=edit.text, profile=profile, language=state.language),
        {
            "one_real_person": YES_OR_NO,
            "relation": TEXT,
            "relative": YES_OR_NO,
            "gender": one_of(["female", "male", "nonbinary"]),
            "first_name": TEXT,
            "years_older": number(-70, 70),
        },
        {"first_name": [lambda name: "is taken; give another" if name in taken else None]},
    )
    # In another language, "her brother" is recognised only now.
    offered = _mentioned(edit.text, state.people)
    known = [p for p in _mentioned(reply["relation"], state.people) if p not in offered]
    if known and reply["one_real_person"]:
        _refuse_ambiguous(edit.text, known[0], known)
        return {"edit": edit.model_copy(update={"subject": known[0].id})}
    if not reply["one_real_person"] or edit.change in ("wedding", "divorce"):
        plain = {"subject": PROTAGONIST, "change": "event" if edit.day else "other"}
        return {"edit": edit.model_copy(update=plain)}
    last = edit.day or state.as_of
    about = add_years(profile.birth_date, -reply["years_older"])
    born = draw_day(about - YEAR / 2, about + YEAR / 2, kit.rng)
    born = last if edit.change == "birth" else min(born, last - YEAR)
    grown = max(born, profile.birth_date)
    met = grown if reply["relative"] else max(grown, last - YEAR * 5)
    given = edit.words.split()[0] if edit.change == "name" else reply["first_name"]
    sibling = re.search(r"\b(?:brother|sister)$", reply["relation"].lower())
    person = Person(
        id=free_id("sibling" if sibling else "person", state.people),
        name=full_name(given, profile.family_name) if sibling else given,
        given_name=given,
        relation=reply["relation"].lower(),
        gender=reply["gender"],
        birth_date=born,
        met=met,
    )
    return {"people": [person], "edit": edit.model_copy(update={"subject": person.id})}


def _mentioned(text: str, people: Sequence[Person]) -> list[Person]:
    said = {meant for word in re.findall(r"\w+", fold(text)) for meant in relations_meant(word)}
    return [p for p in people if names(text, p.given_name) or _title(p) in said]


def _title(person: Person) -> str:
    return re.split(r"[ -]", person.relation)[-1]


def _refuse_ambiguous(text: str, person: Person | None, mentioned: Sequence[Person]) -> None:
    if not person or names(text, person.given_name):
        return
    alike = [other for other in mentioned if _title(other) == _title(person)]
    exact = [other for other in alike if other.relation in fold(text)]
    if len(alike) > 1 and exact != [person]:
        listed = " or ".join(f"{other.given_name} ({other.relation})" for other in alike)
        raise ImpossibleError(f"That could be {listed}. Say it again with the name.")


def _is_a_name(words: str, state: Corrected) -> bool:
    """Whether the life has a person, a place or a thing of this name."""
    texts = texts_in((state.draft(), state.memories))
    return bool(words) and not words[0].islower() and any(names(text, words) for text in texts)
