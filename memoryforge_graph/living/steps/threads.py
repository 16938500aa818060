"""Every few days one of the life's threads goes on, and the writer tells of it."""

from datetime import time

from memoryforge_graph.life.lived_records import ROUTINE
from memoryforge_graph.life.lookup.company import closest
from memoryforge_graph.life.lookup.details import details_of
from memoryforge_graph.life.memory_edits import every_memory, in_order, recallable
from memoryforge_graph.life.records import Thread
from memoryforge_graph.living.diary import FORTNIGHT, Diary, ThreadTurn
from memoryforge_graph.living.steps.reply_checks import keeps_to_the_living
from memoryforge_graph.living.steps.residents import Resident
from memoryforge_graph.models.schemas import TEXT, number
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext
from memoryforge_graph.nodes.writer.assignment import (
    Overview,
    SimulatorInput,
    TimelineEntry,
    assignment_of,
    overview_of,
)
from memoryforge_graph.nodes.writer.writing import TODAY, write
from memoryforge_graph.planning.slots import Slot

_DAYS_BETWEEN_TURNS, _USUAL_IMPORTANCE = 3, 6
# So that a prompt does not grow with the years, it has only the last of what days have added.
_LATEST_LIVED, _LATEST_DETAILS, _DETAILS_FOR_A_DAY = 30, 200, 30


def thread_of_the_day(me: Resident) -> Thread | None:
    """The thread whose turn it is today, if any's is. It keeps the turn for a week or so."""
    turn, rest = divmod(me.living.days, _DAYS_BETWEEN_TURNS)
    threads = sorted(me.draft.threads, key=lambda thread: _last_planned(thread, me), reverse=True)
    return threads[turn // 2 % len(threads)] if threads and not rest else None


def _last_planned(thread: Thread, me: Resident) -> int:
    days = (m.date.toordinal() for m in me.draft.milestones if thread.id in m.thread_ids)
    return max(days, default=0)


def overview_for(me: Resident) -> Overview:
    """The life as it was forged, and the latest of its lived days."""
    kept = [m for m in recallable(me.life) if m.source != ROUTINE]
    lived = in_order(
        m for m in kept if m.source and (m.thread_ids or (me.day - m.end).days < FORTNIGHT)
    )
    memories = (*(memory for memory in kept if not memory.source), *lived[-_LATEST_LIVED:])
    doubted = {memory.id for memory in every_memory(me.life) if memory.doubt}
    sound = [detail for detail in me.life.details if detail.memory_id not in doubted]
    return overview_of(
        SimulatorInput.model_construct(
            **dict(me.draft), memories=memories, details=tuple(sound[-_LATEST_DETAILS:])
        )
    )


def context_for(me: Resident, context: StepContext) -> dict[str, object]:
    """What a large model is told before it plans a day: people, threads and the last days."""
    if context.window.is_small:
        return {"life": None}
    overview = overview_for(me)
    lately = (line for line in overview.timeline if (me.day - line.end).days < FORTNIGHT)
    plans = [memory for memory in me.living.observations if memory.source == ROUTINE]
    return {
        "life": me.draft,
        "people": KeepFirst(closest(me.draft, me.day)),
        "threads": [(thread, so_far(thread, overview, 2)) for thread in me.draft.threads],
        "details": KeepLast(overview.details[-_DETAILS_FOR_A_DAY:]),
        "lately": KeepLast(line for line in lately if line.start == line.end),
        "last_plans": plans[-2:],
    }


def so_far(thread: Thread, overview: Overview, most: int) -> list[TimelineEntry]:
    """The last things that happened in `thread`."""
    return [line for line in overview.timeline if thread.id in line.thread_ids][-most:]


def tell_turn(
    turn: ThreadTurn, clock: time, me: Resident, diary: Diary, context: StepContext
) -> Diary:
    """The diary with the memory of the turn, its details, and the mood that it leaves."""
    around = (person for person in me.draft.people if person.around_on(me.day))
    slot = Slot(
        id=TODAY,
        kind="event",
        period_id=me.life.periods[-1].id,
        start=me.day,
        end=me.day,
        people=tuple(person.id for person in around if person.is_named_in(turn.text)),
        importance=_USUAL_IMPORTANCE,
        thread_ids=(turn.thread_id,),
        premise=turn.text,
    )
    overview = overview_for(me)
    also = {"feeling": TEXT, "importance": number(1, 10)}
    # A large model may speak of the dead and mean it. A small one brings them back.
    checks = [keeps_to_the_living(me)] if context.window.is_small else []
    [told] = write([assignment_of(slot, overview)], context, overview, also, checks)
    kept = told.memory.model_dump(include={"people", "thread_ids", "topics"})
    rated = told.reply.importance
    diary = me.writes(
        diary, told.memory.text, clock=clock, source="world", importance=rated, **kept
    )
    diary = diary.but(details=(*diary.details, *details_of(diary.written[-1], told.details)))
    return me.absorbs(diary, "mood", told.reply.feeling, diary.written[-1:])
