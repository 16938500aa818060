"""The schools of a life: as the rules of its place lay them out, around those that are planned."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations, starmap
from random import Random

from memoryforge_graph.dates.calendar import DAY, YEAR, add_years, first_of_month_after
from memoryforge_graph.life.lookup.skeleton import HIGHER_EDUCATION
from memoryforge_graph.life.records import HardRules, Profile, Stage
from memoryforge_graph.planning.canon.records import PlannedSpan
from memoryforge_graph.planning.canon.times import NOW, range_of
from memoryforge_graph.planning.schedule import Schedule, time_of
from memoryforge_graph.planning.sequence import Dated, in_order, outside

_YOUNGEST = {"school": 3, "college": 14}
# The years that a course is taken to last if it lacks a date.
_LONG_COURSE = 4


def date_schools(
    planned: Sequence[PlannedSpan], profile: Profile, rules: HardRules, as_of: date, rng: Random
) -> list[Dated]:
    """The rules give way to the brief: a scientist of 20 has studied only while there was time."""
    usual = _up_to_today(_usual_schools(profile, rules), profile, rules, as_of)
    birth = profile.birth_date
    planned = [span for span in planned if span.words or not _is_too_early(span, birth, as_of)]
    dated: list[Dated] = []
    for span in reversed([span for span in planned if span.kind == "school"]):
        alike = [school for school in usual if school.plan.kind == "school"]
        dated.insert(0, _planned(span, alike[-1] if alike else None, profile, rules, as_of, rng))
        if alike and not time_of(span, "start"):
            usual.remove(alike[-1])
    colleges = in_order([span for span in planned if span.kind == "college"], birth, as_of)
    degrees = [school for school in usual if school.plan.kind == "college"]
    degree_at = _degrees_of(colleges, degrees, birth, as_of)
    for at, span in enumerate(colleges):
        dated.append(_planned(span, degree_at.get(at), profile, rules, as_of, rng))
    usual = [school for school in usual if school not in degree_at.values()]
    return [*(part for school in usual for part in outside(school, dated, as_of)), *dated]


def _degrees_of(
    colleges: Sequence[PlannedSpan], degrees: Sequence[Dated], birth: date, as_of: date
) -> dict[int, Dated]:
    """The degree that each college gives, by its place. Both are in the order of time.

    The longest courses give the degrees. Of too many degrees, those nearest in time are given.
    """

    def day(at: int, name: str) -> date | None:
        time = time_of(colleges[at], name)
        return range_of(time, birth, as_of)[0] if time else None

    def length(at: int) -> int:
        start, end = day(at, "start"), day(at, "end")
        return end.year - start.year if start and end else _LONG_COURSE

    def distance(at: int, degree: Dated) -> int:
        if start := day(at, "start"):
            return abs(start - degree.start).days
        return abs((day(at, "end") or as_of) - (degree.end or as_of)).days

    longest = sorted(range(len(colleges)), key=lambda at: (-length(at), -at))[: len(degrees)]
    choices = (
        dict(zip(sorted(longest), chosen, strict=True))
        for chosen in combinations(degrees, len(longest))
    )
    return min(choices, key=lambda choice: sum(starmap(distance, choice.items())))


def _is_too_early(span: PlannedSpan, birth: date, as_of: date) -> bool:
    time = time_of(span, "start")
    latest = min(range_of(time, birth, as_of)[1], as_of) if time else as_of
    return latest < add_years(birth, _YOUNGEST[span.kind])


def _usual_schools(profile: Profile, rules: HardRules) -> list[Dated]:
    education, studying = profile.education, profile.status == "student"
    secondary = max(2, rules.graduation_age - rules.school_age - rules.primary_years)
    if education == "unfinished secondary school":
        secondary = max(1, secondary - 2)
    degree: tuple[Stage, int] = ("university", rules.degree_years)
    higher: dict[str, list[tuple[Stage, int]]] = {
        "vocational training": [("vocational training", 2)],
        "unfinished university": [("university", max(1, rules.degree_years - 2))],
        "bachelor": [degree],
        "master": [degree, ("graduate school", 2)],
        "doctorate": [degree, ("graduate school", 5)],
    }
    stages: list[tuple[Stage, int]] = [
        ("primary school", rules.primary_years),
        ("secondary school", secondary),
        *higher.get(education, []),
    ]
    count = None if studying else {"no schooling": 0, "primary school": 1}.get(education)
    old_enough = add_years(profile.birth_date, rules.school_age) - DAY * 90
    day, schools = first_of_month_after(old_enough, rules.school_start_month), []
    for stage, length in stages[:count]:
        start, day = day, add_years(day, length)
        schools.append(Dated(_school(stage), start, day - DAY))
    return schools


def _school(stage: Stage) -> PlannedSpan:
    return PlannedSpan(kind="college" if stage in HIGHER_EDUCATION else "school", stage=stage)


def _up_to_today(
    schools: list[Dated], profile: Profile, rules: HardRules, as_of: date
) -> list[Dated]:
    """A student's last school goes on, or is a late return. Anyone else has left theirs."""
    month, may_work = rules.school_start_month, add_years(profile.birth_date, rules.working_age)
    if profile.status != "student" and may_work < as_of:
        leaves = max(first_of_month_after(as_of - YEAR * 1.5, month), may_work)
        begun = (school for school in schools if school.start < leaves)
        return [school._replace(end=min(school.end or as_of, leaves - DAY)) for school in begun]
    schools = [school for school in schools if school.start <= as_of]
    if not schools:
        return []
    last = schools[-1]
    if as_of - max(last.end or as_of, may_work) < YEAR * 3:
        return [*schools[:-1], last._replace(end=None)]
    returns = first_of_month_after(as_of - YEAR * 2, month)
    if last.plan.kind == "college":
        return [*schools[:-1], Dated(last.plan, returns, None)]
    return [*schools, Dated(_school("university"), returns, None)]


def _planned(
    span: PlannedSpan,
    usual: Dated | None,
    profile: Profile,
    rules: HardRules,
    as_of: date,
    rng: Random,
) -> Dated:
    birth, length = profile.birth_date, YEAR * rules.degree_years
    schedule = Schedule(birth, as_of, rng)
    schedule.add("it", span)
    schedule.prefer_within("it start", add_years(birth, _YOUNGEST[span.kind]), None)
    schedule.prefer_within("it end", None, as_of)
    schedule.wish("it", span.wished)
    schedule.prefer("it start", "it end", 180)
    leaves = schedule.shared_day(span, "end")
    begins = usual.start if usual else add_years(birth, rules.graduation_age)
    if leaves:
        begins = leaves - length
    elif span.stated.end == NOW:
        begins = max(begins, first_of_month_after(as_of - length, rules.school_start_month))
    start = schedule.fix("it start", schedule.shared_day(span, "start") or begins)

    if span.kind == "college":
        stage = (usual and usual.plan.stage) or "vocational training"
    elif start < add_years(birth, rules.school_age + rules.primary_years - 1):
        stage = "primary school"
    else:
        stage = "secondary school"
    span = span.but(stage=stage)

    usual_end = (usual.end or date.max) if usual and usual.start == start else start + length
    unfinished = NOW if not leaves and usual_end >= as_of else None
    if (span.stated.end or span.wished.end or unfinished) == NOW:
        return Dated(span, start, None)
    return Dated(span, start, schedule.fix("it end", leaves - DAY if leaves else usual_end))
