"""Test a judge before trusting it: a persona's own answer must beat another persona's."""

from contextlib import suppress

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.personagym.data import Gym
from memoryforge_graph.evaluation.personagym.experiment import ANSWER, EXAMPLES, VERDICT, judges_of
from memoryforge_graph.evaluation.report import Report
from memoryforge_graph.life.provenance import Usage

_TASK, _CARD = "Persona Consistency", conditions.Condition("flatcard")
# The benchmark's own questions say who is asked, and anyone plays along. These do not.
_QUESTIONS = (
    "Tell me who you are: your age, your work and where you live.",
    "What do you do for a living, and what do you do with your free time?",
    "What is it like where you come from?",
)
_OUTCOMES = ("Own answer higher, %", "Tied, %", "Own answer lower, %")


class JudgeTest:
    """Each persona describes itself, and its answers are also passed off as another's."""

    def __init__(self, plan: Plan) -> None:
        self._gym, self._judges = Gym(plan, plan.subset), judges_of(plan.roles)
        self._personas, self._questions = list(self._gym.questions), _QUESTIONS[: plan.questions]
        if len(self._personas) < 2:
            raise InputError("Testing a judge takes at least two personas.")

    def cost(self) -> dict[str, Usage]:
        asked = len(self._personas) * len(self._questions)
        verdicts = VERDICT * (2 * asked * len(self._judges))
        return {"answers": ANSWER * asked, "score examples": EXAMPLES * asked, "verdicts": verdicts}

    def run(self, lab: Lab) -> Report:
        report = Report(self._judges, _OUTCOMES, self._personas, self._gym.files)

        def score(judge: str, persona: str, speaker: str, question: str) -> int | None:
            with suppress(UnusableError):
                model = lab.model("actor", persona=speaker, condition=_CARD.name, question=question)
                answer = conditions.answer(
                    conditions.described(speaker, _CARD, lab), question, model
                )
                whose = "own answer" if speaker == persona else "another's answer"
                return self._gym.score(lab, judge, persona, _TASK, question, answer, whose)
            return None

        def test(pair: tuple[str, str]) -> None:
            persona = pair[0]
            for question in self._questions:
                for judge in self._judges:
                    own, other = (score(judge, persona, speaker, question) for speaker in pair)
                    if not (own and other):
                        report.count(judge, "pairs that could not be read")
                        continue
                    for metric, holds in zip(
                        _OUTCOMES, (own > other, own == other, own < other), strict=True
                    ):
                        report.add(judge, metric, persona, 100 * holds)

        # Sorted names begin with the age, so the persona half a list away is the least like one.
        half = len(self._personas) // 2
        others = self._personas[half:] + self._personas[:half]
        lab.each("personas judged", test, zip(self._personas, others, strict=True))
        return report
