"""The ways to tell a model who it is: by memory, by memory with a part left out, or a baseline."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.life.inputs import Brief, Options, Without
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import life_files, open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import Schema, one_of, sentences
from memoryforge_graph.models.specs import likely_window
from memoryforge_graph.population.batch import forge_many
from memoryforge_graph.runs.estimate import estimate
from memoryforge_graph.simulation.user import Voice
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

_TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
# DeepPersona samples from a tree of thousands of attributes. This is a small one of our own.
_TAXONOMY = {
    "family": ("parents", "siblings", "partner", "family_customs"),
    "past": ("childhood_home", "schooling", "first_job", "greatest_setback"),
    "work": ("daily_tasks", "colleagues", "skills", "money"),
    "leisure": ("pastimes", "food", "music_and_media", "travel"),
    "mind": ("beliefs", "fears", "humour", "hopes"),
    "body": ("health", "sleep", "appearance", "exercise"),
}
Step = tuple[str, dict[str, Schema]]


def _texts(step: str, most: int, *fields: str) -> Step:
    return step, dict.fromkeys(fields, sentences(most))


def _deep_persona(rng: Random) -> list[Step]:
    branches = [rng.sample(leaves, 2) for leaves in _TAXONOMY.values()]
    return [
        _texts("attributes", 1, "name", "home", "career", "values", "attitude_to_life"),
        *(_texts("attributes", 1, *leaves) for leaves in zip(*branches, strict=True)),
        _texts("stories", 3, "formative_event", "recent_event"),
    ]


# Each baseline's steps, which see the answers to those before them.
BASELINES: dict[str, Callable[[Random], list[Step]]] = {
    "flatcard": lambda _: [],
    "anthology": lambda _: [_texts("backstory", 5, "growing_up", "adult_life", "life_today")],
    "simschat": lambda _: [
        _texts(
            "profile",
            2,
            "name",
            "career",
            "aspiration",
            "traits",
            "skills",
            "relationships",
            "way_of_speaking",
        )
    ],
    "deeppersona": _deep_persona,
    "big5chat": lambda _: [
        ("traits", dict.fromkeys(_TRAITS, one_of(["low", "medium", "high"]))),
        _texts("narratives", 2, *(f"{trait}_in_life" for trait in _TRAITS)),
    ],
}


class Condition(NamedTuple):
    """`without` is left out of the forging, and `kinds` out of recall. Two roles play it."""

    name: str
    without: Without | None = None
    kinds: tuple[str, ...] = ()
    writer: str = "writer"
    actor: str = "actor"


MEMORY = Condition("memory")
MAIN = (MEMORY, *map(Condition, BASELINES))
ABLATIONS = (
    MEMORY,
    Condition("no-social-context", without="social context"),
    Condition("no-milestones", without="milestones"),
    Condition("no-periods", kinds=("period", "event")),
    Condition("no-habits", kinds=("habit",)),
    Condition("no-episodes", kinds=("episode",)),
)
BACKBONES = tuple(
    Condition(f"{actor}+{writer}", writer=writer, actor=actor)
    for actor in ("actor", "actor2")
    for writer in ("writer", "writer2")
)


def chosen(offered: Sequence[Condition], names: str | None) -> tuple[Condition, ...]:
    """Those of a comma-separated list, or all."""
    known = {condition.name: condition for condition in offered}
    wanted = [name.strip().lower() for name in names.split(",")] if names else list(known)
    for name in (name for name in wanted if name not in known):
        raise InputError(f"There is no condition {name!r} here. Use {', '.join(known)}.")
    return tuple(condition for condition in offered if condition.name in wanted)


@dataclass(frozen=True)
class Lives:
    """A folder of lives, matched to personas by their briefs. Those missing are forged into it."""

    folder: Path
    options: Options

    def found(self, condition: Condition) -> dict[str, Path]:
        """The files that this condition can use, by brief."""
        folder = self._folder_of(condition)
        files = life_files([folder]) if any(folder.glob("[!.]*.json")) else []
        return {open_life(file).brief: file for file in reversed(files)}

    def cost(self, conditions: Sequence[Condition], briefs: Sequence[str], roles: Roles) -> Usage:
        """An estimate for the lives that are missing."""
        kinds = {self._folder_of(c): c for c in conditions if c.name not in BASELINES}.values()
        total = Usage()
        for condition in kinds:
            writer = roles.settings(condition.writer)
            window = likely_window(writer["model"], writer["base_url"], writer.get("window"))
            for brief in set(briefs) - self.found(condition).keys():
                total = sum(estimate(Brief(brief), self.options, window=window).values(), total)
        return total

    def made(self, condition: Condition, briefs: Sequence[str], lab: Lab) -> dict[str, Path]:
        """A life for every brief."""
        found, folder = self.found(condition), self._folder_of(condition)
        if missing := [brief for brief in dict.fromkeys(briefs) if brief not in found]:
            lab.used[condition.writer] = lab.roles.name(condition.writer)
            for entry in forge_many(
                missing,
                folder,
                options=self.options.model_copy(update={"without": condition.without}),
                on_entry=lambda e: e.person and lab.tell(f"forged {e.person.name}"),
                **lab.roles.settings(condition.writer),
            ):
                if entry.status != "done":
                    raise MemoryForgeError(
                        f'No life could be forged for "{entry.brief}": {entry.error}'
                    )
                found[str(entry.brief)] = folder / str(entry.file)
        for file in (found[brief] for brief in briefs):
            made = open_life(file).provenance
            lab.lives[file.relative_to(self.folder).as_posix()] = {
                "model": made.model,
                "detail": made.options.get("detail"),
                "usage": sum(made.usage.values(), Usage()).model_dump(),
                "hash": hashlib.sha256(file.read_bytes()).hexdigest(),
            }
        return found

    def _folder_of(self, condition: Condition) -> Path:
        if condition.without:
            return self.folder / condition.name
        return self.folder if condition.writer == "writer" else self.folder / condition.writer


def remembering(life: Life, condition: Condition, lab: Lab) -> Voice:
    """The product's own persona."""
    kept = tuple(memory for memory in life.memories if memory.kind not in condition.kinds)
    recall = Recall(
        life.model_copy(update={"memories": kept}), embeddings=lab.roles.usual.get("embeddings")
    )
    return PersonaPrompt(recall, lab.prompts, disclose=False)


