"""Give each slot of a round its premise, and drop those that retell a memory."""

from collections.abc import Sequence
from random import Random
from typing import Any

from memoryforge_graph.editing.deepening.context import Cue, Round, RoundContext
from memoryforge_graph.editing.deepening.slots import open_days, period_of
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.records import Period
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import YES_OR_NO
from memoryforge_graph.nodes.finish import ProseWarning
from memoryforge_graph.nodes.reply_checks import is_chaste, knows_only
from memoryforge_graph.nodes.simulator import outline_large_window as large
from memoryforge_graph.nodes.simulator.outline_small_window import outline_slots
from memoryforge_graph.nodes.step_context import KeepFirst, Update
from memoryforge_graph.nodes.writer.assignment import SimulatorInput, slot_of
from memoryforge_graph.planning.slots import Slot

_COMPARED, _COMPARED_IF_SMALL, _SHOWN_IF_SMALL = 3, 1, 3
_MOST_CHARACTERS = 500


def outline_new_memories(state: Round, context: RoundContext) -> Update:
    """The slots with their premises. A large model also settles their dates and people."""
    outline = _in_a_small_window if context.window.is_small else _in_a_large_window
    return {"slots": outline(state, context)}


def drop_retellings(state: Round, context: RoundContext) -> Update:
    """The model reads each premise beside the memories and earlier premises nearest in meaning."""
    so_far, is_small = context.so_far, context.window.is_small
    texts = [*(memory.text for memory in so_far.memories), *(s.premise for s in state.slots)]
    orders = so_far.by_meaning([slot.premise for slot in state.slots], texts)
    pairs = {}
    for at, (slot, order) in enumerate(zip(state.slots, orders, strict=True), len(so_far.memories)):
        earlier = [other for other in order if other < at]
        if nearest := earlier[: _COMPARED_IF_SMALL if is_small else _COMPARED]:
            pairs[slot.id] = (slot.premise, [texts[other][:_MOST_CHARACTERS] for other in nearest])
    retold: dict[str, bool] = {}
    for batch in [[id] for id in pairs] if is_small else filter(None, [list(pairs)]):
        prompt = context.render("find_retellings", pairs={id: pairs[id] for id in batch})
        schemas = dict.fromkeys(batch, YES_OR_NO)
        retold |= context.model.ask_each(prompt, bool, schemas, creative=False)
    return {"doubts": [ProseWarning(id=id, contradicts=True) for id in retold if retold[id]]}


def _in_a_small_window(state: Round, context: RoundContext) -> list[Slot]:
    """As in forging. The memories nearest to each subject are shown as premises not to repeat."""
    so_far = context.so_far
    told = [
        slot_of(memory).model_copy(
            update={"topic": slot.topic, "topics": slot.topics, "milestone_id": None}
            | {"premise": (memory.title or memory.text)[: _MOST_CHARACTERS // 3]}
        )
        for slot in {slot.topic: slot for slot in state.slots}.values()
        for memory in so_far.nearest(slot.topic, _SHOWN_IF_SMALL if state.about else 1)
    ]
    draft = SimulatorInput(**dict(so_far.draft), slots=(*told, *state.slots))
    outlined: list[Slot] = []
    # There are several periods only if the window has shrunk since the slots were chosen.
    for period in draft.periods:
        if own := [slot for slot in state.slots if slot.period_id == period.id]:
            outlined += outline_slots(own, period, draft, context)[0]
    return outlined


def _in_a_large_window(state: Round, context: RoundContext) -> list[Slot]:
    draft = context.so_far.draft
    cues = [Cue(slot.topic, None if state.about else slot.start) for slot in state.slots]
    overview = context.so_far.overview(list(dict.fromkeys(cues)))
    first, last = open_days(context.so_far.life)

    def room_for(slot: Slot) -> Period:
        """On a subject, the model knows best when it belongs."""
        own = period_of(draft, slot.start)
        start, end = (first, last) if state.about else (max(first, own.start), min(last, own.end))
        return own.model_copy(update={"start": start, "end": end})

    def outlined(slot: Slot, outline: Any, rng: Random) -> Slot:
        dated = large.with_dated_outline(slot, outline, room_for(slot), draft, rng)
        period = period_of(draft, dated.start)
        return dated.model_copy(update={"period_id": period.id, "end": min(dated.end, period.end)})

    def knows_no_future(slot: Slot) -> Check:
        def check(outline: Any) -> str | None:
            dated = outlined(slot, outline, Random(0))
            return knows_only(moment_of(draft, dated.start, dated.end))(dated.premise)

        return check

    prompt = context.render(
        "outline_more",
        draft=draft,
        facts=KeepFirst(fact.statement for fact in draft.facts if not fact.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        timeline=KeepFirst(overview.timeline),
        details=KeepFirst(overview.details),
        tone=context.options.tone,
        about=state.about,
        days=(first, last),
        slots=state.slots,
        moods=_moods(state.slots, context.rng),
    )
    reply: dict[str, Any] = context.model.ask_each(
        prompt,
        large.DatedHabitOutline | large.DatedEventOutline,
        {slot.id: large.dated_outline_schema(slot, room_for(slot), draft) for slot in state.slots},
        {slot.id: [knows_no_future(slot), is_chaste] for slot in state.slots},
    )
    return [outlined(slot, reply[slot.id], context.rng) for slot in state.slots]


def _moods(slots: Sequence[Slot], rng: Random) -> dict[str, str]:
    moods = rng.sample(large.MOODS, len(large.MOODS))
    return {slot.id: moods[at % len(moods)] for at, slot in enumerate(slots)}
