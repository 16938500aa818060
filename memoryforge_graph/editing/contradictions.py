"""What a new memory may not go against."""

import re
from datetime import date

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import CORRECTION, Profile
from memoryforge_graph.text import prose_checks
from memoryforge_graph.text.english.relations import CLOSE_FAMILY
from memoryforge_graph.text.words import names

_TOLD = re.compile(r"(?P<teller>.+?) (?:told me|asked me|said(?: to me)?|mentioned)\b(?P<news>.*)")
_TELLER_OWN = re.compile(r"\b(?:they|their|he|his|she|her)\b", re.IGNORECASE)


def fixed_facts(life: Life, about: str) -> list[str]:
    """The brief's facts, the birth, and the dates of whoever the text `about` speaks of."""
    profile = life.profile
    facts = [
        fact.text if fact.kind.startswith(CORRECTION) else f"About me: {fact.wording}"
        for fact in life.facts
        if not fact.withheld
    ]
    if isinstance(profile, Profile):
        facts.append(f"I was born in {profile.birth_date.year} in {profile.hometown}")
    for person in cast_of(life):
        role = person.relation.split()[-1]
        by_role = person.role in CLOSE_FAMILY and re.search(rf"\b{re.escape(role)}\b", about)
        if wedding := day_of(person, "wedding"):
            parted = f" and we divorced in {person.parted.year}" if person.parted else ""
            facts.append(f"I married {person.given_name} in {wedding.year}{parted}")
        if by_role or names(about, person.given_name):
            fate = f"died in {person.death_date.year}" if person.death_date else "is alive"
            facts.append(f"My {person.relation} {person.given_name} {fate}")
    return facts


def is_strangers_news(life: Life, text: str) -> bool:
    """Whether an English text only reports what someone outside the life said of themselves.

    That cannot go against the life, though a small model takes their job or father for ours.
    """
    told = _TOLD.fullmatch(text)
    if not told or not _TELLER_OWN.search(told["news"]) or prose_checks.says_i(told["news"]):
        return False
    ours = [life.profile.given_name or "", *(person.given_name for person in cast_of(life))]
    own = re.search(r"\b(?:[Mm]y|[Oo]ur|[Yy]our?)\b|^(?:I|We)\b| and I\b", text)
    return not own and not any(names(text, name) for name in ours)


def impossibility(life: Life, text: str, day: date) -> str | None:
    """What arithmetic has against a memory of `day`. The model judges only meaning."""
    birth = life.profile.birth_date
    return prose_checks.wrong_age(text, 0, age_on(birth, day)) if birth else None
