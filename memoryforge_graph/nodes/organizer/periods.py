"""Plan periods backward from today, judge the plan, and revise the periods at fault."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from memoryforge_graph.errors import ModelError
from memoryforge_graph.life.calendar import DAY, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.moment import turnings
from memoryforge_graph.life.partition import gaps, misordered, period_count, possible_starts, within
from memoryforge_graph.life.records import Finding, Period, Stretch
from memoryforge_graph.models.shapes import TEXT, YES_OR_NO, Shape, number, one_of, record, several
from memoryforge_graph.nodes.doubts import differs_from
from memoryforge_graph.nodes.kit import Kit, Update

MOST_ROUNDS = 2


class Plan(Draft):
    """A draft, with what the judge has found and how often it has sent the plan back."""

    faults: tuple[Finding, ...] = ()
    rounds: int = 0


def plan_period(plan: Plan, kit: Kit) -> Update:
    """The period before the earliest one so far. Its end is fixed; the model picks its start."""
    count = period_count(age_on(plan.profile.birth_date, plan.as_of), kit.size.periods)
    choices = possible_starts(plan.world.skeleton, plan.milestones, count)
    position = len(choices) - len(plan.periods)
    starts = choices[position - 1]
    end = plan.periods[0].start - DAY if plan.periods else plan.as_of
    fields = _fields(plan, starts[0], end)
    if len(starts) > 1:
        fields = {"start": one_of(map(str, starts))} | fields
    reply = _ask(plan, kit, starts, end, fields)
    start = date.fromisoformat(reply["start"]) if "start" in reply else starts[0]
    return {"periods": [_period(f"period-{position}", start, end, reply, plan)]}


def reaches_birth(plan: Plan, _: Kit) -> bool:
    """Whether the periods go all the way back."""
    return plan.periods[0].start <= plan.profile.birth_date


def judge(plan: Plan, kit: Kit) -> Update:
    """Code judges continuity and the order of education; the model judges the career."""
    broken = [
        *gaps(plan.periods, plan.profile.birth_date, plan.as_of),
        *misordered(plan.periods, plan.world.skeleton),
    ]
    if broken and plan.rounds >= MOST_ROUNDS:
        id, reason = broken[0]
        raise ModelError(f"After {MOST_ROUNDS} revisions {id} is still wrong: {reason}.")
    faults = [Finding(severity="error", code="plan", record=id, message=why) for id, why in broken]
    return {"faults": faults or _career_doubts(plan, kit), "rounds": plan.rounds + 1}


def _career_doubts(plan: Plan, kit: Kit) -> list[Finding]:
    periods = [(p, within(plan.world.skeleton, p.start, p.end)) for p in plan.periods]
    working = [p.id for p, stretches in periods if any(s.stage == "work" for s in stretches)]
    if not working:
        return []
    fault = record({"period": one_of(working), "reason": TEXT})
    verdict = kit.model.ask(
        kit.render(
            "judge",
            periods=periods,
            career_path=plan.world.soft_rules.career_path,
            birth_date=plan.profile.birth_date,
        ),
        {"plausible": YES_OR_NO, "faults": several(fault, 0, 2)},
        creative=False,
    )
    return [
        Finding(severity="warning", code="career", record=found["period"], message=found["reason"])
        for found in verdict["faults"]
        if not verdict["plausible"]
    ]


def needs_revision(plan: Plan, _: Kit) -> bool:
    """Whether the judge found fault, and may still send the plan back."""
    return bool(plan.faults) and plan.rounds <= MOST_ROUNDS


def revise(plan: Plan, kit: Kit) -> Update:
    """Plan the first faulty period again, given the judge's reasons."""
    index = next(i for i, p in enumerate(plan.periods) if p.id == plan.faults[0].record)
    old, skeleton = plan.periods[index], plan.world.skeleton
    start = plan.periods[index - 1].end + DAY if index else plan.profile.birth_date
    end = old.end if old != plan.periods[-1] else plan.as_of
    reasons = [fault.message for fault in plan.faults if fault.record == old.id]
    job = _open_job(skeleton, start, end)
    fields = _fields(plan, start, end) | ({"job_title": TEXT} if job else {})
    reply = _ask(plan, kit, [start], end, fields, "; ".join(reasons))
    retitled = (
        s.model_copy(update={"role": reply["job_title"]}) if s == job else s for s in skeleton
    )
    return {
        "periods": [_period(old.id, start, end, reply, plan)],
        "world": plan.world.model_copy(update={"skeleton": tuple(retitled)}),
        "faults": [fault for fault in plan.faults if fault.record != old.id],
    }


def more_to_revise(plan: Plan, _: Kit) -> bool:
    """Whether another period of this round is waiting."""
    return bool(plan.faults)


def _fields(plan: Plan, start: date, end: date) -> dict[str, Shape]:
    stages = dict.fromkeys(stretch.stage for stretch in within(plan.world.skeleton, start, end))
    return {
        "title": TEXT,
        "stage": one_of(stages),
        **dict.fromkeys(("theme", "task", "goal", "pressure"), TEXT),
        "pressure_level": number(1, 3),
        "opportunity": TEXT,
        "trigger": TEXT,
    }


def _open_job(skeleton: Sequence[Stretch], start: date, end: date) -> Stretch | None:
    """A job in the span whose title the brief does not fix."""
    jobs = (s for s in skeleton if s.stage == "work" and s.role != s.occupation)
    return next((job for job in jobs if job.start <= end and start <= job.end), None)


def _ask(
    plan: Plan, kit: Kit, starts: list[date], end: date, fields: dict[str, Shape], fault: str = ""
) -> dict[str, Any]:
    prompt = kit.render(
        "period",
        draft=plan,
        stretches=within(plan.world.skeleton, starts[0], end),
        turnings=turnings(plan, starts[0], end),
        later=next((period for period in plan.periods if period.start > end), None),
        starts=starts if len(starts) > 1 else (),
        fault=fault,
        retitle="job_title" in fields,
    )
    titles = (period.title for period in plan.periods if period.end != end)
    return kit.model.ask(prompt, fields, {"title": [differs_from(titles, 0.9)]})


def _period(id: str, start: date, end: date, reply: dict[str, Any], plan: Plan) -> Period:
    return Period(
        id=id,
        start=start,
        end=end,
        **{field: reply[field] for field in ("title", "stage", "theme", "pressure_level")},
        tasks=(reply["task"],),
        goals=(reply["goal"],),
        pressures=(reply["pressure"],),
        opportunities=(reply["opportunity"],),
        transition_triggers=(reply["trigger"],),
        milestone_ids=tuple(m.id for m in plan.milestones if start <= m.date <= end),
    )
