"""Keep a long conversation within a model's window."""

from collections.abc import Awaitable, Callable

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, BaseMessage

from memoryforge_graph.models.failures import is_too_long, named_window

_TOKENS_FOR_REPLY_AND_TOOLS = 900


class RecentHistory(AgentMiddleware):
    """Leaves the oldest exchanges out of the prompt; the stored conversation keeps them.

    Without a `window`, nothing is left out until a model refuses a prompt as too long. A quarter
    of the window is dropped at a time, since each cut invalidates the prompt cache.
    """

    def __init__(self, window: int | None = None) -> None:
        self._given = window
        self._learned: dict[str, int | None] = {}

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        """Call the model with the messages that fit its window."""
        window = self._learned.get(model := _model_of(request), self._given)
        while True:
            try:
                response = handler(_fitted(request, window))
            except Exception as error:
                if not (window := _smaller_window(request, window, error)):
                    raise
            else:  # Only a window that worked is kept, or one huge message would shrink it for all.
                self._learned[model] = window
                return response

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """Call the model with the messages that fit its window."""
        window = self._learned.get(model := _model_of(request), self._given)
        while True:
            try:
                response = await handler(_fitted(request, window))
            except Exception as error:
                if not (window := _smaller_window(request, window, error)):
                    raise
            else:
                self._learned[model] = window
                return response


def _model_of(request: ModelRequest) -> str:
    """A fallback model has a window of its own."""
    name = getattr(request.model, "model_name", None) or getattr(request.model, "model", None)
    return f"{type(request.model).__name__} {name}"


def _smaller_window(request: ModelRequest, window: int | None, error: Exception) -> int | None:
    """The window to try after `error`, if leaving more out can help."""
    refused = _fitted(request, window)
    if not is_too_long(error) or sum(message.type == "human" for message in refused.messages) < 2:
        return None
    size = _fixed_tokens(refused) + sum(map(_estimate_tokens, refused.messages))
    # The server may count more tokens than we do, so the limit that it names may not be enough.
    limit = named_window(error)
    return (
        limit if limit and limit < min(size, window or size) else min(size, window or size) * 3 // 4
    )


def _fitted(request: ModelRequest, window: int | None) -> ModelRequest:
    messages = request.messages
    first = _first_kept(messages, window - _fixed_tokens(request), window // 4) if window else 0
    instructions = [message for message in messages[:first] if message.type == "system"]
    return request.override(messages=[*instructions, *messages[first:]])


def _fixed_tokens(request: ModelRequest) -> int:
    system = request.system_message
    return _TOKENS_FOR_REPLY_AND_TOOLS + (_estimate_tokens(system) if system else 0)


def _first_kept(messages: list[AnyMessage], room: int, step: int) -> int:
    sizes = list(map(_estimate_tokens, messages))
    room -= sum(size for size, m in zip(sizes, messages, strict=True) if m.type == "system")
    sizes = [size * (m.type != "system") for size, m in zip(sizes, messages, strict=True)]
    starts = [at for at, message in enumerate(messages) if message.type == "human"]
    # A cut depends only on the messages before it, so it does not move as new ones arrive.
    first = 0
    for start in starts:
        if sum(sizes[first:]) <= room:
            break
        if sum(sizes[first:start]) >= step or start == starts[-1]:
            first = start
    return first


def _estimate_tokens(message: BaseMessage) -> int:
    """An overestimate: English has about four bytes a token, and other languages fewer."""
    calls = getattr(message, "tool_calls", None) or ""
    return len(f"{message.text}{calls}".encode(errors="replace")) // 3 + 6
