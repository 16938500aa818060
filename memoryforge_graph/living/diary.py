"""One person's day while it is lived, and how it enters their life."""

from collections.abc import Iterable
from datetime import date, time
from typing import Self

from pydantic import Field

from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import ROUTINE, Absorption, Living
from memoryforge_graph.life.memory_edits import every_memory, in_order, without_memories
from memoryforge_graph.life.records import Detail, Memory, Record
from memoryforge_graph.living.advance_time import moved_to, without_old_days

PARTS = {"morning": range(8, 12), "afternoon": range(12, 17), "evening": range(17, 22)}
WAKING = range(8, 22)
WEEK, FORTNIGHT, MONTH, YEAR = 7, 14, 28, 364
OBSERVATION = "observation"
_UNFORGETTABLE, _EVENTS_A_MONTH = 8, 2


class Hour(Record):
    """An hour of the plan. `minutes` holds its steps by the minute at which each begins."""

    hour: int
    place: str
    doing: str
    minutes: tuple[tuple[int, str], ...] = ()


class Occurrence(Record):
    """Something that happens in the world. With a `place`, only those who are there can see it."""

    text: str = Field(min_length=1, max_length=2000)
    hour: int = Field(default=12, ge=WAKING[0], le=WAKING[-1])
    place: str | None = None


class ThreadTurn(Occurrence):
    """An occurrence that carries on the thread with this id."""

    thread_id: str


class Diary(Record):
    """All that a day adds. `accessed` holds the hour at which each memory last came to mind."""

    plan: tuple[Hour, ...] = ()
    due: tuple[ThreadTurn | Occurrence, ...] = ()
    written: tuple[Memory, ...] = ()
    details: tuple[Detail, ...] = ()
    absorptions: tuple[Absorption, ...] = ()
    doubts: dict[str, str] = Field(default_factory=dict)
    accessed: dict[str, int] = Field(default_factory=dict)
    met: dict[str, int] = Field(default_factory=dict)
    chores: tuple[str, ...] = ()
    pondered: str = ""

    def but(self, **changes: object) -> Self:
        """A copy with these changes."""
        return self.model_copy(update=changes)

    def at(self, hour: int) -> Hour:
        """What is planned for this hour."""
        return self.plan[hour - WAKING[0]]

    def replanned(self, hours: Iterable[int], **changes: object) -> Self:
        """With other doings or another place in these hours."""
        chosen = set(hours)
        plan = (h.model_copy(update=changes) if h.hour in chosen else h for h in self.plan)
        return self.but(plan=tuple(plan))

    @property
    def observations(self) -> list[Memory]:
        """What was seen today."""
        return [memory for memory in self.written if memory.kind == OBSERVATION]


def stamp(day: date, clock: time | None) -> int:
    """A count of hours, for telling how long ago something was."""
    return day.toordinal() * 24 + (clock.hour if clock else 12)


def with_day(life: Life, day: date, diary: Diary) -> Life:
    """The life after this day. One that has the day already stays as it is."""
    if life.as_of >= day:
        return life
    life = moved_to(life, day)
    living = life.living or Living()
    reflected = any(memory.kind == "insight" for memory in diary.written)
    summed = living.unreflected + sum(memory.importance or 0 for memory in diary.observations)
    seen = [_flagged(m, diary.doubts) for m in (*living.observations, *diary.observations)]
    month_ends = (living.days + 1) % MONTH == 0
    lasting = _weightiest((m for m in seen if m.end == day), 1, _UNFORGETTABLE)
    if month_ends:
        lasting |= _weightiest((m for m in seen if (day - m.end).days < MONTH), _EVENTS_A_MONTH, 1)
    memories = [_flagged(memory, diary.doubts) for memory in life.memories]
    memories += [memory for memory in diary.written if memory.kind != OBSERVATION]
    memories += [m.model_copy(update={"kind": "event"}) for m in seen if m.id in lasting]
    living = Living(
        days=living.days + 1,
        unreflected=0 if reflected else summed,
        observations=in_order(memory for memory in seen if memory.id not in lasting),
        absorptions=(*living.absorptions, *diary.absorptions),
    )
    *periods, last = life.periods
    for told in (memory for memory in diary.written if memory.kind == "period"):
        last = last.model_copy(update={"title": told.title, "summary": told.text})
    life = life.model_copy(
        update={"memories": in_order(memories), "living": living, "periods": (*periods, last)}
        | {"details": (*life.details, *diary.details)}
    )
    # Whatever was forgotten while the day ran takes with it what the day built on it.
    cited = {id for part in (diary.written, diary.absorptions) for r in part for id in r.evidence}
    if forgotten := cited - {memory.id for memory in every_memory(life)}:
        life = without_memories(life, forgotten)
    return without_old_days(life) if month_ends else life


def _flagged(memory: Memory, doubts: dict[str, str]) -> Memory:
    return memory.model_copy(update={"doubt": doubts[memory.id]}) if memory.id in doubts else memory


def _weightiest(seen: Iterable[Memory], most: int, least: int) -> set[str]:
    fit = (m for m in seen if (m.importance or 0) >= least and m.source != ROUTINE and not m.doubt)
    return {memory.id for memory in sorted(fit, key=lambda m: -(m.importance or 0))[:most]}
