"""Send one request to a LangChain chat model, whatever its provider."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig, RunnableParallel, RunnableSequence
from openai import LengthFinishReasonError

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.failures import Failure, failure_of, named_window
from memoryforge_graph.models.parsing import without_reasoning
from memoryforge_graph.models.providers import clients
from memoryforge_graph.models.providers.endings import Ending, read_reply
from memoryforge_graph.models.providers.error_details import details_of
from memoryforge_graph.models.providers.token_limit import TokenLimit, limit_fields
from memoryforge_graph.models.rate_limiter import USUAL_CONCURRENCY
from memoryforge_graph.models.schemas import Schema
from memoryforge_graph.models.store.reply_store import key_of
from memoryforge_graph.text.words import rough_tokens

TIMEOUT = 180
_CHAT_TEMPLATE_TOKENS = 64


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
    """What came back, not yet validated. If the model `refused`, `text` is its refusal."""

    text: str
    cut_off: bool
    usage: Usage
    refused: bool = False


class CallSettings(NamedTuple):
    """What one call sends beside its prompt. A format is a schema, or else JSON mode."""

    token_limit: int
    has_format: bool
    temperature: float | None


class Backend:
    """A hosted model or a user's own. What its server refuses is left out from then on.

    It keeps its own sampling settings, unless `temperature` is set and the model takes one.

    Most schemas are made for one call, with its people and dates. A provider compiles and keeps
    each new one, and may limit them by the minute, so a hosted model reads them in the prompt.
    A server of the user's own is sent them, since a small model needs them enforced.
    """

    concurrency = USUAL_CONCURRENCY
    reasoning_room = 2000

    def __init__(
        self, chat: BaseChatModel, name: str, timeout: float | None = TIMEOUT, own_limit: int = 0
    ) -> None:
        self.chat, self.name, self.timeout = chat, name, timeout
        self.secrets = clients.keys_of(chat)
        self.temperature: float | None = None
        self._limit = TokenLimit(self.reasoning_room, own_limit)
        self._is_hosted = clients.is_hosted(chat)
        self._takes_format = not self._is_hosted or clients.has_json_mode(chat)
        self._takes_temperature = clients.takes_temperature(chat)

    def max_tokens(self, request: Request) -> int:
        """The limit that the server is sent. Reasoning counts against it."""
        allowed = (self.chat.profile or {}).get("max_output_tokens")
        return self._limit.for_answer(request.token_limit, request.token_ceiling, allowed)

    def send(self, request: Request) -> Completion:
        """Make the call. Provider errors pass through, and so does `UnfinishedError`."""
        while True:
            room, sent = self._limit.reasoning_room, self._settings(request)
            try:
                reply = self._completion(request, sent)
                break
            except Exception as error:
                if request.conversation:
                    raise
                # Another call may have learned the same while this one was in flight.
                is_refusal = self._learn_from(error, request, sent.token_limit)
                if not is_refusal or self._settings(request) == sent:
                    raise
        # If the answer did not use its own room, reasoning took the rest.
        if reply.cut_off and rough_tokens(without_reasoning(reply.text)) < request.token_limit:
            self._limit.grow(room)
        return reply

    def _settings(self, request: Request) -> CallSettings:
        return CallSettings(
            token_limit=self.max_tokens(request),
            has_format=self._takes_format and bool(request.schema),
            temperature=self.temperature if self._takes_temperature else None,
        )

    def _learn_from(self, error: Exception, request: Request, sent_limit: int) -> bool:
        """Stop sending the setting that `error` refuses. False if it is about something else."""
        match failure_of(error):
            case Failure.FORMAT if request.schema:
                self._takes_format = False
            case Failure.TEMPERATURE:
                self._takes_temperature = False
            case Failure.LIMIT_TOO_HIGH:
                return self._limit.lower(sent_limit, details_of(error).words)
            case Failure.TOO_LONG if request.most_prompt_tokens < (named_window(error) or 0):
                self._limit.own = 0  # The prompt fits, but not with the user's limit.
            case _:
                return False
        return True

    def _completion(self, request: Request, settings: CallSettings) -> Completion:
        try:
            if request.conversation:
                return _reply(self.chat.invoke(request.conversation, request.config), request)
            return _reply(self._invoke(request, settings), request)
        except LengthFinishReasonError as error:
            used = error.completion.usage
            prompt, generated = (used.prompt_tokens, used.completion_tokens) if used else (0, 0)
            usage = Usage(calls=1, prompt_tokens=prompt, generated_tokens=generated)
            return Completion(error.completion.choices[0].message.content or "", True, usage)
        except Exception as error:
            if failure_of(error) is not Failure.CUT_OFF:
                raise
        spent = settings.token_limit
        usage = Usage(calls=1, prompt_tokens=request.prompt_tokens, generated_tokens=spent)
        return Completion("", True, usage)

    def _invoke(self, request: Request, settings: CallSettings) -> AIMessage:
        limit, has_format, temperature = settings
        # A limit passed to `bind` or `invoke` is dropped on the way through structured output.
        # Under a streaming caller, a model would stream too, and might then not count its tokens.
        changes: dict[str, object] = {**limit_fields(self.chat, limit), "disable_streaming": True}
        if temperature is not None:
            changes["temperature"] = temperature
        chat = self.chat.model_copy(update=changes)
        if not request.schema:
            return chat.invoke(messages(request), request.config)
        if has_format and not self._is_hosted:
            if message := _with_schema(chat, request, request.schema):
                return message
            has_format = self._takes_format = False
        schema = json.dumps(request.schema, ensure_ascii=False)
        asked = messages(request, f"\n\nReply with JSON that follows this schema:\n{schema}")
        if has_format:
            return chat.invoke(asked, request.config, response_format={"type": "json_object"})
        return chat.invoke(asked, request.config)


def _with_schema(chat: BaseChatModel, request: Request, schema: Schema) -> AIMessage | None:
    """None if the model's class cannot take a schema."""
    try:
        structured = chat.with_structured_output(
            {"title": request.step, **schema}, method="json_schema", include_raw=True, strict=True
        )
    except (NotImplementedError, TypeError, ValueError):
        return None
    # We parse the reply ourselves, and without the parser the model's own run gets the name.
    if isinstance(structured, RunnableSequence) and isinstance(structured.first, RunnableParallel):
        structured = structured.first.steps__.get("raw", structured)
    result = structured.invoke(messages(request), request.config)
    return cast("AIMessage", result["raw"] if isinstance(result, dict) else result)


def messages(request: Request, postscript: str = "") -> list[BaseMessage]:
    """A request as chat messages."""
    system = [SystemMessage(request.system)] if request.system else []
    return [*system, HumanMessage(request.user + postscript)]


def _reply(message: AIMessage, request: Request) -> Completion:
    reply = read_reply(message)
    used: dict[str, Any] = dict(message.usage_metadata or {})
    return Completion(
        text=reply.text,
        cut_off=reply.ending is Ending.CUT_OFF,
        refused=reply.ending is Ending.REFUSED,
        # Where a server reports no tokens, a token budget would otherwise never be spent.
        usage=Usage(
            calls=1,
            prompt_tokens=used.get("input_tokens") or request.prompt_tokens,
            reused_tokens=used.get("input_token_details", {}).get("cache_read") or 0,
            generated_tokens=used.get("output_tokens") or rough_tokens(reply.text),
        ),
    )
