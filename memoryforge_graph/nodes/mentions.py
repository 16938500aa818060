"""Whom of the cast a sentence can mean. Names work in any language, and relations in English."""

import re
from collections.abc import Sequence

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.records import Person, Profile
from memoryforge_graph.memory.question import relations_meant
from memoryforge_graph.text.english.mentions import (
    OWN_ATTRIBUTES,
    RELATION_PHRASE,
    qualifiers_and_noun,
)
from memoryforge_graph.text.words import fold, names


def mentioned(text: str, people: Sequence[Person]) -> list[Person]:
    """Those named, or called by their relation. "Jesse's wife" is neither Jesse nor the wife."""
    if re.search(r"(?i)['\u2019]s ", text):  # Each cast's pattern is slow to compile.
        theirs = "|".join(
            re.escape(w) for p in people for w in (p.given_name, qualifiers_and_noun(p.relation)[1])
        )
        text = re.sub(rf"(?i)\b(?:{theirs})['\u2019]s (?!{OWN_ATTRIBUTES})\w+", "", text)
    said = [qualifiers_and_noun(match[0]) for match in RELATION_PHRASE.finditer(fold(text))]

    def is_called(person: Person) -> bool:
        own, title = qualifiers_and_noun(person.relation)
        return any(
            title in relations_meant(word) and asked <= own and own & {"in-law", "step"} <= asked
            for asked, word in said
        )

    return [person for person in people if person.is_named_in(text) or is_called(person)]


def refuse_ambiguous(text: str, person: Person, candidates: Sequence[Person]) -> None:
    """Raise if `text` fits another of the `candidates` as well as it fits `person`."""
    alike = [
        p
        for p in candidates
        if qualifiers_and_noun(p.relation)[1] == qualifiers_and_noun(person.relation)[1]
    ]
    if len(alike) > 1 and not names(text, person.given_name):
        listed = " or ".join(f"{other.given_name} ({other.relation})" for other in alike)
        raise ImpossibleError(f"That could be {listed}. Say it again with the name.")


def gives_own_name(text: str, profile: Profile) -> bool:
    """Whether `text` says what the protagonist is called, and not a firm or a dog."""
    who = rf"he|she|they|I|{re.escape(profile.name)}|{re.escape(profile.given_name)}"
    whose = rf"his|her|their|my|(?:{who})['\u2019]s"
    called = rf"(?:{who})(?:['\u2019]\w+| \w+){{1,2}} (?:called|named)"
    return bool(re.match(rf"(?i)(?:{called}|(?:{whose}) (?:(?:first|full|real) )?name)\b", text))
