"""SimulatorArena's document tasks, and its people's styles, read from its checkout."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.simulatorarena.styles import derived
from memoryforge_graph.files import read_json
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.simulation.goal import Goal, as_goal

STYLES = ("writing_style", "interaction_style")
_FULL, _SAMPLE = (
    "document_creation_annotations.json",
    "document_creation_annotations_for_benchmarking.json",
)
_MOST_DETAILS = 50


class Talk(BaseModel):
    """One real person's conversation."""

    person: str = Field(alias="workerId")
    model: str
    document_type: str
    intent: str
    user_queries: list[str] = Field(min_length=1)

    @property
    def key(self) -> str:
        """What the benchmark's other files know it by."""
        return f"{self.model}_{self.person}_{self.document_type}_{self.intent}"


class _Answer(BaseModel):
    question: str
    answer: str | list[str]

    def __str__(self) -> str:
        answers = [self.answer] if isinstance(self.answer, str) else self.answer
        return f"({self.question}) {' '.join(answers)}"


class _Preference(BaseModel):
    answer: str = Field(alias="Preference Question Answer")


class _Feature(BaseModel):
    name: str = Field(alias="Feature Name")
    answer: str = Field(alias="Feature Question Answer")


class Task(NamedTuple):
    """A conversation to simulate. Its `brief` is the person's styles, as in the paper."""

    talk: Talk
    goal: Goal
    styles: dict[str, list[str]]

    @property
    def brief(self) -> str:
        """What every condition is told of the person."""
        writing, interaction = (" ".join(self.styles[style]) for style in STYLES)
        return "An adult who uses a chatbot for writing. " + (
            f"Writing style: {writing} With the chatbot: {interaction}"
        )


class Arena:
    """`talks` are those of the chosen people. `files` are all that was read."""

    def __init__(self, plan: Plan) -> None:
        root = plan.checkout("SimulatorArena")
        self._data, self.files = root / "data" if (root / "data").is_dir() else root, list[Path]()
        paper = plan.subset == "paper"
        if not (self._data / (name := _FULL if paper else _SAMPLE)).exists():
            raise InputError(
                f"{self._data} has no {name}."
                + (
                    " --subset paper needs it; without that flag, the smaller sample is used."
                    * paper
                )
            )
        talks = [t for t in self._read(name, list[Talk]) if t.model == "gpt-4o" or not paper]
        people = sorted({talk.person for talk in talks})
        self.people = sorted(Random(plan.seed).sample(people, len(people))[: plan.personas])
        self.talks: list[Talk] = [talk for talk in talks if talk.person in self.people]
        if not self.talks:
            raise InputError(f"{self._data / name} has no conversations to use.")
        profiles = "user_simulator_profiles/document_creation"
        self._known = self._read(
            "document_creation_user_simulator_background.json", dict[str, list[_Answer]]
        )
        self._wishes = self._read(f"{profiles}/preferences.json", dict[str, list[_Preference]])
        self._styles = {
            s: self._read(f"{profiles}/{s}.json", dict[str, list[_Feature]]) for s in STYLES
        }

    def lacks_styles(self, talk: Talk) -> bool:
        """Whether they must be derived from the person's messages."""
        return not all(self._styles[style].get(talk.key) for style in STYLES)

    def task(self, talk: Talk) -> Task:
        """The goal and the styles behind a conversation."""
        details = list(map(str, self._known.get(talk.key, ())))
        details += [wish.answer for wish in self._wishes.get(talk.key, ())]
        wanted = f"Get help with writing this ({talk.document_type}): {talk.intent}"
        goal = as_goal({"goal": wanted, "details": details[:_MOST_DETAILS]})
        if self.lacks_styles(talk):
            return Task(talk, goal, derived(talk.user_queries))
        styles = {s: [f"{f.name}: {f.answer}" for f in self._styles[s][talk.key]] for s in STYLES}
        return Task(talk, goal, styles)

    def _read(self, name: str, kind: Any) -> Any:
        if not (file := self._data / name).exists():
            return {}
        self.files.append(file)
        try:
            return TypeAdapter(kind).validate_python(read_json(file, 200))
        except ValidationError as error:
            raise InputError(f"{file} is not as SimulatorArena has it. {explain(error)}.") from None
