"""A life that answers: the middleware and the evaluations both speak through it."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Unpack

from langchain_core.messages import BaseMessage, HumanMessage

from memoryforge_graph.editing.gaps import MAX_FILLED, GapFiller
from memoryforge_graph.errors import UnusableError
from memoryforge_graph.life.life import name_of
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.life.records import Secret
from memoryforge_graph.memory.recall import Recall, Recalled, Settings
from memoryforge_graph.memory.reloading import ReloadingRecall
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.text.words import names, sentences_of
from memoryforge_graph.tools.messages.gap_marker import split_at_marker
from memoryforge_graph.tools.messages.message_text import last_human_index, text_of
from memoryforge_graph.tools.persona_prompt import PersonaPrompt
from memoryforge_graph.tools.reveal_conditions import RevealConditions

# The most sentences that the embedded engine may say. A story needs them.
LONGEST_ANSWER = 10


@dataclass(frozen=True)
class InMind:
    """The memories for one message. With `may_fill`, the model is told how to mark a gap.

    `ready_answer` is a memory that was written as the answer, and can be said with no call.
    `opened` has the words of each secret that this very message opens.
    """

    persona_prompt: PersonaPrompt
    found: Sequence[Recalled]
    may_fill: bool = False
    message: str = ""
    revealed: frozenset[str] = frozenset()
    ready_answer: str | None = None
    opened: Sequence[str] = ()

    def prompt(self, with_tool: bool = False) -> Prompt:
        """The system message, and what goes before the user's."""
        return self.persona_prompt.prompt(self.found, with_tool, self.may_fill)

    @property
    def begins_with_verdict(self) -> bool:
        """Whether the reply opens with a small model's yes or no, which is not left to chance."""
        return self.may_fill and self.persona_prompt.is_small

    @property
    def after_message(self) -> str:
        """What goes after the user's message, if anything."""
        return self.persona_prompt.after_message(self.may_fill, self.opened)


class Persona:
    """Recalls for each message, and fills gaps. The options are those of `PersonaMiddleware`."""

    def __init__(
        self,
        life: LifeSource,
        *,
        k: int = 3,
        token_budget: int | None = None,
        safety: Safety = "polite",
        disclose: bool = True,
        memory_tool: bool = False,
        fill_gaps: bool = False,
        max_filled: int = MAX_FILLED,
        prompts: Prompts | str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        templates = prompts if isinstance(prompts, Prompts) else Prompts(prompts)
        self._gaps = GapFiller(life, templates, max_filled, **settings) if fill_gaps else None
        self.current_recall = ReloadingRecall(life, **settings)
        self._conditions = RevealConditions(templates)
        self._persona_prompt_for = lru_cache(maxsize=8)(
            partial(
                PersonaPrompt,
                prompts=templates,
                k=k,
                token_budget=token_budget,
                safety=safety,
                disclose=disclose,
                with_tool=memory_tool,
                with_gaps=fill_gaps,
            )
        )
        # Raises at once for a bad option.
        self._persona_prompt_for(self.current_recall.without_notes(), is_small=False)

    def answer(self, question: str, model: Model, most: int = LONGEST_ANSWER) -> str:
        """The answer, in at most `most` sentences, to a question that opens a conversation."""

        def speak(in_mind: InMind) -> str:
            prompt = in_mind.prompt()
            parts = filter(None, [prompt.user, question, in_mind.after_message])
            asked = replace(prompt, user="\n\n".join(parts))
            return model.speak(asked, most=most, creative=not in_mind.begins_with_verdict)

        in_mind = self.recall_for([HumanMessage(question)], lambda: model)
        return self.answer_from(in_mind, speak, model)

    def answer_from(self, in_mind: InMind, speak: Callable[[InMind], str], model: Model) -> str:
        """What `speak` says. If it marks a gap, that is filled, and the memory gives the answer."""
        said, gap = split_at_marker(speak(in_mind))
        if gap is not None and in_mind.may_fill:
            filled = self.fill(in_mind, gap, model)
            said = filled.ready_answer or split_at_marker(speak(filled))[0]
        if not said:
            raise UnusableError("The model marked a gap where it was asked for an answer.")
        return said

    def recall_for(self, messages: Sequence[BaseMessage], model: Callable[[], Model]) -> InMind:
        """What comes to mind at the user's last message. `model` judges whether a secret opens."""
        secrets = _secrets_of(recall := self.current_recall.without_notes())
        revealed, before = self._conditions.met(secrets, messages, name_of(recall.life), model)
        opened = [secret.what for secret in secrets if secret.id in revealed - before]
        may_fill = bool(self._gaps and self._gaps.has_room())
        is_small = bool(may_fill or opened) and model().window.is_small
        # A small model follows one instruction a message, and here that is to confess.
        may_fill = may_fill and not (is_small and opened)
        persona_prompt = self._persona_prompt_for(self.current_recall(revealed), is_small=is_small)
        if (last := last_human_index(messages)) is None:
            return InMind(persona_prompt, [])
        found = persona_prompt.select_memories(message := text_of(messages[last]), messages[:last])
        for secret in opened:
            # The message that opens a secret seldom has the words that would recall it.
            found = persona_prompt.fitted([*persona_prompt.select_memories(secret, []), *found])
        return InMind(persona_prompt, found, may_fill, message, revealed, opened=opened)

    def revealed_in(self, messages: Sequence[BaseMessage]) -> frozenset[str]:
        """The secrets that `recall_for` found these messages to open."""
        recall = self.current_recall.without_notes()
        return self._conditions.already_met(_secrets_of(recall), messages, name_of(recall.life))

    def fill(self, before: InMind, question: str, model: Model) -> InMind:
        """What is in mind once the memory that answers `question` has been found or written."""
        if model.window.is_small:
            # It cannot restate a question, so the asker's is taken if that stands alone.
            question = question or _last_question_in(before.message)
            follows_up = self.current_recall().read(question).follows_up
            if follows_up or _repeats_their_news(question, before):
                return replace(before, may_fill=False)
        if not (id := self._gaps and self._gaps.fill(question, model)):
            return replace(before, may_fill=False)
        recall = self.current_recall(before.revealed)
        persona_prompt = self._persona_prompt_for(recall, is_small=False)
        filled = recall.open(id)
        if model.window.is_small:
            # It has spent a call on screening the question, and would change what it retold.
            return InMind(persona_prompt, [filled], ready_answer=filled.memory.text)
        return InMind(persona_prompt, persona_prompt.fitted([filled, *before.found]))


def _secrets_of(recall: Recall) -> list[Secret]:
    return [trace.secret for trace in recall.closed_secrets if trace.since <= recall.today]


def _last_question_in(message: str) -> str:
    """Or its last sentence, since a request such as "Tell me about..." has no question mark."""
    parts = sentences_of(message)
    return ([part for part in parts if part.endswith("?")] or parts or [""])[-1]


def _repeats_their_news(question: str, in_mind: InMind) -> bool:
    """Whether it has a name or number that the user stated, and that is no part of the person."""
    stated = " ".join(part for part in sentences_of(in_mind.message) if not part.endswith("?"))
    own = in_mind.prompt().system
    marked = (w for w in re.findall(r"\w{2,}", question)[1:] if w[0].isupper() or w[0].isdigit())
    return any(names(stated, word) and not names(own, word) for word in marked)
