"""Keep a long conversation within a small model's window."""

from collections.abc import Awaitable, Callable

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage

_REPLY_AND_TOOLS = 900


class RecentHistory(AgentMiddleware):
    """Leaves the oldest exchanges out of the prompt; the stored conversation keeps them.

    They go a quarter of the window at a time, since each cut makes the engine read the rest again.
    """

    def __init__(self, window: int) -> None:
        self._window = window

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model with what fits."""
        return handler(self._fitted(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model with what fits."""
        return await handler(self._fitted(request))

    def _fitted(self, request: ModelRequest) -> ModelRequest:
        messages, system = request.messages, request.system_message
        room = self._window - _REPLY_AND_TOOLS - (_tokens(system) if system else 0)
        sizes = list(map(_tokens, messages))
        starts = [at for at, message in enumerate(messages) if message.type == "human"]
        # Where a cut may fall depends only on what came before it, so it stays put as talk goes on.
        first = 0
        for start in starts:
            if sum(sizes[first:]) <= room:
                break
            if sum(sizes[first:start]) >= self._window // 4 or start == starts[-1]:
                first = start
        return request.override(messages=messages[first:])


def _tokens(message: BaseMessage) -> int:
    """On the safe side: English has about four bytes a token, and other languages fewer."""
    return len(message.text.encode()) // 3 + 6
