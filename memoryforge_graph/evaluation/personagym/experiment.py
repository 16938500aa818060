"""Role-play on PersonaGym: against the baselines, with parts left out, and across backbones."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.conditions import Condition
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.evaluation.personagym.data import TASKS, Gym
from memoryforge_graph.evaluation.report import UNREAD, Report
from memoryforge_graph.evaluation.statistics import factor_scores
from memoryforge_graph.files import write_text
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.simulation.user import Voice

SCORE = "PersonaScore"
# Rough sizes of one call, from the lengths of the prompts and the limits on the replies.
ANSWER = Usage(calls=1, prompt_tokens=650, generated_tokens=70)
EXAMPLES = Usage(calls=1, prompt_tokens=750, generated_tokens=300)
VERDICT = Usage(calls=1, prompt_tokens=1050, generated_tokens=70)
# By task, each question and its answer, or None if the model gave none.
Answers = dict[str, list[tuple[str, str | None]]]


def judges_of(roles: Roles) -> list[str]:
    """Two judges of one model would give one verdict twice."""
    return ["judge"] + ["judge2"] * (roles.identity("judge2") != roles.identity("judge"))


class PersonaGym:
    """Every persona answers every question under each condition."""

    def __init__(
        self, plan: Plan, offered: Sequence[Condition] = conditions.MAIN, subset: str | None = None
    ) -> None:
        self._plan, self._gym = plan, Gym(plan, plan.subset or subset)
        self._conditions = conditions.chosen(offered, plan.conditions)
        self._personas, self._judges = list(self._gym.questions), judges_of(plan.roles)

    def cost(self) -> dict[str, Usage]:
        asked = sum(len(q) for tasks in self._gym.questions.values() for q in tasks.values())
        answers = asked * len(self._conditions)
        return {
            "lives": self._plan.lives.cost(self._conditions, self._personas, self._plan.roles),
            "descriptions": conditions.descriptions_cost(self._conditions, len(self._personas)),
            "answers": ANSWER * answers,
            "score examples": EXAMPLES * asked,
            "verdicts": VERDICT * (answers * len(self._judges)),
        }

    def run(self, lab: Lab) -> Report:
        names = [condition.name for condition in self._conditions]
        report = Report(names, (*TASKS, SCORE), self._personas, self._gym.files)
        answers = {condition.name: self._answers(condition, lab) for condition in self._conditions}
        lab.each("personas judged", partial(self._judge, answers, report, lab), self._personas)
        report.notes.append(
            "The Persona Consistency rubric marks down any detail that is not in the brief, "
            "and so a persona that tells of its past."
        )
        if len(self._judges) == 1:
            report.notes.append(
                "There was one judge. The benchmark has two: add --role judge2=MODEL."
            )
        return report

    def _answers(self, condition: Condition, lab: Lab) -> dict[str, Answers]:
        voice_of = conditions.voices(condition, self._personas, self._plan.lives, lab)
        (folder := lab.out / "answers" / condition.name).mkdir(parents=True, exist_ok=True)

        def answer(voice: Voice | None, persona: str, question: str) -> str | None:
            model = lab.model(
                condition.actor, persona=persona, condition=condition.name, question=question
            )
            with suppress(UnusableError):
                return conditions.answer(voice, question, model) if voice else None
            return None

        def all_of(persona: str) -> Answers:
            voice = None
            with suppress(UnusableError):
                voice = voice_of(persona)
            given = {
                task: [(question, answer(voice, persona, question)) for question in questions]
                for task, questions in self._gym.questions[persona].items()
            }
            pairs = {task: [pair for pair in found if pair[1]] for task, found in given.items()}
            write_text(
                folder / f"{persona}_qa.json", json.dumps(pairs, indent=2, ensure_ascii=False)
            )
            return given

        found = lab.each(f"personas asked, {condition.name}", all_of, self._personas)
        return dict(zip(self._personas, found, strict=True))

    def _judge(
        self, answers: dict[str, dict[str, Answers]], report: Report, lab: Lab, persona: str
    ) -> None:
        """Question by question, so that a server can reuse each rubric for all the conditions."""
        for task, questions in self._gym.questions[persona].items():
            for at, question in enumerate(questions):
                for name, given in answers.items():
                    if not (answer := given[persona][task][at][1]):
                        report.count(name, "questions without an answer")
                        continue
                    verdicts = [
                        self._gym.score(lab, judge, persona, task, question, answer, name)
                        for judge in self._judges
                    ]
                    report.count(name, UNREAD, verdicts.count(None))
                    if read := [verdict for verdict in verdicts if verdict]:
                        report.add(name, task, persona, fmean(read))
        for name in answers:
            means = [report.by_persona(name, task).get(persona) for task in TASKS]
            if all(means):
                report.add(name, SCORE, persona, fmean(filter(None, means)))


def ablations(plan: Plan) -> PersonaGym:
    """The full memory against each part left out, on the stratified subset."""
    return PersonaGym(plan, conditions.ABLATIONS, subset="paper")


class Backbones(PersonaGym):
    """Two actors by two writers, on the stratified subset."""

    def __init__(self, plan: Plan) -> None:
        for role in ("actor", "writer"):
            if plan.roles.identity(f"{role}2") == plan.roles.identity(role):
                raise InputError(f"This needs a second {role}. Add --role {role}2=MODEL.")
        if plan.conditions:
            raise InputError("The backbone study needs all four of its conditions.")
        super().__init__(plan, conditions.BACKBONES, subset="paper")

    def run(self, lab: Lab) -> Report:
        report = super().run(lab)
        cells = [
            f.value for name in report.conditions if (f := report.figure(name, SCORE, lab.seed))
        ]
        shares = factor_scores([cells[:2], cells[2:]]) if len(cells) == 4 else None
        report.more["factor_score"] = shares and dict(zip(("actor", "writer"), shares, strict=True))
        report.notes.append(
            "Factor score: the actor has {:.1%} of the variance, and the writer {:.1%}.".format(
                *shares
            )
            if shares
            else "There is no factor score: the four means are equal, or one is missing."
        )
        return report
