from datetime import date
from random import Random

import pytest

from memoryforge_graph.dates.calendar import ADULT, add_years
from memoryforge_graph.life.inputs import Options, size_of
from memoryforge_graph.planning.canon.limits import impossibility
from memoryforge_graph.planning.canon.records import Canon, with_marriage
from memoryforge_graph.planning.canon.times import NOW
from memoryforge_graph.planning.suggestions import Suggester
from tests.planning.dating import dated, person, span
from tests.support import TODAY


def families(canon=None, count=40, age=52, **profile):
    draft = dated(birth_date=add_years(TODAY, -age), **profile)
    canon, size = with_marriage(canon or Canon(), ()), size_of(Options())
    return [Suggester(draft, canon, Random(seed)).family(size) for seed in range(count)]


def having(role, family):
    return [one for one in family if one.role == role]


def marital_status(family):
    last = having("partner", family)[-1:]
    if not last:
        return "single"
    return (
        "divorced" if last[0].wished.end else "married" if last[0].wished.died == NOW else "widowed"
    )


@pytest.mark.slow
def test_the_rates_are_about_those_of_the_general_social_survey():
    """The survey of 2016, weighted, for the ages 45 to 59."""
    sample = families(count=1000)

    def about(rate, holds):
        return sum(map(holds, sample)) / len(sample) == pytest.approx(rate, abs=0.06)

    assert about(0.03, lambda family: not having("sibling", family))
    assert about(0.44, lambda family: len(having("sibling", family)) >= 4)
    assert about(0.14, lambda family: not having("child", family))
    assert about(0.40, lambda family: len(having("child", family)) >= 3)
    for status, rate in {"single": 0.12, "married": 0.61, "divorced": 0.24}.items():
        assert about(rate, lambda family, status=status: marital_status(family) == status)


@pytest.mark.slow
@pytest.mark.parametrize("role", ["parent", "sibling", "partner", "child"])
def test_nobody_is_suggested_for_a_role_that_the_brief_rules_out(role):
    assert not any(having(role, family) for family in families(Canon(has_no={role: "has none"})))


@pytest.mark.parametrize("relations", [["sister"], ["son"], ["wife"], ["mother", "mother"]])
def test_nobody_is_suggested_for_a_role_that_the_brief_fills(relations):
    canon = Canon(people=[person(relation, "Ann") for relation in relations])
    assert not any(having(canon.people[0].role, family) for family in families(canon))


@pytest.mark.parametrize("marital", ["single", "married", "divorced", "widowed"])
def test_no_spouse_is_suggested_against_a_marital_status(marital):
    assert not any(having("partner", family) for family in families(Canon(marital=marital)))


def test_nobody_is_suggested_to_marry_or_give_birth_in_prison():
    prison = span("custody", "prison", start="2001-01-01")
    for family in families(spans=[prison], status="not working"):
        days = [one.wished.start for one in having("partner", family)]
        days += [one.wished.born for one in having("child", family)]
        assert all(date.fromisoformat(day) < date(2001, 1, 1) for day in days)


@pytest.mark.parametrize("age", [3, 12, 17, 19, 24, 35, 80, 110])
def test_every_suggestion_is_possible_at_any_age(age):
    for family in families(count=12, age=age, status="student" if age < ADULT else "working"):
        assert age >= ADULT or not having("partner", family) + having("child", family)
        for one in family:
            assert not impossibility(one, add_years(TODAY, -age), TODAY), one
