"""Rank memories for a query. Scenes, the tool, the retriever and the middleware all use this."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memoryforge_graph.life.records import Record
from memoryforge_graph.memory.keywords import Keywords, Rows, Scores
from memoryforge_graph.memory.question import Question, read_question
from memoryforge_graph.memory.vector_index import IndexLocation, VectorIndex
from memoryforge_graph.memory.vectors import Vector, Vectors
from memoryforge_graph.text.prose_checks import near_duplicates
from memoryforge_graph.text.words import encodable

Mask = NDArray[np.bool_]
_LONGEST_QUERY = 2000
_NEAREST, _MOST_SIGNED = 24, 12
# What each sign adds to closeness of meaning, a cosine.
_WORDS, _NAME, _TIME = 0.25, 0.3, 0.3
_LEAST_WORDS, _LEAST_SCORE = 0.5, 0.001
# If the nearest memory is nearer than chance, others count down to this share of its similarity.
_SHARE_OF_NEAREST = 0.4
_TOPICS_OF_A_SITUATION = 6
# Among few memories, chance is measured too low.
_LEAST_SIMILARITY = 0.16
# What is this much nearer than chance counts in any case.
_CLEARLY = 0.08
_A_POINT_OF_IMPORTANCE, _RECENCY, _TODAY = 0.05, 0.1, 0.5
_MIDDLING = 5
_KEPT_AN_HOUR = 0.995
_A_LINE, _SAME_KIND = 0.85, 0.95
# Questions about nothing in most lives. Their mean vector is what all asking has in common, and
# their nearest memories show how near an embedder puts unrelated texts.
_UNRELATED = (
    "What is the boiling point of tungsten?",
    "How do penguins moult?",
    "Explain the rules of sumo wrestling.",
    "Who designed the Sydney Opera House?",
    "Have you ever been inside a submarine?",
    "Tell me about your trip to the moon.",
    "Did you ever keep a camel?",
    "Do you believe in ghosts?",
    "What do you think of modern architecture?",
    "Did you ever go skydiving?",
    "Do you know anything about cryptocurrency?",
    "Have you ever met an astronaut?",
    "What is your opinion of chess computers?",
    "Do you speak Finnish?",
    "Which volcano is your favourite?",
    "Were you ever on television?",
)


class Entry(Record):
    """What ranking needs of a memory. `labels` say who and where; `lines` were said in it.

    `topics` are what it may be asked for by, and `details` the lasting facts that it establishes.
    """

    id: str
    kind: str
    text: str
    start: date
    end: date
    importance: int = _MIDDLING
    labels: str = ""
    lines: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    details: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Record, **more: object) -> Self:
        """From a memory or a slot. One of unknown importance ranks as a middling one."""
        known = source.model_dump(include=set(cls.model_fields), exclude_none=True)
        return cls.model_validate(known | more)


@dataclass(frozen=True)
class Hit:
    """The position of an entry, its score, and the line it was found by, if it was."""

    position: int
    score: float
    line: str | None


class MemoryIndex:
    """Meaning from Qdrant, joined with keywords and dates. It is safe to share among threads."""

    def __init__(
        self,
        entries: Sequence[Entry],
        vectors: Vectors,
        birth: date | None,
        today: date,
        *,
        language: str = "English",
        names: Sequence[str] = (),
        place: IndexLocation | None = None,
    ) -> None:
        self._entries, self._vectors, self._birth, self._today = entries, vectors, birth, today
        self._language = language
        rows = {
            (entry.id, passage): (position, line)
            for position, entry in enumerate(entries)
            for passage, line in passages(entry)
        }
        self._shelf = VectorIndex(list(rows), vectors, place or IndexLocation())
        self._keywords = Keywords([text for _, text in rows], names, language)
        self._lines = [line for _, line in rows.values()]
        self._owner = np.array([position for position, _ in rows.values()], np.intp)
        self._is_line = np.array([bool(line) for line in self._lines], bool)

        def by_row(values: Iterable[int]) -> Scores:
            return np.fromiter(values, float)[self._owner]

        self._start = by_row(entry.start.toordinal() for entry in entries)
        self._end = np.minimum(by_row(e.end.toordinal() for e in entries), today.toordinal())
        # Recency is the share of the life lived by then, so that the years do not erase childhood.
        first = birth or min((entry.start for entry in entries), default=today)
        lived = (self._end - first.toordinal()) / max(1, (today - first).days)
        importance = by_row(entry.importance for entry in entries)
        self._importance = importance / 10
        self._weight = 1 + _A_POINT_OF_IMPORTANCE * (importance - _MIDDLING) + _RECENCY * lived
        self._weight[self._is_line] *= _A_LINE

    def search(
        self,
        query: str,
        k: int,
        allowed: Mask | None = None,
        *,
        relevant_only: bool = True,
        idle_hours: Scores | None = None,
    ) -> list[Hit]:
        """The best `k` among the `allowed` entries, best first.

        A lived day knows the `idle_hours` since each entry last came to mind, and ranks by those.
        """
        mask = np.ones(len(self._owner), bool) if allowed is None else allowed[self._owner]
        if not mask.any():
            return []
        query = encodable(query[-_LONGEST_QUERY:])
        question = self.read(query)
        words, time = self._keywords.coverage(question.topics), self._within(question.span)
        named = [(rows[mask[rows]], rarity) for rows, rarity in self._keywords.named(query)]
        names = np.zeros(len(mask))
        for rows, rarity in reversed(named):
            names[rows] = rarity
        weight = self._weight * mask
        if question.about_today:
            weight *= 1 + _TODAY * (self._end >= self._today.toordinal() - 365)
        signs = _WORDS * words + _NAME * names + _TIME * time
        holders = [rows for rows, _ in named if len(rows)][:k]
        if idle_hours is not None:
            recency = _KEPT_AN_HOUR ** idle_hours[self._owner]
            likely = salience(recency, self._importance, signs) * mask
            relevance = np.maximum(self._meaning(query, likely, holders, mask, k) + signs, 0)
            relevance /= max(np.nanmax(relevance), _LEAST_SCORE)
            return self._varied(np.nan_to_num(salience(recency, self._importance, relevance)), k)

        meaning = self._meaning(query, signs * weight, holders, mask, k)
        found = ~np.isnan(meaning)
        if relevant_only:
            found &= self._near(meaning, question) | (words >= _LEAST_WORDS) | (names + time > 0)
        scores = np.where(found, np.maximum(meaning + signs, _LEAST_SCORE) * weight, 0)
        return self._varied(scores, k, first=[rows[scores[rows].argmax()] for rows in holders])

    def foremost(self, k: int, allowed: Mask) -> list[Hit]:
        """The `k` allowed entries that weigh most, for when there is no query."""
        return self._varied(self._weight * (allowed[self._owner] & ~self._is_line), k)

    def read(self, query: str) -> Question:
        """What `query` asks of this person."""
        return read_question(query[-_LONGEST_QUERY:], self._birth, self._today, self._language)

    @cached_property
    def _noise(self) -> float:
        """The similarity that some memory here reaches by chance."""
        probes = map(self._topic, self._probes)
        return min(0.99, median(max([0, *self._shelf.nearest(v, 1).values()]) for v in probes))

    @cached_property
    def _probes(self) -> list[Vector]:
        return self._vectors.of_fixed_queries(_UNRELATED)

    @cached_property
    def _asking(self) -> Vector:
        return np.asarray(np.mean(self._probes, axis=0))

    def _topic(self, query: Vector) -> Vector:
        """Without its asking, a question is no longer near every line of dialogue."""
        topic = query - self._asking
        return topic / norm if (norm := np.linalg.norm(topic)) > _LEAST_SCORE else query

    def _near(self, similar: Scores, question: Question) -> Mask:
        nearest = np.nanmax(similar, initial=0)
        # A described situation is only partly about any one memory, and so is never very near it.
        chance = self._noise * (0.75 if len(question.topics) >= _TOPICS_OF_A_SITUATION else 1)
        if nearest <= max(chance, _LEAST_SIMILARITY):
            return np.zeros(len(similar), bool)
        return np.asarray(similar >= min(nearest * _SHARE_OF_NEAREST, self._noise + _CLEARLY))

    def _within(self, span: tuple[date, date] | None) -> Scores:
        """0 for a memory outside the span, and from half to 1 by how much of it is inside."""
        if not span:
            return np.zeros(len(self._owner))
        first, last = (day.toordinal() for day in span)
        inside = np.minimum(self._end, last) - np.maximum(self._start, first) + 1
        share = inside / np.maximum(1, self._end - self._start + 1)
        return np.where(inside > 0, (1 + share) / 2, 0)

    def _meaning(
        self, query: str, signs: Scores, holders: list[Rows], mask: Mask, k: int
    ) -> Scores:
        """Each candidate row's similarity to the query; NaN for the other rows.

        Candidates are the nearest rows, those with the most other signs, and one for each name.
        """
        vector, allowed = self._topic(self._vectors.of_query(query)), int(np.count_nonzero(mask))
        wanted = max(_NEAREST, 4 * k)
        limit = wanted * len(mask) // allowed
        # Qdrant is asked without our filters, which are slow there, and so for more and more.
        while allowed > limit or allowed == len(mask):
            nearest = self._shelf.nearest(vector, limit)
            similar = {row: score for row, score in nearest.items() if mask[row]}
            if len(similar) >= wanted // 2 or allowed == len(mask):
                signed = _best(signs, max(_MOST_SIGNED, 2 * k)).tolist()
                signed += [int(rows[signs[rows].argmax()]) for rows in holders]
                similar |= self._shelf.similarity(vector, sorted(set(signed) - similar.keys()))
                break
            limit *= 4
        else:
            similar = self._shelf.similarity(vector, np.flatnonzero(mask).tolist())
        meaning = np.full(len(mask), np.nan)
        meaning[list(similar)] = list(similar.values())
        return meaning

    def _varied(self, scores: Scores, k: int, first: Sequence[int] = ()) -> list[Hit]:
        """The best rows above zero, each memory once, and no two that are nearly the same.

        The `first` rows are sure of a place. Each pick of a kind weakens the next of that kind.
        """
        waiting: dict[int, Hit] = {}
        for row in sorted(_best(scores, 20 * k).tolist(), key=lambda row: (-scores[row], row)):
            waiting.setdefault(int(self._owner[row]), self._hit(row, scores))
        sure = [self._hit(row, scores) for row in first]
        chosen: list[Hit] = []
        kinds: Counter[str] = Counter()

        def worth(hit: Hit) -> float:
            return hit.score * _SAME_KIND ** kinds[self._entries[hit.position].kind]

        def repeats(hit: Hit, other: Hit) -> bool:
            ours, theirs = (self._entries[each.position].text for each in (hit, other))
            return ours == theirs or near_duplicates(ours, theirs, self._language)

        while (sure or waiting) and len(chosen) < k:
            hit = sure.pop() if sure else waiting.pop(max(waiting.values(), key=worth).position)
            if not any(repeats(hit, other) for other in chosen):
                chosen.append(hit)
                kinds[self._entries[hit.position].kind] += 1
        return sorted(chosen, key=lambda hit: -hit.score)

    def _hit(self, row: int, scores: Scores) -> Hit:
        return Hit(int(self._owner[row]), float(scores[row]), self._lines[row])


def salience(recency: Scores, importance: Scores, relevance: Scores) -> Scores:
    """The score of Generative Agents. Each part runs from 0 to 1."""
    return recency + importance + relevance


def passages(entry: Entry) -> Iterator[tuple[str, str | None]]:
    """The texts that a memory is found by, each with the line or detail that it is, if any.

    In one vector of several sentences, the detail that a question asks about is lost.
    """
    yield f"{entry.text} {entry.labels}".strip(), None
    if len(sentences := re.split(r"(?<=[a-z]{3}[.!?]) ", entry.text)) > 1:
        yield from ((sentence, None) for sentence in sentences)
    yield from ((topic, None) for topic in entry.topics)
    yield from ((line, line) for line in (*entry.lines, *entry.details))


def _best(scores: Scores, most: int) -> Rows:
    """The rows of the `most` highest scores above zero."""
    rows = np.flatnonzero(scores)
    return rows if len(rows) <= most else rows[np.argpartition(scores[rows], -most)[-most:]]
