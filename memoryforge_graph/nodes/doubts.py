"""Checks on a reply while it can still be asked for again."""

import re
from collections.abc import Iterable
from typing import Any

from memoryforge_graph.life import prose
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.guards import is_sexual
from memoryforge_graph.life.moment import Moment, Presence
from memoryforge_graph.life.words import is_english, names, overlap
from memoryforge_graph.models.model import Check

_FORESIGHT = re.compile(
    r"\b(?:little did|years later|would (?:later|one day|eventually|go on)|to this day"
    r"|the rest of my life|ever since|a testament|tapestry)\b",
    re.I,
)
_OWN_CHILDREN = re.compile(r"\b(?:my|our) (?:kids|children|son|daughter|growing family)\b", re.I)
_AS_A_COUPLE = re.compile(
    r"\b(?:(?:our|your)(?: wedding)? (?:anniversary|marriage|honeymoon)|married couple)\b", re.I
)
_THEIR_ELDER = re.compile(r"\b(?:his|her) (grand(?:mother|father))\b", re.I)
_YEARS_COUNTED = re.compile(r"\b\d\d years\b(?! old)")


def knows_only(moment: Moment) -> Check:
    """No later year, and nobody not yet met."""

    def check(value: Any) -> str | None:
        text = str(value)
        return prose.later_year(text, moment.end.year) or prose.stranger(text, moment.strangers)

    return check


def keeps_to_company(moment: Moment) -> Check:
    """Nobody who is somewhere else. A recalled memory tends to pull its people into a scene."""

    def check(text: str) -> str | None:
        named = [name for name in moment.elsewhere if names(text, name)]
        return "must name only the people who are there" if named else None

    return check


def keeps_friends_friends(moment: Moment) -> Check:
    """Given a man, a woman and a necklace, a small model marries them."""
    no_spouse_there = moment.people and all(p.role != "partner" for p in moment.people)

    def check(text: str) -> str | None:
        if not (no_spouse_there and _AS_A_COUPLE.search(text)):
            return None
        return f"must treat {moment.people[0].name} as a {moment.people[0].relation} only"

    return check


def is_chaste(value: object) -> str | None:
    """A plan reaches the memories of childhood too, so nothing in it may be sexual."""
    return "must have nothing sexual" if is_sexual(str(value)) else None


def at_most(words: int) -> Check:
    """Short, in each of its parts. What runs on is copied into every later prompt."""

    def check(value: str | dict[str, str]) -> str | None:
        parts = value.values() if isinstance(value, dict) else [value]
        if any(re.search(r"\b\d+ words\b", part) for part in parts):
            return "must not count its words"
        longest = max(len(part.split()) for part in parts)
        return "must be far shorter" if longest > words else None

    return check


def differs_from(earlier: Iterable[str], limit: float = prose.NEAR_DUPLICATE) -> Check:
    """Not mostly the words of something already written."""
    texts = list(earlier)
    return lambda text: (
        "repeats an earlier line" if any(overlap(text, old) >= limit for old in texts) else None
    )


def as_memory(moment: Moment) -> list[Check]:
    """Everything that a first-person memory of `moment` should be."""
    youngest, oldest = (age_on(moment.birth_date, day) for day in (moment.start, moment.end))

    def in_first_person(text: str) -> str | None:
        narration = re.sub(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'.*?'(?!\w)", "", text)
        if names(narration, moment.given_name) or not prose.says_i(text):
            return f'must say "I", not "{moment.given_name}"'
        return None

    def stays_in_its_time(text: str) -> str | None:
        if _YEARS_COUNTED.search(text):  # The prompt gives no such number, so it is made up.
            return "must give no number of years"
        ahead = _FORESIGHT.search(text)
        return f'must not say "{ahead[0]}"' if ahead else prose.wrong_age(text, youngest, oldest)

    def owns_its_ties(text: str) -> str | None:
        if not moment.children and (born := _OWN_CHILDREN.search(text)):
            return f'must not say "{born[0]}", as there are no children'
        return next(filter(None, (_wrong_tie(text, person) for person in moment.people)), None)

    english = (
        [in_first_person, stays_in_its_time, owns_its_ties] if is_english(moment.language) else []
    )
    return [knows_only(moment), keeps_friends_friends(moment), *english]


def _wrong_tie(text: str, person: Presence) -> str | None:
    """Someone made another's relative, or made two people."""
    name, relation = re.escape(person.name), re.escape(person.relation)
    others = "her|his|their" + ("" if person.role == "child" else "|our")
    before = rf"\b(?:{others}) {relation},? {name}\b"
    after = rf"\b{name}, (?:{others})(?: \w+,?){{0,4}} {relation}\b"
    if re.search(f"{before}|{after}", text, re.I):
        return f'must say "my {person.relation} {person.name}"'
    # A relative's relatives are the protagonist's too, and the cast says who those are.
    if person.role in ("parent", "sibling", "relative") and (theirs := _THEIR_ELDER.search(text)):
        return f"must leave out any {theirs[1]}"
    twice = (
        rf"\b{name} and I\b[^.!?]*\b(?:with|visit|call|meet)(?: \w+){{0,2}} {name}\b(?!['\u2019])"
    )
    return f"must name {person.name} only once" if re.search(twice, text) else None
