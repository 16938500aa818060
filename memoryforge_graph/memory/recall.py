"""Recall from a whole life, as it stood on one day, with filters."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, TypedDict, Unpack

import numpy as np
from langchain_core.embeddings import Embeddings

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.calendar import DAY, add_years, age_on
from memoryforge_graph.life.life import LifeSource, as_life
from memoryforge_graph.life.records import Memory, Person
from memoryforge_graph.life.skeleton import stretch_on
from memoryforge_graph.life.standpoint import When, day_range, known_on, today_of, when_words
from memoryforge_graph.life.words import fold, names
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.index import Entry, Hit, Mask, MemoryIndex
from memoryforge_graph.memory.question import relations_meant
from memoryforge_graph.memory.shelf import COLLECTION, Place
from memoryforge_graph.memory.vectors import Vectors

_OLDEST = 150
# Milestones whose type is a word that people ask by.
_OCCASIONS = (
    *("higher education", "leaving school", "first job", "career change", "move", "retirement"),
    *("wedding", "birth of child", "divorce", "loss of spouse", "loss of parent"),
)


class Settings(TypedDict, total=False):
    """How to open a life for recall."""

    until: When | None
    embeddings: Embeddings | None
    qdrant: Qdrant
    collection: str


class Filters(TypedDict, total=False):
    """Which memories may be recalled. One that overlaps the dates or ages passes."""

    kind: str | None
    person: str | None
    start: When | None
    end: When | None
    min_age: int | None
    max_age: int | None


@dataclass(frozen=True)
class Recalled:
    """A memory with its dates and ages in words, its company, and the line it was found by."""

    memory: Memory
    score: float
    age: int
    when: str
    company: tuple[str, ...]
    line: str | None = None

    def record(self) -> dict[str, Any]:
        """The memory's record as JSON data, with its score, age and time."""
        found = {"score": round(self.score, 4), "age": self.age, "when": self.when}
        return self.memory.model_dump(mode="json") | found


