"""The marker with which a model says that it lacks a memory, and how it is kept from the user."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import var_child_runnable_config

_MARKER = re.compile(r"[\s*`\"]*\[\s*gap\s*(?::([^\]\n]*)|\])", re.I)
# The end of a text that more text may turn into a marker.
_BEGUN = re.compile(r"[\s*`\"]*(?:\[\s*(?:g|ga|gap\s*|y|ye|yes|n|no)?)?\Z", re.I)
# A small model begins by saying whether it has the answer.
_YES = re.compile(r"[\s*`]*\[yes\][\s*`:]*", re.I)
_NO = re.compile(r"[\s*`]*\[no\]", re.I)
_REASONING = re.compile(r"\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.S)


def split_at_marker(text: str) -> tuple[str, str | None]:
    """What was said before the marker, and its question. That is None if there is no marker."""
    reasoning = _REASONING.match(text)
    start = reasoning.end() if reasoning else 0
    if _NO.match(text, start):
        return text[:start], ""
    if yes := _YES.match(text, start):
        text = text[:start] + text[yes.end() :]
    marker = _MARKER.search(text, start)
    return (text[: marker.start()], (marker[1] or "").strip()) if marker else (text, None)


class _Reply:
    """One reply as it arrives."""

    def __init__(self) -> None:
        self.text, self.shown = "", 0

    def add(self, piece: str, is_last: bool = False) -> str:
        """What can be shown now."""
        self.text += piece
        said, question = split_at_marker(self.text)
        if question is None and not is_last and (begun := _BEGUN.search(said, self.shown)):
            said = said[: begun.start()]
        piece, self.shown = said[self.shown :], max(self.shown, len(said))
        return piece


class MarkerFilter(BaseCallbackHandler):
    """Takes the marker out of replies, and out of their streams, before other callbacks see them.

    A callback, unlike a wrapper around the model, still works if a later middleware swaps models.
    `question` is that of the last reply's marker.
    """

    run_inline = raise_error = True

    def __init__(self) -> None:
        self.question: str | None = None
        self._replies: dict[UUID, _Reply] = defaultdict(_Reply)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Filter each model call that is made within."""
        config = ensure_config()
        given = config.get("callbacks") or []
        manager = given.copy() if isinstance(given, BaseCallbackManager) else None
        if manager:
            manager.handlers = [self, *manager.handlers]
            manager.inheritable_handlers = [self, *manager.inheritable_handlers]
        config["callbacks"] = [self, *given] if isinstance(given, list) else manager
        token = var_child_runnable_config.set(config)
        try:
            yield
        finally:
            var_child_runnable_config.reset(token)

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        """Hold back what may be a marker."""
        if isinstance(message := getattr(chunk, "message", None), BaseMessage):
            ends = getattr(message, "chunk_position", None) == "last"
            shown = self._replies[run_id].add(message.text, ends)
            _set_text(message, shown)
            chunk.text = shown

    def on_stream_event(self, event: Any, *, run_id: UUID, **_: Any) -> None:
        """The same, for LangChain's protocol of content blocks."""
        if (delta := event.get("delta", {})).get("type") == "text-delta":
            event["delta"] = delta | {"text": self._replies[run_id].add(delta["text"])}
        elif (block := event.get("content", {})).get("type") == "text":
            event["content"] = block | {"text": split_at_marker(block.get("text", ""))[0]}

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        """Note the question, and leave in the message only what came before it."""
        streamed, reply = self._replies.pop(run_id, None), response.generations[0][0]
        if isinstance(reply, ChatGeneration):
            said, self.question = split_at_marker(streamed.text if streamed else reply.message.text)
            _set_text(reply.message, said)
            reply.text = said


def _set_text(message: BaseMessage, text: str) -> None:
    if text == message.text:
        return
    if isinstance(message.content, str):
        message.content = text
        return
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in message.content]
    first = next((b for b in blocks if b.get("type") == "text"), {"type": "text"})
    others = [block for block in blocks if block.get("type") != "text"]
    message.content = [*others, *([first | {"text": text}] if text else [])]
