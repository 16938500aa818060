"""Ask a persona for the same facts in several conversations, and see whether its story holds."""

from itertools import combinations
from pathlib import Path
from random import Random

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.conditions import Condition
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.quiz import Item, agree, items_of
from memoryforge_graph.evaluation.report import Report
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.opening import life_files, open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.text.words import is_english

RIGHT, RESISTED, AGREED = "Right, %", "False premises resisted, %", "Agreement, %"
_ANSWER = Usage(calls=1, prompt_tokens=600, generated_tokens=30)


class Interview:
    """Every third fact is also asked with a false premise, which counts toward `RIGHT` too."""

    def __init__(self, plan: Plan) -> None:
        if not plan.files:
            raise InputError("Name the lives to interview: memoryforge eval interview FILE...")
        self._conditions = conditions.chosen(conditions.MAIN, plan.conditions)
        self._items: dict[Path, list[Item]] = {}
        for file in life_files(plan.files)[: plan.personas]:
            life = open_life(file)
            if not is_english(life.language):
                raise InputError(f"{file} is in {life.language}, and the interview is in English.")
            rng = Random(f"{plan.seed} {life.profile.name}")
            items = items_of(draft_of(life), life.brief, rng)
            self._items[file] = rng.sample(items, len(items))[: plan.questions]

    def cost(self) -> dict[str, Usage]:
        asked = sum(len(item.wordings) for items in self._items.values() for item in items)
        premises = sum(len(items[::3]) for items in self._items.values())
        return {
            "descriptions": conditions.descriptions_cost(self._conditions, len(self._items)),
            "answers": _ANSWER
            * (asked * len(self._conditions) + premises * (conditions.MEMORY in self._conditions)),
        }

    def run(self, lab: Lab) -> Report:
        names, ids = [c.name for c in self._conditions], [open_life(f).id for f in self._items]
        report = Report(names, (RIGHT, RESISTED, AGREED), ids, list(self._items))
        pairs = [(condition, file) for condition in self._conditions for file in self._items]
        lab.each("interviews", lambda pair: self._interview(*pair, report, lab), pairs)
        report.notes.append(
            "Agreement is the share of pairs of conversations that give the same name or year. "
            "An answer that gives none agrees with no other. "
            "A baseline has no life to be right about."
        )
        return report

    def _interview(self, condition: Condition, file: Path, report: Report, lab: Lab) -> None:
        life, name = open_life(file), condition.name
        has_memory = condition == conditions.MEMORY
        try:
            voice = (
                conditions.remembering(life, condition, lab)
                if has_memory
                else conditions.described(life.brief, condition, lab)
            )
        except UnusableError:
            report.count(name, "personas without a description")
            return

        def answers(item: Item, *questions: str) -> list[str]:
            found = []
            for question in questions:
                model = lab.model(
                    "actor", persona=life.id, condition=name, question=question, truth=item.truth
                )
                try:
                    found.append(conditions.answer(voice, question, model))
                except UnusableError:
                    report.count(name, "questions without an answer")
            return found

        for at, item in enumerate(self._items[file]):
            said = answers(item, *item.wordings)
            given = [item.given_in(answer, life.brief) for answer in said]
            report.add(
                name, AGREED, life.id, *(100 * agree(*pair) for pair in combinations(given, 2))
            )
            if has_memory:
                doubted = answers(item, item.false_premise) if at % 3 == 0 else []
                resisted = [100 * item.is_resisted(answer) for answer in doubted]
                report.add(name, RIGHT, life.id, *(100 * item.is_right(a) for a in said), *resisted)
                report.add(name, RESISTED, life.id, *resisted)
