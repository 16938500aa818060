"""Make an agent speak as the person of a life."""

import os
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage
from langchain_core.runnables import run_in_executor

from memoryforge_graph.editing.remember import MemoryWriter
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings as Writing
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.memory.reloading import ReloadingRecall
from memoryforge_graph.models.failures import rejects_tools
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.tools.memory_tool import tool_for
from memoryforge_graph.tools.persona_prompt import PersonaPrompt
from memoryforge_graph.tools.user_memories import carry, known_user

Records = list[dict[str, Any]]
Message = TypeVar("Message", bound=BaseMessage)


class PersonaMiddleware(AgentMiddleware):
    """Gives each model call the person's identity, and what the last message brings to mind.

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
        on_recall: Called with the records of the memories recalled for each message.
        prompts: A folder whose `persona.jinja` replaces ours.
        until, embeddings, qdrant, collection, user: As for `create_memory_tool`.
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
        on_recall: Callable[[Records], object] | None = None,
        prompts: str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        self._current = ReloadingRecall(life, **settings)
        self._mind_of = lru_cache(maxsize=8)(
            partial(
                PersonaPrompt,
                prompts=Prompts(prompts),
                k=k,
                token_budget=token_budget,
                safety=safety,
                disclose=disclose,
                with_tool=memory_tool,
            )
        )
        self._mind_of(self._current())
        self._on_recall, self._offers_tool = on_recall, memory_tool
        self.tools = [tool_for(self._current)] if memory_tool else []
        self._file, self._user = (
            editable_path(life).absolute() if remember else None,
            settings.get("user"),
        )
        self._writing = Writing(prompts=prompts, embeddings=settings.get("embeddings"))
        if remember and settings.get("until") is not None:
            raise InputError("An earlier self cannot remember. Leave out until, or remember.")

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model in character."""
        prompt, offered = self._bring_to_mind(request.messages), self._offers_tool
        try:
            response = handler(self._in_character(request, prompt, offered))
        except Exception as error:
            if not (offered and rejects_tools(error)):
                raise
            response = handler(self._in_character(request, prompt, with_tool=False))
            self._offers_tool = False
        self._carry(request)
        return response

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model in character, recalling and remembering off the event loop."""
        prompt = await run_in_executor(None, self._bring_to_mind, request.messages)
        offered = self._offers_tool
        try:
            response = await handler(self._in_character(request, prompt, offered))
        except Exception as error:
            if not (offered and rejects_tools(error)):
                raise
            response = await handler(self._in_character(request, prompt, with_tool=False))
            self._offers_tool = False
        await run_in_executor(None, self._carry, request)
        return response

    def _bring_to_mind(self, messages: Sequence[AnyMessage]) -> Callable[[bool], Prompt]:
        """The prompt, with or without the tool, that holds what the last user message recalls."""
        if self._file:
            known_user(self._user)
        mind, last = self._mind_of(self._current()), _last_human(messages)
        found = [] if last is None else mind.brought_up(messages[last].text, messages[:last])
        if self._on_recall and last == len(messages) - 1:
            self._on_recall([hit.record() for hit in found])
        return partial(mind.prompt, found)

    def _carry(self, request: ModelRequest) -> None:
        if self._file and _last_human(request.messages) == len(request.messages) - 1:
            scribe = MemoryWriter(self._file, self._writing | {"model": request.model})
            carry(scribe, self._current(), known_user(self._user), request.messages)

    def _in_character(
        self, request: ModelRequest, render: Callable[[bool], Prompt], with_tool: bool
    ) -> ModelRequest:
        prompt, messages = render(with_tool), list(request.messages)
        if prompt.user and (last := _last_human(messages)) is not None:
            messages[last] = _preceded(messages[last], prompt.user)
        own = request.system_message
        return request.override(
            system_message=_preceded(own, prompt.system) if own else SystemMessage(prompt.system),
            messages=messages,
            tools=[tool for tool in request.tools if with_tool or tool not in self.tools],
        )


def _last_human(messages: Sequence[AnyMessage]) -> int | None:
    return max((at for at, message in enumerate(messages) if message.type == "human"), default=None)


def _preceded(message: Message, text: str) -> Message:
    """A copy of `message` that begins with `text`."""
    content = message.content
    if isinstance(content, str):
        return message.model_copy(update={"content": f"{text}\n\n{content}"})
    return message.model_copy(update={"content": [{"type": "text", "text": text}, *content]})
