"""Turn the memories that a correction touches back into slots, for the writer."""

from collections.abc import Iterator
from random import Random

from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, add_years
from memoryforge_graph.editing.attendance import company_on
from memoryforge_graph.editing.plan_corrections import free_id
from memoryforge_graph.editing.steps.reading import Corrected
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.life import cast_of
from memoryforge_graph.life.lived_records import Superseded
from memoryforge_graph.life.lookup.moment import state_on
from memoryforge_graph.life.memory_edits import (
    every_memory,
    with_warnings_of_the_dead,
    without_memories,
)
from memoryforge_graph.life.records import Finding, Memory, Milestone
from memoryforge_graph.nodes.finish import life_of
from memoryforge_graph.nodes.reply_checks import knows_only
from memoryforge_graph.nodes.simulator.outline_small_window import (
    Outline,
    outline_schema,
    with_outline,
)
from memoryforge_graph.nodes.step_context import StepContext, Update, replace_records
from memoryforge_graph.nodes.writer.assignment import (
    Assignment,
    assignment_of,
    overview_of,
    slot_of,
)
from memoryforge_graph.nodes.writer.writing import WritingTask, tasks_for
from memoryforge_graph.planning.edits.renaming import renamed
from memoryforge_graph.planning.edits.revision import STORY, blanked
from memoryforge_graph.planning.slots import Slot, milestone_slot, period_slot
from memoryforge_graph.planning.staging import speakers

_OF_THE_PLAN = ("career", "implausible", "brief-lacking", "brief-contradicted", "brief-unused")


def reopen(state: Corrected, context: StepContext) -> Update:
    """Take out each stale or contradicted memory, and leave a slot with its id."""
    contradicted = {doubt.id for doubt in state.doubts if doubt.contradicts}
    gone = {*state.stale, *contradicted}
    old = [memory for memory in state.memories if memory.id in gone]
    told = {memory.milestone_id: memory for memory in old}
    milestones = tuple(
        _unwritten(m, told[m.id].id in contradicted, state) if m.id in told else m
        for m in state.milestones
    )
    known = {milestone.id for milestone in state.life.milestones}
    first = add_years(state.profile.birth_date, FIRST_MEMORY_AGE)
    slots = [
        _of_milestone(milestone, told.get(milestone.id), state)
        for milestone in milestones
        if (milestone.id in told or milestone.id not in known) and milestone.date >= first
    ]
    slots += [
        _of_memory(m, state, context.rng)
        for m in old
        if m.kind != "period" and not m.milestone_id and not m.source
    ]
    whole = (period_slot(period) for period in state.periods)
    slots += [slot for slot in whole if slot.id in gone]
    periods = tuple(
        period.model_copy(update={"state": state_on(state, period.end, period.state.outlook)})
        if period.state
        else period
        for period in state.periods
    )
    draft = state.draft().model_copy(update={"milestones": milestones, "periods": periods})
    kept = [memory for memory in state.memories if memory.id not in gone]
    return replace_records(draft, kept) | {"slots": slots, "stale": sorted(gone)}


def each_unplanned_slot(state: Corrected, _: StepContext) -> Iterator[Assignment]:
    """The habits and small events, whose outline must change before they are told again."""
    overview = overview_of(state)
    slots = (slot for slot in state.slots if not (slot.milestone_id or slot.kind == "period"))
    return (assignment_of(slot, overview) for slot in slots)


def outline_again(task: Assignment, context: StepContext) -> Update:
    """An outline that fits the slot's company and the corrections."""
    slot, prompt = task.slot, context.render("outline_slot", **dict(task))
    fields = {str(slot.kind): outline_schema(slot)}
    checks = {str(slot.kind): [knows_only(task.moment)]}
    reply: dict[str, Outline] = context.model.ask_each(prompt, Outline, fields, checks)
    return {"slots": [with_outline(slot, reply[slot.kind])]}


