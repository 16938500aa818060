"""Explain how a conversation ended, and hold the assistant to the goal's criteria."""

import json
from typing import Annotated, Literal

from memoryforge_graph.errors import ModelError, ServiceError
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, sentences
from memoryforge_graph.models.service import Stopped
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.simulation.goal import Goal
from memoryforge_graph.simulation.transcript import Transcript, Verdict, count_turns

_MOST_TURNS, _LONGEST_TOOL_RESULT = 9999, 4000
# JSON allows these in a string, but they would begin a new line of the prompt.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class OutcomeReason(Reply):
    """Why the conversation ended as it did."""

    reason: Annotated[str, sentences(2)]


class CriterionVerdict(Reply):
    """The reason comes first, so that the verdict follows from it. Turn 0 is none."""

    reason: Annotated[str, sentences(3)]
    verdict: Literal["passed", "failed", "not applicable"]
    turn: Annotated[int, number(0, _MOST_TURNS)]


def judge(transcript: Transcript, goal: Goal, model: Model, prompts: Prompts) -> Transcript:
    """The transcript with its reason and verdicts. If a call fails, `error` says why."""
    reason, error, verdicts = transcript.error, transcript.error, []
    if not reason:
        try:
            reason = _explain_outcome(transcript, goal, model, prompts)
        except ModelError as failure:
            error = describe_or_raise(failure)
    for criterion in goal.criteria:
        try:
            verdicts.append(_judge_criterion(criterion, transcript, goal, model, prompts))
        except ModelError as failure:
            why = describe_or_raise(failure)
            verdicts.append(Verdict(criterion=criterion, verdict="not judged", reason=why))
            error = error or why
    return transcript.model_copy(update={"reason": reason, "error": error, "verdicts": verdicts})


def describe_or_raise(error: ModelError) -> str:
    """The message of a failure that spoils one conversation. One that spoils all is raised."""
    if isinstance(error, ServiceError | Stopped):
        raise error
    return str(error)


def _explain_outcome(transcript: Transcript, goal: Goal, model: Model, prompts: Prompts) -> str:
    # The user saw no tool call, so none can be the reason.
    lines = _json_lines(transcript.model_copy(update={"tool_calls": []}))
    prompt = prompts.render(
        "outcome_reason",
        goal=goal.goal,
        mood=goal.mood,
        outcome=transcript.outcome,
        lines=lines,
    )
    return model.ask(prompt, OutcomeReason, creative=False).reason


def _judge_criterion(
    criterion: str, transcript: Transcript, goal: Goal, model: Model, prompts: Prompts
) -> Verdict:
    if not (transcript.tool_calls or any(m["role"] == "assistant" for m in transcript.messages)):
        return Verdict(criterion=criterion, verdict="not judged", reason="There was no reply.")
    last = max(1, count_turns(transcript.messages))
    prompt = prompts.render(
        "criterion_verdict", goal=goal.goal, criterion=criterion, lines=_json_lines(transcript)
    )
    checks = {"turn": [lambda turn: f"must be at most {last}" if turn > last else None]}
    reply = model.ask(prompt, CriterionVerdict, checks=checks, creative=False)
    turn = reply.turn if 1 <= reply.turn <= last and reply.verdict != "not applicable" else None
    return Verdict(criterion=criterion, verdict=reply.verdict, reason=reply.reason, turn=turn)


def _json_lines(transcript: Transcript) -> list[str]:
    """No message is shortened, since a breach may be anywhere in it. A greeting is in turn 1."""
    events: list[dict[str, object]] = []
    turn = 0
    for message in transcript.messages:
        is_user = message["role"] == "user"
        turn += is_user
        events.append({"turn": max(1, turn), "user" if is_user else "chatbot": message["content"]})
        for call in (call for call in transcript.tool_calls if is_user and call.turn == turn):
            result = call.result
            if result and len(result) > _LONGEST_TOOL_RESULT:
                result = f"{result[:_LONGEST_TOOL_RESULT]} [the rest is left out]"
            events.append({"turn": turn, "tool": call.name, "args": call.args, "result": result})
    return [json.dumps(event, ensure_ascii=False).translate(_LINE_BREAKS) for event in events]
