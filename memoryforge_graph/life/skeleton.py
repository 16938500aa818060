"""The rule engine: schooling, work and moves laid out from birth to today."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from random import Random

from memoryforge_graph.life.calendar import (
    DAY,
    YEAR,
    add_years,
    draw_day,
    first_of_month_after,
    years_between,
)
from memoryforge_graph.life.facts import is_sexual
from memoryforge_graph.life.records import HardRules, Profile, Stage, Stretch

SCHOOLING: tuple[Stage, ...] = (
    "early childhood",
    "primary school",
    "secondary school",
    "vocational training",
    "university",
    "graduate school",
)
HIGHER_EDUCATION = SCHOOLING[3:]
_SHORTEST_JOB = DAY * 180
_Start = tuple[date, Stage]


def build_skeleton(
    profile: Profile,
    rules: HardRules,
    as_of: date,
    rng: Random,
    *,
    retirement: date,
    move: date | None = None,
    fixed_move: date | None = None,
    career_change: date | None = None,
    job_years: int = 10,
) -> list[Stretch]:
    """Stretches that tile birth to `as_of` and end in the profile's status.

    `retirement`, `move` and `career_change` are wishes, which give way to the rules. The rules
    give way to the brief: a scientist of 20 has studied only as long as there was time.
    A `fixed_move` is not shifted to the start of a school or a job.
    """
    starts, leaves = _schooling(profile, rules)
    if profile.status == "student":
        starts = _still_studying(starts, leaves, as_of, rules, _first_working_day(profile, rules))
    else:
        starts = _working_life(starts, leaves, profile, rules, as_of, retirement)
    starts = [start for start in starts if start[0] <= as_of]

    work = [day for day, stage in starts if stage == "work"]
    change = None
    if work and profile.earlier_occupation and profile.status != "student":
        last = next((day for day, _ in starts if day > work[0]), as_of)
        if last - work[0] > YEAR * 2:
            wish = career_change or draw_day(work[0], last, rng)
            starts, change = _split(starts, min(max(wish, work[0] + YEAR), last - YEAR))
    if profile.hometown != profile.home:
        wish = max(fixed_move or move or leaves, profile.birth_date + YEAR)
        wish = min(wish, as_of - _SHORTEST_JOB)
        starts, move = _split(starts, wish, snap=DAY if fixed_move else YEAR * 2)
    else:
        move = None
    starts = _job_changes(starts, as_of, job_years, rng)

    def occupation(day: date) -> str | None:
        earlier = profile.status == "student" or (change and day < change)
        return profile.earlier_occupation if earlier else profile.occupation

    ends = [day - DAY for day, _ in starts[1:]] + [as_of]
    return [
        Stretch(
            stage=stage,
            start=day,
            end=end,
            place=profile.home if move and day >= move else profile.hometown,
            occupation=occupation(day) if stage == "work" else None,
        )
        for (day, stage), end in zip(starts, ends, strict=True)
    ]


def stretch_on(skeleton: Sequence[Stretch], day: date) -> Stretch:
    """The stretch that holds `day`, or the last one."""
    return next((stretch for stretch in skeleton if day <= stretch.end), skeleton[-1])


def _schooling(profile: Profile, rules: HardRules) -> tuple[list[_Start], date]:
    """Each school's first day, and the day after the last school."""
    education, birth = profile.education, profile.birth_date
    secondary = max(2, rules.graduation_age - rules.school_age - rules.primary_years)
    schools: list[tuple[Stage, int]] = [
        ("primary school", rules.primary_years),
        ("secondary school", secondary),
    ]
    if education == "no schooling" and profile.status != "student":
        schools = [("childhood", max(1, rules.working_age - rules.school_age))]
    elif education == "primary school" and profile.status != "student":
        del schools[1]
    elif education == "unfinished secondary school":
        schools[1] = ("secondary school", max(1, secondary - 2))
    elif education == "vocational training":
        schools.append(("vocational training", 2))
    elif education == "unfinished university":
        schools.append(("university", max(1, rules.degree_years - 2)))
    elif education in ("bachelor", "master", "doctorate"):
        schools.append(("university", rules.degree_years))
        if education != "bachelor":
            schools.append(("graduate school", 2 if education == "master" else 5))

    starts: list[_Start] = [(birth, "early childhood")]
    day = first_of_month_after(
        add_years(birth, rules.school_age) - DAY * 90, rules.school_start_month
    )
    for stage, years in schools:
        starts.append((day, stage))
        day = add_years(day, years)
    return starts, day


def _first_working_day(profile: Profile, rules: HardRules) -> date:
    adults_only = is_sexual(f"{profile.occupation} {profile.earlier_occupation}")
    return add_years(profile.birth_date, 18 if adults_only else rules.working_age)


def _still_studying(
    starts: list[_Start], leaves: date, as_of: date, rules: HardRules, may_work: date
) -> list[_Start]:
    """Prolong the last school, or have a much older student return to it after working."""
    if as_of - max(leaves, may_work) < YEAR * 3:
        return starts
    returns = first_of_month_after(as_of - YEAR * 2, rules.school_start_month)
    began, stage = starts[-1]
    if stage in HIGHER_EDUCATION:
        return [*starts[:-1], (max(began, may_work), "work"), (returns, stage)]
    return [*starts, (max(leaves, may_work), "work"), (returns, "university")]


def _working_life(
    starts: list[_Start],
    leaves: date,
    profile: Profile,
    rules: HardRules,
    as_of: date,
    retirement: date,
) -> list[_Start]:
    may_work = _first_working_day(profile, rules)
    deadline = as_of - _SHORTEST_JOB * (2 if profile.status == "retired" else 1)
    if may_work > as_of:
        return starts
    if leaves > deadline:
        # Leave at the last school year's end that allows the job, and drop what came later.
        leaves = first_of_month_after(deadline - YEAR, rules.school_start_month)
        starts = [start for start in starts if start[0] < max(leaves, may_work)]
    if leaves < may_work - YEAR and starts[-1][1] != "childhood" and starts[-1][0] < leaves:
        starts = [*starts, (leaves, "childhood")]
    leaves = max(leaves, may_work)

    if profile.status == "not working" and as_of - leaves < YEAR * 2:
        return [*starts, (leaves, "out of work")]
    starts = [*starts, (leaves, "work")]
    if profile.status == "not working":
        starts.append((as_of - _SHORTEST_JOB, "out of work"))
    elif profile.status == "retired" and leaves < as_of:
        latest = as_of - min(YEAR, (as_of - leaves) // 2)
        starts.append((min(max(retirement, leaves + YEAR), latest), "retirement"))
    return starts


def _split(starts: list[_Start], day: date, snap: timedelta = DAY) -> tuple[list[_Start], date]:
    """Begin a stretch on `day`, unless one already begins within `snap` of it."""
    nearest = min((start for start, _ in starts[1:]), key=lambda d: abs(d - day), default=None)
    if nearest and abs(nearest - day) <= snap:
        return starts, nearest
    stage = next(stage for start, stage in reversed(starts) if start <= day)
    return sorted([*starts, (day, stage)]), day


def _job_changes(starts: list[_Start], as_of: date, job_years: int, rng: Random) -> list[_Start]:
    changes: list[_Start] = []
    for (first, stage), (last, _) in pairwise([*starts, (as_of, "work")]):
        if stage == "work":
            jobs = min(4, int(years_between(first, last) / job_years + 0.75)) or 1
            step = (last - first) // jobs
            days = (first + step * (job + rng.uniform(-0.2, 0.2)) for job in range(1, jobs))
            changes += [(day.replace(day=1), "work") for day in days]
    return sorted(starts + changes)
