"""Divide the life into periods, working backward from today."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated

from memoryforge_graph.dates.calendar import DAY, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.moment import life_changes
from memoryforge_graph.life.lookup.periods import period_count, possible_starts, within
from memoryforge_graph.life.records import Period
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import Schema, number, one_of
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update

_TOKENS_PER_PERIOD = 90
_SAME_TITLE_THRESHOLD = 0.9


class PeriodReply(Reply):
    """One period. Its `start` is asked for only if there is a choice."""

    start: date | None = None
    title: str
    theme: str
    goal: str
    pressure: str
    pressure_level: Annotated[int, number(1, 3)]


def plan_period(draft: Draft, context: StepContext) -> Update:
    """Plan the periods before the earliest one so far. The model picks each start from a list."""
    unplanned = _starts_of_unplanned(draft, context)
    end = draft.periods[0].start - DAY if draft.periods else draft.as_of
    ask = _ask_for_one if context.window.is_small else _ask_for_several
    replies = ask(unplanned, end, draft, context)
    periods = []
    for (position, starts), reply in zip(unplanned.items(), replies, strict=False):
        start = reply.start or starts[0]
        periods.append(_period(f"period-{position}", start, end, reply, draft))
        end = max(start, date.min + DAY) - DAY
    return {"periods": periods}


def reaches_birth(draft: Draft, _: StepContext) -> bool:
    """Whether the periods go back to the birth date."""
    return draft.periods[0].start <= draft.profile.birth_date


def _starts_of_unplanned(draft: Draft, context: StepContext) -> dict[int, list[date]]:
    """The possible start dates of each period still to plan, by its number, newest first."""
    count = period_count(age_on(draft.profile.birth_date, draft.as_of), context.size.periods)
    starts = possible_starts(draft.world.skeleton, draft.milestones, count)
    return dict(reversed(list(enumerate(starts, 1))[: len(starts) - len(draft.periods)]))


def _start_schema(starts: Sequence[date]) -> dict[str, Schema]:
    return {"start": one_of(map(str, starts))} if len(starts) > 1 else {}


def _ask_for_one(
    unplanned: Mapping[int, list[date]], end: date, draft: Draft, context: StepContext
) -> list[PeriodReply]:
    starts = next(iter(unplanned.values()))
    prompt = context.render(
        "plan_period",
        draft=draft,
        stretches=KeepFirst(within(draft.world.skeleton, starts[0], end)),
        turnings=KeepFirst(life_changes(draft, starts[0], end)),
        later=next(iter(draft.periods), None),
        starts=starts if len(starts) > 1 else (),
        tone=context.options.tone,
    )
    is_new = differs_from((period.title for period in draft.periods), _SAME_TITLE_THRESHOLD)
    return [context.model.ask(prompt, PeriodReply, _start_schema(starts), {"title": [is_new]})]


def _ask_for_several(
    unplanned: Mapping[int, list[date]], end: date, draft: Draft, context: StepContext
) -> list[PeriodReply]:
    batch = list(unplanned)[: context.window.items_a_call(_TOKENS_PER_PERIOD)]
    starts = {f"period_{position}": unplanned[position] for position in batch}
    prompt = context.render(
        "plan_periods",
        draft=draft,
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        milestones=KeepLast(m for m in draft.milestones if m.date <= end),
        starts=starts,
        end=end,
        tone=context.options.tone,
    )
    schemas = {key: schema_of(PeriodReply, _start_schema(days)) for key, days in starts.items()}
    return list(context.model.ask_each(prompt, PeriodReply, schemas).values())


def _period(id: str, start: date, end: date, reply: PeriodReply, draft: Draft) -> Period:
    stretches = within(draft.world.skeleton, start, end)
    return Period(
        id=id,
        start=start,
        end=end,
        stage=max(stretches, key=lambda stretch: stretch.end - stretch.start).stage,
        title=reply.title,
        theme=reply.theme,
        pressure_level=reply.pressure_level,
        goals=(reply.goal,),
        pressures=(reply.pressure,),
        milestone_ids=tuple(m.id for m in draft.milestones if start <= m.date <= end),
    )
