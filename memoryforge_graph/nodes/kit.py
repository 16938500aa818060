"""What a step works with, besides its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from random import Random

from langgraph.types import Overwrite

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Options, Size, size_of
from memoryforge_graph.life.lore import Lorebook
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory.index import Entry, MemoryIndex
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.loader import Prompt, Prompts

# What a step returns: records by state key.
Update = dict[str, object]
# These read or weigh words that are given, and invent nothing.
_WITHOUT_LORE = ("correction", "contradiction", "onsets", "judge")


@dataclass(frozen=True)
class Kit:
    """`rng` depends only on the life's seed and the step, so a resumed run draws the same.

    `index` takes the entries, the birth date, the day of recall and the language.
    """

    model: Model
    model_name: str
    options: Options
    prompts: Prompts
    lore: Lorebook
    rng: Random
    index: Callable[[tuple[Entry, ...], date, date, str], MemoryIndex]

    def render(self, name: str, /, **values: object) -> Prompt:
        """The prompt of this name, with the lore that bears on it."""
        prompt = self.prompts.render(name, **values)
        if not self.lore.entries or name in _WITHOUT_LORE:
            return prompt
        lore = self.prompts.render("setting", core=self.lore.core, apt=self.lore.about(prompt.user))
        system, user = f"{prompt.system}\n{lore.system}", f"{lore.user}\n\n{prompt.user}"
        return Prompt(name, system.strip(), user.strip())

    @property
    def size(self) -> Size:
        """How much to write."""
        return size_of(self.options)


def replacing(draft: Draft, memories: Sequence[Memory] = ()) -> Update:
    """An update that puts these in place of the state's, so that records can be taken out."""
    lists = ("facts", "world", "people", "milestones", "periods")
    whole = {name: getattr(draft, name) for name in lists} | {"memories": memories}
    return {"profile": draft.profile} | {name: Overwrite(value) for name, value in whole.items()}
