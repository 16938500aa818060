"""Keep a long conversation within a small model's window."""

from collections.abc import Awaitable, Callable

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage

_TOKENS_FOR_REPLY_AND_TOOLS = 900


class RecentHistory(AgentMiddleware):
    """Leaves the oldest exchanges out of the prompt; the stored conversation keeps them.

    A quarter of the window is dropped at a time, since each cut invalidates the engine's prompt
    cache.
    """

    def __init__(self, window: int) -> None:
        self._window = window

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model with the messages that fit its window."""
        return handler(self._trim_to_window(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model with the messages that fit its window."""
        return await handler(self._trim_to_window(request))

    def _trim_to_window(self, request: ModelRequest) -> ModelRequest:
        messages, system = request.messages, request.system_message
        room = (
            self._window - _TOKENS_FOR_REPLY_AND_TOOLS - (_estimate_tokens(system) if system else 0)
        )
        sizes = list(map(_estimate_tokens, messages))
        starts = [at for at, message in enumerate(messages) if message.type == "human"]
        # A cut depends only on the messages before it, so it does not move as new ones arrive.
        first = 0
        for start in starts:
            if sum(sizes[first:]) <= room:
                break
            if sum(sizes[first:start]) >= self._window // 4 or start == starts[-1]:
                first = start
        return request.override(messages=messages[first:])


def _estimate_tokens(message: BaseMessage) -> int:
    """An overestimate: English has about four bytes a token, and other languages fewer."""
    return len(message.text.encode()) // 3 + 6
