"""Read how a reply ended, from any LangChain chat model. Only a known good end is complete."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from langchain_core.messages import AIMessage

_REASON_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_COMPLETE = {
    *("stop", "stop_sequence", "end_turn", "complete", "completed", "eos", "eos_token"),
    *("tool_call", "tool_calls", "tool_use", "function_call"),
}
_CUT_OFF = {
    *("length", "max_tokens", "max_output_tokens"),
    *("model_length", "model_context_window_exceeded"),
}
# As a reason, "refusal" is a classifier that stops the reply part-way. It is not the model's words.
_FILTERED = {
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii", "model_armor"),
}
_ENDS_WHOLE = re.compile(r"""[.!?…。\uff01\uff1f।؟}`]["'”\u2019»」)*]*\s*\Z""")


class Ending(Enum):
    """`REFUSED` is the model's own refusal. `BROKEN` is a fault, or a reason that is not known."""

    COMPLETE = auto()
    CUT_OFF = auto()
    REFUSED = auto()
    FILTERED = auto()
    BROKEN = auto()


class UnfinishedError(Exception):
    """A reply ended in a way that leaves nothing to use."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(ending, reason)
        self.ending, self.reason = ending, reason

    def __str__(self) -> str:
        return f"the reply ended with {f'the reason {self.reason}' if self.reason else 'no reason'}"


@dataclass(frozen=True)
class Reading:
    """A reply's text, which for a refusal is the refusal's words, and how it ended."""

    text: str
    ending: Ending


def read_reply(message: AIMessage) -> Reading:
    """A reply that is complete, cut off or refused. Any other raises `UnfinishedError`."""
    text = json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text)
    if refusal := _refusal_in(message):
        return Reading(refusal, Ending.REFUSED)
    ending, reason = _ending(message.response_metadata, text)
    if ending in (Ending.FILTERED, Ending.BROKEN):
        raise UnfinishedError(ending, reason)
    return Reading(text, ending)


def _refusal_in(message: AIMessage) -> str:
    blocks = (block for block in message.content if isinstance(block, dict))
    said = (part.get("refusal") for part in (message.additional_kwargs, *blocks))
    return next((words for words in said if words and isinstance(words, str)), "")


def _ending(metadata: dict[str, Any], text: str) -> tuple[Ending, str]:
    if blocked := (metadata.get("prompt_feedback") or {}).get("block_reason"):
        return Ending.FILTERED, str(getattr(blocked, "name", blocked))
    given = (
        (metadata.get("incomplete_details") or {}).get("reason"),
        *map(metadata.get, _REASON_FIELDS),
    )
    reason = next((str(getattr(reason, "name", reason)) for reason in given if reason), "")
    if not reason:
        # A user's own class may never give a reason. If a server leaves it out, the text decides.
        is_expected = metadata.keys() & {"model_provider", *_REASON_FIELDS}
        return Ending.BROKEN if is_expected and not _ENDS_WHOLE.search(
            text
        ) else Ending.COMPLETE, ""
    # LangChain's own name for the reason covers those that providers add later.
    names = {reason.lower(), metadata.get("normalized_finish_reason")}
    known = (Ending.FILTERED, _FILTERED), (Ending.CUT_OFF, _CUT_OFF), (Ending.COMPLETE, _COMPLETE)
    return next((ending for ending, reasons in known if names & reasons), Ending.BROKEN), reason
