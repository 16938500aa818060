"""A persona's prompt: who they are, and what a conversation brings to mind."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from langchain_core.messages import BaseMessage

from memoryforge_graph.errors import InputError
from memoryforge_graph.memory.recall import Recall, Recalled, refuse_no_results
from memoryforge_graph.prompts.identity import Safety, identity
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.text.words import is_english, rough_tokens
from memoryforge_graph.tools.memory_text import note
from memoryforge_graph.tools.memory_tool import NAME

_RECALL_TOKENS, _FEWEST_WORDS = 900, 40


class PersonaPrompt:
    """The middleware, the user simulator and the evaluations all speak through this."""

    def __init__(
        self,
        recall: Recall,
        prompts: Prompts,
        *,
        k: int = 3,
        token_budget: int | None = None,
        safety: Safety = "polite",
        disclose: bool = True,
        with_tool: bool = False,
    ) -> None:
        refuse_no_results(k)
        if safety not in get_args(Safety):
            raise InputError(f"safety is one of {', '.join(get_args(Safety))}, not {safety!r}.")
        self._recall, self._prompts, self._k, self._with_tool = recall, prompts, k, with_tool
        self._values = identity(recall.life, recall.today)
        self._values |= {"safety": safety, "disclose": disclose}
        needed = _tokens(self.prompt([], with_tool))
        self._budget = needed + _RECALL_TOKENS if token_budget is None else token_budget
        if self._budget < needed:
            raise InputError(
                f"The identity alone takes {needed} tokens, and token_budget is {token_budget}."
            )

    def __call__(self, said: str) -> Prompt:
        """The prompt for hearing `said` out of the blue."""
        return self.prompt(self.brought_up(said, []), with_tool=False)

    def brought_up(self, said: str, before: Sequence[BaseMessage]) -> list[Recalled]:
        """The best memories for what was said that fit the budget."""
        found = self._search(said)
        if self._recall.read(said).follows_up:
            found[1:1] = self._of_last_exchange(before)
        elif not is_english(self._recall.life.language):  # There, a follow-up cannot be told.
            found += self._of_last_exchange(before)
        kept: dict[str, Recalled] = {}
        for hit in found:
            for told in _ever_shorter(hit) if len(kept) < self._k else ():
                if _tokens(self.prompt([*kept.values(), told], self._with_tool)) <= self._budget:
                    kept.setdefault(hit.memory.id, told)
                    break
        return list(kept.values())

    def prompt(self, found: Sequence[Recalled], with_tool: bool) -> Prompt:
        """The identity as the system message, and the notes that go before the user's."""
        tool = NAME if with_tool else None
        return self._prompts.render(
            "persona", **self._values, tool=tool, notes=list(map(note, found))
        )

    def _of_last_exchange(self, messages: Sequence[BaseMessage]) -> list[Recalled]:
        talk = [m.text for m in reversed(messages) if m.type in ("human", "ai") and m.text]
        return [hit for text in talk[:2] for hit in self._search(text)[:1]]

    def _search(self, text: str) -> list[Recalled]:
        return self._recall.search(text, self._k) if text.strip() else []


def _ever_shorter(hit: Recalled) -> Iterator[Recalled]:
    """The memory, and then less and less of its start, so that a long one is not left out."""
    yield hit
    words = hit.memory.text.split()
    while len(words := words[: len(words) * 3 // 4]) >= _FEWEST_WORDS:
        shorter = {"text": f"{' '.join(words)} ...", "hindsight": None}
        yield replace(hit, memory=hit.memory.model_copy(update=shorter))


def _tokens(prompt: Prompt) -> int:
    return rough_tokens(f"{prompt.system}\n\n{prompt.user}\n\n") + 1
