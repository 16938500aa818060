"""Pause for the plan to be edited, and go on once the edits hold together."""

from langgraph.types import interrupt

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.nodes.finish import FinishInput, life_of
from memoryforge_graph.nodes.step_context import StepContext, Update, replace_records
from memoryforge_graph.planning.edits.checks import plan_faults
from memoryforge_graph.planning.edits.plan_file import plan_of, with_plan
from memoryforge_graph.planning.edits.revision import revised


def review_plan(state: FinishInput, context: StepContext) -> Update:
    """Interrupt with the plan. Faulty edits bring another interrupt, with the reasons."""
    old, faults = state.draft(), list[str]()
    while True:
        answer = interrupt({"plan": plan_of(old), "faults": faults})
        try:
            new = revised(old, with_plan(old, _plan_in(answer)))
        except InputError as error:
            faults = [str(error)]
            continue
        if not (faults := faults_of(new, state, context)):
            return replace_records(new)


def faults_of(new: Draft, state: FinishInput, context: StepContext) -> list[str]:
    """One sentence for each thing in `new`, the state's draft as edited, that cannot be."""
    found = check(life_of(state.model_copy(update=dict(new) | {"memories": ()}), context))
    errors = [(f.record, f.message) for f in found if f.severity == "error"]
    faults = [*plan_faults(state.draft(), new, state.brief), *errors]
    return [f"{record}: {message}." for record, message in dict.fromkeys(faults)]


def _plan_in(answer: object) -> object:
    return answer.get("plan", answer) if isinstance(answer, dict) else answer
