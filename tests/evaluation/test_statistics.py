from collections import Counter
from random import Random

import pytest

from memoryforge_graph.evaluation.personagym.strata import strata_of, stratified
from memoryforge_graph.evaluation.statistics import estimate, factor_scores, turing_score


@pytest.mark.parametrize(
    ("cells", "shares"),
    [
        ([[4, 4], [2, 2]], (1, 0)),
        ([[4, 2], [4, 2]], (0, 1)),
        # v(C) = 1, v(S) = 1/4 and v(C, S) = 5/4, so the Shapley values are 1 and 1/4.
        ([[1, 2], [3, 4]], (0.8, 0.2)),
        # All of it is interaction: v(C) = v(S) = v(C, S) = 1/4.
        ([[1, 0], [0, 1]], (0.5, 0.5)),
        # v(C) = (1 + 4) / 2, v(S) = (0 + 1) / 2 and v(C, S) = 11/4, so they are 19/8 and 3/8.
        ([[0, 0], [2, 4]], (19 / 22, 3 / 22)),
    ],
)
def test_the_factor_score_of_cases_worked_out_by_hand(cells, shares):
    assert factor_scores(cells) == pytest.approx(shares)


def test_equal_cells_have_no_factor_score():
    assert factor_scores([[3, 3], [3, 3]]) is None


def test_a_difference_is_paired_and_over_the_personas_that_both_have():
    base = {"a": 1, "b": 3, "c": 5}
    lead = estimate({p: score + 0.5 for p, score in base.items()} | {"d": 99}, base)
    assert lead == pytest.approx((0.5, 0.5, 0.5, 3))


def test_an_interval_has_the_width_that_theory_gives():
    found = estimate({str(n): n % 2 for n in range(400)})
    assert (found.value, found.high - found.low) == (0.5, pytest.approx(2 * 1.96 * 0.025, rel=0.06))


def test_one_persona_has_no_interval_and_none_has_no_figure():
    assert (estimate({"a": 2}), estimate({})) == ((2, None, None, 1), None)


def test_the_turing_score_is_of_the_judges_accuracy_over_everyone():
    assert estimate({"a": 100, "b": 0}, transform=turing_score).value == 0
    assert estimate({"a": 0, "b": 50}, transform=turing_score).value == 25


def test_the_stratified_subset_keeps_rare_identities_and_the_shares():
    young = [f"A 2{n % 10}-year-old writer from town {n}" for n in range(60)]
    old = [f"A 7{n % 10}-year-old retired vet from town {n}" for n in range(19)]
    rare = "A deaf man"
    assert strata_of(rare) == ("unspecified", "unspecified", "disability")
    for seed in range(5):
        picked = stratified([*young, *old, rare], 21, Random(seed))
        assert Counter(strata_of(p)[0] for p in picked) == {
            "under 30": 15,
            "60 and over": 5,
            "unspecified": 1,
        }
