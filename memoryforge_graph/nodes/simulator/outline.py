"""Give each slot (a memory still to be written) its premise, oldest period first.

An outline fixes what other memories must agree with, so that all can be written in parallel.
"""

from memoryforge_graph.life.lookup.moment import state_on
from memoryforge_graph.life.records import Period
from memoryforge_graph.nodes.simulator.outline_large_window import outline_periods
from memoryforge_graph.nodes.simulator.outline_small_window import outline_slots
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.nodes.writer.assignment import SimulatorInput

_TOKENS_PER_SLOT, _MAX_SLOTS_IF_SMALL = 110, 8


def outline_period(draft: SimulatorInput, context: StepContext) -> Update:
    """Outline the next habits and events. A period that is done gets its `state` at its end."""
    periods = [period for period in draft.periods if not period.state]
    if context.window.is_small:
        waiting = draft.slots_to_outline(periods[0])
        slots, outlook = outline_slots(waiting[:_MAX_SLOTS_IF_SMALL], periods[0], draft, context)
        outlooks = {periods[0].id: outlook} if len(slots) == len(waiting) else {}
    else:
        slots, outlooks = outline_periods(
            _fitting_one_call(periods, draft, context), draft, context
        )
    done = [
        period.model_copy(update={"state": state_on(draft, period.end, outlooks[period.id])})
        for period in periods
        if period.id in outlooks
    ]
    return {"slots": slots, "periods": done}


def all_outlined(draft: SimulatorInput, _: StepContext) -> bool:
    """Whether every period has been outlined."""
    return all(period.state for period in draft.periods)


def _fitting_one_call(
    periods: list[Period], draft: SimulatorInput, context: StepContext
) -> list[Period]:
    """The first periods whose outlines fit in one reply, and at least one."""
    room, batch = context.window.items_a_call(_TOKENS_PER_SLOT), list[Period]()
    for period in periods:
        room -= 1 + len(draft.slots_to_outline(period))
        if room < 0 and batch:
            break
        batch.append(period)
    return batch
