"""Hand a round's slots to the writer and its memories to the audit, and add those that pass."""

from collections.abc import Iterator

from memoryforge_graph.editing.deepening.context import Cue, Round, RoundContext
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.details import details_of
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.memory_edits import every_memory, in_order
from memoryforge_graph.life.records import Detail, Memory
from memoryforge_graph.nodes.audit import AuditTask, bearing_on, claim_of, in_batches
from memoryforge_graph.nodes.reply_checks import is_chaste, memory_checks
from memoryforge_graph.nodes.writer.assignment import assignment_of
from memoryforge_graph.nodes.writer.writing import WritingTask, tasks_for
from memoryforge_graph.text.prose_checks import near_duplicates

SOURCE = "deepen"


def each_new_slot(state: Round, context: RoundContext) -> Iterator[WritingTask]:
    """Tasks for the slots that retell nothing."""
    slots = [slot for slot in state.slots if slot.id not in state.dropped]
    cues = [Cue(slot.premise, slot.start) for slot in slots]
    overview = context.so_far.overview(cues, slots)
    dated = sorted(overview.timeline, key=lambda entry: entry.start)
    in_time = overview.model_copy(update={"timeline": tuple(dated)})
    return tasks_for((assignment_of(slot, in_time) for slot in slots), overview, context)


def each_new_audit(state: Round, context: RoundContext) -> Iterator[AuditTask]:
    """The new memories, with what is nearest to them from earlier and later in the life."""
    so_far, details = context.so_far, _details(state)
    if context.window.is_small:
        for memory in state.memories:
            if known := bearing_on(memory, so_far.draft, [*so_far.life.details, *details], context):
                yield AuditTask(claims=(claim_of(memory, (), False),), known=(known,))
        return
    plan = context.prompts.render("_known", draft=so_far.draft).user.splitlines()
    plan += context.lore.core
    claims = [claim_of(memory, details, True) for memory in state.memories]
    earlier: list[str] = []
    for batch in in_batches(claims, context):
        own = [memory for memory in state.memories if memory.id in {claim.id for claim in batch}]
        cues = [Cue(memory.text, memory.start) for memory in own]
        cues += [Cue(d.text) for d in details if d.memory_id in {memory.id for memory in own}]
        overview = so_far.overview(cues)
        lines = [f"(by {detail.date.year}) {detail.text}" for detail in overview.details]
        lines += [f"({one.start}) {one.text} {one.outcome}".strip() for one in overview.timeline]
        yield AuditTask(claims=batch, known=(*plan, *earlier, *lines))
        earlier += [f"({claim.when}) {claim.text}" for claim in batch]


def with_round(life: Life, state: Round, most: int) -> Life:
    """`life` with the round's sound memories, as far as that makes `most` in all."""
    memories, taken = list(life.memories), {memory.id for memory in every_memory(life)}
    for memory in state.memories:
        if len(memories) < most and memory.id not in taken | state.dropped:
            repeats = (near_duplicates(memory.text, old.text, life.language) for old in memories)
            if not (_fails_a_check(memory, life) or any(repeats)):
                memories.append(memory.model_copy(update={"source": SOURCE}))
    added = {memory.id for memory in memories} - taken
    details = [*life.details, *(d for d in _details(state) if d.memory_id in added)]
    return life.model_copy(
        update={"memories": in_order(memories)}
        | {"details": tuple(sorted(details, key=lambda detail: detail.date))}
    )


def _details(state: Round) -> list[Detail]:
    texts = {written.id: written.texts for written in state.established}
    return [d for memory in state.memories for d in details_of(memory, texts[memory.id])]


def _fails_a_check(memory: Memory, life: Life) -> bool:
    """The writer hands over a text that is still doubtful after its tries. Here it can go."""
    checks = memory_checks(moment_of(draft_of(life), memory.start, memory.end))
    return any(check(memory.text) for check in (*checks, is_chaste))