def described(brief: str, condition: Condition, lab: Lab) -> Voice:
    """A baseline's persona."""
    return voice_of(description_of(brief, condition, lab), lab)


def description_of(brief: str, condition: Condition, lab: Lab) -> str:
    """The brief, and what a baseline adds to it."""
    known: dict[str, str] = {}
    for step, fields in BASELINES[condition.name](Random(f"{lab.seed} {brief}")):
        prompt = lab.prompts.render(
            "baseline", brief=brief, known=_listed(known), step=step, fields=fields
        )
        writer = lab.model(condition.writer, persona=brief, condition=condition.name)
        known |= writer.ask_each(prompt, str, fields)
    more = " ".join(known.values()) if condition.name == "anthology" else _listed(known)
    return f"{brief}\n{more}".strip()


def voice_of(description: str, lab: Lab) -> Voice:
    """The persona of a description, under the same rules of speech as that of a life."""
    values = {"moment": None, "tool": None, "notes": (), "safety": "polite", "disclose": False}
    prompt = lab.prompts.render("persona", description=description, **values)
    return lambda _: prompt


def voices(
    condition: Condition, briefs: Sequence[str], lives: Lives, lab: Lab
) -> Callable[[str], Voice]:
    """How to get the voice for each of these briefs."""
    if condition.name in BASELINES:
        return partial(described, condition=condition, lab=lab)
    files = lives.made(condition, briefs, lab)
    return lambda brief: remembering(open_life(files[brief]), condition, lab)


def descriptions_cost(conditions: Sequence[Condition], personas: int) -> Usage:
    """An estimate for the baselines' descriptions."""
    steps = sum(len(BASELINES[c.name](Random(0))) for c in conditions if c.name in BASELINES)
    return Usage(calls=1, prompt_tokens=250, generated_tokens=250) * (steps * personas)


def answer(voice: Voice, question: str, model: Model) -> str:
    """The answer to a question that opens a conversation. Every condition has the same limit."""
    prompt = voice(question)
    return model.speak(replace(prompt, user=f"{prompt.user}\n\n{question}".strip()))


def _listed(fields: dict[str, str]) -> str:
    return "\n".join(
        f"{name.replace('_', ' ').capitalize()}: {text}" for name, text in fields.items()
    )
