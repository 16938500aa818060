"""Count a survey's answers by group, and measure how far they are from real ones."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean, quantiles

from memoryforge_graph.formats.person_columns import as_answer, as_text

EVERYONE, _UNKNOWN, _OTHERS = "(everyone)", "(no value)", "(others)"
_MOST_GROUPS, _MOST_NUMBERS = 30, 12
_RESAMPLES = 200
Counts = dict[str, int]


@dataclass(frozen=True)
class Comparison:
    """Over the `people` who have a real answer, one from their memories and one from their brief.

    A distance is total variation: the share of answers that must change for the counts to match.
    `chance_distance` is the mean distance of as many answers drawn from the real distribution.
    An agreement is the share of people who gave their own real answer.
    If `was_described`, the real answer was in the brief, and the comparison tests nothing.
    """

    people: int
    real: Counts
    memories: Counts
    brief_alone: Counts
    distance: float
    brief_alone_distance: float
    chance_distance: float
    agreement: float
    brief_alone_agreement: float
    was_described: bool


@dataclass(frozen=True)
class QuestionSummary:
    """How often each choice was given, by everyone and in each group."""

    question: str
    counts: Counts
    groups: dict[str, Counts]
    comparison: Comparison | None


def count(choices: Sequence[str], answers: Sequence[str | None]) -> Counts:
    """In the choices' order, with those that nobody gave."""
    counts = Counter(answers)
    return {choice: counts[choice] for choice in choices}


def compare(
    choices: Sequence[str], triples: Sequence[Sequence[str | None]], was_described: bool
) -> Comparison | None:
    """Each triple is one person's real answer, ours, and that of the brief alone."""
    if not (whole := [triple for triple in triples if None not in triple]):
        return None
    real, ours, alone = ([triple[at] for triple in whole] for at in range(3))
    wanted, rng = count(choices, real), Random(0)

    def distance(answers: Sequence[str | None]) -> float:
        counts = count(choices, answers)
        return sum(abs(counts[choice] - wanted[choice]) for choice in choices) / (2 * len(real))

    def agreement(answers: Sequence[str | None]) -> float:
        return fmean(one == other for one, other in zip(answers, real, strict=True))

    return Comparison(
        people=len(real),
        real=wanted,
        memories=count(choices, ours),
        brief_alone=count(choices, alone),
        distance=distance(ours),
        brief_alone_distance=distance(alone),
        chance_distance=fmean(distance(rng.choices(real, k=len(real))) for _ in range(_RESAMPLES)),
        agreement=agreement(ours),
        brief_alone_agreement=agreement(alone),
        was_described=was_described,
    )


def group(cells: Sequence[object]) -> dict[str, list[int]]:
    """The positions in each group. Many numbers become quartiles, and rare values one group."""
    labels = [as_answer(cell) or as_text(cell) for cell in cells]
    numbers = {label: n for label in set(labels) if math.isfinite(n := _number(as_answer(label)))}
    is_numeric = all(label in numbers or not as_answer(label) for label in labels)
    spelling = {label.casefold(): label for label in reversed(labels)}
    names = {label: spelling[label.casefold()] for label in labels}
    if is_numeric and len(numbers) > _MOST_NUMBERS:
        names |= _quartiles(numbers, [numbers[label] for label in labels if label in numbers])
    common = dict(Counter(names[label] for label in labels).most_common(_MOST_GROUPS))
    groups: dict[str, list[int]] = {}
    order = sorted(
        range(len(labels)), key=lambda at: (numbers.get(labels[at], math.inf), labels[at])
    )
    for at in order:
        name = names[labels[at]]
        groups.setdefault((name or _UNKNOWN) if name in common else _OTHERS, []).append(at)
    return dict(sorted(groups.items(), key=lambda item: item[0] in (_UNKNOWN, _OTHERS)))


def _quartiles(numbers: Mapping[str, float], values: list[float]) -> dict[str, str]:
    cuts, bands = quantiles(values, n=4), dict[int, list[str]]()
    for label in sorted(numbers, key=numbers.__getitem__):
        bands.setdefault(sum(numbers[label] > cut for cut in cuts), []).append(label)
    return {label: f"{band[0]} to {band[-1]}" for band in bands.values() for label in band}


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return math.nan
