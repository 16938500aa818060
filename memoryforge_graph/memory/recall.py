"""Recall from a whole life, as it stood on one day."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, TypedDict, Unpack

from langchain_core.embeddings import Embeddings
from langgraph.store.base import BaseStore

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.dates.partial import When
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.inputs import refuse_unknown
from memoryforge_graph.life.life import cast_of
from memoryforge_graph.life.lookup.as_of import known_on, today_of, when_words
from memoryforge_graph.life.memory_edits import recallable
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.records import Memory, Person
from memoryforge_graph.life.secrecy.hiding import Reveal, closed_secrets, without_secrets
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.entries import company_of
from memoryforge_graph.memory.filters import Filters, MemoryFilter
from memoryforge_graph.memory.index import Hit, MemoryIndex
from memoryforge_graph.memory.indexing import IndexedLife, index_life
from memoryforge_graph.memory.people import People
from memoryforge_graph.memory.question import Question
from memoryforge_graph.memory.ranking.keywords import Scores
from memoryforge_graph.memory.ranking.passages import Passage
from memoryforge_graph.memory.ranking.reranking import Reranker, refuse_other_rerankers
from memoryforge_graph.memory.vector_index import COLLECTION, IndexLocation
from memoryforge_graph.text.words import bare


class Settings(TypedDict, total=False):
    """How to open a life for recall."""

    until: When | None
    embeddings: Embeddings | None
    qdrant: Qdrant | Literal[False]
    collection: str
    user: str | None
    reranker: Reranker | None
    reveal: Reveal | None
    store: BaseStore | None


@dataclass(frozen=True)
class Recalled:
    """A memory with its time in words, its company, and the part that matched best."""

    memory: Memory
    score: float
    age: int | None
    when: str
    company: tuple[str, ...]
    matched: Passage | None = None

    @property
    def line(self) -> str | None:
        """The spoken line or the detail that matched, since neither is in the memory's text."""
        part = self.matched
        return part.text if part and part.kind in ("line", "detail") else None

    def record(self) -> dict[str, Any]:
        """The memory's record as JSON data, with its score, age and time."""
        found = {"score": round(self.score, 4), "age": self.age, "when": self.when}
        return self.memory.model_dump(mode="json") | found


class Recall:
    """A life, indexed. `today` is its `as_of`, or the day of `until`; nothing later is recalled.

    Hindsight and details date from the day of the forging, and so are hidden before it.
    `life` has nothing of the `closed_secrets`, which are all but those in `reveal`.
    `earlier` is the same life, opened with the same settings. If memories have only been added
    since, only they are indexed.
    """

    def __init__(
        self, life: LifeSource, earlier: "Recall | None" = None, **settings: Unpack[Settings]
    ) -> None:
        refuse_unknown(settings, Settings)
        refuse_other_rerankers(reranker := settings.get("reranker"))
        whole, user = open_life(life), settings.get("user")
        self.closed_secrets = closed_secrets(whole, settings.get("reveal"))
        whole = without_secrets(whole, self.closed_secrets)
        # An open secret never enters a collection that others search.
        qdrant = settings.get("qdrant")
        qdrant = None if whole.secrets and qdrant is not False else qdrant
        # From here on, the life has only what may be recalled, so no search can reach the rest.
        heard = {"memories": recallable(whole, user), "confided": {}, "superseded": ()}
        self.life = life = whole.model_copy(update=heard)
        self.today = today_of(life, settings.get("until"))
        self.age = self._age_on(self.today)
        self._cast = {person.id: person for person in cast_of(life)}
        self._people = People(life, self.today)
        self._filter = MemoryFilter(life, self.today, self._people)
        names = [person.given_name for person in self._cast.values()]
        own = filter(None, [life.profile.name, *{life.profile.given_name}.difference(names)])
        self._own_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, own))})\b")
        collection = settings.get("collection", COLLECTION)
        self._indexed: IndexedLife = index_life(
            life,
            private={memory.id for memory in whole.confided.get(user or "", ())},
            hide_later=self.today < life.brief_date,
            embeddings=settings.get("embeddings"),
            place=None if qdrant is False else IndexLocation(life.id, qdrant, collection),
            earlier=earlier._indexed if earlier else None,
        )
        entries, segments = self._indexed.entries, self._indexed.segments
        birth = life.profile.birth_date
        self._index = MemoryIndex(entries, segments, birth, self.today, life.language, reranker)

    def search(self, query: str, k: int = 5, **filters: Unpack[Filters]) -> list[Recalled]:
        """Up to `k` relevant memories, best first. Filters without a topic give the weightiest."""
        refuse_no_results(k)
        allowed = self._filter.allowed(filters)
        filtered = any(value not in (None, "") for value in filters.values())
        if not query.strip() and not filtered:
            raise InputError("The query is empty. Say what to recall, or give a filter.")
        question = self.read(query)
        named = self._people.named_in(question.text)
        if not (question.topics or question.span or named) and (filtered or not question.text):
            hits = self._index.foremost(k, allowed) if filtered else []
        else:
            people = list(map(self._people.memories_with, named))
            hits = self._index.search(self._with_given_names(question, named), k, allowed, people)
        return list(map(self._recalled, hits))

    def nearest(self, text: str, k: int, idle_hours: Scores | None = None) -> list[Memory]:
        """The `k` best memories, however far. With `idle_hours`, they rank as in a lived day."""
        found = self._index.nearest(text, k, self._filter.visible, idle_hours)
        return [self.life.memories[position] for position in found]

    def read(self, query: str) -> Question:
        """What `query` asks of this person."""
        return self._index.read(self._unaddressed(query))

    def open(self, memory_id: str) -> Recalled:
        """The memory with this id."""
        for position, memory in enumerate(self.life.memories):
            if memory.id == memory_id and known_on(memory, self.today):
                return self._recalled(Hit(position, 1))
        raise InputError(f"No memory has the id {memory_id!r}.")

    def _unaddressed(self, query: str) -> str:
        """Without the person's own name, which would find every scene that they speak in."""
        return self._own_name.sub("", query).strip(" ,\t\r\n")

    def _with_given_names(self, question: Question, named: list[list[Person]]) -> Question:
        """Memories say "Linda", where a question may say "Mrs. McDonald"."""
        given = [people[0].given_name for people in named if len(people) == 1]
        missing = [name for name in given if bare(name) not in bare(question.text)]
        return self._index.read(f"{question.text} ({', '.join(missing)})") if missing else question

    def _recalled(self, hit: Hit) -> Recalled:
        whole, birth = self.life.memories[hit.position], self.life.profile.birth_date
        memory = known_on(whole, self.today) or whole
        if self.today < self.life.brief_date:
            memory = memory.model_copy(update={"hindsight": None})
        when = when_words(birth, memory.start, memory.end, self.today)
        age = self._age_on(memory.start)
        return Recalled(memory, hit.score, age, when, company_of(memory, self._cast), hit.passage)

    def _age_on(self, day: date) -> int | None:
        return age_on(birth, day) if (birth := self.life.profile.birth_date) else None


def refuse_no_results(k: int) -> None:
    """A recall must be allowed at least one result."""
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
