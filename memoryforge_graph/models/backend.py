"""Send one request to a LangChain chat model, whatever its provider."""

import json
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from openai import LengthFinishReasonError

from memoryforge_graph.life.records import Usage
from memoryforge_graph.models.failures import rejects_schema
from memoryforge_graph.models.shapes import Shape

_CUT_OFF = {"length", "max_tokens", "max_output_tokens"}


@dataclass(frozen=True)
class Request:
    """One prompt, and how to answer it."""

    step: str
    system: str
    user: str
    shape: Shape
    token_limit: int
    creative: bool
    seed: int

    @property
    def schema(self) -> Shape | None:
        """The JSON schema of the reply, or None if it is prose."""
        return self.shape if self.shape["type"] == "object" else None


@dataclass(frozen=True)
class Reply:
    """What came back, not yet validated."""

    text: str
    cut_off: bool
    usage: Usage


class Backend:
    """A hosted model or a user's own. It keeps its own sampling settings."""

    concurrency = 8
    reasoning_room = 2000

    def __init__(self, chat: BaseChatModel, name: str) -> None:
        self.chat, self.name = chat, name
        self.enforces_schemas = True

    def send(self, request: Request) -> Reply:
        """Make the call. Provider errors pass through."""
        try:
            message = self._invoke(request)
        except LengthFinishReasonError as error:
            used = error.completion.usage
            prompt, generated = (used.prompt_tokens, used.completion_tokens) if used else (0, 0)
            usage = Usage(calls=1, prompt_tokens=prompt, generated_tokens=generated)
            return Reply(error.completion.choices[0].message.content or "", True, usage)
        return _reply(message)

    def _invoke(self, request: Request) -> AIMessage:
        known = type(self.chat).model_fields
        limits = (
            name for name in ("max_tokens", "max_output_tokens", "num_predict") if name in known
        )
        limit = request.token_limit + self.reasoning_room
        # A limit passed to `bind` or `invoke` is dropped on the way through structured output.
        chat = self.chat.model_copy(update=dict.fromkeys(limits, limit))
        if request.schema and self.enforces_schemas:
            if message := self._with_schema(chat, request, request.schema):
                return message
            self.enforces_schemas = False
        wish = f"\n\nReply with JSON that follows this schema:\n{json.dumps(request.schema)}"
        return chat.invoke(
            messages(request, wish if request.schema else ""), {"run_name": request.step}
        )

    @staticmethod
    def _with_schema(chat: BaseChatModel, request: Request, schema: Shape) -> AIMessage | None:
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
        try:
            result = structured.invoke(messages(request), {"run_name": request.step})
        except Exception as error:
            if rejects_schema(error):
                return None
            raise
        return cast("dict[str, AIMessage]", result)["raw"]


def messages(request: Request, postscript: str = "") -> list[BaseMessage]:
    """A request as chat messages."""
    return [SystemMessage(request.system), HumanMessage(request.user + postscript)]


def _reply(message: AIMessage) -> Reply:
    used: dict[str, Any] = dict(message.usage_metadata or {})
    reasons = (message.response_metadata.get(f"{why}_reason") for why in ("finish", "stop", "done"))
    return Reply(
        text=json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text),
        cut_off=any(str(reason).lower() in _CUT_OFF for reason in reasons),
        usage=Usage(
            calls=1,
            prompt_tokens=used.get("input_tokens", 0),
            reused_tokens=used.get("input_token_details", {}).get("cache_read") or 0,
            generated_tokens=used.get("output_tokens", 0),
        ),
    )
