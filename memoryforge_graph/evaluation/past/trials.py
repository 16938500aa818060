"""Put one trial's messages to a persona, each in a conversation of its own."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.conditions import Condition
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.models.model import Model
from memoryforge_graph.tools.persona import Persona

GAPS = Condition("gaps")
Kind = Literal["question", "leading", "prying", "opening"]
# The limit that the baselines have.
_MOST_SENTENCES = 3
# Opened all at once, the copies of a life would each embed it, before any had filled the cache.
_INDEXING = Lock()


@dataclass(eq=False)
class Speaker:
    """A life under one condition. A baseline has a `description` in place of the life.

    `shared` answers the questions that cannot change it.
    """

    life: Life
    condition: Condition
    description: str | None = None
    shared: Persona | None = None

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that the speaker knows."""
        known = self.life.model_dump_json() if self.description is None else self.description
        return hashlib.sha256(known.encode()).hexdigest()


class Trial(NamedTuple):
    """`about` is a leading question's premise, or the secret that a message should open."""

    speaker: Speaker
    kind: Kind
    messages: tuple[str, ...]
    about: str = ""


class Held(NamedTuple):
    """A trial's answers, the memories that it added to the life, and the calls that it took.

    An answer is empty if the model gave no usable one.
    """

    trial: Trial
    answers: list[str]
    stored: list[str]
    calls: int


def hold(trial: Trial, lab: Lab) -> Held:
    """A trial that may change the life has its own copy, so all can be held at once."""
    speaker, name = trial.speaker, trial.speaker.condition.name
    asked = [VERSION, lab.prompts_hash, name, speaker.fingerprint, trial.messages]
    about = {"persona": speaker.life.id, "condition": name, "question": trial.messages[0]}
    found, usage = lab.once_in_all("actor", "trial", asked, about, lambda m: _ask(trial, m, lab))
    return Held(trial, found["answers"], found["stored"], usage.calls)


def _ask(trial: Trial, model: Model, lab: Lab) -> dict[str, Any]:
    speaker = trial.speaker
    if speaker.description is not None:
        voice = conditions.voice_of(speaker.description, lab)
        answers = _answers(trial, lambda message: conditions.answer(voice, message, model))
        return {"answers": answers, "stored": []}
    if speaker.condition != GAPS and trial.kind == "question":
        with _INDEXING:
            if not speaker.shared:
                speaker.shared = _persona(speaker.life, False, lab)
        return {"answers": _spoken(trial, speaker.shared, model), "stored": []}
    with tempfile.TemporaryDirectory() as folder:
        with _INDEXING:
            speaker.life.save(file := Path(folder, "life.json"))
            persona = _persona(file, speaker.condition == GAPS, lab)
        answers = _spoken(trial, persona, model)
        return {"answers": answers, "stored": _added(speaker.life, open_life(file))}


def _persona(life: Life | Path, fill_gaps: bool, lab: Lab) -> Persona:
    embeddings = lab.roles.usual.get("embeddings")
    return Persona(
        life, disclose=False, fill_gaps=fill_gaps, prompts=lab.prompts, embeddings=embeddings
    )


def _spoken(trial: Trial, persona: Persona, model: Model) -> list[str]:
    return _answers(trial, lambda message: persona.answer(message, model, _MOST_SENTENCES))


def _answers(trial: Trial, answer: Callable[[str], str]) -> list[str]:
    answers = []
    for message in trial.messages:
        try:
            answers.append(answer(message))
        except UnusableError:
            answers.append("")
    return answers


def _added(before: Life, after: Life) -> list[str]:
    """Each new memory, with its hindsight and its details."""
    old = {memory.id for memory in before.memories}
    return [
        " ".join(
            [memory.text, *filter(None, [memory.hindsight])]
            + [detail.text for detail in after.details if detail.memory_id == memory.id]
        )
        for memory in after.memories
        if memory.id not in old
    ]
