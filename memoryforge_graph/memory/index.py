"""Rank memories for a query. Scenes, the tool, the retriever and the middleware all use this.

A memory's own score is its meaning, plus its words, plus the names that it holds. Its neighbours
then lend it some of theirs. `docs/recall.md` says what each weight is worth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from memoryforge_graph.dates.calendar import YEAR
from memoryforge_graph.memory.question import Question, read_question
from memoryforge_graph.memory.ranking import keywords
from memoryforge_graph.memory.ranking.keywords import Mask, Scores
from memoryforge_graph.memory.ranking.neighbours import Neighbours
from memoryforge_graph.memory.ranking.passages import MIDDLING_IMPORTANCE, Entry, Passage
from memoryforge_graph.memory.ranking.relevance import Evidence
from memoryforge_graph.memory.ranking.reranking import Reranker, rerank
from memoryforge_graph.memory.ranking.segment import Positions, Segment
from memoryforge_graph.memory.ranking.times import Times
from memoryforge_graph.memory.vectors import Vector, Vectors
from memoryforge_graph.text.prose_checks import near_duplicates

# Meaning is a cosine: mostly that of the best passage, and for this share that of the whole text.
_WHOLE_TEXT = 0.25
# What each adds to meaning at most.
_WORDS, _NAME, _TIME, _RERANKER = 0.3, 0.15, 0.5, 1.0
_A_POINT_OF_IMPORTANCE, _ABOUT_TODAY = 0.02, 0.5
# How many memories Qdrant and the words each put forward, and how many a reranker reads.
_NEAREST, _BEST_BY_WORDS, _RERANKED = 48, 32, 40
# Qdrant is asked without our filters, which are slow there. If they pass less, all is compared.
_LEAST_SHARE_FOR_QDRANT = 0.25
_LEAST_SHARE_OF_BEST, _LEAST_SCORE = 0.3, 0.001
_KEPT_AN_HOUR = 0.995


@dataclass(frozen=True)
class Hit:
    """The position of an entry, its score, and the passage that matched best."""

    position: int
    score: float
    passage: Passage | None = None


class MemoryIndex:
    """Searches `entries`, each of which is in one of the `segments`. Threads may share it."""

    def __init__(
        self,
        entries: Sequence[Entry],
        segments: Sequence[Segment],
        birth: date | None,
        today: date,
        language: str,
        reranker: Reranker | None = None,
    ) -> None:
        self._entries, self._segments, self._reranker = entries, segments, reranker
        self._birth, self._today, self._language = birth, today, language
        self._chance, self._vectors = segments[0].chance, segments[0].vectors
        position_of = {entry.id: position for position, entry in enumerate(entries)}
        self._positions = [
            np.array([position_of[entry.id] for entry in segment.entries], np.intp)
            for segment in segments
        ]
        # Where each entry stands, if the segments' entries are listed one after another.
        self._in_segments = np.argsort(np.concatenate(self._positions))
        self._neighbours, self._times = Neighbours(entries), Times(entries, today)
        self._importance = np.array([entry.importance for entry in entries], float)

    @classmethod
    def in_memory(
        cls, entries: Sequence[Entry], vectors: Vectors, birth: date, today: date, language: str
    ) -> Self:
        """An index of these entries alone, for too few searches to repay a Qdrant collection."""
        segment = Segment(entries, vectors, language, None)
        return cls(entries, [segment], birth, today, language)

    def read(self, query: str) -> Question:
        """What `query` asks of this person."""
        return read_question(query, self._birth, self._today, self._language)

    def search(
        self, question: Question, k: int, allowed: Mask, people: Sequence[Mask] = ()
    ) -> list[Hit]:
        """The best `k` of the `allowed` entries, or none if the question is about none of them.

        `people` has the entries of each person whom the question names.
        """
        in_time = self._times.within(question.span, allowed)
        if in_time is not None and not all((in_time & one).any() for one in people):
            in_time = None  # As in "Viola's childhood", the time is another's.
        if in_time is not None:
            allowed = in_time | (allowed & self._holding_all(question.time_words))
        if not allowed.any():
            return []
        match = self._match(question, k, allowed, people)
        by_chance = self._segments[0].similarity_by_chance
        if in_time is None and not (match.named or match.evidence.suffices(question, by_chance)):
            return []
        scores = self._weighed(match.scores, question, allowed)
        if self._reranker:
            scores = self._reranked(self._reranker, match, scores, question, k)
        if question.topics and in_time is None:
            scores[scores < _LEAST_SHARE_OF_BEST * scores.max()] = 0
        sure = [
            int(np.argmax(scores * holders)) for holders in match.named if scores[holders].any()
        ]
        return [self._hit(position, scores, match) for position in self._distinct(scores, k, sure)]

    def nearest(
        self, text: str, k: int, allowed: Mask | None = None, idle_hours: Scores | None = None
    ) -> list[int]:
        """The positions of the `k` entries that are most like `text`, however little.

        A lived day knows the `idle_hours` since each entry last came to mind, and ranks by those.
        """
        allowed = np.ones(len(self._entries), bool) if allowed is None else allowed
        if not allowed.any():
            return []
        question = read_question(text, self._birth, self._today, self._language, whole=True)
        scores = self._weighed(self._match(question, k, allowed).scores, question, allowed)
        if idle_hours is not None:
            recency, relevance = _KEPT_AN_HOUR**idle_hours, scores / scores.max()
            scores = salience(recency, self._importance / 10, relevance) * allowed
        return self._distinct(scores, k)

    def foremost(self, k: int, allowed: Mask) -> list[Hit]:
        """The `k` most important allowed entries, for when there is no query."""
        scores = self._importance / 10 * allowed
        return [Hit(position, scores[position]) for position in self._distinct(scores, k)]

    def _match(
        self, question: Question, k: int, allowed: Mask, people: Sequence[Mask] = ()
    ) -> "_Match":
        """Each allowed entry's own score."""
        words = self._word_match(question.topics)
        named = [allowed & holders for holders in (*people, *self._proper_names(question))]
        named = [holders for holders in named if holders.any()]
        scores = words.scores * allowed
        scores *= _WORDS / (scores.max() or 1)
        for holders in named:
            scores += _NAME * holders * keywords.rarity_to_one(holders.sum(), len(holders))
        vector = self._vectors.of_query(question.text)
        likely = _best(
            scores + self._times.share_inside(question.span) * allowed, _BEST_BY_WORDS + k
        )
        whole, best = self._cosines(vector, allowed, likely, k)
        meaning = _WHOLE_TEXT * whole[:, 0] + (1 - _WHOLE_TEXT) * best[:, 0]
        usual = self._chance.usual_cosine
        scores += np.maximum(meaning - usual, 0) / (1 - usual)
        # Any question is near some line or topic that is a question too, so subjects are compared.
        evidence = Evidence(whole[:, 1], best[:, 1], words.coverage * allowed)
        return _Match(scores, named, evidence, vector, question)

    def _cosines(
        self, vector: Vector, allowed: Mask, likely: Positions, k: int
    ) -> tuple[Scores, Scores]:
        """By entry, the cosines of its whole text and of its best passage; 0 if no candidate.

        The first column is for the query, and the second for its subject.
        """
        queries = np.array([vector, self._chance.subject_of(vector)])
        whole, best = np.zeros((2, len(allowed), 2))
        is_likely = np.zeros(len(allowed), bool)
        is_likely[likely] = True
        for segment, positions in zip(self._segments, self._positions, strict=True):
            is_candidate = allowed[positions]
            if is_candidate.any() and (share := is_candidate.mean()) >= _LEAST_SHARE_FOR_QDRANT:
                is_candidate = is_likely[positions]
                is_candidate[segment.nearest(vector, int((_NEAREST + 2 * k) / share))] = True
            if len(own := np.flatnonzero(is_candidate & allowed[positions])):
                whole[positions[own]], best[positions[own]] = segment.similarities(queries, own)
        return whole, best

    def _weighed(self, own_scores: Scores, question: Question, allowed: Mask) -> Scores:
        """The scores with the neighbours' share, the time asked about and importance."""
        scores = self._neighbours.lend(own_scores) + _LEAST_SCORE
        scores += _TIME * self._times.share_inside(question.span)
        if question.about_today:
            scores *= 1 + _ABOUT_TODAY * self._times.overlap((self._today - YEAR, self._today))
        weight = 1 + _A_POINT_OF_IMPORTANCE * (self._importance - MIDDLING_IMPORTANCE)
        return np.asarray(scores * weight * allowed)

    def _reranked(
        self, reranker: Reranker, match: "_Match", scores: Scores, question: Question, k: int
    ) -> Scores:
        read = _best(scores, max(_RERANKED, k))
        texts = [self._text_to_rerank(position, match) for position in read]
        verdicts = rerank(reranker, question.text, texts)
        own_scores, kept = match.scores.copy(), np.zeros(len(scores), bool)
        own_scores[read] += _RERANKER * np.nan_to_num(verdicts)
        kept[read] = ~np.isnan(verdicts)
        return self._weighed(own_scores, question, kept)

    def _text_to_rerank(self, position: int, match: "_Match") -> str:
        """The memory, after the part that matched if that is not in its text."""
        text, passage = self._entries[position].text, self._best_part(position, match)
        return f"{passage.text} {text}" if passage and passage.text not in text else text

    def _hit(self, position: int, scores: Scores, match: "_Match") -> Hit:
        return Hit(position, float(scores[position]), self._best_part(position, match))

    def _best_part(self, position: int, match: "_Match") -> Passage | None:
        """The entry's passage that is nearest the question, by meaning and by shared words."""
        at = int(self._in_segments[position])
        for segment in self._segments:
            if at < len(segment.entries):
                break
            at -= len(segment.entries)
        topics = match.question.topics

        def score(found: tuple[Passage, float]) -> float:
            held = keywords.term_set(found[0].text, self._language)
            return found[1] + _WORDS * sum(bool(t & held) for t in topics) / (len(topics) or 1)

        parts = segment.passages_of(at, match.vector)[1:]
        return max(parts, key=score)[0] if parts else None

    def _word_match(self, topics: Sequence[keywords.Topic]) -> keywords.WordMatch:
        found = keywords.match(topics, [segment.keywords for segment in self._segments])
        return keywords.WordMatch(
            found.scores[self._in_segments], found.coverage[self._in_segments]
        )

    def _holding_all(self, topics: Sequence[keywords.Topic]) -> Mask:
        return np.asarray(np.isclose(self._word_match(topics).coverage, 1))

    def _proper_names(self, question: Question) -> Iterator[Mask]:
        for topic in question.topics:
            if any(topic & segment.keywords.proper_names for segment in self._segments):
                yield self._holding_all([topic])

    def _distinct(self, scores: Scores, k: int, sure: Sequence[int] = ()) -> list[int]:
        """The best `k` above zero, with no two nearly the same. The `sure` ones have a place."""
        chosen: list[int] = []
        for position in (*sure, *_best(scores, 20 * k).tolist()):
            text, others = self._entries[position].text, (self._entries[at].text for at in chosen)
            if not any(text == o or near_duplicates(text, o, self._language) for o in others):
                chosen.append(position)
            if len(chosen) == k:
                break
        return sorted(chosen, key=lambda position: -scores[position])


@dataclass(frozen=True)
class _Match:
    """Each entry's own score, and the entries that hold each name in the question."""

    scores: Scores
    named: list[Mask]
    evidence: Evidence
    vector: Vector
    question: Question


def salience(recency: Scores, importance: Scores, relevance: Scores) -> Scores:
    """The score of Generative Agents. Each part runs from 0 to 1."""
    return recency + importance + relevance


def _best(scores: Scores, most: int) -> Positions:
    """The positions of the `most` highest scores above zero. Of equals, the later comes first."""
    found = np.flatnonzero(scores)
    if len(found) > most:
        found = found[scores[found] >= np.partition(scores[found], -most)[-most]]
    return found[np.lexsort((found, scores[found]))[::-1][:most]]
