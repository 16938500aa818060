"""A user's `habit`, `event` or `period_memory` template still writes that kind of memory."""

from collections.abc import Sequence
from typing import Any

from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import Assignment

_NAMES = {"habit": "habit", "event": "event", "period": "period_memory"}
_MOST_SENTENCES = 12


def has_one_for(assignment: Assignment, context: StepContext) -> bool:
    """Whether the user's folder has a template for it. Those have no place for a fault."""
    name = _NAMES.get(assignment.slot.kind)
    return bool(name and context.prompts.is_replaced(name) and not assignment.faults)


def ask(assignment: Assignment, checks: Sequence[Check], context: StepContext) -> dict[str, Any]:
    """The reply to that template, given the variables that it was documented with."""
    slot = assignment.slot
    detail = next(iter(slot.details), slot.setting)
    outlined = dict(slot) | {"seed": slot.premise, "sensory_detail": detail}
    values = dict(assignment) | dict(assignment.years or ()) | {"slot": outlined, "opening": None}
    prompt = context.render(_NAMES[slot.kind], **values)
    if not assignment.years:
        return {"memory": context.model.write(prompt, checks, most=_MOST_SENTENCES)}
    fields = {"memory": sentences(_MOST_SENTENCES), "summary": sentences(1)}
    return context.model.ask_json(prompt, fields, {"memory": checks})
