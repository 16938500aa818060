"""Send one request to a LangChain chat model, whatever its provider."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig, RunnableParallel, RunnableSequence
from openai import LengthFinishReasonError
from pydantic import SecretStr

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.failures import rejects_schema
from memoryforge_graph.models.rate_limiter import USUAL_CONCURRENCY
from memoryforge_graph.models.schemas import Schema
from memoryforge_graph.models.store.reply_store import key_of
from memoryforge_graph.text.words import rough_tokens

TIMEOUT = 180
_CHAT_TEMPLATE_TOKENS = 64
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}


@dataclass(frozen=True)
class Request:
    """One prompt, and how to answer it.

    `token_limit` is for the answer alone. `token_ceiling` is what the window leaves for the answer
    and the reasoning together, if the model's window is known.

    A `conversation` of OpenAI-style messages is sent as it is, with the model's own token limit.
    `user` then holds all its text, for the log, the key and the count of tokens.
    """

    step: str
    system: str
    user: str
    shape: Schema
    token_limit: int
    creative: bool
    seed: int
    token_ceiling: int | None = None
    conversation: Sequence[dict[str, str]] = ()

    def key(self, *context: object) -> str:
        """A digest of what is asked, and of `context`."""
        return key_of(self.step, self.system, self.user, self.shape, *context)

    @property
    def prompt_tokens(self) -> int:
        """The prompt's size, counted as it is when a prompt is cut to a window."""
        return rough_tokens(self.system + self.user)

    @property
    def most_prompt_tokens(self) -> int:
        """The most that a server is likely to count: three bytes a token, with the schema."""
        schema = rough_tokens(json.dumps(self.schema)) if self.schema else 0
        return (self.prompt_tokens + schema) * 4 // 3 + _CHAT_TEMPLATE_TOKENS

    @property
    def config(self) -> RunnableConfig:
        """Callbacks see the call under its step's name. A graph's stream of messages skips it."""
        metadata = {"memoryforge_step": self.step}
        return {"run_name": self.step, "tags": ["nostream"], "metadata": metadata}

    @property
    def schema(self) -> Schema | None:
        """The JSON schema of the reply, or None if it is prose."""
        return self.shape if self.shape["type"] == "object" else None


@dataclass(frozen=True)
class Completion:
    """What came back, not yet validated."""

    text: str
    cut_off: bool
    usage: Usage


class Backend:
    """A hosted model or a user's own. It keeps its own sampling settings."""

    concurrency = USUAL_CONCURRENCY
    reasoning_room = 2000

    def __init__(self, chat: BaseChatModel, name: str, timeout: float | None = TIMEOUT) -> None:
        self.chat, self.name, self.timeout = chat, name, timeout
        self.enforces_schemas = True
        self.secrets = [v.get_secret_value() for _, v in chat if isinstance(v, SecretStr)]

    def max_tokens(self, request: Request) -> int:
        """The limit that the server is sent. Reasoning counts against it."""
        wanted = request.token_limit + self.reasoning_room
        allowed = (self.chat.profile or {}).get("max_output_tokens")
        return min(filter(None, (wanted, request.token_ceiling, allowed)))

    def send(self, request: Request) -> Completion:
        """Make the call. Provider errors pass through."""
        try:
            if request.conversation:
                message = self.chat.invoke(request.conversation, request.config)
            else:
                message = self._invoke(request)
        except LengthFinishReasonError as error:
            used = error.completion.usage
            prompt, generated = (used.prompt_tokens, used.completion_tokens) if used else (0, 0)
            usage = Usage(calls=1, prompt_tokens=prompt, generated_tokens=generated)
            return Completion(error.completion.choices[0].message.content or "", True, usage)
        return _reply(message, request)

    def _invoke(self, request: Request) -> AIMessage:
        known = type(self.chat).model_fields
        limits = (
            name for name in ("max_tokens", "max_output_tokens", "num_predict") if name in known
        )
        # A limit passed to `bind` or `invoke` is dropped on the way through structured output.
        # Under a streaming caller, a model would stream too, and might then not count its tokens.
        changes = dict.fromkeys(limits, self.max_tokens(request)) | {"disable_streaming": True}
        chat = self.chat.model_copy(update=changes)
        if request.schema and self.enforces_schemas:
            if message := self._with_schema(chat, request, request.schema):
                return message
            self.enforces_schemas = False
        wish = f"\n\nReply with JSON that follows this schema:\n{json.dumps(request.schema)}"
        return chat.invoke(messages(request, wish if request.schema else ""), request.config)

    @staticmethod
    def _with_schema(chat: BaseChatModel, request: Request, schema: Schema) -> AIMessage | None:
        """None if the model's class or its server cannot take a schema."""
        try:
            structured = chat.with_structured_output(
                {"title": request.step, **schema},
                method="json_schema",
                include_raw=True,
                strict=True,
            )
        except (NotImplementedError, TypeError, ValueError):
            return None
        # We parse the reply ourselves, and without the parser the model's own run gets the name.
        if isinstance(structured, RunnableSequence) and isinstance(
            structured.first, RunnableParallel
        ):
            structured = structured.first.steps__.get("raw", structured)
        try:
            result = structured.invoke(messages(request), request.config)
        except Exception as error:
            if rejects_schema(error):
                return None
            raise
        return cast("AIMessage", result["raw"] if isinstance(result, dict) else result)


def messages(request: Request, postscript: str = "") -> list[BaseMessage]:
    """A request as chat messages."""
    system = [SystemMessage(request.system)] if request.system else []
    return [*system, HumanMessage(request.user + postscript)]


def _reply(message: AIMessage, request: Request) -> Completion:
    endings = (f"{why}_reason" for why in ("finish", "stop", "done"))
    reasons = {str(message.response_metadata.get(ending)).lower() for ending in endings}
    if reasons & {"content_filter", "refusal"}:
        raise RuntimeError("the reply was withheld by a content filter")
    text = json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text)
    text = text or str(message.additional_kwargs.get("refusal") or "")
    used: dict[str, Any] = dict(message.usage_metadata or {})
    return Completion(
        text=text,
        cut_off=bool(reasons & _CUT_OFF),
        # Where a server reports no tokens, a token budget would otherwise never be spent.
        usage=Usage(
            calls=1,
            prompt_tokens=used.get("input_tokens") or request.prompt_tokens,
            reused_tokens=used.get("input_token_details", {}).get("cache_read") or 0,
            generated_tokens=used.get("output_tokens") or rough_tokens(text),
        ),
    )
