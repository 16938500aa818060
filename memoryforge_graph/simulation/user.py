"""Play a person as the user of a chatbot, until they are satisfied or fed up."""

import math
import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, Unpack

from memoryforge_graph.errors import InputError, ModelError, ServiceError
from memoryforge_graph.graphs.settings import Settings, open_service, validate_settings
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.records import Record
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.parsing import spoken_in
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import one_of, several
from memoryforge_graph.models.service import Stopped
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.simulation.assistants import Assistant, Messages, conversation_with, fault_of
from memoryforge_graph.simulation.goal import Goal, as_goal
from memoryforge_graph.text.words import encodable, fold
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

Outcome = Literal["satisfied", "fed up", "out of turns", "assistant failed", "simulator failed"]
# Who is speaking: the prompt for hearing some words, as a `PersonaPrompt` gives it.
Voice = Callable[[str], Prompt]
_GO_ON = "go on"


class Reaction(Reply):
    """The private details that the assistant has asked for, and how the user feels."""

    asks_for: tuple[str, ...] = ()
    user_is: str


class Transcript(Record):
    """A conversation as OpenAI-style `messages`, and how it ended. `error` explains a failure."""

    outcome: Outcome
    messages: Messages
    error: str | None = None


class UserSimulator:
    """One person with one goal. It can be run again, and from several threads."""

    def __init__(
        self, voice: Voice, goal: Goal, model: Model, prompts: Prompts, max_turns: int
    ) -> None:
        if max_turns < 1:
            raise InputError(f"max_turns must be at least 1, not {max_turns}.")
        self._voice, self._goal, self._model = voice, goal, model
        self._prompts, self._max_turns = prompts, max_turns

    def run(self, assistant: Assistant) -> Transcript:
        """Hold one conversation.

        Args:
            assistant: A LangChain runnable or agent; a function from the messages so far to a
                reply; the URL of an OpenAI-compatible endpoint, ending in `#model`; an import
                path such as `bot.py:agent`; or a model as `provider:name`.

        Raises:
            MemoryForgeError: The simulator's own model is of no use, as with a bad key.
        """
        reply, messages, told = conversation_with(assistant), Messages(), dict[str, str]()
        try:
            for _ in range(self._max_turns):
                messages.append({"role": "user", "content": self._write(messages, told)})
                try:
                    messages.append({"role": "assistant", "content": encodable(reply(messages))})
                except Exception as error:
                    fault = fault_of(error)
                    return Transcript(outcome="assistant failed", messages=messages, error=fault)
                feeling, told = self._react(messages)
                if feeling != _GO_ON:
                    return Transcript(outcome=feeling, messages=messages)
        except (ServiceError, Stopped):
            raise
        except ModelError as error:
            return Transcript(outcome="simulator failed", messages=messages, error=str(error))
        return Transcript(outcome="out of turns", messages=messages)

    def _write(self, messages: Messages, asked_for: dict[str, str]) -> str:
        """The prompt holds only what is due, so no model can blurt out the rest."""
        turn = len(messages) // 2
        due = math.ceil(turn * len(self._goal.details) / max(1, self._max_turns - 1))
        details = self._goal.details[: max(turn, due)]
        heard = self._voice(messages[-1]["content"] if messages else self._goal.goal)
        prompt = self._prompts.render(
            "user_message",
            goal=self._goal.goal,
            details=details,
            asked_for=asked_for,
            messages=messages,
            notes=heard.user,
        )

        def gives_them(text: str) -> str | None:
            missing = [value for value in asked_for.values() if fold(value) not in fold(text)]
            return f'must give "{missing[0]}"' if missing else None

        said = (message["content"] for message in messages if message["role"] == "user")
        line = self._model.write(
            replace(prompt, system=f"{heard.system}\n\n{prompt.system}"),
            [gives_them, differs_from(said, 0.9)],
        )
        return spoken_in(line, "You")

    def _react(self, messages: Messages) -> tuple[Any, dict[str, str]]:
        """How the user feels about the last reply, and the private details that it asks for."""
        private = self._goal.private
        fields = {"asks_for": several(one_of(private), 0, len(private))} if private else {}
        reply = self._model.ask(
            self._prompts.render(
                "user_reaction", goal=self._goal.goal, private=list(private), messages=messages
            ),
            Reaction,
            fields | {"user_is": one_of([_GO_ON, "satisfied", "fed up"])},
            creative=False,
        )
        return reply.user_is, {name: private[name] for name in reply.asks_for}


def create_user_simulator(
    life: LifeSource,
    goal: str | Mapping[str, Any],
    *,
    max_turns: int = 8,
    seed: int | None = None,
    **settings: Unpack[Settings],
) -> UserSimulator:
    """The person of a life as a chatbot's user. Its `run(assistant)` returns a transcript.

    It takes `forge`'s model, base_url, window, max_concurrency, requests_per_minute, timeout,
    cache, prompts and embeddings.

    Args:
        life: A `Life`, or the path of its file.
        goal: What the user wants: a text, or a dict of `goal`, `details` (a list, given away bit
            by bit) and `private` (a dict such as `{"order number": "A-17"}`, given when asked).
        max_turns: The most messages that the user sends.
        seed: With the embedded model or a cache, the same seed gives the same user again.
    """
    validate_settings(settings, Settings)
    wanted, life, prompts = as_goal(goal), open_life(life), Prompts(settings.get("prompts"))
    mind = PersonaPrompt(
        Recall(life, embeddings=settings.get("embeddings")), prompts, disclose=False
    )
    seed = secrets.randbits(31) if seed is None else seed
    model = Model(open_service(settings, life.brief), seed)
    return UserSimulator(mind, wanted, model, prompts, max_turns)
