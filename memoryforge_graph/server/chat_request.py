"""A request for a chat completion. Fields that are not here are ignored, as clients expect."""

from functools import cached_property
from typing import Annotated, Any, Literal

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from pydantic import BaseModel, Field

from memoryforge_graph.server.http_errors import RequestError
from memoryforge_graph.server.served_model import CallOptions

MOST_MESSAGES = 2000
_INSTRUCTING = ("system", "developer")
_UserId = Annotated[str | None, Field(max_length=256, coerce_numbers_to_str=True)]
_TokenLimit = Annotated[int | None, Field(ge=-1)]


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        for part in self.content:
            if part.type not in ("text", "refusal"):
                raise _unsupported("messages", f"A life reads only text, not {part.type[:40]!r}.")
        return "\n".join(part.text for part in self.content)


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """`include_memories` is our own. Some clients send a limit of 0 or -1 to mean none."""

    model: str
    messages: list[_Message] = Field(max_length=MOST_MESSAGES)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    user: _UserId = None
    safety_identifier: _UserId = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: _TokenLimit = None
    max_completion_tokens: _TokenLimit = None
    stop: str | list[str] | None = None
    n: int | None = None
    tool_choice: Any = None
    response_format: dict[str, Any] | None = None
    include_memories: bool = False

    @property
    def end_user(self) -> str | None:
        """OpenAI is replacing the first field with the second."""
        return self.user or self.safety_identifier or None

    @property
    def wants_usage(self) -> bool:
        """Whether a stream ends with a count of tokens."""
        return bool(self.stream and self.stream_options and self.stream_options.include_usage)

    @cached_property
    def cue(self) -> _Message | None:
        """A last instruction that is what to answer, since the user has said nothing new.

        It takes the user's turn. Without one, many models refuse, or add nothing to their words.
        """
        turns = self._with_roles("user", "assistant")
        if turns and turns[-1].role == "user":
            return None
        last = self._with_roles("assistant", *_INSTRUCTING)[-1:]
        return next((message for message in last if message.role in _INSTRUCTING), None)

    def conversation(self) -> list[AnyMessage]:
        """What the user and the person have said, then any cue."""
        kinds: dict[str, Any] = {"user": HumanMessage, "assistant": AIMessage}
        said = [kinds[message.role](message.text) for message in self._with_roles(*kinds)]
        if self.cue:
            said.append(HumanMessage(self.cue.text))
        if not said:
            message = "There is nothing to answer. Send a message with the role user."
            raise RequestError(400, "invalid_value", message, "messages")
        return said

    def call_options(self) -> CallOptions:
        """The settings for the model. What a life cannot do is refused."""
        if self.n not in (None, 1):
            raise _unsupported("n", "A life gives one answer. Leave out n.")
        if self.tool_choice not in (None, "none", "auto"):
            raise _unsupported("tool_choice", "A life calls no client's tools. Leave them out.")
        if (self.response_format or {}).get("type", "text") != "text":
            raise _unsupported("response_format", "A life answers in words. Leave out the format.")
        system = (m.text for m in self._with_roles(*_INSTRUCTING) if m is not self.cue)
        return CallOptions(
            instructions="\n\n".join(system),
            temperature=self.temperature,
            max_tokens=max(0, self.max_completion_tokens or self.max_tokens or 0) or None,
            stop=tuple(
                filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or ())
            ),
            stream=bool(self.stream),
            count_tokens=self.wants_usage,
            is_cued=self.cue is not None,
        )

    def _with_roles(self, *roles: str) -> list[_Message]:
        return [m for m in self.messages if m.role in roles and m.text.strip()]


def _unsupported(field: str, message: str) -> RequestError:
    return RequestError(400, "unsupported_value", message, field)
