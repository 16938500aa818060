"""Play a person as the user of a chatbot, until they are satisfied or fed up."""

import math
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Unpack

from langchain_core.embeddings import Embeddings

from memoryforge_graph.errors import InputError, ModelError
from memoryforge_graph.graphs.settings import open_service, validate_settings
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.parsing import spoken_in
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import one_of, several
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.runs.budgeted_calls import BudgetedCalls, BudgetedSettings
from memoryforge_graph.simulation.assistants import (
    Assistant,
    AssistantSession,
    add_answer,
    fault_of,
)
from memoryforge_graph.simulation.gap_voice import GapVoice
from memoryforge_graph.simulation.goal import Goal, as_goal
from memoryforge_graph.simulation.history import History, read_history
from memoryforge_graph.simulation.judge import describe_or_raise, judge
from memoryforge_graph.simulation.threads import in_own_thread
from memoryforge_graph.simulation.transcript import Messages, Outcome, Transcript, count_turns
from memoryforge_graph.text.words import fold
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

# Who is speaking: the prompt for hearing some words, as a `PersonaPrompt` gives it.
Voice = Callable[[str], Prompt]
_GO_ON = "go on"


class Reaction(Reply):
    """The private details that the assistant has asked for, and how the user feels."""

    asks_for: tuple[str, ...] = ()
    user_is: str


class UserSimulator:
    """One person with one goal. It can be run again, and from several threads."""

    def __init__(
        self, voice: Voice, goal: Goal, model: Model, prompts: Prompts, max_turns: int
    ) -> None:
        if max_turns < 1:
            raise InputError(f"max_turns must be at least 1, not {max_turns}.")
        self._voice, self._goal, self._model = voice, goal, model
        self._prompts, self._max_turns = prompts, max_turns
        # So that `transcript` gives the outcome for which `next_message` stopped.
        self._react_once = lru_cache(256)(lambda pairs: self._react(list(map(dict, pairs))))

    def run(self, assistant: Assistant) -> Transcript:
        """Hold one conversation, and judge it.

        Args:
            assistant: A LangChain runnable or agent; a function from the messages so far to a
                reply; the URL of an OpenAI-compatible endpoint, ending in `#model`; an import
                path such as `bot.py:agent`; or a model as `provider:name`.

        Raises:
            MemoryForgeError: The simulator's own model is of no use, as with a bad key.
        """
        return self._judge(self.converse(assistant))

    async def arun(self, assistant: Assistant) -> Transcript:
        """Like `run`, without blocking the event loop. An async assistant is awaited on it."""
        session, history = await in_own_thread(lambda: AssistantSession(assistant)), History()
        while not (ended := await in_own_thread(lambda: self._take_turn(history))):
            try:
                add_answer(history, await session.aanswer(history.messages))
            except Exception as error:
                ended = _ended(history, "assistant failed", fault_of(error))
                break
        return await in_own_thread(lambda: self._judge(ended))

    def converse(self, assistant: Assistant) -> Transcript:
        """Like `run`, but with no reason or verdicts, and so without their calls."""
        session, history = AssistantSession(assistant), History()
        while not (ended := self._take_turn(history)):
            try:
                add_answer(history, session.answer(history.messages))
            except Exception as error:
                return _ended(history, "assistant failed", fault_of(error))
        return ended

    def next_message(self, messages: Iterable[object] = ()) -> str | None:
        """What the user types next, or None once they are satisfied, fed up or out of turns.

        Args:
            messages: The whole conversation so far, as OpenAI-style dicts or LangChain messages,
                in which this person has the role `user`. Only the assistant's text is heard.

        Raises:
            MemoryForgeError: The last message is the user's, or the simulator's model failed.
        """
        so_far = read_history(messages).messages
        if so_far and so_far[-1]["role"] == "user":
            raise InputError("The last message is the user's. Add the assistant's reply to it.")
        outcome, asked_for = self._decide(so_far, self._react_cached)
        return None if outcome else self._write(so_far, asked_for)

    async def anext_message(self, messages: Iterable[object] = ()) -> str | None:
        """Like `next_message`, without blocking the event loop."""
        return await in_own_thread(lambda: self.next_message(messages))

    def transcript(self, messages: Iterable[object]) -> Transcript:
        """Judge a conversation that was held through `next_message`, as `run` would.

        If it was stopped while the user would have gone on, it is "out of turns".
        """
        history = read_history(messages)
        if not history.messages:
            raise InputError("The conversation has no messages, so there is nothing to judge.")
        try:
            outcome, _ = self._decide(history.messages, self._react_cached)
        except ModelError as error:
            return self._judge(_ended(history, "simulator failed", describe_or_raise(error)))
        return self._judge(_ended(history, outcome or "out of turns"))

    async def atranscript(self, messages: Iterable[object]) -> Transcript:
        """Like `transcript`, without blocking the event loop."""
        return await in_own_thread(lambda: self.transcript(messages))

    def _judge(self, transcript: Transcript) -> Transcript:
        return judge(transcript, self._goal, self._model, self._prompts)

    def _take_turn(self, history: History) -> Transcript | None:
        """Add the user's next message, or else return the ended conversation."""
        try:
            outcome, asked_for = self._decide(history.messages, self._react)
            if outcome:
                return _ended(history, outcome)
            text = self._write(history.messages, asked_for)
        except ModelError as error:
            return _ended(history, "simulator failed", describe_or_raise(error))
        history.messages.append({"role": "user", "content": text})
        return None

    def _decide(
        self, messages: Messages, react: Callable[[Messages], tuple[Any, dict[str, str]]]
    ) -> tuple[Outcome | None, dict[str, str]]:
        """The outcome if the user stops here, and the private details that were asked for."""
        if not messages:
            return None, {}
        (feeling, asked_for), turns = react(messages), count_turns(messages)
        if turns and feeling != _GO_ON:  # Nobody leaves at the assistant's greeting.
            return feeling, {}
        return "out of turns" if turns >= self._max_turns else None, asked_for

    def _react_cached(self, messages: Messages) -> tuple[Any, dict[str, str]]:
        return self._react_once(tuple(tuple(message.items()) for message in messages))

    def _write(self, messages: Messages, asked_for: dict[str, str]) -> str:
        write = partial(self._write_from, messages, asked_for)
        # The goal and its private details are not part of the life, and must not enter it.
        if isinstance(self._voice, GapVoice) and messages and not asked_for:
            return self._voice.answer(messages[-1]["content"], write, self._model)
        return write(self._voice(messages[-1]["content"] if messages else self._goal.goal))

    def _write_from(self, messages: Messages, asked_for: dict[str, str], heard: Prompt) -> str:
        """The prompt holds only what is due, so no model can blurt out the rest."""
        turn = count_turns(messages)
        due = math.ceil(turn * len(self._goal.details) / max(1, self._max_turns - 1))
        details = self._goal.details[: max(turn, due)]
        prompt = self._prompts.render(
            "user_message",
            goal=self._goal.goal,
            mood=self._goal.mood,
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
                "user_reaction",
                goal=self._goal.goal,
                mood=self._goal.mood,
                private=list(private),
                messages=messages,
            ),
            Reaction,
            fields | {"user_is": one_of([_GO_ON, "satisfied", "fed up"])},
            creative=False,
        )
        return reply.user_is, {name: private[name] for name in reply.asks_for}


