"""What a step works with, besides its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from random import Random

from langgraph.types import Overwrite

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Options, Size, size_of
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory.index import MemoryIndex
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.window import Window
from memoryforge_graph.prompts.loader import Prompt, Prompts

# What a step returns: records by state key.
Update = dict[str, object]
# These read or weigh words that are given, and invent nothing.
_WITHOUT_LORE = (
    *("read_gender", "read_people", "read_places", "read_events", "read_relations"),
    *("read_correction", "weigh_clash", "judge_claims"),
)
# Names, dates and other scripts take more tokens than plain English does.
_BYTES_A_TOKEN = 3


class KeepLast(list[object]):
    """Context for a prompt. If it is too long, its first items go."""


class KeepFirst(list[object]):
    """Context for a prompt. If it is too long, its last items go."""


@dataclass(frozen=True)
class StepContext:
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
        """The prompt of this name. `KeepLast` and `KeepFirst` lists are cut until it fits."""
        lists = {
            key: type(v)(v) for key, v in values.items() if isinstance(v, KeepLast | KeepFirst)
        }
        while True:
            prompt = self._with_lore(self.prompts.render(name, **values | lists))
            size = len(f"{prompt.system}{prompt.user}".encode(errors="replace"))
            if size <= self.window.prompt_tokens * _BYTES_A_TOKEN or not any(lists.values()):
                return prompt
            longest = max(lists.values(), key=lambda items: len(str(items)) if items else 0)
            count = 1 + len(longest) // 8
            del longest[slice(count) if isinstance(longest, KeepLast) else slice(-count, None)]

    def _with_lore(self, prompt: Prompt) -> Prompt:
        if not self.lore.entries or prompt.name in _WITHOUT_LORE:
            return prompt
        lore = self.prompts.render("setting", core=self.lore.core, apt=self.lore.about(prompt.user))
        system, user = f"{prompt.system}\n{lore.system}", f"{lore.user}\n\n{prompt.user}"
        return Prompt(prompt.name, system.strip(), user.strip())

    @property
    def window(self) -> Window:
        """The model's context."""
        return self.model.window

    @property
    def size(self) -> Size:
        """How much to write."""
        return size_of(self.options)


def replace_records(draft: Draft, memories: Sequence[Memory] = ()) -> Update:
    """An update that puts these in place of the state's, so that records can be taken out."""
    lists = ("facts", "world", "people", "spans", "threads", "secrets", "milestones", "periods")
    whole = {name: getattr(draft, name) for name in lists} | {"memories": memories}
    return {"profile": draft.profile} | {name: Overwrite(value) for name, value in whole.items()}
