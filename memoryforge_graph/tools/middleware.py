"""Make an agent speak as the person of a life."""

import math
import os
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables import run_in_executor
from langchain_core.tools import BaseTool

from memoryforge_graph.editing.gaps import MAX_FILLED
from memoryforge_graph.editing.pending_notes import take_in_background, wait_for_notes
from memoryforge_graph.editing.remember import MemoryWriter, notes_file
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings as WriterSettings
from memoryforge_graph.graphs.settings import open_service, validate_settings
from memoryforge_graph.life.inputs import refuse_unknown
from memoryforge_graph.life.opening import LifeSource, anchored
from memoryforge_graph.memory.current_call import store_of
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.models.failures import rejects_tools
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.tools.chosen_life import MAX_OPEN, ChosenLife, Lives
from memoryforge_graph.tools.memory_tool import NO_RESULTS, NOTHING_FOUND, MemorySearch, recall_tool
from memoryforge_graph.tools.messages.answering_model import WatchedRequest
from memoryforge_graph.tools.messages.gap_marker import MarkerFilter
from memoryforge_graph.tools.messages.message_text import last_human_index
from memoryforge_graph.tools.persona import InMind, Persona
from memoryforge_graph.tools.user_memories import remember_last_message, require_user

Records = list[dict[str, Any]]
Message = TypeVar("Message", bound=BaseMessage)


@dataclass(frozen=True)
class _OpenLife:
    source: LifeSource
    persona: Persona
    search: MemorySearch
    tool: BaseTool


