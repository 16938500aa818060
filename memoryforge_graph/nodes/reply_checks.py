"""Checks on a reply while it can still be asked for again."""

import re
from collections.abc import Iterable

from pydantic_core import to_jsonable_python

from memoryforge_graph.life.lookup.moment import Moment
from memoryforge_graph.models.replies import Check, Reply
from memoryforge_graph.text import prose_checks
from memoryforge_graph.text.english import prose_patterns
from memoryforge_graph.text.english.sexual_content import sexual_word
from memoryforge_graph.text.words import is_english, names, overlap

_SPOKEN = re.compile(r'"[^"]*"|“[^”]*”')


def knows_only(moment: Moment) -> Check:
    """Nobody not yet met, and no later year. Of recent days, a later year can only be a plan."""

    def check(value: object) -> str | None:
        text = str(to_jsonable_python(value))
        later = None if moment.is_recent else prose_checks.later_year(text, moment.end.year)
        # Told that someone "has not been met yet", a small model writes that into the story.
        unmet = next(
            (name for name in moment.strangers if prose_checks.stranger(text, [name])), None
        )
        return later or (unmet and f'must not have the name "{unmet}"')

    return check


def is_chaste(value: object) -> str | None:
    """A plan reaches the memories of childhood too, so nothing in it may be sexual."""
    word = sexual_word(str(to_jsonable_python(value)))
    return f'must have nothing sexual, and so not the word "{word}"' if word else None


def at_most(words: int) -> Check:
    """Short, in each of its parts. What runs on is copied into every later prompt."""

    def check(value: str | Reply | dict[str, str]) -> str | None:
        values = [value] if isinstance(value, str) else dict(value).values()
        parts = [part for part in values if isinstance(part, str)]
        if any(re.search(r"\b\d+ words\b", part) for part in parts):
            return "must not count its words"
        longest = max(len(part.split()) for part in parts)
        return "must be far shorter" if longest > words else None

    return check


def differs_from(earlier: Iterable[str], limit: float = prose_checks.NEAR_DUPLICATE) -> Check:
    """Not mostly the words of something already written."""
    texts = list(earlier)
    return lambda text: (
        "repeats an earlier line" if any(overlap(text, old) >= limit for old in texts) else None
    )


def memory_checks(moment: Moment) -> list[Check]:
    """What code can tell of a first-person memory of `moment`. The audit reads its meaning."""
    oldest = moment.end.year - moment.birth_date.year  # The age reached in that year.

    def in_first_person(text: str) -> str | None:
        narration = _SPOKEN.sub("", text)
        is_about_them = names(narration, moment.given_name) and not prose_patterns.says_i(narration)
        return f'must say "I", not "{moment.given_name}"' if is_about_them else None

    def no_older_age(text: str) -> str | None:
        return prose_checks.wrong_age(_SPOKEN.sub("", text), 0, oldest)

    english = [in_first_person, no_older_age] if is_english(moment.language) else []
    return [knows_only(moment), *english]
