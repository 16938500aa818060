"""Write a life as the paper's memory base."""

from collections import Counter
from typing import Any

from memoryforge_graph.biography.chapters import chapters
from memoryforge_graph.formats import mpi
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Memory


def to_mpi(life: Life) -> dict[str, Any]:
    """Habits become G. Episodes become E, and so do all other memories, without turns."""
    ids = {person.id: f"P_{number:03}" for number, person in enumerate(life.people, 1)}
    ids |= {PROTAGONIST: mpi.TARGET, NARRATOR: mpi.NARRATOR}
    summaries = {milestone.id: milestone.summary for milestone in life.milestones}
    base, counts = mpi.MemoryBase(L=[]), Counter[str]()
    for number, chapter in enumerate(chapters(life), 1):
        period, id = chapter.period, f"LP{number}"
        base.L.append(
            mpi.LifePeriod(
                period_id=id,
                time_period=f"{period.start} to {period.end}",
                summary=period.summary,
                first_person_memory=" ".join(
                    m.text for m in chapter.memories if m.kind == "period"
                ),
            )
        )
        for memory in (memory for memory in chapter.memories if memory.kind != "period"):
            counts[id] += 1
            clock = f" {memory.clock:%H:%M}" if memory.clock else ""
            common_fields: dict[str, Any] = {
                "event_id": f"{id}_E{counts[id]:03}",
                "period_id": id,
                "time_period": f"from {memory.start}{clock} to {memory.end}",
                "summary": summaries.get(memory.milestone_id or "") or memory.title,
                "first_person_memory": memory.text,
                "participants": [ids.get(id, id) for id in (PROTAGONIST, *memory.people)],
            }
            if memory.kind == "habit":
                habit: dict[str, Any] = {"title": memory.title, "frequency": memory.frequency or ""}
                base.G.append(mpi.GeneralEvent(**common_fields, **habit))
            else:
                base.E.append(
                    mpi.Experience(**common_fields, interaction_turns=_interactions(memory, ids))
                )
    base.metadata = mpi.Metadata(
        total_periods=len(base.L),
        total_general_events=len(base.G),
        total_specific_experiences=len(base.E),
        persona_brief=life.brief,
    )
    return base.model_dump()


def _interactions(memory: Memory, ids: dict[str, str]) -> list[mpi.Interaction]:
    return [
        mpi.Interaction(
            turn_index=index,
            speaker_id=ids.get(turn.speaker_id, turn.speaker_id),
            action_type="narration" if turn.speaker_id == NARRATOR else "dialogue",
            content=turn.text,
            internal_thought=turn.thought or "",
        )
        for index, turn in enumerate(memory.turns)
    ]
