"""Make an agent speak as the person of a life."""

import math
import os
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, TypeVar, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage, SystemMessage
from langchain_core.runnables import run_in_executor

from memoryforge_graph.editing.gaps import MAX_FILLED
from memoryforge_graph.editing.pending_notes import take_in_background, wait_for_notes
from memoryforge_graph.editing.remember import MemoryWriter
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings as WriterSettings
from memoryforge_graph.graphs.settings import open_service, validate_settings
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.models.failures import rejects_tools
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.tools.answering_model import WatchedRequest
from memoryforge_graph.tools.gap_marker import MarkerFilter
from memoryforge_graph.tools.memory_tool import NO_RESULTS, NOTHING_FOUND, tool_for_open_life
from memoryforge_graph.tools.message_text import last_human_index
from memoryforge_graph.tools.persona import InMind, Persona
from memoryforge_graph.tools.user_memories import remember_last_message, require_user

Records = list[dict[str, Any]]
Message = TypeVar("Message", bound=BaseMessage)


class PersonaMiddleware(AgentMiddleware):
    """Gives each model call the person's identity, and the memories relevant to the last message.

    Neither is stored in the conversation or streamed. The identity is the system message and
    never changes; memories go into the last user message, so all before it can be cached.

    Args:
        life: A `Life`, or the path of its file.
        k: The most memories recalled for one message.
        token_budget: The most tokens added to a prompt, at four bytes a token. By default, the
            identity and 900 for memories.
        safety: How the person answers provocation: "polite", "frank" or "blunt".
        disclose: Whether they admit to being synthetic when sincerely asked.
        memory_tool: Also offer the recall tool, unless the model turns out to take no tools.
        remember: Keep what matters of each user message in the life's file, for that user alone.
        fill_gaps: When a question about their life finds no answer, write the memory, keep it in
            the life's file for everyone, and answer from it.
        max_filled: No gap is filled once the life has so many filled memories.
        window: The model's context in tokens, for filling gaps and taking notes.
        note_wait: Notes are taken in the background. After its answer, a call waits at most so
            many seconds for them; with None, until they are stored.
        on_recall: Called with the records of the memories recalled for each message.
        on_reveal: Called with the ids of the secrets whose `revealed_when` the conversation has
            met, at each message from then on.
        prompts: A folder whose `persona.jinja` replaces ours.
        until, embeddings, qdrant, collection, user, reveal: As for `create_memory_tool`.
    """

    def __init__(
        self,
        life: LifeSource,
        *,
        k: int = 3,
        token_budget: int | None = None,
        safety: Safety = "polite",
        disclose: bool = True,
        memory_tool: bool = False,
        remember: bool = False,
        fill_gaps: bool = False,
        max_filled: int = MAX_FILLED,
        window: int | None = None,
        note_wait: float | None = 2,
        on_recall: Callable[[Records], object] | None = None,
        on_reveal: Callable[[list[str]], object] | None = None,
        prompts: str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        validate_settings({"window": window}, WriterSettings)
        self._persona = Persona(
            life,
            k=k,
            token_budget=token_budget,
            safety=safety,
            disclose=disclose,
            memory_tool=memory_tool,
            fill_gaps=fill_gaps,
            max_filled=max_filled,
            prompts=prompts,
            **settings,
        )
        self._on_reveal = on_reveal
        self._on_recall, self._offers_tool = on_recall, memory_tool
        self._current_recall, self._fills_gaps = self._persona.current_recall, fill_gaps
        nothing = NOTHING_FOUND if fill_gaps else NO_RESULTS
        self.tools = (
            [tool_for_open_life(self._current_recall, no_results=nothing)] if memory_tool else []
        )
        self._file, self._user = (
            editable_path(life).absolute() if remember else None,
            settings.get("user"),
        )
        self._writer_settings = WriterSettings(
            prompts=prompts, embeddings=settings.get("embeddings"), window=window
        )
        self._note_wait = note_wait
        if note_wait is not None and not 0 <= note_wait < math.inf:
            raise InputError(f"note_wait is None or a number of seconds from 0, not {note_wait}.")
        if remember and settings.get("until") is not None:
            raise InputError("An earlier self cannot remember. Leave out until, or remember.")

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model in character."""
        request = WatchedRequest.of(request)
        in_mind = self._recall_for(request)
        response, gap = self._call(request, handler, in_mind)
        if gap is not None and in_mind.may_fill:
            response, _ = self._call(request, handler, self._fill(request, in_mind, gap))
        self._take_notes(request, response)
        return response

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model in character, recalling and remembering off the event loop."""
        request = WatchedRequest.of(request)
        in_mind = await run_in_executor(None, self._recall_for, request)
        response, gap = await self._acall(request, handler, in_mind)
        if gap is not None and in_mind.may_fill:
            in_mind = await run_in_executor(None, self._fill, request, in_mind, gap)
            response, _ = await self._acall(request, handler, in_mind)
        await run_in_executor(None, self._take_notes, request, response)
        return response

    def _call(
        self,
        request: ModelRequest,
        handler: Callable[[ModelRequest], ModelResponse],
        in_mind: InMind,
    ) -> tuple[ModelResponse, str | None]:
        """The response, and the question of its gap if it marks one."""
        offered, marker = self._offers_tool, MarkerFilter()
        with marker.installed() if self._fills_gaps else nullcontext():
            try:
                response = handler(self._with_persona(request, in_mind, offered))
            except Exception as error:
                if not (offered and rejects_tools(error)):
                    raise
                response = handler(self._with_persona(request, in_mind, with_tool=False))
                self._offers_tool = False
        return response, marker.question

    async def _acall(
        self,
        request: ModelRequest,
        handler: Callable[[ModelRequest], Awaitable[ModelResponse]],
        in_mind: InMind,
    ) -> tuple[ModelResponse, str | None]:
        offered, marker = self._offers_tool, MarkerFilter()
        with marker.installed() if self._fills_gaps else nullcontext():
            try:
                response = await handler(self._with_persona(request, in_mind, offered))
            except Exception as error:
                if not (offered and rejects_tools(error)):
                    raise
                response = await handler(self._with_persona(request, in_mind, with_tool=False))
                self._offers_tool = False
        return response, marker.question

    def _recall_for(self, request: WatchedRequest) -> InMind:
        if self._file:
            require_user(self._user)
        messages = request.messages
        in_mind = self._persona.recall_for(messages, lambda: self._model_of(request))
        if last_human_index(messages) == len(messages) - 1:
            if self._on_recall:
                self._on_recall([hit.record() for hit in in_mind.found])
            if self._on_reveal and in_mind.revealed:
                self._on_reveal(sorted(in_mind.revealed))
        return in_mind

    def _model_of(self, request: WatchedRequest) -> Model:
        return Model(open_service(self._writer_settings | {"model": request.last_model}), seed=0)

    def _fill(self, request: WatchedRequest, before: InMind, question: str) -> InMind:
        in_mind = self._persona.fill(before, question, self._model_of(request))
        if self._on_recall and in_mind.found is not before.found:
            self._on_recall([hit.record() for hit in in_mind.found])
        return in_mind

    def _take_notes(self, request: WatchedRequest, response: ModelResponse) -> None:
        if not self._file:
            return
        user, messages = require_user(self._user), list(request.messages)
        if last_human_index(messages) == len(messages) - 1:
            file, recall = self._file, self._current_recall()
            settings = self._writer_settings | {"model": request.last_model}
            take_in_background(
                file,
                user,
                lambda: remember_last_message(MemoryWriter(file, settings), recall, user, messages),
            )
        # A reply that calls a tool is not yet the answer.
        if not any(getattr(message, "tool_calls", None) for message in response.result):
            wait_for_notes(self._file, user, self._note_wait)

    def _with_persona(
        self, request: ModelRequest, in_mind: InMind, with_tool: bool
    ) -> ModelRequest:
        prompt, messages = in_mind.prompt(with_tool), list(request.messages)
        if prompt.user and (last := last_human_index(messages)) is not None:
            messages[last] = _prepend_text(messages[last], prompt.user)
        existing = request.system_message
        return request.override(
            system_message=_prepend_text(existing, prompt.system)
            if existing
            else SystemMessage(prompt.system),
            messages=messages,
            tools=[tool for tool in request.tools if with_tool or tool not in self.tools],
        )


def _prepend_text(message: Message, text: str) -> Message:
    """A copy of `message` that begins with `text`."""
    content = message.content
    if isinstance(content, str):
        return message.model_copy(update={"content": f"{text}\n\n{content}"})
    return message.model_copy(
        update={"content": [{"type": "text", "text": f"{text}\n\n"}, *content]}
    )
