"""Choose which days of a life are its milestones. This step calls no model.

To change how milestones are chosen, start at `place_milestones` below. They have four sources:

- The brief's events, and the days on which its pastimes and other facts began.
- Occasions, such as a wedding, a move or a death. `planning/milestones.py` dates and ranks them.
- The turning points of the threads, which `threads.py` plans with the template
  `prompts/synthesis/organizer/plan_threads.jinja`.
- Recent turning points, added until there are enough to play as episodes.

How many there are is set by `Size` in `life/inputs.py`. What happens in each is written by
`write_milestones.py`, with the template `write_milestones.jinja` (`write_milestone.jinja` in a
small window).
"""

from collections.abc import Sequence

from memoryforge_graph.life.lookup.occasions import OCCASIONS
from memoryforge_graph.life.records import Milestone
from memoryforge_graph.nodes.context.plan_input import PlanInput
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning import milestones as dating
from memoryforge_graph.planning.milestones import ThreadTurnDay
from memoryforge_graph.planning.staging import can_be_staged, episode_window


class PlaceMilestonesInput(PlanInput):
    """A plan with its threads, and the dates of their turning points."""

    thread_turns: tuple[ThreadTurnDay, ...] = ()


def place_milestones(state: PlaceMilestonesInput, context: StepContext) -> Update:
    """Choose and date the milestones. Their stories are left blank."""
    small, size = context.window.is_small, context.size
    milestones = list(state.shared_facts.milestones if state.shared_facts else ())
    # With this option, only the recent days on which episodes are played remain.
    if context.options.without != "milestones":
        milestones += _from_the_brief(state, context)
        extra_occasions = size.occasions if small else 2 * max(1, size.occasions)
        milestones = dating.select_milestones(
            state, milestones, state.thread_turns, extra_occasions
        )
    if small:  # A large model chooses who was there itself.
        milestones = dating.with_company(state, milestones, context.rng)
    milestones += _added_for_episodes(milestones, state, context)
    return {"milestones": dating.number_milestones(state, milestones)}


def _from_the_brief(state: PlanInput, context: StepContext) -> list[Milestone]:
    """The brief's events, and the day on which each of its pastimes and other facts began."""
    events = [m for event in state.canon.events for m in dating.event_milestones(event, state)]
    facts = (f for f in state.facts if not f.withheld and f.kind in ("hobby", "other"))
    return events + [dating.origin_of(fact, state, context.rng) for fact in facts]


def _added_for_episodes(
    milestones: Sequence[Milestone], state: PlanInput, context: StepContext
) -> list[Milestone]:
    """Recent turning points, one for each episode that `milestones` cannot supply."""
    small, rng = context.window.is_small, context.rng
    since = episode_window(state.profile.birth_date, state.as_of, context.options.episode_years)
    recent = (m for m in milestones if m.date >= since and not m.same_as)
    # A large model adds people later, but to a death or a birth maybe nobody who can speak.
    playable = sum(
        can_be_staged(m, state.people, since) or not (small or m.type in OCCASIONS) for m in recent
    )
    added = list(dating.recent_turns(state, context.size.episodes - playable, since, rng))
    return dating.with_company(state, added, rng) if small else added
