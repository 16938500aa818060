"""Read the memories against the plan, the details and each other, and rewrite those that fail."""

from collections.abc import Iterator, Sequence

from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.life.lookup.details import relevant_details
from memoryforge_graph.life.records import Detail, Memory, Record
from memoryforge_graph.nodes.claims import Claim, find_conflicts
from memoryforge_graph.nodes.finish import FinishInput, ProseWarning, life_of
from memoryforge_graph.nodes.mentions import mentioned
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.nodes.writer.assignment import assignment_of, overview_of, slot_of
from memoryforge_graph.nodes.writer.writing import WritingTask, tasks_for
from memoryforge_graph.planning.canon.statements import STRUCTURAL
from memoryforge_graph.text.prose_checks import reflects
from memoryforge_graph.text.words import rough_tokens, stems

# The claims of one call take this share of its prompt. What is known takes the rest.
_CLAIMS_SHARE, _TOKENS_A_VERDICT = 0.15, 100
_MOST_FACTS = 3


class AuditTask(Record):
    """Some memories as claims, and the lines that they must agree with."""

    claims: tuple[Claim, ...]
    known: tuple[str, ...]


def each_audit(state: FinishInput, context: StepContext) -> Iterator[AuditTask]:
    """All the memories. A small model reads only those on which something known has a bearing."""
    return _audits(state.memories, state, context)


def each_second_audit(state: FinishInput, context: StepContext) -> Iterator[AuditTask]:
    """The memories that failed, as they are told now."""
    failed = {doubt.id for doubt in state.doubts if doubt.contradicts}
    return _audits([memory for memory in state.memories if memory.id in failed], state, context)


def audit_memories(task: AuditTask, context: StepContext) -> Update:
    """A verdict on each claim."""
    found = find_conflicts(task.claims, task.known, context.model, context.prompts)
    reasons = {c.id: " ".join(f.reason for f in found if f.claim_id == c.id) for c in task.claims}
    return {
        "doubts": [
            ProseWarning(id=id, contradicts=bool(why), reason=why) for id, why in reasons.items()
        ]
    }


def each_rewrite(state: FinishInput, context: StepContext) -> Iterator[WritingTask]:
    """The memories that the audit or the checks find at fault, each with the reasons."""
    faults = [(doubt.id, doubt.reason) for doubt in state.doubts if doubt.contradicts]
    faults += [(f.record, f"It {f.message}.") for f in check(life_of(state, context))]
    slots, overview = {slot.id: slot for slot in state.slots}, overview_of(state)
    assignments = []
    for memory in state.memories:
        if reasons := tuple(reason for id, reason in faults if id == memory.id):
            # A large model lists the details afresh, since one of them may be the fault.
            details = slots[memory.id].details if context.window.is_small else ()
            slot = slot_of(memory).model_copy(
                update={"premise": slots[memory.id].premise, "details": details}
            )
            told = claim_of(memory.model_copy(update={"turns": ()}), overview.details, True).text
            again = {"turned_down": told, "faults": reasons, "played": memory.turns}
            assignments.append(assignment_of(slot, overview).model_copy(update=again))
    return tasks_for(assignments, overview, context)


def claim_of(memory: Memory, details: Sequence[Detail], in_full: bool) -> Claim:
    """What a memory says. In full, that is its scene, its details and its hindsight too."""
    if not in_full:
        return Claim(
            id=memory.id, when=span_words(memory.start.year, memory.end.year), text=memory.text
        )
    parts = [memory.text, *(f"[{turn.speaker}: {turn.text}]" for turn in memory.turns)]
    parts += [f"[{detail.text}]" for detail in details if detail.memory_id == memory.id]
    parts += [f"[Looking back today: {memory.hindsight}]"] if memory.hindsight else []
    when = str(memory.start) if memory.start == memory.end else f"{memory.start} to {memory.end}"
    return Claim(id=memory.id, when=when, text=" ".join(parts))


def in_batches(claims: Sequence[Claim], context: StepContext) -> Iterator[tuple[Claim, ...]]:
    """As many claims as one call reads, or one at a time in a small window."""
    room = 0 if context.window.is_small else context.window.prompt_tokens * _CLAIMS_SHARE
    batch: list[Claim] = []
    for claim in claims:
        is_full = len(batch) == context.window.items_a_call(_TOKENS_A_VERDICT)
        if is_full or (batch and sum(rough_tokens(one.text) for one in (*batch, claim)) > room):
            yield tuple(batch)
            batch = []
        batch.append(claim)
    if batch:
        yield tuple(batch)


def _audits(
    memories: Sequence[Memory], state: FinishInput, context: StepContext
) -> Iterator[AuditTask]:
    details, in_full = state.all_details(), not context.window.is_small
    claims = {memory.id: claim_of(memory, details, in_full) for memory in state.memories}
    is_first_reading = not state.doubts
    if not in_full:
        for memory in memories:
            known = bearing_on(memory, state, details, context)
            if known or not is_first_reading:
                yield AuditTask(claims=(claims[memory.id],), known=(known,) if known else ())
        return
    plan = context.prompts.render("_known", draft=state.draft()).user.splitlines()
    plan += context.lore.core
    told = {memory.id: claim_of(memory, (), in_full) for memory in state.memories}
    # A period's memory tells of all its years, so it is read after the days within them.
    order = [m.id for m in sorted(state.memories, key=lambda m: (m.end, m.kind == "period"))]
    wanted = {memory.id for memory in memories}
    for batch in in_batches([claims[id] for id in order if id in wanted], context):
        # Of two memories that disagree, only the later is found at fault, and so rewritten.
        ids, at = {claim.id for claim in batch}, order.index(batch[0].id)
        places = range(at if is_first_reading else len(order))
        others = [
            order[p] for p in sorted(places, key=lambda p: abs(p - at)) if order[p] not in ids
        ]
        # A long life's furthest memories do not fit, so their details go first.
        lines = [
            f"(by {d.date.year}) {d.text}" for id in others for d in details if d.memory_id == id
        ]
        lines += [f"({told[id].when}) {told[id].text}" for id in others]
        yield AuditTask(claims=batch, known=(*plan, *lines))


def bearing_on(
    memory: Memory, state: Draft, details: Sequence[Detail], context: StepContext
) -> str:
    """In one line: the dead whom it names, and the facts and the detail whose words it has."""
    text, day = memory.text, memory.end
    others = [detail for detail in details if detail.memory_id != memory.id]
    named = mentioned(text, [person for person in state.people if person.met <= day])
    # Code holds the people and the path, and a premise is made from them.
    free = (fact for fact in state.facts if not (fact.withheld or fact.kind in STRUCTURAL))
    facts = (fact.wording for fact in free if (fact.since or day) <= day)
    touched = [fact for fact in facts if stems(fact) and reflects(text, fact)]
    most = 0 if context.options.detail == "quick" else _MOST_FACTS
    return context.prompts.render(
        "_bearing",
        dead=[p for p in named if p.death_date and p.death_date < memory.start],
        facts=touched[:most],
        details=[detail.text for detail in relevant_details(text, others, day, 1)],
    ).user
