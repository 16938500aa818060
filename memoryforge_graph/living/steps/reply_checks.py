"""Checks on what is written of a lived day."""

import re
from typing import Any

from memoryforge_graph.living.steps.residents import Resident
from memoryforge_graph.models.replies import Check, Prompt
from memoryforge_graph.text import prose_checks
from memoryforge_graph.text.english import prose_patterns
from memoryforge_graph.text.words import is_english, names

_EXAMPLE = "falcon"
# A plan leaves out "my", as in "dinner with wife". Bare "children" may be anybody's.
_CLIPPED = r"(?:with|to|for|from|(?:call|visit)(?:ing)?) (?!kids|children)"


def keeps_to_the_living(me: Resident) -> Check:
    """Nobody who is dead, and no spouse, child, parent or sibling whom the life does not have."""
    people = me.draft.people
    alive = [p for p in people if not p.death_date or p.death_date >= me.day]
    known = " ".join([me.moment.name, *(person.name for person in alive)])
    dead = [p.given_name for p in people if not names(known, p.given_name)]
    roles = " ".join(person.relation_on(me.day) for person in alive).split()
    kin = {
        "wife|husband|spouse": me.moment.marital == "married",
        "son|daughter|kids|children|grandson|granddaughter|grandchild(?:ren)?": me.moment.children,
        "mother|mom|mum": "mother" in roles,
        "father|dad": "father" in roles,
        "brother": "brother" in roles,
        "sister": "sister" in roles,
    }
    lacking = "|".join(words for words, has in kin.items() if not has)
    in_english = is_english(me.moment.language)

    def check(value: Any) -> str | None:
        text = str(value)
        for name in (name for name in dead if names(text, name)):
            return f"must leave out {name}, who is dead"
        own = rf"(?i:\b(?:my|your|our|{re.escape(me.name)}'s) (?:{lacking}))\b"
        bare = rf"(?i:\b{_CLIPPED})(?:{lacking})\b(?!-| of\b)"
        if lacking and in_english and (claim := re.search(f"{own}|{bare}", text)):
            return f'must not say "{claim[0]}"'
        return prose_checks.wrong_age(text, 0, me.moment.age)

    return check


def leaves_the_example(prompt: Prompt) -> Check:
    """The examples of a day are all a falconer's, so that one word shows when they get in."""
    given = _EXAMPLE in prompt.user.lower()
    return lambda value: (
        "copies the example" if not given and _EXAMPLE in str(value).lower() else None
    )


def says_i(me: Resident) -> Check:
    """In the first person."""

    def check(text: str) -> str | None:
        fine = prose_patterns.says_i(text) or not is_english(me.moment.language)
        return None if fine else 'must say "I"'

    return check
