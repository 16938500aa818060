"""Hand the outlined slots to the writer."""

from collections.abc import Iterator

from memoryforge_graph.nodes.simulator.outline import worth_writing
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import Outlined, assignment_of, overview_of
from memoryforge_graph.nodes.writer.writing import WritingTask, tasks_for


def each_writing_task(draft: Outlined, context: StepContext) -> Iterator[WritingTask]:
    """Every slot but the episodes, which are played first."""
    overview = overview_of(draft)
    slots = (slot for slot in worth_writing(draft) if slot.kind != "episode")
    return tasks_for((assignment_of(slot, overview) for slot in slots), overview, context)
