"""The one model that all lives speak through, and what a client may change for one call."""

import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage

from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.models.providers.clients import takes_temperature
from memoryforge_graph.models.providers.token_limit import limit_fields
from memoryforge_graph.models.specs import is_embedded, open_chat, open_model
from memoryforge_graph.models.window import SMALL

_HOSTED_AT_ONCE = 64


class ServedModel:
    """A hosted model is opened at once. The embedded one, a large download, waits to be used."""

    def __init__(
        self,
        spec: str,
        base_url: str | None = None,
        window: int | None = None,
        max_concurrency: int | None = None,
    ) -> None:
        self.name, self.is_embedded = spec, is_embedded(spec)
        if self.is_embedded and base_url:
            raise InputError("A base URL needs its model's name too: add --model openai:NAME.")
        self.window = window or (SMALL if self.is_embedded else None)
        self.at_once = max_concurrency or (1 if self.is_embedded else _HOSTED_AT_ONCE)
        self.settings = Settings(
            model=spec, base_url=base_url, window=self.window, max_concurrency=max_concurrency
        )
        self._hosted = None if self.is_embedded else open_chat(spec, base_url=base_url)

    def chat(self) -> BaseChatModel:
        """The chat model. A run with `settings` shares its engine."""
        return self._hosted or open_model(self.name, None, self.at_once, window=self.window).chat


@dataclasses.dataclass(frozen=True)
class CallOptions:
    """What a client asks of one call. It is the agent's runtime context.

    With `is_cued`, the last message is the client's instruction, in the user's turn.
    """

    instructions: str = ""
    temperature: float | None = None
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()
    stream: bool = False
    count_tokens: bool = False
    is_cued: bool = False


class ApplyCallOptions(AgentMiddleware[Any, Any]):
    """Puts the client's instructions after the identity, and gives the model its settings."""

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        """Call the model as the client asked."""
        options: CallOptions = request.runtime.context
        identity = request.system_message.text if request.system_message else ""
        stop = {"stop": list(options.stop)} if options.stop else {}
        changes: dict[str, Any] = {
            # One message, since many models take only one, and only at the start.
            "system_message": SystemMessage(f"{identity}\n\n{options.instructions}".strip()),
            "model": _with_options(request.model, options),
            "model_settings": request.model_settings | stop,
        }
        # After `override`, notes and shared memories would be written with a client's settings.
        given = {field.name: getattr(request, field.name) for field in dataclasses.fields(request)}
        return await handler(ModelRequest(**given | changes))


def _with_options(chat: BaseChatModel, options: CallOptions) -> BaseChatModel:
    fields: dict[str, Any] = {} if options.stream else {"disable_streaming": True}
    if options.count_tokens and "stream_usage" in type(chat).model_fields:
        fields["stream_usage"] = True
    if options.max_tokens:
        fields |= limit_fields(chat, options.max_tokens)
    if options.temperature is not None and takes_temperature(chat):
        fields["temperature"] = options.temperature
    # The embedded engine has its defaults here, and they would win.
    if defaults := getattr(chat, "extra_body", None):
        fields["extra_body"] = defaults | {k: fields[k] for k in fields.keys() & defaults.keys()}
    return chat.model_copy(update=fields) if fields else chat
