"""Place the milestones, then have the model say what happened at each."""

from collections.abc import Iterator

from memoryforge_graph.life.calendar import DAY
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.milestones import episode_window, plan_milestones
from memoryforge_graph.life.moment import Moment, moment_of
from memoryforge_graph.life.records import Milestone, Record, Stretch
from memoryforge_graph.life.revision import STORY
from memoryforge_graph.life.skeleton import stretch_on
from memoryforge_graph.models.shapes import TEXT, sentences, several
from memoryforge_graph.nodes.context.world import Described
from memoryforge_graph.nodes.doubts import knows_only
from memoryforge_graph.nodes.kit import Kit, Update

# The prompt's short keys, and the fields that they fill.
_FIELDS = {
    "place": ("place", TEXT),
    "named_thing": ("thing", TEXT),
    "snag": ("beats", TEXT),
    "summary": ("summary", sentences(1)),
    "motive": ("motivation", TEXT),
    "turn": ("turning_point", TEXT),
    "outcome": ("outcome", TEXT),
    "value": ("value", TEXT),
    "feelings": ("emotional_arc", several(TEXT, 2)),
    "title": ("name", TEXT),
}


class MilestoneTask(Record):
    """A placed milestone, and how things stood on its day and the day before."""

    milestone: Milestone
    moment: Moment
    before: Stretch
    facts: tuple[str, ...]


def place_milestones(draft: Described, kit: Kit) -> Update:
    """Date every milestone. A fact with no date yet becomes true at its first milestone."""
    # Without milestones, only the recent days that the scenes are played on are left.
    causal = kit.options.without != "milestones"
    milestones = plan_milestones(
        draft.facts if causal else (),
        draft.world.skeleton,
        draft.people,
        kit.rng,
        side=kit.size.side_milestones * causal,
        episodes=kit.size.episodes,
        window=episode_window(draft.profile.birth_date, draft.as_of, kit.options.episode_years),
        shared=draft.pins.milestones if draft.pins else (),
    )
    causes = {id: m.date for m in reversed(milestones) for id in m.fact_ids}
    facts = [
        fact.model_copy(update={"since": causes[fact.id]})
        for fact in draft.facts
        if fact.id in causes and fact.since != draft.profile.birth_date
    ]
    return {"milestones": milestones, "facts": facts}


def each_milestone(draft: Draft, _: Kit) -> Iterator[MilestoneTask]:
    """One task for each milestone whose story is not whole."""
    for milestone in (m for m in draft.milestones if not all(getattr(m, f) for f in STORY)):
        yield MilestoneTask(
            milestone=milestone,
            moment=moment_of(draft, milestone.date, milestone.date, milestone.people),
            before=stretch_on(draft.world.skeleton, milestone.date - DAY),
            facts=draft.wordings(milestone.fact_ids),
        )


def write_milestone(task: MilestoneTask, kit: Kit) -> Update:
    """Fill in the milestone's skeleton, around whatever its author has written."""
    given = {field: value for field, value in task.milestone if field in STORY and value}
    settled = {
        key: given[field]
        for key, (field, _) in _FIELDS.items()
        if field in given and key in ("place", "named_thing", "turn", "outcome")
    }
    reply = kit.model.ask(
        kit.render("milestone", **dict(task), settled=settled),
        {key: shape for key, (_, shape) in _FIELDS.items()},
        {key: [knows_only(task.moment)] for key in _FIELDS},
    )
    written = {field: reply[key] for key, (field, _) in _FIELDS.items()}
    written["beats"] = (written["beats"], settled.get("turn", written["turning_point"]))
    return {"milestones": [Milestone(**dict(task.milestone) | written | given)]}
