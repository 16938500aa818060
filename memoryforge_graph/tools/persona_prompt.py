"""A persona's prompt: their identity, and the memories relevant to a message."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from langchain_core.messages import BaseMessage

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.lookup.as_of import spoken_when
from memoryforge_graph.life.records import GAP
from memoryforge_graph.memory.recall import Recall, Recalled, refuse_no_results
from memoryforge_graph.prompts.identity import Safety, identity_variables
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.text.words import is_english, rough_tokens
from memoryforge_graph.tools.memory_text import format_memory, shorter_versions
from memoryforge_graph.tools.memory_tool import TOOL_NAME
from memoryforge_graph.tools.messages.message_text import text_of

_RECALL_TOKENS = 900
# A small model that is to notice a gap gets a few excerpts, which it can read through.
_RECALL_TOKENS_IF_SMALL, _MOST_WORDS_IF_SMALL, _SEARCHED_IF_SMALL = 220, 65, 8


class PersonaPrompt:
    """Builds a persona's prompts, for the middleware, the user simulator and the evaluations."""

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
        with_gaps: bool = False,
        is_small: bool = False,
    ) -> None:
        refuse_no_results(k)
        if safety not in get_args(Safety):
            raise InputError(f"safety is one of {', '.join(get_args(Safety))}, not {safety!r}.")
        self._recall, self._prompts, self._k, self._with_tool = recall, prompts, k, with_tool
        self._with_gaps, self.is_small = with_gaps, is_small
        self._values = identity_variables(recall.life, recall.today, recall.closed_secrets)
        self._values |= {"safety": safety, "disclose": disclose, "small": is_small}
        needed = _estimate_tokens(self.prompt([], with_tool, with_gaps))
        room = _RECALL_TOKENS_IF_SMALL if is_small else _RECALL_TOKENS
        self._budget = needed + room if token_budget is None else token_budget
        if self._budget < needed:
            raise InputError(
                f"The identity alone takes {needed} tokens, and token_budget is {token_budget}."
            )

    def __call__(self, message: str) -> Prompt:
        """The prompt for answering `message`, with no earlier conversation and no tool."""
        return self.prompt(self.select_memories(message, []), with_tool=False)

    def select_memories(self, message: str, before: Sequence[BaseMessage]) -> list[Recalled]:
        """Up to `k` memories relevant to `message`, shortened if need be to fit the budget."""
        found = self._search(message)
        if self.is_small and message.strip():
            # Few notes fit, and one that was written for this question must not be crowded out.
            wider = self._recall.search(message, _SEARCHED_IF_SMALL)
            found[:0] = [hit for hit in wider if hit.memory.source == GAP][:1]
        if self._recall.read(message).follows_up:
            found[1:1] = self._search_last_exchange(before)
        elif not is_english(self._recall.life.language):
            # Follow-up questions are detected only in English, so any message may be one.
            found += self._search_last_exchange(before)
        return self.fitted(found)

    def fitted(self, found: Sequence[Recalled]) -> list[Recalled]:
        """The first `k` of these that fit the budget, whole or shortened."""
        kept: dict[str, Recalled] = {}
        for hit in found:
            for version in shorter_versions(hit) if len(kept) < self._k else ():
                if self.is_small and len(version.memory.text.split()) > _MOST_WORDS_IF_SMALL:
                    continue
                prompt = self.prompt([*kept.values(), version], self._with_tool, self._with_gaps)
                if _estimate_tokens(prompt) <= self._budget:
                    kept.setdefault(hit.memory.id, version)
                    break
        return list(kept.values())

    def prompt(self, found: Sequence[Recalled], with_tool: bool, with_gaps: bool = False) -> Prompt:
        """The identity as the system message, and the memories to put before the user's."""
        tool = TOOL_NAME if with_tool else None
        notes = [format_memory(self._as_spoken(hit)) for hit in found]
        return self._prompts.render(
            "persona", **self._values, tool=tool, notes=notes, gaps=with_gaps
        )

    def after_message(self, with_gaps: bool, opened: Sequence[str]) -> str:
        """What a small model is told after the user's message. Others are told nothing there."""
        if not self.is_small:
            return ""
        if opened:
            return self._prompts.render("admit_secret", opened=opened).user
        return self._prompts.render("mark_gap", gaps=with_gaps).user

    def _as_spoken(self, hit: Recalled) -> Recalled:
        birth, day = self._recall.life.profile.birth_date, hit.memory.start
        is_one_day = day == hit.memory.end
        return replace(hit, when=spoken_when(birth, day, self._recall.today)) if is_one_day else hit

    def _search_last_exchange(self, messages: Sequence[BaseMessage]) -> list[Recalled]:
        texts = [text_of(m) for m in reversed(messages) if m.type in ("human", "ai") and m.text]
        return [hit for text in texts[:2] for hit in self._search(text)[:1]]

    def _search(self, text: str) -> list[Recalled]:
        return self._recall.search(text, self._k) if text.strip() else []


def _estimate_tokens(prompt: Prompt) -> int:
    return rough_tokens(f"{prompt.system}\n\n{prompt.user}\n\n") + 1
