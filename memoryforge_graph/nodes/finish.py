"""Write episodes back to the state, and hand the life over."""

import uuid

from pydantic import Field

from memoryforge_graph._version import VERSION
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.life import FORMAT_VERSION, Life
from memoryforge_graph.life.provenance import Provenance, Usage
from memoryforge_graph.life.records import Finding, Record
from memoryforge_graph.nodes.simulator.episode import Aftermath
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.nodes.writer.assignment import SimulatorInput
from memoryforge_graph.planning.canon.records import Canon

STAGES = ("context", "organizer", "simulator", "finish")


class ProseWarning(Record):
    """Whether the memory with this id goes against what is known, and why."""

    id: str
    contradicts: bool
    reason: str = ""


class FinishInput(SimulatorInput):
    """The whole state of a run."""

    brief: Brief
    seed: int
    aftermaths: tuple[Aftermath, ...] = ()
    canon: Canon = Canon()
    doubts: tuple[ProseWarning, ...] = ()
    unmended: tuple[Finding, ...] = ()
    usage: dict[str, Usage] = Field(default_factory=dict)


def write_back(state: FinishInput, _: StepContext) -> Update:
    """Carry each episode's aftermath, in date order, into its period's state and its person."""
    aftermaths = {aftermath.id: aftermath for aftermath in state.aftermaths}
    periods = {period.id: period for period in state.periods}
    people = {person.id: person for person in state.people}
    for memory in (memory for memory in state.memories if memory.id in aftermaths):
        after, period = aftermaths[memory.id], periods[memory.period_id]
        changed = period.state and period.state.model_copy(update={"outlook": after.outlook})
        periods[period.id] = period.model_copy(update={"state": changed})
        people[after.person_id] = people[after.person_id].model_copy(
            update={"standing": after.standing}
        )
    return {"periods": list(periods.values()), "people": list(people.values())}


def finish(state: FinishInput, context: StepContext) -> Update:
    """The life, carrying whatever the judge, the audit and the checks still doubt."""
    life = life_of(state, context)
    doubted = (
        Finding(severity="warning", code="contradiction", record=doubt.id, message=doubt.reason)
        for doubt in state.doubts
        if doubt.contradicts
    )
    warnings = (*check(life), *state.canon.unused, *state.unmended, *doubted)
    return {"life": life.model_copy(update={"warnings": warnings})}


def life_of(state: FinishInput, context: StepContext) -> Life:
    """The state as a life, with a new id and no warnings."""
    written = {memory.id for memory in state.memories}
    return Life(
        format_version=FORMAT_VERSION,
        id=str(uuid.uuid4()),
        synthetic=True,
        origin="forged",
        brief=state.brief.text,
        brief_date=state.as_of,
        brief_age=age_on(state.profile.birth_date, state.as_of),
        memories=tuple(sorted(state.memories, key=lambda m: (m.start, m.kind != "period", m.id))),
        details=tuple(detail for detail in state.all_details() if detail.memory_id in written),
        provenance=Provenance(
            version=VERSION,
            model=context.model_name,
            seed=state.seed,
            options=context.options.model_dump(mode="json", exclude={"seed"}),
            usage={stage: state.usage.get(stage, Usage()) for stage in STAGES},
        ),
        **{name: getattr(state, name) for name in Draft.model_fields},
    )
