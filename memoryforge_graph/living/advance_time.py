"""Move a life's `as_of` forward, and let its old days go."""

from datetime import date

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.editing.plan_corrections import free_id
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import DAYS
from memoryforge_graph.life.lookup.moment import state_on
from memoryforge_graph.life.memory_edits import RECALLABLE_FOR, citations
from memoryforge_graph.life.records import Memory

_NEW_HABITS_KEPT_UP = 3


def moved_to(life: Life, day: date) -> Life:
    """The life on a later day, with its job, home and habits kept up and nothing remembered."""
    if day <= life.as_of:
        return life
    draft = draft_of(life)
    *earlier, last = draft.periods
    if last.start <= life.brief_date or last.summary:  # A period that has been told is over.
        start, id = life.as_of + DAY, free_id("period", draft.periods)
        earlier.append(last)
        fresh = {"id": id, "title": f"From {start}", "start": start, "summary": ""}
        last = last.model_copy(update=fresh | {"milestone_ids": ()})
    *past, now = draft.world.skeleton
    world = draft.world.model_copy(
        update={"skeleton": (*past, now.model_copy(update={"end": day}))}
    )
    state = state_on(draft, day, last.state.outlook if last.state else "")
    going = {habit.id for habit in habits_of(life)}
    return life.model_copy(
        update={
            "as_of": day,
            "world": world,
            "periods": (*earlier, last.model_copy(update={"end": day, "state": state})),
            "memories": tuple(
                m.model_copy(update={"end": day}) if m.id in going else m for m in life.memories
            ),
        }
    )


def habits_of(life: Life) -> list[Memory]:
    """The habits that go on. A new one takes the place of the oldest of those formed since."""
    current = [m for m in life.memories if m.kind == "habit" and m.end == life.as_of]
    formed = [habit for habit in current if habit.source == DAYS]
    return [habit for habit in current if habit.source != DAYS] + formed[-_NEW_HABITS_KEPT_UP:]


def without_old_days(life: Life) -> Life:
    """The life without its old moods, and without the old observations that nothing cites."""
    if not (living := life.living):
        return life
    lasting = tuple(
        change
        for change in living.absorptions
        if change.aspect != "mood" or life.as_of - change.date < RECALLABLE_FOR
    )
    living = living.model_copy(update={"absorptions": lasting})
    cited = {id for _, id in citations(life.model_copy(update={"living": living}))}
    kept = tuple(
        o for o in living.observations if life.as_of - o.end < RECALLABLE_FOR or o.id in cited
    )
    return life.model_copy(update={"living": living.model_copy(update={"observations": kept})})
