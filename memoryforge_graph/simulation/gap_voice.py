"""A simulated user who, asked about their past, writes the memory that they lack and keeps it."""

from collections.abc import Callable
from functools import lru_cache, partial

from langchain_core.embeddings import Embeddings

from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.tools.persona import InMind, Persona
from memoryforge_graph.tools.persona_prompt import PersonaPrompt


class GapVoice:
    """A voice that follows the life's file. As for any simulated user, no secret opens."""

    def __init__(
        self, file: LifeSource, prompts: Prompts, embeddings: Embeddings | None = None
    ) -> None:
        self._persona = Persona(
            file,
            disclose=False,
            fill_gaps=True,
            prompts=prompts,
            embeddings=embeddings,
            user="",
            reveal=False,
        )
        self._mind_of = lru_cache(1)(
            partial(PersonaPrompt, prompts=prompts, disclose=False, with_gaps=True)
        )

    def __call__(self, message: str) -> Prompt:
        """The prompt for words that call for no new memory."""
        return self._mind_of(self._persona.current_recall())(message)

    def answer(self, message: str, write: Callable[[Prompt], str], model: Model) -> str:
        """What `write` makes of `message`. If it marks a gap, the new memory gives the answer."""
        mind = self._mind_of(self._persona.current_recall())
        before = InMind(mind, mind.select_memories(message, []), may_fill=True, message=message)
        return self._persona.answer_from(before, lambda in_mind: write(in_mind.prompt()), model)