class PersonaMiddleware(AgentMiddleware):
    """Gives each model call the person's identity, and the memories relevant to the last message.

    Neither is stored in the conversation or streamed. The identity is the system message and
    never changes; memories go into the last user message, so all before it can be cached.

    Args:
        life: A `Life` or the path of its file, or many as for `create_memory_tool`.
        k: The most memories recalled for one message.
        token_budget: The most tokens added to a prompt, at four bytes a token. By default, the
            identity and 900 for memories.
        safety: How the person answers provocation: "polite", "frank" or "blunt".
        disclose: Whether they admit to being synthetic when sincerely asked.
        memory_tool: Also offer the recall tool, unless the model turns out to take no tools.
        remember: Keep what matters of each user message, for that user alone: in the store if
            there is one, or else in the life's file.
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
        until, embeddings, qdrant, collection, user, store, reveal, max_open: As for
            `create_memory_tool`.
    """

    def __init__(
        self,
        life: Lives,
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
        max_open: int = MAX_OPEN,
        **settings: Unpack[Settings],
    ) -> None:
        validate_settings({"window": window}, WriterSettings)
        refuse_unknown(settings, Settings)

        def open_life(life: LifeSource) -> _OpenLife:
            if remember and store_of(settings.get("store")) is None:
                notes_file(life)
            persona = Persona(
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
            search = MemorySearch(
                persona.current_recall,
                no_results=NOTHING_FOUND if fill_gaps else NO_RESULTS,
                revealed_in=persona.revealed_in,
            )
            return _OpenLife(anchored(life), persona, search, recall_tool(lambda: search, search))

        self._chosen = chosen = ChosenLife(life, open_life, max_open)
        tool = chosen.only.tool if chosen.only else recall_tool(lambda: chosen().search, None)
        self.tools = [tool] if memory_tool else []
        self._on_recall, self._on_reveal = on_recall, on_reveal
        self._offers_tool, self._fills_gaps, self._remembers = memory_tool, fill_gaps, remember
        self._user, self._store = settings.get("user"), settings.get("store")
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
        life = self._chosen()
        request = WatchedRequest.of(request)
        in_mind = self._recall_for(life, request)
        response, gap = self._call(life, request, handler, in_mind)
        if gap is not None and in_mind.may_fill:
            response, _ = self._call(
                life, request, handler, self._fill(life, request, in_mind, gap)
            )
        self._take_notes(life, request, response)
        return response

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model in character, recalling and remembering off the event loop."""
        life = self._chosen.only or await run_in_executor(None, self._chosen)
        request = WatchedRequest.of(request)
        in_mind = await run_in_executor(None, self._recall_for, life, request)
        response, gap = await self._acall(life, request, handler, in_mind)
        if gap is not None and in_mind.may_fill:
            in_mind = await run_in_executor(None, self._fill, life, request, in_mind, gap)
            response, _ = await self._acall(life, request, handler, in_mind)
        await run_in_executor(None, self._take_notes, life, request, response)
        return response

    def _call(
        self,
        life: _OpenLife,
        request: ModelRequest,
        handler: Callable[[ModelRequest], ModelResponse],
        in_mind: InMind,
    ) -> tuple[ModelResponse, str | None]:
        """The response, and the question of its gap if it marks one."""
        if in_mind.ready_answer and not request.response_format:
            return ModelResponse([AIMessage(in_mind.ready_answer)]), None
        offered, marker = self._offers_tool, MarkerFilter()
        with marker.installed() if self._fills_gaps else nullcontext():
            try:
                response = handler(self._with_persona(life, request, in_mind, offered))
            except Exception as error:
                if not (offered and rejects_tools(error)):
                    raise
                response = handler(self._with_persona(life, request, in_mind, with_tool=False))
                self._offers_tool = False
        return response, marker.question

    async def _acall(
        self,
        life: _OpenLife,
        request: ModelRequest,
        handler: Callable[[ModelRequest], Awaitable[ModelResponse]],
        in_mind: InMind,
    ) -> tuple[ModelResponse, str | None]:
        if in_mind.ready_answer and not request.response_format:
            return ModelResponse([AIMessage(in_mind.ready_answer)]), None
        offered, marker = self._offers_tool, MarkerFilter()
        with marker.installed() if self._fills_gaps else nullcontext():
            try:
                response = await handler(self._with_persona(life, request, in_mind, offered))
            except Exception as error:
                if not (offered and rejects_tools(error)):
                    raise
                response = await handler(
                    self._with_persona(life, request, in_mind, with_tool=False)
                )
                self._offers_tool = False
        return response, marker.question

    def _recall_for(self, life: _OpenLife, request: WatchedRequest) -> InMind:
        if self._remembers:
            require_user(self._user)
        messages = request.messages
        in_mind = life.persona.recall_for(messages, lambda: self._model_of(request))
        if not messages or messages[-1].type != "tool":
            if self._on_recall:
                self._on_recall([hit.record() for hit in in_mind.found])
            if self._on_reveal and in_mind.revealed:
                self._on_reveal(sorted(in_mind.revealed))
        return in_mind

    def _model_of(self, request: WatchedRequest) -> Model:
        return Model(open_service(self._writer_settings | {"model": request.last_model}), seed=0)

    def _fill(
        self, life: _OpenLife, request: WatchedRequest, before: InMind, question: str
    ) -> InMind:
        in_mind = life.persona.fill(before, question, self._model_of(request))
        if self._on_recall and in_mind.found is not before.found:
            self._on_recall([hit.record() for hit in in_mind.found])
        return in_mind

    def _take_notes(
        self, life: _OpenLife, request: WatchedRequest, response: ModelResponse
    ) -> None:
        if not self._remembers:
            return
        user, messages = require_user(self._user), list(request.messages)
        store, recall = store_of(self._store), life.persona.current_recall()
        place = notes_file(life.source) if store is None else recall.life.id
        if last_human_index(messages) == len(messages) - 1:
            settings = self._writer_settings | {"model": request.last_model}

            def take() -> None:
                writer = MemoryWriter(life.source, settings, store)
                remember_last_message(writer, recall, user, messages)

            take_in_background(place, user, take)
        # A reply that calls a tool is not yet the answer, unless that is its `response_format`.
        calls_tool = any(getattr(message, "tool_calls", None) for message in response.result)
        if response.structured_response is not None or not calls_tool:
            wait_for_notes(place, user, self._note_wait)

    def _with_persona(
        self, life: _OpenLife, request: ModelRequest, in_mind: InMind, with_tool: bool
    ) -> ModelRequest:
        prompt, messages = in_mind.prompt(with_tool), list(request.messages)
        if (last := last_human_index(messages)) is not None:
            messages[last] = _between(prompt.user, messages[last], in_mind.after_message)
        existing = request.system_message
        # The temperature of a user's own model is theirs to set.
        is_steady = in_mind.begins_with_verdict and hasattr(request.model, "memoryforge_backend")
        return request.override(
            system_message=_between(prompt.system, existing)
            if existing
            else SystemMessage(prompt.system),
            messages=messages,
            model_settings=request.model_settings | ({"temperature": 0} if is_steady else {}),
            # The model is shown the tool whose description names this life.
            tools=[
                life.tool if tool in self.tools else tool
                for tool in request.tools
                if with_tool or tool not in self.tools
            ],
        )


def _between(before: str, message: Message, after: str = "") -> Message:
    """A copy of `message` with these paragraphs around it."""
    before, after = before and f"{before}\n\n", after and f"\n\n{after}"
    if isinstance(message.content, str):
        return message.model_copy(update={"content": f"{before}{message.content}{after}"})
    first, last = ([{"type": "text", "text": text}] if text else [] for text in (before, after))
    return message.model_copy(update={"content": [*first, *message.content, *last]})