def seed_slots(state: Corrected, _: StepContext) -> Update:
    """A milestone's slot is outlined by the milestone, which has been written again."""
    milestones = {milestone.id: milestone for milestone in state.milestones}
    return {
        "slots": [
            slot.model_copy(
                update={"premise": m.summary, "title": m.name, "people": m.people}
                | {"thread_ids": m.thread_ids}
            )
            for slot in state.slots
            if (m := milestones.get(slot.milestone_id or ""))
        ]
    }


def each_open_slot(state: Corrected, context: StepContext) -> Iterator[WritingTask]:
    """All that there is to write again, but the episodes."""
    overview = overview_of(state)
    slots = (slot for slot in state.slots if slot.kind != "episode")
    return tasks_for((assignment_of(slot, overview) for slot in slots), overview, context)


def hand_back(state: Corrected, context: StepContext) -> Update:
    """The life as corrected, with a warning for each memory that still goes against the fact."""
    made, ids = life_of(state, context), {memory.id for memory in state.memories}
    changed = {name: getattr(made, name) for name in Draft.model_fields}
    # What came after the forging was not the simulator's to write, so it is set aside instead.
    aside = [m for m in state.life.memories if m.source and m.id not in ids]
    set_aside = {memory.id for memory in aside}
    superseded = (*state.life.superseded, *(Superseded(memory=m, on=made.as_of) for m in aside))
    life = state.life.model_copy(
        update=changed
        | {"memories": made.memories, "superseded": superseded}
        | {"details": tuple(d for d in state.all_details() if d.memory_id not in set_aside)}
    )
    life = with_warnings_of_the_dead(life)
    lost = {memory.id for memory in state.life.memories} - {m.id for m in every_memory(life)}
    memories = (life := without_memories(life, lost)).memories
    untouched = {memory.id for memory in memories if memory in state.life.memories}
    still = [
        Finding(
            severity="warning",
            code="contradiction",
            record=doubt.id,
            message=f'may still go against "{state.correction}"',
        )
        for doubt in state.doubts
        if doubt.contradicts and doubt.id in ids
    ]
    standing = {"plan", "brief", *(record.id for record in (*life.facts, *life.periods))}
    earlier = [
        finding
        for finding in state.life.warnings
        if (finding.code in _OF_THE_PLAN and finding.record in standing)
        or (finding.code == "contradiction" and finding.record in untouched)
    ]
    return {"life": life.model_copy(update={"warnings": (*check(life), *earlier, *still)})}


def _unwritten(milestone: Milestone, is_contradicted: bool, state: Corrected) -> Milestone:
    """An author's own words stay, unless the correction goes against them."""
    stays = not is_contradicted and any(fact.text == milestone.summary for fact in state.facts)
    return blanked(milestone, *(field for field in STORY if not (stays and field == "summary")))


def _of_milestone(milestone: Milestone, memory: Memory | None, state: Corrected) -> Slot:
    staged = memory and memory.kind == "episode" and speakers(milestone, state.people)
    period = next(period for period in state.periods if milestone.date <= period.end)
    id = memory.id if memory else free_id("event", list(every_memory(state.life)))
    return milestone_slot(milestone, period, bool(staged)).model_copy(update={"id": id})


def _of_memory(memory: Memory, state: Corrected, rng: Random) -> Slot:
    old = state.draft().model_copy(update={"people": cast_of(state.life)})
    people = company_on(state, old, memory.people, memory.start, memory.end, rng)
    given = {person.id: person.given_name for person in (*old.people, *state.people)}
    left = (given[id] for id in memory.people if id not in people)
    came = (given[id] for id in people if id not in memory.people)
    kind = "habit" if memory.kind == "habit" else "event"
    slot = slot_of(memory).model_copy(update={"kind": kind, "people": people, "topics": ()})
    return renamed(slot, dict(zip(left, came, strict=False)))
