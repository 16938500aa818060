"""Read words and tool calls from messages, whether they are LangChain's or OpenAI-style."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages

from memoryforge_graph.errors import InputError
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.parsing import without_reasoning
from memoryforge_graph.simulation.transcript import Messages, ToolCall, count_turns
from memoryforge_graph.text.words import encodable

_KNOWN_ROLES = ("user", "assistant", "tool", "system", "developer")
_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


@dataclass
class History:
    """A conversation so far. The user sees its `messages`, and never its `tool_calls`."""

    messages: Messages = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)


def read_history(given: Iterable[object]) -> History:
    """The conversation that another framework has held. System messages are left out."""
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"Give the conversation as a list of messages, not {type(given).__name__}."
        )
    history, turns = History(), [list[object]()]
    for message in given:
        if (role := _role_of(message)) not in _KNOWN_ROLES:
            raise InputError(
                f"A message needs a role, one of {', '.join(_KNOWN_ROLES)}. "
                f"This has none of them: {message!r:.80}"
            )
        text = words_of(message) if role in ("user", "assistant") else ""
        if role == "user" and history.messages[-1:] and history.messages[-1]["role"] == role:
            history.messages[-1]["content"] += f"\n\n{text}"
        elif role == "user":
            turns += [[]] if count_turns(history.messages) else []
            history.messages.append({"role": role, "content": text})
        elif role == "assistant" and text:
            history.messages.append({"role": role, "content": text})
        turns[-1].append(message)
    for turn, messages in enumerate(turns, 1):
        history.tool_calls += _calls_in_messages(messages, turn)
    return history


def tool_calls_in(answer: object, turn: int) -> list[ToolCall]:
    """The calls in what an assistant returned. An agent returns earlier turns too."""
    if isinstance(answer, Mapping) and (steps := answer.get("intermediate_steps")):
        return [_tool_call(turn, action.tool, action.tool_input, seen) for action, seen in steps]
    messages = answer.get("messages", answer) if isinstance(answer, Mapping) else answer
    messages = messages if isinstance(messages, list) else [messages]
    start = max((at for at, m in enumerate(messages) if _role_of(m) == "user"), default=0)
    return list(_calls_in_messages(messages[start:], turn))


def _calls_in_messages(messages: Sequence[object], turn: int) -> Iterator[ToolCall]:
    for at, message in enumerate(messages):
        for call in (*(_get(message, "tool_calls") or ()), *_invalid_calls(message)):
            function, id = _get(call, "function") or call, _get(call, "id")
            args = _get(function, "args" if function is call else "arguments")
            # Some servers give every call the same id, so the result is the next one with it.
            results = (m for m in messages[at:] if id and _get(m, "tool_call_id") == id)
            result = next((_get(m, "content") for m in results), None)
            yield _tool_call(turn, _get(function, "name"), args, result)


def _invalid_calls(message: object) -> Sequence[object]:
    return _get(message, "invalid_tool_calls") or ()


def _tool_call(turn: int, name: object, args: object, result: object) -> ToolCall:
    if isinstance(args, str):
        with suppress(ValueError):
            args = json.loads(args)
    if not (result is None or isinstance(result, str)):
        result = json.dumps(_as_json_data(result), ensure_ascii=False)
    return ToolCall(
        turn=turn, name=encodable(str(name)), args=_as_json_data(args), result=_as_json_data(result)
    )


def _as_json_data(value: object) -> Any:
    """A tool's values may be any objects, and may hold a key."""
    if isinstance(value, Mapping):
        return {encodable(str(name)): _as_json_data(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json_data, value))
    return value if isinstance(value, int | float | None) else encodable(redact(str(value)))


def _role_of(message: object) -> str:
    role = str(_get(message, "role") or _get(message, "type"))
    return _ROLES.get(role, role)


def words_of(message: object) -> str:
    """A message's text, whether its content is a text, blocks or nothing."""
    if not isinstance(message, BaseMessage):
        (message,) = convert_to_messages(
            [{"role": "ai", "content": _get(message, "content") or ""}]
        )
    return encodable(without_reasoning(message.text).strip())


def _get(source: object, name: str) -> Any:
    return source.get(name) if isinstance(source, Mapping) else getattr(source, name, None)
