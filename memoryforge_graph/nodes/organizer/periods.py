"""Plan periods backward from today."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from memoryforge_graph.dates.calendar import DAY, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.moment import life_changes
from memoryforge_graph.life.lookup.periods import period_count, possible_starts, within
from memoryforge_graph.life.records import Period
from memoryforge_graph.models.schemas import TEXT, Schema, number, one_of, record
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update

_TOKENS_A_PERIOD = 90
_FIELDS = {
    **dict.fromkeys(("title", "theme", "goal", "pressure"), TEXT),
    "pressure_level": number(1, 3),
}


def plan_period(draft: Draft, context: StepContext) -> Update:
    """The periods before the earliest one so far, newest first. The model picks their starts."""
    count = period_count(age_on(draft.profile.birth_date, draft.as_of), context.size.periods)
    choices = possible_starts(draft.world.skeleton, draft.milestones, count)
    left = list(enumerate(choices, 1))[: len(choices) - len(draft.periods)][::-1]
    end = draft.periods[0].start - DAY if draft.periods else draft.as_of
    if context.window.is_small:
        said = [_ask_for_one(left[0][1], end, draft, context)]
    else:
        wanted = left[: context.window.items_a_call(_TOKENS_A_PERIOD)]
        said = _ask_for_several(
            {f"period_{n}": starts for n, starts in wanted}, end, draft, context
        )
    periods = []
    for (position, starts), reply in zip(left, said, strict=False):
        start = date.fromisoformat(reply["start"]) if "start" in reply else starts[0]
        periods.append(_period(f"period-{position}", start, end, reply, draft))
        end = max(start, date.min + DAY) - DAY
    return {"periods": periods}


def _fields(starts: Sequence[date]) -> dict[str, Schema]:
    return ({"start": one_of(map(str, starts))} if len(starts) > 1 else {}) | _FIELDS


def _ask_for_one(
    starts: Sequence[date], end: date, draft: Draft, context: StepContext
) -> dict[str, Any]:
    prompt = context.render(
        "plan_period",
        draft=draft,
        stretches=KeepFirst(within(draft.world.skeleton, starts[0], end)),
        turnings=KeepFirst(life_changes(draft, starts[0], end)),
        later=next(iter(draft.periods), None),
        starts=starts if len(starts) > 1 else (),
        tone=context.options.tone,
    )
    titles = (period.title for period in draft.periods)
    return context.model.ask_json(prompt, _fields(starts), {"title": [differs_from(titles, 0.9)]})


def _ask_for_several(
    starts: dict[str, list[date]], end: date, draft: Draft, context: StepContext
) -> list[dict[str, Any]]:
    prompt = context.render(
        "plan_periods",
        draft=draft,
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        milestones=KeepLast(m for m in draft.milestones if m.date <= end),
        starts=starts,
        end=end,
        tone=context.options.tone,
    )
    fields = {key: record(_fields(days)) for key, days in starts.items()}
    return list(context.model.ask_json(prompt, fields).values())


def _period(id: str, start: date, end: date, said: dict[str, Any], draft: Draft) -> Period:
    stretches = within(draft.world.skeleton, start, end)
    return Period(
        id=id,
        start=start,
        end=end,
        stage=max(stretches, key=lambda stretch: stretch.end - stretch.start).stage,
        **{field: said[field] for field in ("title", "theme", "pressure_level")},
        goals=(said["goal"],),
        pressures=(said["pressure"],),
        milestone_ids=tuple(m.id for m in draft.milestones if start <= m.date <= end),
    )


def reaches_birth(draft: Draft, _: StepContext) -> bool:
    """Whether the periods go all the way back."""
    return draft.periods[0].start <= draft.profile.birth_date