def _ended(history: History, outcome: Outcome, error: str | None = None) -> Transcript:
    return Transcript(
        outcome=outcome, messages=history.messages, tool_calls=history.tool_calls, error=error
    )


def voice_of(
    life: LifeSource, prompts: Prompts, fill_gaps: bool, embeddings: Embeddings | None = None
) -> Voice:
    """The person of a life, who does not say that they are synthetic."""
    if fill_gaps:
        return GapVoice(life, prompts, embeddings)
    return PersonaPrompt(Recall(open_life(life), embeddings=embeddings), prompts, disclose=False)


def create_user_simulator(
    life: LifeSource,
    goal: str | Mapping[str, Any],
    *,
    max_turns: int = 8,
    seed: int | None = None,
    fill_gaps: bool = False,
    **settings: Unpack[BudgetedSettings],
) -> UserSimulator:
    """The person of a life as a chatbot's user. Its `run(assistant)` returns a transcript.

    It takes `forge`'s model, base_url, window, max_concurrency, requests_per_minute, timeout,
    cache, prompts and embeddings, and a call_budget and token_budget for all its conversations.

    Args:
        life: A `Life`, or the path of its file.
        goal: What the user wants: a text, or a dict of `goal`, `details` (a list, given away bit
            by bit), `private` (a dict such as `{"order number": "A-17"}`, given when asked), `mood`
            (such as "in a hurry") and `criteria` (a list of rules for the assistant).
        max_turns: The most messages that the user sends.
        seed: With the embedded model or a cache, the same seed gives the same user again.
        fill_gaps: When the assistant asks about their past and they have no answer, write the
            memory, keep it in the life's file, and answer from it.
    """
    validate_settings(settings, BudgetedSettings)
    wanted, opened, prompts = as_goal(goal), open_life(life), Prompts(settings.get("prompts"))
    voice = voice_of(life if fill_gaps else opened, prompts, fill_gaps, settings.get("embeddings"))
    seed = secrets.randbits(31) if seed is None else seed
    model = Model(open_service(settings, opened.brief, BudgetedCalls(settings)), seed)
    return UserSimulator(voice, wanted, model, prompts, max_turns)
