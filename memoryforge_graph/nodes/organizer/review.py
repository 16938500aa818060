"""Pause for the plan to be edited, and go on once the edits hold together."""

from langgraph.types import interrupt

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.plan import plan_of, with_plan
from memoryforge_graph.life.plan_checks import plan_faults
from memoryforge_graph.life.revision import revised
from memoryforge_graph.nodes.finish import Written, life_of
from memoryforge_graph.nodes.kit import Kit, Update, replacing


def review_plan(state: Written, kit: Kit) -> Update:
    """Interrupt with the plan. Faulty edits bring another interrupt, with the reasons."""
    old, faults = state.draft(), list[str]()
    while True:
        answer = interrupt({"plan": plan_of(old), "faults": faults})
        try:
            new = revised(old, with_plan(old, _plan_in(answer)))
        except InputError as error:
            faults = [str(error)]
            continue
        if not (faults := faults_of(new, state, kit)):
            return replacing(new)


def faults_of(new: Draft, state: Written, kit: Kit) -> list[str]:
    """One sentence for each thing in `new`, the state's draft as edited, that cannot be."""
    found = check(life_of(state.model_copy(update=dict(new) | {"memories": ()}), kit))
    errors = [(f.record, f.message) for f in found if f.severity == "error"]
    faults = [*plan_faults(state.draft(), new, state.brief), *errors]
    return [f"{record}: {message}." for record, message in dict.fromkeys(faults)]


def _plan_in(answer: object) -> object:
    return answer.get("plan", answer) if isinstance(answer, dict) else answer
