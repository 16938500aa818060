"""Which of a life's memories a recall may return."""

from datetime import date
from typing import TypedDict

import numpy as np

from memoryforge_graph.dates.calendar import DAY, add_years
from memoryforge_graph.dates.partial import When, day_range
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.as_of import birth_of, known_on
from memoryforge_graph.memory.people import People
from memoryforge_graph.memory.ranking.keywords import Mask
from memoryforge_graph.text.english.questions import POSSESSIVE
from memoryforge_graph.text.words import bare, fold, names

_OLDEST = 150
_KINDS = ("period", "habit", "event", "episode", "note", "insight", "observation")


class Filters(TypedDict, total=False):
    """A memory that overlaps the dates or ages passes. None and "" do not filter."""

    kind: str | None
    person: str | None
    start: When | None
    end: When | None
    min_age: int | None
    max_age: int | None


class MemoryFilter:
    """Turns filters into a mask over a life's memories. What is later than `today` never passes."""

    def __init__(self, life: Life, today: date, people: People) -> None:
        self._life, self._today, self._people = life, today, people
        self.visible: Mask = np.array([bool(known_on(m, today)) for m in life.memories], bool)
        self._kinds = np.array([fold(memory.kind) for memory in life.memories], str)
        self._starts = np.array([memory.start.toordinal() for memory in life.memories])
        self._ends = np.array([min(memory.end, today).toordinal() for memory in life.memories])

    def allowed(self, filters: Filters) -> Mask:
        """The memories that pass every filter."""
        if unknown := filters.keys() - Filters.__annotations__.keys():
            known = ", ".join(Filters.__annotations__)
            raise InputError(f"There is no filter {min(unknown)!r}. Use {known}.")
        first, last = self._span(filters)
        passing: Mask = self.visible & (self._ends >= first) & (self._starts <= last)
        if kind := filters.get("kind"):
            passing &= self._of_kind(fold(kind))
        if person := filters.get("person"):
            passing &= self._with_person(person)
        return passing

    def _span(self, filters: Filters) -> tuple[int, int]:
        firsts, lasts = [date.min], [date.max]
        if start := filters.get("start"):
            firsts.append(day_range(start)[0])
        if end := filters.get("end"):
            lasts.append(day_range(end)[1])
        if (age := filters.get("min_age")) is not None:
            firsts.append(add_years(birth_of(self._life), _age(age)))
        if (age := filters.get("max_age")) is not None:
            lasts.append(add_years(birth_of(self._life), _age(age) + 1) - DAY)
        first, last = max(firsts), min(lasts)
        if first > last:
            raise InputError(f"The dates and ages leave no time: from {first} to {last}.")
        return first.toordinal(), last.toordinal()

    def _of_kind(self, kind: str) -> Mask:
        passing: Mask = self._kinds == kind
        if kind not in _KINDS and not passing.any():
            kinds = ", ".join(dict.fromkeys([*_KINDS, *self._kinds.tolist()]))
            raise InputError(f"There is no kind {kind!r}. Use {kinds}.")
        return passing

    def _with_person(self, words: str) -> Mask:
        """Someone of the cast by id, name or relation, or else whoever a memory calls that."""
        if meant := self._people.meant_by(words):
            return self._people.memories_with(meant)
        wanted, met = POSSESSIVE.sub("", bare(words)), self._people.met
        named = np.array([names(bare(memory.text), wanted) for memory in self._life.memories], bool)
        if not (named & self.visible).any():
            known = ", ".join(f"{p.given_name} ({p.relation_on(self._today)})" for p in met)
            raise InputError(f"Nobody in this life is {words!r}. Its people: {known or 'unnamed'}.")
        return named


def _age(age: int) -> int:
    if not 0 <= age <= _OLDEST:
        raise InputError(f"An age must be from 0 to {_OLDEST}, not {age}.")
    return age
