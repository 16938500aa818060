"""User simulation on SimulatorArena's document tasks: style, and telling it from real people."""

import json
from collections.abc import Callable
from functools import partial
from typing import Literal

from memoryforge_graph.errors import ModelError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.conditions import Condition
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.report import UNREAD, Report
from memoryforge_graph.evaluation.simulatorarena.data import STYLES, Arena, Task
from memoryforge_graph.evaluation.statistics import turing_score
from memoryforge_graph.files import write_text
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import YES_OR_NO
from memoryforge_graph.simulation.transcript import Messages, Transcript
from memoryforge_graph.simulation.user import UserSimulator, Voice

_FULFILMENT = dict(zip(STYLES, ("Writing style, %", "Interaction style, %"), strict=True))
_TURING, _LENGTH, _PEOPLE = "Turing score", "Words a message", "real people"
_SAVED = {"outcome", "messages", "error"}
_FOUND, _BY_POSITION = "Person found, %", "Judged by position, %"
# Rough sizes. A turn is the user's message, the assistant's reply and the user's reaction.
_TURN = Usage(calls=3, prompt_tokens=3500, generated_tokens=450)
_VERDICT = Usage(calls=1, prompt_tokens=1100, generated_tokens=50)


class SimulatorArena:
    """Each condition plays each chosen person, against the same assistant."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._arena = plan, Arena(plan)
        self._tasks = [self._arena.task(talk) for talk in self._arena.talks]
        self._conditions = conditions.chosen(conditions.MAIN, plan.conditions)

    def cost(self) -> dict[str, Usage]:
        briefs = [task.brief for task in self._tasks]
        held = len(briefs) * len(self._conditions)
        return {
            "lives": self._plan.lives.cost(self._conditions, briefs, self._plan.roles),
            "descriptions": conditions.descriptions_cost(self._conditions, len(set(briefs))),
            "conversations": _TURN * (held * self._plan.turns),
            "verdicts": _VERDICT * (held * 4),
        }

    def run(self, lab: Lab) -> Report:
        arena, names = self._arena, [condition.name for condition in self._conditions]
        metrics = (*_FULFILMENT.values(), _TURING, _LENGTH)
        report = Report(
            [*names, _PEOPLE],
            metrics,
            arena.people,
            arena.files,
            {_TURING: turing_score},
            parts=(_FOUND, _BY_POSITION),
        )
        tasks = self._tasks
        for talk in arena.talks:
            report.add(_PEOPLE, _LENGTH, talk.person, *_lengths(talk.user_queries))
        for condition in self._conditions:
            voice_of = conditions.voices(condition, [t.brief for t in tasks], self._plan.lives, lab)
            held = lab.each(
                f"conversations, {condition.name}",
                partial(self._hold, condition, voice_of, report, lab),
                tasks,
            )
            lines = (
                json.dumps(
                    {"task": task.talk.key, **transcript.model_dump(include=_SAVED)},
                    ensure_ascii=False,
                )
                + "\n"
                for task, transcript in zip(tasks, held, strict=True)
            )
            write_text(lab.out / f"conversations-{condition.name}.jsonl", "".join(lines))
        report.notes.append(
            "The Turing score is |p - 50|, where the judge finds the person p% of the time. "
            "Lower is better, but a judge that picks the same position in both orders gives 0 too."
        )
        if derived := sum(map(arena.lacks_styles, arena.talks)):
            report.notes.append(
                f"The checkout has no style profiles for {derived} of {len(tasks)} conversations, "
                "so they were derived by counting in the person's messages."
            )
        return report

    def _hold(
        self,
        condition: Condition,
        voice_of: Callable[[str], Voice],
        report: Report,
        lab: Lab,
        task: Task,
    ) -> Transcript:
        about = {"persona": task.talk.person, "condition": condition.name}
        try:
            user = UserSimulator(
                voice_of(task.brief),
                task.goal,
                lab.model("actor", **about),
                lab.prompts,
                self._plan.turns,
            )
        except UnusableError as error:
            transcript = Transcript(outcome="simulator failed", messages=[], error=str(error))
        else:
            transcript = user.converse(partial(lab.model("assistant", **about).chat, "assistant"))
        silent = str(transcript.error).startswith(UnusableError.__name__)
        if transcript.outcome == "assistant failed" and not silent:
            raise ModelError(
                f"The assistant, {lab.roles.name('assistant')}, failed: {transcript.error}"
            )
        if transcript.error:
            who = transcript.outcome.split()[0]
            report.count(condition.name, f"conversations that the {who} broke off")
        else:
            _judge(
                task, transcript.messages, lab.model("judge", **about), condition.name, report, lab
            )
        return transcript


class TuringVerdict(Reply):
    """Which of two users the judge takes for the real person."""

    real_person: Literal["A", "B"]


def _judge(
    task: Task, messages: Messages, judge: Model, name: str, report: Report, lab: Lab
) -> None:
    person, real = task.talk.person, task.talk.user_queries
    said = [message["content"] for message in messages if message["role"] == "user"]
    report.add(name, _LENGTH, person, *_lengths(said))
    for style, metric in _FULFILMENT.items():
        features = {f"feature_{n}": text for n, text in enumerate(task.styles[style], 1)}
        prompt = lab.prompts.render("style_judge", features=features, messages=messages)
        try:
            shown = judge.ask_each(prompt, bool, dict.fromkeys(features, YES_OR_NO), creative=False)
            report.add(name, metric, person, *(100 * holds for holds in shown.values()))
        except UnusableError:
            report.count(name, UNREAD)
    # Both show as many messages, and both orders count or neither, so position cannot tell.
    most = min(len(real), len(said))
    orders = {"A": {"A": real[:most], "B": said[:most]}, "B": {"A": said[:most], "B": real[:most]}}
    try:
        found = [
            judge.ask(prompt, TuringVerdict, creative=False).real_person == truth
            for truth, users in orders.items()
            for prompt in [lab.prompts.render("turing_judge", task=task.talk.intent, users=users)]
        ]
        for metric in (_TURING, _FOUND):
            report.add(name, metric, person, *(100 * right for right in found))
        report.add(name, _BY_POSITION, person, 100 * (found[0] != found[1]))
    except UnusableError:
        report.count(name, UNREAD)


def _lengths(messages: list[str]) -> list[float]:
    return [len(message.split()) for message in messages]
