"""Decide whether a question is about any memory at all."""

from dataclasses import dataclass

from memoryforge_graph.memory.question import Question
from memoryforge_graph.memory.ranking.keywords import Scores

_WORTH_OF_ALL_WORDS, _ENOUGH_WORDS = 0.3, 0.6
# Among few memories, chance is measured too low.
_LEAST_COSINE, _LEAST_COSINE_OF_A_KEYWORD = 0.16, 0.3
_WORDS_OF_A_KEYWORD = 2


@dataclass(frozen=True)
class Evidence:
    """By memory: the cosines of its whole text and best passage, and its share of the words."""

    whole: Scores
    best: Scores
    coverage: Scores

    def suffices(self, question: Question, cosine_by_chance: float) -> bool:
        """Whether some memory has most of the question's words, or is nearer than chance."""
        if self.coverage.max() >= _ENOUGH_WORDS:
            return True
        # A word on its own is never near a whole paragraph.
        is_keyword = question.topics and len(question.text.split()) <= _WORDS_OF_A_KEYWORD
        if is_keyword and self.best.max() > max(cosine_by_chance, _LEAST_COSINE_OF_A_KEYWORD):
            return True
        nearness = (self.whole + self.best) / 2 + _WORTH_OF_ALL_WORDS * self.coverage
        return bool(nearness.max() > max(cosine_by_chance, _LEAST_COSINE))
