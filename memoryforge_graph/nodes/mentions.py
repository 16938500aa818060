"""Whom of the cast a sentence can mean. Names work in any language, and relations in English."""

import re
from collections.abc import Sequence

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.records import Person, Profile
from memoryforge_graph.memory.question import relations_meant
from memoryforge_graph.text.words import fold, names

_QUALIFIERS = {
    **{word: word for word in ("older", "younger", "step", "half", "great", "foster", "other")},
    **{word: word for word in ("childhood", "school", "university", "in-law")},
    **{"elder": "older", "big": "older", "little": "younger", "in law": "in-law"},
}
_QUALIFIER = "|".join(_QUALIFIERS)
_RELATION = re.compile(rf"\b((?:(?:{_QUALIFIER})[- ])*)(\w+)([- ]in[- ]law)?")
_OF_THE_OWNER = r"(?:\w+ )?name|job|work|death|birth|wedding"


def mentioned(text: str, people: Sequence[Person]) -> list[Person]:
    """Those named, or called by their relation. "Jesse's wife" is neither Jesse nor the wife."""
    theirs = "|".join(re.escape(w) for p in people for w in (p.given_name, _title(p.relation)[1]))
    text = re.sub(rf"(?i)\b(?:{theirs})['\u2019]s (?!{_OF_THE_OWNER})\w+", "", text)
    said = [_title(match[0]) for match in _RELATION.finditer(fold(text))]

    def is_called(person: Person) -> bool:
        own, title = _title(person.relation)
        return any(
            title in relations_meant(word) and asked <= own and own & {"in-law", "step"} <= asked
            for asked, word in said
        )

    return [person for person in people if person.is_named_in(text) or is_called(person)]


def refuse_ambiguous(text: str, person: Person, candidates: Sequence[Person]) -> None:
    """Raise if `text` fits another of the `candidates` as well as it fits `person`."""
    alike = [p for p in candidates if _title(p.relation)[1] == _title(person.relation)[1]]
    if len(alike) > 1 and not names(text, person.given_name):
        listed = " or ".join(f"{other.given_name} ({other.relation})" for other in alike)
        raise ImpossibleError(f"That could be {listed}. Say it again with the name.")


def gives_own_name(text: str, profile: Profile) -> bool:
    """Whether `text` says what the protagonist is called, and not a firm or a dog."""
    who = rf"he|she|they|I|{re.escape(profile.name)}|{re.escape(profile.given_name)}"
    whose = rf"his|her|their|my|(?:{who})['\u2019]s"
    called = rf"(?:{who})(?:['\u2019]\w+| \w+){{1,2}} (?:called|named)"
    return bool(re.match(rf"(?i)(?:{called}|(?:{whose}) (?:(?:first|full|real) )?name)\b", text))


def _title(relation: str) -> tuple[set[str], str]:
    """Such as {"older"} and "brother"."""
    phrases = _RELATION.findall(relation)
    before, word, after = phrases[-1] if phrases else ("", relation, "")
    return {_QUALIFIERS[found] for found in re.findall(_QUALIFIER, before + after)}, word
