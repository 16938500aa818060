"""A subset of personas that keeps their variety, as in the paper's appendix E."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

from memoryforge_graph.dates.brief_clues import read_clues
from memoryforge_graph.text.english.persona_cues import BACKGROUNDS, IDENTITIES

_UNSPECIFIED = "unspecified"
_AGE_GROUPS = ((30, "under 30"), (45, "30 to 44"), (60, "45 to 59"), (1000, "60 and over"))


def strata_of(persona: str) -> tuple[str, str, str]:
    """The age group, the social background and the special identity that a description states."""

    def first(cues: dict[str, str]) -> str:
        return next(
            (name for name, cue in cues.items() if re.search(cue, persona, re.I)), _UNSPECIFIED
        )

    ages = read_clues(persona).ages
    groups = (name for limit, name in _AGE_GROUPS if ages and ages[0] < limit)
    return next(groups, _UNSPECIFIED), first(BACKGROUNDS), first(IDENTITIES)


def stratified(personas: Sequence[str], size: int, rng: Random) -> list[str]:
    """One of each special identity, then always one of the stratum furthest below its share."""
    left, picked = rng.sample(sorted(personas), len(personas)), list[str]()
    strata = {persona: strata_of(persona) for persona in personas}
    shares = Counter(stratum[:2] for stratum in strata.values())
    for identity in IDENTITIES:
        picked += [persona for persona in left if strata[persona][2] == identity][:1]
    del picked[size:]
    left = [persona for persona in left if persona not in picked]
    while left and len(picked) < size:
        have = Counter(strata[persona][:2] for persona in picked)
        lack = {s: count * size / len(personas) - have[s] for s, count in shares.items()}
        picked.append(max(left, key=lambda persona: lack[strata[persona][:2]]))
        left.remove(picked[-1])
    return sorted(picked)
