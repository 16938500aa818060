from datetime import date, timedelta
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.planning.canon.times import day_in, range_of
from memoryforge_graph.planning.date_constraints import ZERO, ConflictError, Reason, Timeline
from tests.planning.dating import BORN
from tests.support import TODAY

FIRST, LAST = date(2000, 1, 1), date(2000, 12, 31)


@pytest.fixture
def timeline():
    """A wedding in 2000, and a birth 300 to 400 days later."""
    timeline = Timeline()
    timeline.require(ZERO, "wedding", FIRST.toordinal(), LAST.toordinal(), Reason("wed in 2000"))
    timeline.require("wedding", "birth", 300, 400, Reason("a son soon after"))
    return timeline


def test_a_limit_narrows_the_days_on_both_sides(timeline):
    assert timeline.bounds("birth") == (FIRST + timedelta(300), LAST + timedelta(400))
    timeline.fix("birth", FIRST + timedelta(310))
    assert timeline.bounds("wedding") == (FIRST, FIRST + timedelta(10))


def test_an_impossible_wish_gets_the_nearest_possible_day(timeline):
    assert timeline.fix("wedding", date(2010, 1, 1)) == LAST


def test_a_conflict_names_its_statements_and_changes_nothing(timeline):
    before = timeline.bounds("birth")
    with pytest.raises(ConflictError) as conflict:
        timeline.require(ZERO, "birth", None, FIRST.toordinal(), Reason("born by 2000", "a rule"))
    assert set(conflict.value.statements) == {"wed in 2000", "a son soon after", "born by 2000"}
    assert conflict.value.rules == ("a rule",)
    assert timeline.bounds("birth") == before


def test_days_without_a_date_cannot_each_follow_the_other():
    timeline = Timeline()
    assert all(timeline.prefer(first, second, 1) for first, second in pairwise("abc"))
    assert not timeline.prefer("c", "a", 0)


def test_a_group_of_limits_is_undone_as_a_whole(timeline):
    def crowd():
        with timeline.all_or_nothing():
            timeline.require("birth", "move", 1, 1)
            timeline.require("move", "wedding", 0)

    with pytest.raises(ConflictError):
        crowd()
    timeline.fix("wedding", FIRST)
    assert timeline.fix("move", TODAY) == TODAY


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.sampled_from("abcde")] * 2, st.integers(-90, 90)), max_size=12))
def test_the_days_that_are_settled_keep_every_limit_that_was_accepted(limits):
    timeline, rng = Timeline(), Random(0)
    kept = [limit for limit in limits if timeline.prefer(*limit)]
    days = {name: timeline.fix(name, FIRST + timedelta(rng.randrange(200))) for name in "abcde"}
    assert all((days[second] - days[first]).days >= least for first, second, least in kept)


@pytest.mark.parametrize(
    ("time", "first", "last"),
    [
        ("1990s", "1990-01-01", "1999-12-31"),
        ("2000-02", "2000-02-01", "2000-02-29"),
        ("birth", "1970-03-09", "1970-03-09"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("3 years ago", "2022-06-16", "2023-06-15"),
    ],
)
def test_a_time_stands_for_a_range_of_days(time, first, last):
    assert tuple(map(str, range_of(time, BORN, TODAY))) == (first, last)


@given(st.dates(date(1890, 1, 1), LAST), st.integers(0, 110))
def test_every_day_of_an_age_has_that_age(birth, age):
    assert {age_on(birth, day) for day in range_of(f"age {age}", birth, TODAY)} == {age}


def test_no_day_of_this_year_is_drawn_after_today():
    assert max(day_in("this year", BORN, TODAY, Random(seed)) for seed in range(30)) <= TODAY
