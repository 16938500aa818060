"""Properties of the skeleton, and of the eras, periods and slots that are cut from it."""

from datetime import date
from itertools import pairwise
from random import Random
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryforge_graph.dates.calendar import DAY, age_on, birth_range, draw_day
from memoryforge_graph.life.lookup.periods import eras, period_count, possible_starts
from memoryforge_graph.life.lookup.skeleton import (
    HIGHER_EDUCATION,
    SCHOOLS,
    skeleton_of,
    spans_of,
    stretch_on,
)
from memoryforge_graph.life.records import (
    Education,
    HardRules,
    Milestone,
    Profile,
    SoftRules,
    Status,
    Stretch,
    World,
)
from memoryforge_graph.planning.path import Path, with_profile
from memoryforge_graph.planning.slots import apportion

SCHOOLING = (*SCHOOLS, *HIGHER_EDUCATION)
rules = st.builds(
    HardRules,
    school_age=st.integers(5, 8),
    school_start_month=st.integers(1, 12),
    primary_years=st.integers(4, 8),
    graduation_age=st.integers(16, 19),
    degree_years=st.integers(3, 6),
    working_age=st.integers(12, 18),
)


@st.composite
def skeletons(draw):
    rng = Random(draw(st.integers(0, 10**6)))
    as_of = draw_day(date(1800, 1, 1), date(2100, 1, 1), rng)
    birth = draw_day(*birth_range(draw(st.integers(3, 30) | st.integers(3, 120)), as_of), rng)
    profile = Profile(
        **dict.fromkeys(
            ("name", "given_name", "family_name", "speciality", "values", "voice"), "x"
        ),
        gender="female",
        birth_date=birth,
        hometown="Cork",
        home=draw(st.sampled_from(["Cork", "Boston"])),
        native_language="English",
        education=draw(st.sampled_from(get_args(Education))),
        status=draw(st.sampled_from(get_args(Status))),
        occupation="plumber",
    )
    hard = draw(rules)
    return profile, hard, as_of, skeleton_for(profile, hard, as_of, rng)


def skeleton_for(profile, hard, as_of, rng):
    """The path that the rules give where the brief and the model say nothing."""
    soft = SoftRules(marriage_age=25, retirement_age=65)
    world = World(invented=False, hard_rules=hard, soft_rules=soft, skeleton=())
    spans = Path(profile, world, as_of, rng, 14).spans(with_profile((), profile, as_of))
    return skeleton_of(spans, profile.birth_date, as_of)


@given(skeletons())
def test_stretches_tile_birth_to_today_and_end_at_home(built):
    profile, _, as_of, skeleton = built
    assert (skeleton[0].start, skeleton[-1].end) == (profile.birth_date, as_of)
    assert all(stretch.start <= stretch.end for stretch in skeleton)
    assert all(before.end + DAY == after.start for before, after in pairwise(skeleton))
    assert (skeleton[0].place, skeleton[-1].place) == (profile.hometown, profile.home)


@pytest.mark.slow
@given(skeletons())
def test_schools_come_in_order_and_nobody_works_under_age(built):
    profile, hard, _, skeleton = built
    levels = [SCHOOLING.index(s.stage) for s in skeleton if s.stage in SCHOOLING]
    assert levels == sorted(levels)
    jobs = [stretch for stretch in skeleton if stretch.stage == "work"]
    assert all(age_on(profile.birth_date, job.start) >= hard.working_age for job in jobs)


@given(skeletons())
def test_an_adults_skeleton_ends_in_the_stated_status(built):
    profile, _, as_of, skeleton = built
    ends = {"working": ["work"], "retired": ["retirement"], "not working": ["out of work"]}
    if age_on(profile.birth_date, as_of) >= 20:
        assert skeleton[-1].stage in ends.get(profile.status, SCHOOLING)
        assert skeleton[-1].occupation in (None, profile.occupation)


@given(skeletons(), st.integers(5, 40))
def test_eras_cover_every_year_once_each_in_one_place(built, longest):
    profile, _, as_of, skeleton = built
    runs = eras(skeleton, longest)
    assert [year for run in runs for year in run] == [
        *range(profile.birth_date.year, as_of.year + 1)
    ]
    for run in runs:
        assert len({stretch_on(skeleton, min(date(y, 12, 31), as_of)).place for y in run}) == 1


@given(skeletons())
def test_a_skeletons_spans_give_the_same_skeleton_back(built):
    profile, _, as_of, skeleton = built

    def gist(stretches):
        days = (stretch.start for stretch in skeleton)
        return [stretch_on(stretches, d).model_dump(include={"stage", "place"}) for d in days]

    assert gist(skeleton_of(spans_of(skeleton), profile.birth_date, as_of)) == gist(skeleton)


@given(skeletons(), st.integers(0, 20))
def test_any_choice_of_a_periods_start_leaves_room_for_the_others(built, count):
    profile, _, as_of, skeleton = built
    birth, rng = profile.birth_date, Random(count)
    days = (draw_day(birth, as_of, rng) for _ in range(count))
    milestones = [Milestone(id="", type="event", date=day, importance=5) for day in days]
    starts = possible_starts(skeleton, milestones, period_count(age_on(birth, as_of), 8))
    assert starts[0] == [birth]
    assert all(max(earlier) < min(later) <= as_of for earlier, later in pairwise(starts))


def test_a_dropout_leaves_before_graduation(life):
    profile = life.profile.model_copy(update={"education": "unfinished secondary school"})
    hard = HardRules(
        school_age=6,
        school_start_month=9,
        primary_years=6,
        graduation_age=18,
        degree_years=4,
        working_age=15,
    )
    jobs = [s for s in skeleton_for(profile, hard, life.as_of, Random(0)) if s.stage == "work"]
    assert age_on(profile.birth_date, jobs[0].start) in (15, 16)


def test_slots_go_by_weight_with_at_least_one_each():
    assert apportion(9, [1, 0, 6, 3], most=4) == [1, 0, 4, 4]
    assert apportion(6, [1, 0, 6, 3], most=4) == [1, 0, 3, 2]


def test_no_period_lasts_a_few_weeks_or_half_a_long_life():
    days = [date(1960, 1, 1), *(date(year, 9, 1) for year in (1966, 1972, 1978, 1980, 1982, 1984))]
    days += [date(1984, 9, 20), date(1986, 1, 1), date(1989, 1, 1), date(2026, 1, 1)]
    skeleton = [
        Stretch(stage="work", start=start, end=end - DAY, place="Cork")
        for start, end in pairwise(days)
    ]
    starts = [choices[0] for choices in possible_starts(skeleton, [], 10)]
    years = [(end - start).days / 365 for start, end in pairwise([*starts, days[-1]])]
    assert (len(years), min(years) > 1, max(years) < 20) == (10, True, True)
