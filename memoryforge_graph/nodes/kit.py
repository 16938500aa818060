"""What a step works with, besides its input."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from random import Random

from memoryforge_graph.life.inputs import Options, Size, size_of
from memoryforge_graph.memory.index import Entry, MemoryIndex
from memoryforge_graph.models.model import Model

# What a step returns: records by state key.
Update = dict[str, object]


@dataclass(frozen=True)
class Kit:
    """`rng` depends only on the life's seed and the step, so a resumed run draws the same.

    `index` takes the entries, the birth date, the day of recall and the language.
    """

    model: Model
    model_name: str
    options: Options
    rng: Random
    index: Callable[[tuple[Entry, ...], date, date, str], MemoryIndex]

    @property
    def size(self) -> Size:
        """How much to write."""
        return size_of(self.options)
