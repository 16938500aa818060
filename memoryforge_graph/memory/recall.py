"""Recall from a whole life, as it stood on one day."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, TypedDict, Unpack

from langchain_core.embeddings import Embeddings

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.dates.partial import When
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.inputs import refuse_unknown
from memoryforge_graph.life.life import cast_of
from memoryforge_graph.life.lookup.as_of import known_on, today_of, when_words
from memoryforge_graph.life.memory_edits import recallable
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.entries import company_of, entries_of
from memoryforge_graph.memory.filters import Filters, MemoryFilter
from memoryforge_graph.memory.index import Hit, MemoryIndex
from memoryforge_graph.memory.keywords import Scores
from memoryforge_graph.memory.question import Question
from memoryforge_graph.memory.vector_index import COLLECTION, IndexLocation
from memoryforge_graph.memory.vectors import Vectors


class Settings(TypedDict, total=False):
    """How to open a life for recall."""

    until: When | None
    embeddings: Embeddings | None
    qdrant: Qdrant
    collection: str
    user: str | None


@dataclass(frozen=True)
class Recalled:
    """A memory with its time in words, its company, and the line or detail it was found by."""

    memory: Memory
    score: float
    age: int | None
    when: str
    company: tuple[str, ...]
    line: str | None = None

    def record(self) -> dict[str, Any]:
        """The memory's record as JSON data, with its score, age and time."""
        found = {"score": round(self.score, 4), "age": self.age, "when": self.when}
        return self.memory.model_dump(mode="json") | found


class Recall:
    """A life, indexed. `today` is its `as_of`, or the day of `until`; nothing later is recalled.

    Hindsight and details date from the day of the forging, and so are hidden before it.
    """

    def __init__(self, life: LifeSource, **settings: Unpack[Settings]) -> None:
        refuse_unknown(settings, Settings)
        whole, user = open_life(life), settings.get("user")
        # From here on, the life has only what may be recalled, so no search can reach the rest.
        heard = {"memories": recallable(whole, user), "confided": {}, "superseded": ()}
        self.life = life = whole.model_copy(update=heard)
        self.today = today_of(life, settings.get("until"))
        self.age = self._age_on(self.today)
        self._people = {person.id: person for person in cast_of(life)}
        self._sieve = MemoryFilter(life, self.today)
        names = [person.given_name for person in self._people.values()]
        own = filter(None, [life.profile.name, *{life.profile.given_name}.difference(names)])
        self._own_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, own))})\b")
        # What one user said never enters a collection that others search.
        qdrant = None if user in whole.confided else settings.get("qdrant")
        embeddings = settings.get("embeddings") or embedding.default_embeddings(life.language)
        # The whole life is indexed, so that openers with different `until`s can share its points.
        self._index = MemoryIndex(
            entries_of(life, life.memories),
            Vectors(embeddings, keep=True),
            life.profile.birth_date,
            self.today,
            language=life.language,
            names=names,
            place=IndexLocation(life.id, qdrant, settings.get("collection", COLLECTION)),
        )

    def search(self, query: str, k: int = 5, **filters: Unpack[Filters]) -> list[Recalled]:
        """Up to `k` relevant memories, best first. Filters without a topic give the weightiest."""
        refuse_no_results(k)
        allowed = self._sieve.allowed(filters)
        filtered = any(value not in (None, "") for value in filters.values())
        if not query.strip() and not filtered:
            raise InputError("The query is empty. Say what to recall, or give a filter.")
        if asked := self._unaddressed(query):
            anything = filtered and not self._index.read(asked).topics
            hits = self._index.search(asked, k, allowed, relevant_only=not anything)
        else:
            hits = self._index.foremost(k, allowed) if filtered else []
        return list(map(self._recalled, hits))

    def nearest(self, text: str, k: int, idle_hours: Scores | None = None) -> list[Memory]:
        """The `k` best memories, however far. With `idle_hours`, they rank as in a lived day."""
        hits = self._index.search(text, k, relevant_only=False, idle_hours=idle_hours)
        return [self.life.memories[hit.position] for hit in hits]

    def read(self, query: str) -> Question:
        """What `query` asks of this person."""
        return self._index.read(self._unaddressed(query))

    def open(self, memory_id: str) -> Recalled:
        """The memory with this id."""
        for position, memory in enumerate(self.life.memories):
            if memory.id == memory_id and known_on(memory, self.today):
                return self._recalled(Hit(position, 1, None))
        raise InputError(f"No memory has the id {memory_id!r}.")

    def _unaddressed(self, query: str) -> str:
        """Without the person's own name, which would find every scene that they speak in."""
        return self._own_name.sub("", query).strip(" ,\t\r\n")

    def _recalled(self, hit: Hit) -> Recalled:
        whole, birth = self.life.memories[hit.position], self.life.profile.birth_date
        memory = known_on(whole, self.today) or whole
        line = hit.line
        if self.today < self.life.brief_date:
            memory = memory.model_copy(update={"hindsight": None})
            line = line if was_said(line, memory) else None
        when = when_words(birth, memory.start, memory.end, self.today)
        age = self._age_on(memory.start)
        return Recalled(memory, hit.score, age, when, company_of(memory, self._people), line)

    def _age_on(self, day: date) -> int | None:
        return age_on(birth, day) if (birth := self.life.profile.birth_date) else None


def was_said(line: str | None, memory: Memory) -> bool:
    """Whether `line` is one of the memory's scene, and so no detail."""
    return any(line == f"{turn.speaker}: {turn.text}" for turn in memory.turns)


def refuse_no_results(k: int) -> None:
    """A recall must be allowed at least one result."""
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
