"""Write episodes back to the state, check the life, rewrite what fails, and hand it over."""

import uuid
from collections.abc import Iterator

from memoryforge_graph._version import VERSION
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.life import FORMAT_VERSION, Life
from memoryforge_graph.life.moment import Moment, moment_of
from memoryforge_graph.life.records import Finding, Memory, Provenance, Record, Usage
from memoryforge_graph.nodes.doubts import as_memory, differs_from
from memoryforge_graph.nodes.kit import Kit, Update
from memoryforge_graph.nodes.simulator.episode import Aftermath
from memoryforge_graph.nodes.simulator.outline import Outlined
from memoryforge_graph.planning.canon import Canon

STAGES = ("context", "organizer", "simulator", "finish")


class Spent(Record):
    """What one node's calls cost."""

    id: str
    stage: str
    usage: Usage


class Written(Outlined):
    """The whole state of a run."""

    brief: Brief
    seed: int
    aftermaths: tuple[Aftermath, ...] = ()
    canon: Canon = Canon()
    unmended: tuple[Finding, ...] = ()
    spent: tuple[Spent, ...] = ()


class RewriteTask(Record):
    """A memory, and what is wrong with it. `facts` is empty, and kept for users' templates."""

    memory: Memory
    moment: Moment
    reasons: tuple[str, ...]
    facts: tuple[str, ...] = ()
    others: tuple[str, ...]


def write_back(state: Written, _: Kit) -> Update:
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


def each_doubtful_memory(state: Written, kit: Kit) -> Iterator[RewriteTask]:
    """The memories that the checks warn of."""
    findings = check(life_of(state, kit))
    for memory in state.memories:
        reasons = [finding.message for finding in findings if finding.record == memory.id]
        if reasons:
            yield RewriteTask(
                memory=memory,
                moment=moment_of(state, memory.start, memory.end),
                reasons=tuple(reasons),
                others=tuple(other.text for other in state.memories if other != memory),
            )


def rewrite(task: RewriteTask, kit: Kit) -> Update:
    """Tell a memory again, without its fault."""
    checks = [*as_memory(task.moment), differs_from(task.others)]
    text = kit.model.write(kit.render("rewrite", **dict(task)), checks)
    return {"memories": [task.memory.model_copy(update={"text": text})]}


def finish(state: Written, kit: Kit) -> Update:
    """The life, carrying whatever the judge and the checks still doubt."""
    life = life_of(state, kit)
    return {
        "life": life.model_copy(
            update={"warnings": (*check(life), *state.canon.unused, *state.unmended)}
        )
    }


def life_of(state: Written, kit: Kit) -> Life:
    """The state as a life, with a new id and no warnings."""
    usage = {
        stage: sum((spent.usage for spent in state.spent if spent.stage == stage), Usage())
        for stage in STAGES
    }
    return Life(
        format_version=FORMAT_VERSION,
        id=str(uuid.uuid4()),
        synthetic=True,
        origin="forged",
        brief=state.brief.text,
        brief_date=state.as_of,
        brief_age=age_on(state.profile.birth_date, state.as_of),
        memories=tuple(sorted(state.memories, key=lambda m: (m.start, m.kind != "period", m.id))),
        provenance=Provenance(
            version=VERSION,
            model=kit.model_name,
            seed=state.seed,
            options=kit.options.model_dump(mode="json", exclude={"seed"}),
            usage=usage,
        ),
        **{name: getattr(state, name) for name in Draft.model_fields},
    )
