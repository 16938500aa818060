"""Plan periods backward from today."""

from datetime import date

from memoryforge_graph.life.calendar import DAY, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.moment import turnings
from memoryforge_graph.life.partition import period_count, possible_starts, within
from memoryforge_graph.life.records import Period
from memoryforge_graph.models.shapes import TEXT, number, one_of
from memoryforge_graph.nodes.doubts import differs_from
from memoryforge_graph.nodes.kit import Foremost, Kit, Update

_FIELDS = {
    **dict.fromkeys(("title", "theme", "goal", "pressure"), TEXT),
    "pressure_level": number(1, 3),
}


def plan_period(draft: Draft, kit: Kit) -> Update:
    """The period before the earliest one so far. Its end is fixed; the model picks its start."""
    count = period_count(age_on(draft.profile.birth_date, draft.as_of), kit.size.periods)
    choices = possible_starts(draft.world.skeleton, draft.milestones, count)
    position = len(choices) - len(draft.periods)
    starts = choices[position - 1]
    end = draft.periods[0].start - DAY if draft.periods else draft.as_of
    lived = [m for m in draft.milestones if starts[0] <= m.date <= end]
    prompt = kit.render(
        "plan_period",
        draft=draft,
        stretches=Foremost(within(draft.world.skeleton, starts[0], end)),
        turnings=Foremost(turnings(draft, starts[0], end) if kit.window.is_small else ()),
        milestones=Foremost(() if kit.window.is_small else lived),
        later=next(iter(draft.periods), None),
        starts=starts if len(starts) > 1 else (),
        tone=kit.options.tone,
    )
    fields = ({"start": one_of(map(str, starts))} if len(starts) > 1 else {}) | _FIELDS
    titles = (period.title for period in draft.periods)
    reply = kit.model.ask(prompt, fields, {"title": [differs_from(titles, 0.9)]})
    start = date.fromisoformat(reply["start"]) if "start" in reply else starts[0]
    stretches = within(draft.world.skeleton, start, end)
    period = Period(
        id=f"period-{position}",
        start=start,
        end=end,
        stage=max(stretches, key=lambda stretch: stretch.end - stretch.start).stage,
        **{field: reply[field] for field in ("title", "theme", "pressure_level")},
        goals=(reply["goal"],),
        pressures=(reply["pressure"],),
        milestone_ids=tuple(m.id for m in draft.milestones if start <= m.date <= end),
    )
    return {"periods": [period]}


def reaches_birth(draft: Draft, _: Kit) -> bool:
    """Whether the periods go all the way back."""
    return draft.periods[0].start <= draft.profile.birth_date
