"""Properties of everything that code plans: the skeleton, the cast, milestones and periods."""

from datetime import date
from itertools import pairwise
from random import Random
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from memoryforge_graph.life.budget import apportion
from memoryforge_graph.life.calendar import DAY, add_years, age_on, birth_range, draw_day
from memoryforge_graph.life.cast import Family, Marital, plan_acquaintances, plan_elders, plan_kin
from memoryforge_graph.life.milestones import episode_window, plan_milestones, speakers
from memoryforge_graph.life.partition import eras, period_count, possible_starts
from memoryforge_graph.life.records import Education, Fact, HardRules, Profile, Status
from memoryforge_graph.life.skeleton import SCHOOLING, build_skeleton, stretch_on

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
        earlier_occupation=draw(st.sampled_from([None, "sailor", "stripper"])),
    )
    wishes = {name: draw_day(birth, as_of, rng) for name in ("retirement", "move", "career_change")}
    hard = draw(rules)
    return profile, hard, as_of, build_skeleton(profile, hard, as_of, rng, **wishes)


@st.composite
def casts(draw):
    profile, _, as_of, skeleton = draw(skeletons())
    birth, rng = profile.birth_date, Random(draw(st.integers(0, 10**6)))
    family = Family(
        marital=draw(st.sampled_from(get_args(Marital))),
        spouse_gender="male",
        children=draw(st.integers(0, 5)),
        children_pinned=draw(st.booleans()),
        siblings=("male",) * draw(st.integers(0, 6)),
        wedding=draw_day(birth, as_of, rng),
        marriage_end=draw(st.sampled_from([None, draw_day(birth, as_of, rng)])),
    )
    elders = plan_elders(birth, as_of, family, draw(st.integers(5, 9)), rng)
    later = plan_kin(birth, as_of, family, rng) + plan_acquaintances(birth, skeleton, 6, rng)
    return skeleton, elders, later, rng


@given(skeletons())
def test_stretches_tile_birth_to_today_and_end_at_home(built):
    profile, _, as_of, skeleton = built
    assert (skeleton[0].start, skeleton[-1].end) == (profile.birth_date, as_of)
    assert all(stretch.start <= stretch.end for stretch in skeleton)
    assert all(before.end + DAY == after.start for before, after in pairwise(skeleton))
    assert (skeleton[0].place, skeleton[-1].place) == (profile.hometown, profile.home)


@given(skeletons())
def test_schools_come_in_order_and_nobody_works_under_age(built):
    profile, hard, _, skeleton = built
    levels = [SCHOOLING.index(s.stage) for s in skeleton if s.stage in SCHOOLING]
    assert levels == sorted(levels)
    jobs = [stretch for stretch in skeleton if stretch.stage == "work"]
    least = 18 if profile.earlier_occupation == "stripper" else hard.working_age
    assert all(age_on(profile.birth_date, job.start) >= least for job in jobs)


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


@given(casts())
def test_elders_were_teenagers_or_adults_and_alive_at_the_birth(cast):
    skeleton, elders, _, _ = cast
    assert 5 <= len(elders) <= 10
    assert all(elder.age_on(skeleton[0].start) >= 13 for elder in elders)
    assert all(elder.around_on(skeleton[0].start) for elder in elders)


@given(casts())
def test_people_are_met_while_alive_and_partners_as_adults(cast):
    skeleton, elders, later, _ = cast
    birth, as_of = skeleton[0].start, skeleton[-1].end
    for person in elders + later:
        assert max(birth, person.birth_date) <= person.met <= min(as_of, person.last_day())
        assert person.death_date or person.age_on(as_of) < 110
        if person.id == "spouse":
            assert min(age_on(birth, person.met), person.age_on(person.met)) >= 18


@given(casts(), st.sampled_from(["hobby", "job", "divorced", "retired", "lives in", "other"]))
def test_every_fact_has_a_milestone_and_recent_years_have_scenes(cast, kind):
    skeleton, elders, later, rng = cast
    birth, as_of, people = skeleton[0].start, skeleton[-1].end, elders + later
    window, facts = episode_window(birth, as_of, 5), [Fact(id="fact", text="chess", kind=kind)]
    plan = plan_milestones(facts, skeleton, people, rng, side=3, episodes=3, window=window)
    assert any("fact" in milestone.fact_ids for milestone in plan)
    assert all(birth <= milestone.date <= as_of for milestone in plan)
    assert all(p.around_on(m.date) for m in plan for p in people if p.id in m.people)
    if age_on(birth, as_of) >= 5:
        assert sum(m.date >= window and bool(speakers(m, people)) for m in plan) >= 3

    starts = possible_starts(skeleton, plan, period_count(age_on(birth, as_of), 8))
    assert starts[0] == [birth]
    assert all(max(earlier) < min(later) <= as_of for earlier, later in pairwise(starts))


def test_a_dropout_leaves_before_graduation_and_a_career_changes_once(life):
    profile = life.profile.model_copy(
        update={"education": "unfinished secondary school", "earlier_occupation": "sailor"}
    )
    hard = HardRules(
        school_age=6,
        school_start_month=9,
        primary_years=6,
        graduation_age=18,
        degree_years=4,
        working_age=15,
    )
    change = add_years(profile.birth_date, 35)
    skeleton = build_skeleton(
        profile, hard, life.as_of, Random(0), retirement=life.as_of, career_change=change
    )
    jobs = [stretch for stretch in skeleton if stretch.stage == "work"]
    assert age_on(profile.birth_date, jobs[0].start) in (15, 16)
    assert {(job.occupation, job.start < change) for job in jobs} == {
        ("sailor", True),
        (profile.occupation, False),
    }


def test_slots_go_by_weight_with_at_least_one_each():
    assert apportion(9, [1, 0, 6, 3], most=4) == [1, 0, 4, 4]
    assert apportion(6, [1, 0, 6, 3], most=4) == [1, 0, 3, 2]
