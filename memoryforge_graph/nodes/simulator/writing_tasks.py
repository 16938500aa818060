"""Hand the outlined slots to the writer."""

from collections.abc import Iterator

from memoryforge_graph.nodes.simulator.outline_small_window import without_repeated_habits
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import SimulatorInput, assignment_of, overview_of
from memoryforge_graph.nodes.writer.writing import WritingTask, tasks_for


def each_writing_task(draft: SimulatorInput, context: StepContext) -> Iterator[WritingTask]:
    """Tasks for every slot but the episodes, which `episode.py` plays and then writes."""
    overview = overview_of(draft)
    slots = (slot for slot in without_repeated_habits(draft.slots) if slot.kind != "episode")
    return tasks_for((assignment_of(slot, overview) for slot in slots), overview, context)
