"""Find what a correction touches: by dates in code, and by meaning with the model."""

from collections.abc import Iterable, Iterator

from memoryforge_graph.editing.attendance import fitted
from memoryforge_graph.editing.plan_corrections import corrected, replacements_of
from memoryforge_graph.editing.steps.reading import Corrected
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.records import Memory, Person
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.nodes.audit import AuditTask, claim_of, in_batches
from memoryforge_graph.nodes.mentions import mentioned
from memoryforge_graph.nodes.organizer.review import faults_of
from memoryforge_graph.nodes.step_context import StepContext, Update, replace_records
from memoryforge_graph.planning.edits.renaming import renamed, texts_in
from memoryforge_graph.planning.edits.revision import with_known_links

_NEAREST = 6


def apply_correction(state: Corrected, context: StepContext) -> Update:
    """Change the plan, carry new names into the memories, and mark those that no longer fit."""
    assert state.edit
    old, edit = state.draft(), state.edit
    new = corrected(old, edit, context.rng)
    if faults := faults_of(new, state, context):
        raise ImpossibleError(f"That cannot be true of this life. {' '.join(faults)}")
    swaps = replacements_of(edit, old, new)
    written = {milestone.id for milestone in new.milestones if milestone.outcome}
    undone = {m.id for m in old.milestones} - {m.id for m in new.milestones}
    memories, stale = [], []
    for memory in (with_known_links(renamed(m, swaps), new) for m in state.memories):
        if memory.milestone_id in undone and edit.change == "does not exist":
            continue
        kept = fitted(memory, old, new) if memory.milestone_id in (None, *written) else None
        memories.append(kept or memory)
        stale += [] if kept else [memory.id]
    life = state.life
    if life.living:
        life = life.model_copy(update={"living": renamed(life.living, swaps)})
    details = [renamed(detail, swaps) for detail in state.details]
    return replace_records(new, memories) | {"stale": stale, "life": life, "details": details}


def each_suspect(state: Corrected, context: StepContext) -> Iterator[AuditTask]:
    """The memories that speak of the person concerned, and others for a free fact.

    A large model then reads them all, and a small one the nearest.
    """
    assert state.edit
    edit, birth = state.edit, state.profile.birth_date
    if edit.change == "name":
        return
    memories = [memory for memory in state.memories if memory.id not in state.stale]
    dated = edit.change not in ("job", "event", "other", "does not exist")

    def is_settled(memory: Memory) -> bool:
        """Code has settled who can be present at a day or in a habit, and what a death follows."""
        before_death = edit.change == "death" and edit.day and memory.end < edit.day
        present = dated and edit.subject in memory.people
        return memory.kind != "period" and bool(present or before_death)

    def speaks_of(memory: Memory, person: Person) -> bool:
        named = any(map(person.is_named_in, texts_in(memory)))
        return named or (person.role == "parent" and person in mentioned(memory.text, state.people))

    suspects = {
        memory.id
        for person in state.people
        if person.id == edit.subject
        for memory in memories
        if not is_settled(memory) and speaks_of(memory, person)
    }
    if not (dated or context.window.is_small):
        suspects = {memory.id for memory in memories}
    elif not dated and memories:
        index = context.index(tuple(map(Entry.of, memories)), birth, state.as_of, state.language)
        suspects |= {memories[position].id for position in index.nearest(edit.text, _NEAREST)}
    yield from _suspects(state, (memory for memory in memories if memory.id in suspects), context)


def each_retold(state: Corrected, context: StepContext) -> Iterator[AuditTask]:
    """The memories that went against the correction, as they are told now."""
    doubted = {doubt.id for doubt in state.doubts if doubt.contradicts}
    return _suspects(state, (memory for memory in state.memories if memory.id in doubted), context)


def _suspects(
    state: Corrected, memories: Iterable[Memory], context: StepContext
) -> Iterator[AuditTask]:
    """The correction as the one known line, with who is who for those whom the claims name."""
    details, in_full = state.all_details(), not context.window.is_small
    claims = [claim_of(memory, details, in_full) for memory in memories]
    for batch in in_batches(claims, context):
        text = " ".join(claim.text for claim in batch)
        named = (person for person in state.people if person.is_named_in(text))
        ties = "".join(f"; {person.given_name} is my {person.relation}" for person in named)
        known = f"About me ({state.profile.given_name}{ties}): {state.correction}"
        yield AuditTask(claims=batch, known=(known,))
