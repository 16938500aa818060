"""Slips that code can find in a memory's words. Each function returns the reason, or None."""

import re
from collections.abc import Iterable

from memoryforge_graph.life.words import names, overlap, stems

NEAR_DUPLICATE = 0.6
_YEAR = re.compile(r"(?<![\d$€£#.,:-])\d{4}(?![\d,]\d|\d| (?:dollars|euros|miles|km|feet|met))")
_OWN_AGE = re.compile(
    r"\b(?:I was|I am|I'm|I turned)(?: only| just)? (\d{1,3})\b(?! ?(?:%|min|mil|hour|day|week|f))"
)


def later_year(text: str, last: int) -> str | None:
    """A year after `last`, and near enough to be a year at all."""
    later = [year for year in map(int, _YEAR.findall(text)) if last < year <= last + 120]
    return f"names the year {later[0]}, which is still to come" if later else None


def stranger(text: str, unmet: Iterable[str]) -> str | None:
    """The name of someone not yet met."""
    named = [name for name in unmet if names(text, name)]
    return f"names {named[0]}, who has not been met yet" if named else None


def wrong_age(text: str, youngest: int, oldest: int) -> str | None:
    """An age of the speaker's own, in English, that is not within the memory's span."""
    ages = [age for age in map(int, _OWN_AGE.findall(text)) if not youngest <= age <= oldest]
    return f"gives the age as {ages[0]}, which is wrong" if ages else None


def says_i(text: str) -> bool:
    """Whether an English text speaks of its speaker."""
    return bool(re.search(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us)\b", text))


def near_duplicates(first: str, second: str) -> bool:
    """Whether two texts are mostly the same words."""
    return overlap(first, second) >= NEAR_DUPLICATE


def reflects(text: str, fact: str) -> bool:
    """Whether `text` has at least half of the fact's meaningful words."""
    wanted = stems(fact)
    return 2 * len(wanted & stems(text)) >= len(wanted)
