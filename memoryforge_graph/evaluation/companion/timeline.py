"""Live the days that lead up to each conversation."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.life.inputs import Detail
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import ROUTINE, Living, standing_on
from memoryforge_graph.life.memory_edits import every_memory, without_user_notes
from memoryforge_graph.life.records import Memory
from memoryforge_graph.living.advance_time import moved_to
from memoryforge_graph.living.live import live
from memoryforge_graph.runs.unfinished import checkpoint_file

DAYS_APART = 21
DAYS_LIVED: dict[Detail, int] = {"quick": 1, "standard": 3, "rich": DAYS_APART}


class Stretch(NamedTuple):
    """What was `seen` up to a conversation's day, and that day's mood and doings."""

    day: date
    seen: list[Memory]
    mood: str
    doings: str


def stretches(life: Life, count: int, detail: Detail, folder: Path, lab: Lab) -> list[Stretch]:
    """Each goes on from the one before. The copies in `folder` let a stopped run continue."""
    folder.mkdir(parents=True, exist_ok=True)
    found, days = [], DAYS_LIVED[detail]
    for number in range(count):
        day, file = life.as_of + DAY * DAYS_APART, folder / f"{number}.json"
        if not file.exists():
            moved_to(without_user_notes(life), day - DAY * days).save(file)
        if checkpoint_file(file).exists() or Life.load(file).as_of < day:
            live(file, days, detail="quick", seed=lab.seed, **lab.roles.settings("writer"))
        before, life = life.as_of, Life.load(file)
        new = sorted((m for m in every_memory(life) if m.clock and m.end > before), key=_when)
        mood = standing_on((life.living or Living()).absorptions, day).mood
        doings = [memory.text for memory in new if memory.source == ROUTINE][-1]
        found.append(Stretch(day, [m for m in new if m.source != ROUTINE], mood, doings))
    return found


def _when(memory: Memory) -> tuple[date, str]:
    return memory.end, str(memory.clock)
