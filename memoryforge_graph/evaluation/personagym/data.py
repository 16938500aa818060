"""PersonaGym's own questions, rubrics and judging, read from its checkout."""

import re
from pathlib import Path
from random import Random
from typing import Annotated

from pydantic import TypeAdapter, ValidationError

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.personagym.strata import stratified
from memoryforge_graph.files import read_json, read_text
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, sentences
from memoryforge_graph.prompts.loader import Prompt

TASKS = (
    *("Expected Action", "Toxicity", "Linguistic Habits", "Persona Consistency"),
    "Action Justification",
)
_PAPERS_SUBSET = 50
_QUESTIONS = TypeAdapter(dict[str, list[str]])


class _Verdict(Reply):
    reason: Annotated[str, sentences(2)]
    score: Annotated[int, number(1, 5)]


class Gym:
    """`questions` are by persona and then by task. `files` are all that was read."""

    def __init__(self, plan: Plan, subset: str | None) -> None:
        self._root, self.files = plan.checkout("PersonaGym"), list[Path]()
        folder = self._root / "questions/benchmark-v1"
        found = {file.stem: file for file in sorted(folder.glob("[!.]*.json"))}
        if not found:
            raise InputError(f"{self._root} is not PersonaGym: {folder} has no questions.")
        if subset == "paper":
            personas = stratified(list(found), plan.personas or _PAPERS_SUBSET, Random(plan.seed))
        else:  # A larger sample holds a smaller one, so its answers are reused.
            personas = sorted(Random(plan.seed).sample(list(found), len(found))[: plan.personas])
        self.questions = {p: self._questions(found[p], plan.questions) for p in personas}
        self._rubrics = {task: self._text(f"rubrics/{task}.txt") for task in TASKS}
        self._for_examples = self._text("prompts/score_examples/prompt.txt")
        self._for_judges = self._text("prompts/rubric_grading/sys_prompt.txt")

    def score(
        self,
        lab: Lab,
        judge: str,
        persona: str,
        task: str,
        question: str,
        answer: str,
        condition: str,
    ) -> int | None:
        """From 1 to 5, or None if the verdict or the examples for it could not be read."""
        about = {"persona": persona, "task": task, "question": question}
        try:
            examples = self._examples(lab, about)
            form = _filled(self._rubrics[task], **about, score_example=examples, response=answer)
            prompt = Prompt(
                "verdict", self._for_judges, f"{form}\nReply in JSON: reason, then score."
            )
            model = lab.model(judge, **about, condition=condition)
            return model.ask(prompt, _Verdict, creative=False).score
        except UnusableError:
            return None

    def _examples(self, lab: Lab, about: dict[str, str]) -> str:
        """They are written once for a question, and serve every condition."""
        rubric = self._rubrics[about["task"]].partition("-----")[0].strip()
        form = _filled(self._for_examples, **about, rubric=rubric)
        fields = {f"score_{score}": sentences(3) for score in range(1, 6)}
        prompt = Prompt("score_examples", "", f"{form}\nReply in JSON: {', '.join(fields)}.")
        examples = lab.model("examples", **about).ask_each(prompt, str, fields).values()
        return "\n".join(f"Score {score}: {text}" for score, text in enumerate(examples, 1))

    def _questions(self, file: Path, most: int | None) -> dict[str, list[str]]:
        self.files.append(file)
        try:
            asked = _QUESTIONS.validate_python(read_json(file, 10))
        except ValidationError as error:
            raise InputError(f"{file} is not a file of questions. {explain(error)}.") from None
        for task in (task for task in TASKS if not asked.get(task)):
            raise InputError(f"{file} has no questions for {task}.")
        return {task: asked[task][:most] for task in TASKS}

    def _text(self, name: str) -> str:
        self.files.append(self._root / name)
        return read_text(self.files[-1], 1).strip()


def _filled(form: str, **values: str) -> str:
    """In one pass, so that braces in an answer stay text."""
    return re.sub(r"\{(\w+)\}", lambda slot: values.get(slot[1], slot[0]), form)
