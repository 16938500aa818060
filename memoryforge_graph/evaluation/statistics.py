"""Bootstrap intervals over personas, and the factor score of the paper's appendix F."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
# Turns a mean over personas into the figure that is reported.
Transform = Callable[[Values], Values]
_RESAMPLES = 10_000


class Estimate(NamedTuple):
    """A figure over `n` personas, and its 95% interval. One persona gives no interval."""

    value: float
    low: float | None
    high: float | None
    n: int


def estimate(
    ours: Mapping[str, float],
    less: Mapping[str, float] | None = None,
    transform: Transform = np.asarray,
    seed: int = 0,
) -> Estimate | None:
    """The mean of scores by persona or, with `less`, the difference over those that both have.

    Each resample draws the same personas for both, which is what makes it paired.
    """
    personas = sorted(ours.keys() if less is None else ours.keys() & less.keys())
    if not personas:
        return None

    def figure(rows: NDArray[np.int64]) -> Values:
        def of(scores: Mapping[str, float]) -> Values:
            return transform(np.array([scores[p] for p in personas], float)[rows].mean(axis=-1))

        return of(ours) if less is None else of(ours) - of(less)

    n = len(personas)
    value = float(figure(np.arange(n)))
    if n == 1:
        return Estimate(value, None, None, n)
    draws = np.random.default_rng(abs(seed)).integers(n, size=(_RESAMPLES, n))
    low, high = np.percentile(figure(draws), [2.5, 97.5])
    return Estimate(value, float(low), float(high), n)


def turing_score(percent_right: Values) -> Values:
    """How far the judge is from guessing."""
    return np.abs(percent_right - 50)


def factor_scores(cells: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """The Shapley shares of the variance that go to the rows' factor and to the columns'.

    None if all four cells are equal.
    """
    means = np.array(cells, float)
    if not np.ptp(means):
        return None
    rows, columns, both = means.var(axis=0).mean(), means.var(axis=1).mean(), means.var()
    share = float((rows + both - columns) / 2 / both)
    return share, 1 - share
