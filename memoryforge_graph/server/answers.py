"""Answer a conversation as the person of a life. The client keeps the conversation."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.messages.ai import UsageMetadata, add_usage
from langchain_core.outputs import LLMResult
from langgraph.config import get_stream_writer
from langgraph.graph.state import CompiledStateGraph

from memoryforge_graph.errors import InputError, MemoryForgeError, ModelError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.as_of import today_of
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.models.providers.endings import Ending, UnfinishedError, read_reply
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.server.open_lives import BusyError, OpenLives
from memoryforge_graph.server.served_model import ApplyCallOptions, CallOptions, ServedModel
from memoryforge_graph.tools.agent import create_persona_agent
from memoryforge_graph.tools.messages.streamed_answer import (
    MAX_STEPS,
    StreamedAnswer,
    explaining_failures,
)
from memoryforge_graph.tools.middleware import Records

MOST_WAITING = 64
_Agent = CompiledStateGraph[Any, Any, Any, Any]


@dataclass(frozen=True)
class PersonaOptions:
    """How every served person behaves. `create_persona_agent` explains each."""

    safety: Safety = "polite"
    remember: bool = False
    prompts: Path | None = None
    fill_gaps: bool = False


@dataclass(frozen=True)
class Speaker:
    """A life, as of `until`, and the end user whom it speaks to."""

    file: Path
    until: str | None = None
    user: str | None = None


@dataclass(frozen=True)
class Finished:
    """The end of an answer. `reason` is OpenAI's word, and `usage` None if the model gave none."""

    reason: str
    usage: UsageMetadata | None
    memories: Records


class Answerer:
    """One agent for each open life, shared by all who talk to it."""

    def __init__(self, model: ServedModel, options: PersonaOptions, lives: OpenLives) -> None:
        self.model, self.options, self._lives = model, options, lives
        self._turns, self._admitted = asyncio.Semaphore(model.at_once), 0

    async def answer(
        self, speaker: Speaker, messages: Sequence[AnyMessage], call: CallOptions
    ) -> AsyncGenerator[str | Finished, None]:
        """The answer's pieces, then its end. Closing this stops the model's call."""
        async with self._place_in_line():
            agent = await self._open(speaker, call.is_cued)
            async with self._turns, aclosing(_run(agent, speaker, messages, call)) as parts:
                with explaining_failures(self.model.name):
                    async for part in parts:
                        yield part

    async def _open(self, speaker: Speaker, is_cued: bool) -> _Agent:
        """The agent. Notes are on a named user's own words, and an earlier self takes none."""
        is_users = bool(speaker.user) and not is_cued
        remember = self.options.remember and is_users and speaker.until is None
        key = "agent", speaker.file, speaker.until, remember
        return await self._lives.get(key, lambda: self._create_agent(speaker, remember))

    def _create_agent(self, speaker: Speaker, remember: bool) -> _Agent:
        if speaker.until is not None:
            today_of(open_served_life(speaker.file), speaker.until)
        no_tool: dict[str, Any] = {"memory_tool": False} if self.model.is_embedded else {}
        try:
            return create_persona_agent(
                speaker.file,
                self.model.chat(),
                window=self.model.window,
                middleware=[ApplyCallOptions()],
                until=speaker.until,
                safety=self.options.safety,
                remember=remember,
                fill_gaps=self.options.fill_gaps,
                note_wait=0,
                qdrant=False,  # A collection for each of many lives costs time and memory.
                on_recall=lambda records: get_stream_writer()({"recalled": records}),
                prompts=self.options.prompts,
                **no_tool,
            )
        except InputError as error:  # The file or the model is at fault, and not the request.
            raise MemoryForgeError(str(error)) from None

    @asynccontextmanager
    async def _place_in_line(self) -> AsyncIterator[None]:
        if self._admitted >= self.model.at_once + MOST_WAITING:
            message = f"{MOST_WAITING} answers are waiting for the model already. Try again soon."
            raise BusyError(message)
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1


def open_served_life(file: Path) -> Life:
    """A damaged file is the server's fault, and not the request's."""
    try:
        return open_life(file)
    except InputError as error:
        raise MemoryForgeError(str(error)) from None


class _UsageCounter(BaseCallbackHandler):
    """Sees every call, also those that leave no message: a gap's, and a secret's condition."""

    run_inline = True
    total: UsageMetadata | None = None
    last: UsageMetadata | None = None

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        reply = getattr(response.generations[0][0], "message", None)
        self.last = getattr(reply, "usage_metadata", None)
        self.total = add_usage(self.total, self.last)


async def _run(
    agent: _Agent, speaker: Speaker, messages: Sequence[AnyMessage], call: CallOptions
) -> AsyncGenerator[str | Finished, None]:
    streamed, usage = StreamedAnswer(), _UsageCounter()
    recalled: Records = []
    replies: list[AIMessage] = []
    events: Any = agent.astream(
        {"messages": list(messages)},
        {
            "recursion_limit": MAX_STEPS,
            "configurable": {"user_id": speaker.user},
            "callbacks": [usage],
        },
        context=call,
        stream_mode=["messages", "custom", "values"],
    )
    async with aclosing(events):
        async for mode, event in events:
            if mode == "custom":
                recalled += event.get("recalled", [])
            elif mode == "values":
                added = event["messages"][len(messages) :]
                replies = [message for message in added if isinstance(message, AIMessage)]
            elif isinstance(message := event[0], ToolMessage):
                recalled += message.artifact or []
            elif isinstance(message, AIMessage) and (piece := streamed.add(message)):
                yield piece
    reason = _finish_reason(replies[-1])
    if not streamed.shown and reason == "stop":
        raise ModelError("The model gave an empty answer.")
    memories = list({record["id"]: record for record in recalled}.values())
    yield Finished(reason, usage.total if usage.last else None, memories)


def _finish_reason(reply: AIMessage) -> str:
    try:
        return "length" if read_reply(reply).ending is Ending.CUT_OFF else "stop"
    except UnfinishedError as error:
        if error.ending is not Ending.FILTERED:
            raise
        return "content_filter"
