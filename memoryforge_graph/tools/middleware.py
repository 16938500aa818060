"""Make an agent speak as the person of a life."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage
from langchain_core.runnables import run_in_executor

from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.memory.recall import Recall, Recalled, Settings
from memoryforge_graph.models.failures import rejects_tools
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.tools.mind import Mind
from memoryforge_graph.tools.tool import tool_for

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
            identity and 300 for memories.
        safety: How the person answers provocation: "polite", "frank" or "blunt".
        disclose: Whether they admit to being synthetic when sincerely asked.
        memory_tool: Also offer the recall tool, unless the model turns out to take no tools.
        on_recall: Called with the records of the memories recalled for each message.
        prompts: A folder whose `persona.jinja` replaces ours.
        until, embeddings, qdrant, collection: As for `create_memory_tool`.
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
        on_recall: Callable[[Records], object] | None = None,
        prompts: str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        recall = Recall(life, **settings)
        self._mind = Mind(
            recall,
            Prompts(prompts),
            k=k,
            token_budget=token_budget,
            safety=safety,
            disclose=disclose,
            with_tool=memory_tool,
        )
        self._on_recall, self._offers_tool = on_recall, memory_tool
        self.tools = [tool_for(recall)] if memory_tool else []

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model in character."""
        found, offered = self._bring_to_mind(request.messages), self._offers_tool
        try:
            return handler(self._in_character(request, found, offered))
        except Exception as error:
            if not (offered and rejects_tools(error)):
                raise
        response = handler(self._in_character(request, found, with_tool=False))
        self._offers_tool = False
        return response

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model in character, recalling off the event loop."""
        found = await run_in_executor(None, self._bring_to_mind, request.messages)
        offered = self._offers_tool
        try:
            return await handler(self._in_character(request, found, offered))
        except Exception as error:
            if not (offered and rejects_tools(error)):
                raise
        response = await handler(self._in_character(request, found, with_tool=False))
        self._offers_tool = False
        return response

    def _bring_to_mind(self, messages: Sequence[AnyMessage]) -> list[Recalled]:
        """The best memories for the last user message that fit the budget."""
        last = _last_human(messages)
        if last is None:
            return []
        found = self._mind.brought_up(messages[last].text, messages[:last])
        if self._on_recall and last == len(messages) - 1:
            self._on_recall([hit.record() for hit in found])
        return found

    def _in_character(
        self, request: ModelRequest, found: Sequence[Recalled], with_tool: bool
    ) -> ModelRequest:
        prompt, messages = self._mind.prompt(found, with_tool), list(request.messages)
        if found and (last := _last_human(messages)) is not None:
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
