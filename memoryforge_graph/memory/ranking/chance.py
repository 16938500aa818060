"""How near an embedder puts texts that have nothing to do with each other."""

from functools import cached_property

import numpy as np

from memoryforge_graph.memory.vectors import Vector, Vectors
from memoryforge_graph.text.english.questions import UNRELATED_QUESTIONS

_TINY = 0.001


class Chance:
    """Measured with questions about nothing in most lives, so that it suits any embedder."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    def subject_of(self, query: Vector) -> Vector:
        """A query's vector without what all questions have in common."""
        subject = query - self._asking
        return subject / norm if (norm := np.linalg.norm(subject)) > _TINY else query

    @cached_property
    def subjects(self) -> list[Vector]:
        """The subjects of the unrelated questions."""
        return list(map(self.subject_of, self._questions))

    @cached_property
    def usual_cosine(self) -> float:
        """The mean cosine of two unrelated questions. Embedders range from about 0.1 to 0.8."""
        count, length = len(self._questions), float(self._asking @ self._asking)
        return min((count * length - 1) / (count - 1), 1 - _TINY)

    @cached_property
    def _questions(self) -> list[Vector]:
        return self._vectors.of_fixed_queries(UNRELATED_QUESTIONS)

    @cached_property
    def _asking(self) -> Vector:
        return np.asarray(np.mean(self._questions, axis=0))