class Recall:
    """A life, indexed. `today` is its `as_of`, or the day of `until`; nothing later is recalled."""

    def __init__(self, life: LifeSource, **settings: Unpack[Settings]) -> None:
        if unknown := settings.keys() - Settings.__annotations__.keys():
            raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")
        self.life = life = as_life(life)
        self.today = today_of(life, settings.get("until"))
        self.age = age_on(life.profile.birth_date, self.today)
        self._people = {person.id: person for person in life.people}
        self._known = [known_on(memory, self.today) for memory in life.memories]
        self._visible = np.array([memory is not None for memory in self._known], bool)
        self._kinds = np.array([memory.kind for memory in life.memories], str)
        self._starts = np.array([memory.start.toordinal() for memory in life.memories])
        self._ends = np.array(
            [(k or m).end.toordinal() for k, m in zip(self._known, life.memories, strict=True)]
        )
        self._with: dict[str, Mask] = {}
        occasions = {m.id: m.type for m in life.milestones if m.type in _OCCASIONS}
        # The whole life is indexed, so that openers with different `until`s can share its points.
        self.index = MemoryIndex(
            [self._entry(m, occasions.get(m.milestone_id or "")) for m in life.memories],
            Vectors(
                settings.get("embeddings") or embedding.default_embeddings(life.language), True
            ),
            life.profile.birth_date,
            self.today,
            names=[person.given_name for person in life.people],
            place=Place(life.id, settings.get("qdrant"), settings.get("collection", COLLECTION)),
        )

    @property
    def kinds(self) -> list[str]:
        """The kinds of memory that there are, or that any life may have."""
        return list(dict.fromkeys(["period", "habit", "event", "episode", *self._kinds.tolist()]))

    def search(self, query: str, k: int = 5, **filters: Unpack[Filters]) -> list[Recalled]:
        """Up to `k` relevant memories, best first. Filters without a topic give the weightiest."""
        refuse_no_results(k)
        given = {name: value for name, value in filters.items() if value not in (None, "")}
        allowed = self._allowed(**given)  # type: ignore[arg-type]
        if not query.strip() and not given:
            raise InputError("The query is empty. Say what to recall, or give a filter.")
        if not query.strip():
            return list(map(self._recalled, self.index.foremost(k, allowed)))
        anything = bool(given) and not self.index.read(query).topics
        hits = self.index.search(query, k, allowed, relevant_only=not anything)
        return list(map(self._recalled, hits))

    def open(self, memory_id: str) -> Recalled:
        """The memory with this id."""
        for position, memory in enumerate(self._known):
            if memory and memory.id == memory_id:
                return self._recalled(Hit(position, 1, None))
        raise InputError(f"No memory has the id {memory_id!r}.")

    def _allowed(
        self,
        kind: str | None = None,
        person: str | None = None,
        start: When | None = None,
        end: When | None = None,
        min_age: int | None = None,
        max_age: int | None = None,
    ) -> Mask:
        allowed: Mask = self._visible
        birth = self.life.profile.birth_date
        if kind is not None:
            if fold(kind) not in map(fold, self.kinds):
                raise InputError(f"There is no kind {kind!r}. Use {', '.join(self.kinds)}.")
            allowed = allowed & np.isin(self._kinds, [kind, fold(kind)])
        if person is not None:
            allowed = allowed & np.any([self._involves(p) for p in self._meant(person)], axis=0)
        firsts = [date.min if start is None else day_range(start)[0]]
        lasts = [date.max if end is None else day_range(end)[1]]
        if min_age is not None:
            firsts.append(add_years(birth, _age(min_age)))
        if max_age is not None:
            lasts.append(add_years(birth, _age(max_age) + 1) - DAY)
        first, last = max(firsts), min(lasts)
        if first > last:
            raise InputError(f"The dates and ages leave no time: from {first} to {last}.")
        in_time: Mask = (self._ends >= first.toordinal()) & (self._starts <= last.toordinal())
        return allowed & in_time

    def _meant(self, words: str) -> list[Person]:
        """The people met so far who have this id, name or relation."""
        met = [person for person in self.life.people if person.met <= self.today]
        wanted = re.sub(r"^(?:my|your|his|her|their|the) ", "", fold(words))

        def titles(person: Person) -> set[str]:
            relation, name = person.relation_on(self.today), person.given_name
            short = re.split(r"[ -]", relation)[-1]
            own = (person.id, person.name, name, relation, short, f"{short}s", f"{relation} {name}")
            return set(map(fold, own))

        if meant := [p for p in met if titles(p) & {wanted, *relations_meant(wanted)}]:
            return meant
        known = ", ".join(f"{p.given_name} ({p.relation_on(self.today)})" for p in met)
        raise InputError(f"Nobody in this life is {words!r}. Its people: {known}.")

    def _involves(self, person: Person) -> Mask:
        if person.id not in self._with:
            name = person.given_name
            self._with[person.id] = np.array(
                [person.id in m.people or names(m.text, name) for m in self.life.memories], bool
            )
        return self._with[person.id]

    def _company(self, memory: Memory) -> tuple[str, ...]:
        people = (self._people[id] for id in memory.people if id in self._people)
        return tuple(f"{p.relation_on(memory.start)} {p.given_name}" for p in people)

    def _entry(self, memory: Memory, occasion: str | None) -> Entry:
        stretch = stretch_on(self.life.world.skeleton, memory.start)
        labels = [occasion, *(f"my {person}" for person in self._company(memory))]
        if memory.kind == "period":
            labels += [stretch.stage, stretch.role, stretch.institution, stretch.place]
        return Entry(
            **memory.model_dump(include={"id", "kind", "text", "start", "end", "importance"}),
            labels=", ".join(filter(None, labels)),
            lines=tuple(f"{turn.speaker}: {turn.text}" for turn in memory.turns),
        )

    def _recalled(self, hit: Hit) -> Recalled:
        memory = self._known[hit.position] or self.life.memories[hit.position]
        birth = self.life.profile.birth_date
        when = when_words(birth, memory.start, memory.end, self.today)
        age = age_on(birth, memory.start)
        return Recalled(memory, hit.score, age, when, self._company(memory), hit.line)


def refuse_no_results(k: int) -> None:
    """A recall must be allowed at least one result."""
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")


def _age(age: int) -> int:
    if not 0 <= age <= _OLDEST:
        raise InputError(f"An age must be from 0 to {_OLDEST}, not {age}.")
    return age
