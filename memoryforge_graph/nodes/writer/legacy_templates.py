"""Support a user's own `habit`, `event` and `period_memory` templates.

The package has none by these names. If the user's prompt folder has one, it writes the memories
of that kind in place of `write_memory` or `write_memories`.
"""

from collections.abc import Sequence

from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import Assignment
from memoryforge_graph.nodes.writer.memory_reply import MemoryReply

_TEMPLATE_BY_KIND = {"habit": "habit", "event": "event", "period": "period_memory"}
_MAX_SENTENCES = 12


def has_template_for(assignment: Assignment, context: StepContext) -> bool:
    """Whether the user has a template for it. Rewrites use none, since none can show the fault."""
    name = _TEMPLATE_BY_KIND.get(assignment.slot.kind)
    return bool(name and context.prompts.is_replaced(name) and not assignment.faults)


def ask(assignment: Assignment, checks: Sequence[Check], context: StepContext) -> MemoryReply:
    """The reply to the user's template, which gets the variables that it was documented with."""
    slot = assignment.slot
    detail = next(iter(slot.details), slot.setting)
    outlined = dict(slot) | {"seed": slot.premise, "sensory_detail": detail}
    values = dict(assignment) | dict(assignment.years or ()) | {"slot": outlined, "opening": None}
    prompt = context.render(_TEMPLATE_BY_KIND[slot.kind], **values)
    if not assignment.years:
        return MemoryReply(memory=context.model.write(prompt, checks, most=_MAX_SENTENCES))
    schemas = {"memory": sentences(_MAX_SENTENCES), "summary": sentences(1)}
    return context.model.ask(prompt, MemoryReply, schemas, {"memory": checks})
