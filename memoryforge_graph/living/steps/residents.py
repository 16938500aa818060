"""Who lives a day, under what conditions, and what each of them can bring to mind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import cached_property
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings
from pydantic import Field

from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import ROUTINE, Absorption, Aspect, Living, standing_on
from memoryforge_graph.life.lookup.company import closest
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.memory_edits import recallable, without_user_notes
from memoryforge_graph.life.records import Memory, Record
from memoryforge_graph.living.advance_time import moved_to
from memoryforge_graph.living.diary import OBSERVATION, Diary, stamp
from memoryforge_graph.living.news import Hearing, Intention
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.text.words import names

# Gives a day's occurrences for a life: texts, or dicts of `text`, `hour` and `place`.
WorldSource = Callable[[date, Life], Iterable[str | Mapping[str, Any]] | None]
_MOST_PEOPLE = 5


class Resident:
    """A life as it stands on the morning of `day`. What end users confided is not in reach."""

    def __init__(self, life: Life, day: date, embeddings: Embeddings | None) -> None:
        self.life = without_user_notes(moved_to(life, day))
        self.day, self._embeddings = day, embeddings
        self.living, self.draft = self.life.living or Living(), draft_of(self.life)
        around = [person.id for person in closest(self.draft, day) if person.around_on(day)]
        self.moment = moment_of(self.draft, day, day, around[:_MOST_PEOPLE])
        self.standing = standing_on(self.living.absorptions, day)
        self.name = self.moment.given_name

    def lately(self, days: int, diary: Diary) -> list[Memory]:
        """What happened in these last days, today included, less the routine and the doubted."""
        seen = (m for m in (*recallable(self.life), *diary.written) if m.clock and not m.doubt)
        recent = (m for m in seen if (self.day - m.end).days < days and m.source != ROUTINE)
        return sorted(recent, key=lambda memory: stamp(memory.end, memory.clock))

    def recalls(self, query: str, k: int, hour: int, diary: Diary) -> tuple[list[Memory], Diary]:
        """The `k` most salient memories, and the diary that notes their coming to mind."""
        now = stamp(self.day, time(hour))
        last = [
            diary.accessed.get(m.id) or stamp(m.start if m.kind == "habit" else m.end, m.clock)
            for m in self._recall.life.memories
        ]
        found = self._recall.nearest(query, k, np.maximum(0, now - np.array(last, float)))
        return found, diary.but(accessed=diary.accessed | {memory.id: now for memory in found})

    def writes(self, diary: Diary, text: str, **fields: Any) -> Diary:
        """The diary with one more memory, by default an observation of today."""
        named = tuple(person.id for person in self.moment.people if names(text, person.name))
        usual = {"kind": OBSERVATION, "start": self.day, "end": self.day, "people": named}
        fields = {**usual, **fields}
        id = f"day-{self.day:%Y%m%d}-{len(diary.written) + 1}"
        period = self.life.periods[-1].id
        memory = Memory(id=id, text=text, period_id=period, **fields)
        return diary.but(written=(*diary.written, memory))

    def absorbs(
        self, diary: Diary, aspect: Aspect, to: str, evidence: Iterable[Memory], about: str = ""
    ) -> Diary:
        """The diary with one more change of state."""
        cited = tuple(dict.fromkeys(memory.id for memory in evidence))
        change = Absorption(date=self.day, aspect=aspect, about=about, to=to, evidence=cited)
        return diary.but(absorptions=(*diary.absorptions, change))

    @cached_property
    def _recall(self) -> Recall:
        # A day's list of doings has every word in it, and would always seem relevant.
        seen = tuple(m for m in self.living.observations if m.source != ROUTINE)
        living = self.living.model_copy(update={"observations": seen})
        return Recall(self.life.model_copy(update={"living": living}), embeddings=self._embeddings)


@dataclass(frozen=True)
class Town:
    """One person alone is a town without shared `places`. `residents` change every morning."""

    places: Sequence[str] = ()
    intention: Intention | None = None
    world: WorldSource | None = None
    masking: bool = True
    divergence: bool = True
    reflect_at: int = 150
    residents: dict[str, Resident] = field(default_factory=dict)


@dataclass(frozen=True)
class DayContext(StepContext):
    """A step's context, with the town."""

    town: Town

    @property
    def quick(self) -> bool:
        """Whether to make the fewest calls."""
        return self.options.detail == "quick"


class Today(Record):
    """The day so far. A branch has only its own people's `diaries`, and `who` is one of them."""

    day: date
    hour: int = 0
    diaries: dict[str, Diary]
    news: dict[str, Hearing] = Field(default_factory=dict)
    who: str = ""

    @property
    def diary(self) -> Diary:
        """The diary of `who`."""
        return self.diaries[self.who]

    def only(self, *whose: str) -> "Today":
        """What a branch for these residents needs."""
        diaries = {who: self.diaries[who] for who in whose}
        news = {who: self.news[who] for who in whose if who in self.news}
        return Today(day=self.day, hour=self.hour, diaries=diaries, news=news, who=whose[0])

    def noting(self, diary: Diary) -> Update:
        """The update that keeps this as the diary of `who`."""
        return {"diaries": {self.who: diary}}


def each_resident(today: Today, _: DayContext) -> Iterable[Today]:
    """One task a resident."""
    return map(today.only, today.diaries)
