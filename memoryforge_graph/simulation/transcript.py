"""The record of one conversation."""

from typing import Any, Literal

from pydantic import Field

from memoryforge_graph.life.records import Record

# OpenAI-style messages, each with a role and a content.
Messages = list[dict[str, str]]
Outcome = Literal["satisfied", "fed up", "out of turns", "assistant failed", "simulator failed"]
Result = Literal["passed", "failed", "not applicable", "not judged"]


class ToolCall(Record):
    """A tool that the assistant called in this `turn`, and its `result` if that was returned."""

    turn: int
    name: str
    args: Any = None
    result: str | None = None


class Verdict(Record):
    """Whether the assistant met a criterion, why, and the `turn` that shows it."""

    criterion: str
    verdict: Result
    reason: str
    turn: int | None = None


class Transcript(Record):
    """A conversation as OpenAI-style `messages`, its `outcome`, and the `reason` for that.

    A turn is a user's message and the reply to it, counted from 1. `error` explains a failure.
    """

    outcome: Outcome
    messages: Messages
    error: str | None = None
    reason: str | None = None
    verdicts: list[Verdict] = Field(default_factory=list)
    tool_calls: list[ToolCall] = Field(default_factory=list)

    @property
    def criteria_met(self) -> bool:
        """Whether each criterion passed or did not apply."""
        return all(one.verdict in ("passed", "not applicable") for one in self.verdicts)


def count_turns(messages: Messages) -> int:
    """How many messages the user has sent."""
    return sum(message["role"] == "user" for message in messages)
