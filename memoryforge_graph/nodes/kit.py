"""What a step works with, besides its input."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from memoryforge_graph.life.inputs import Options, Size, size_of
from memoryforge_graph.memory.index import MemoryIndex
from memoryforge_graph.models.model import Model

# What a step returns: records by state key.
Update = dict[str, object]


@dataclass(frozen=True)
class Kit:
    """`rng` depends only on the life's seed and the step, so a resumed run draws the same."""

    model: Model
    model_name: str
    options: Options
    rng: Random
    index: Callable[[tuple[tuple[str, str], ...]], MemoryIndex]

    @property
    def size(self) -> Size:
        """How much to write."""
        return size_of(self.options)
