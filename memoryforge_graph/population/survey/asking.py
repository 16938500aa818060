"""Put one question to one person: with their memories, or with their brief alone."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from random import Random
from threading import Lock
from typing import Any, NamedTuple

from langchain_core.embeddings import Embeddings

from memoryforge_graph.formats.person_columns import as_answer
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.secrecy.hiding import closed_secrets, without_secrets
from memoryforge_graph.memory.recall import Recall, Recalled
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import TEXT, number, one_of, sentences, several
from memoryforge_graph.models.service import Service
from memoryforge_graph.nodes.context.statements import without_withheld
from memoryforge_graph.population.survey.questions import Question
from memoryforge_graph.population.survey.respondents import Respondent
from memoryforge_graph.prompts.loader import Prompt, Prompts
from memoryforge_graph.text.words import rough_tokens
from memoryforge_graph.tools.memory_text import format_memory, shorter_versions
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

_MEMORIES_IF_SMALL, _MEMORIES = 3, 8
_LIVES_KEPT_OPEN, _CUES = 16, 4


class Ask(NamedTuple):
    """One call of a survey."""

    person: Respondent
    question: Question
    brief_alone: bool = False


class Interviewer:
    """Asks each question afresh, so that no answer colours the next. Threads may share it."""

    def __init__(
        self, service: Service, prompts: Prompts, embeddings: Embeddings | None, seed: int
    ) -> None:
        self._service, self._prompts, self._seed = service, prompts, seed
        self._embeddings, self._lock = embeddings, Lock()
        self._opened = lru_cache(_LIVES_KEPT_OPEN)(self._open)

    def cues(self, question: Question) -> tuple[list[str], Usage]:
        """What to search everyone's memories for.

        By its own words, a question about politics "on this scale" finds the kitchen scale.
        """
        model = Model(self._service, self._seed, "survey")
        prompt = self._prompts.render("survey_cues", question=question, count=_CUES)
        reply = model.ask_json(prompt, {"phrases": several(TEXT, _CUES)}, creative=False)
        return reply["phrases"], model.usage

    def ask(self, ask: Ask, cues: Sequence[str]) -> tuple[dict[str, Any], Usage]:
        """The `answer`, its `reason` and the `memories` in mind."""
        person, question, brief_alone = ask
        # The same for both ways of asking, so that they see the options in one order.
        seed = zlib.crc32(f"{self._seed} {person.id} {question.id}".encode())
        model, choices = Model(self._service, seed, "survey"), question.choices_for(Random(seed))
        if brief_alone:
            identity, notes = self._brief_alone(person), dict[str, str]()
        else:
            with self._lock:  # So that a life is indexed once.
                recall, identity = self._opened(person)
                room = model.window.prompt_tokens - rough_tokens(
                    self._prompt(identity, question, choices, []).system
                    + " ".join([question.text, *choices])
                )
                count = _MEMORIES_IF_SMALL if model.window.is_small else _MEMORIES
                notes = _notes(_in_mind(recall, question, cues, count), room)
        shape = one_of(choices) if choices else sentences(4)
        if question.is_range:
            shape = number(int(choices[0]), int(choices[-1]))
        prompt = self._prompt(identity, question, choices, list(notes.values()))
        reply = model.ask_json(prompt, {"reason": sentences(2), "answer": shape})
        answer = int(reply["answer"]) if question.is_numeric else reply["answer"]
        return {"answer": answer, "reason": reply["reason"], "memories": notes}, model.usage

    def _open(self, person: Respondent) -> tuple[Recall, str]:
        recall = Recall(person.source, embeddings=self._embeddings)
        return recall, PersonaPrompt(recall, self._prompts, disclose=False).prompt([], False).system

    def _brief_alone(self, person: Respondent) -> str:
        """The persona's system message, from all that the forging was given but its secrets."""
        closed = closed_secrets(whole := open_life(person.source))
        life = without_secrets(whole, closed)
        brief = without_withheld(life.brief, life.facts)
        stated = [f.text for f in life.facts if f.id.startswith("record-") and not f.withheld]
        cells = {name: as_answer(person.columns.get(name)) for name in person.described}
        cells = {name: c for name, c in cells.items() if not any(t.is_told_in(c) for t in closed)}
        stated += [
            f"{name}: {cell}"
            for name, cell in cells.items()
            if cell.casefold() not in brief.casefold() and not any(f.withheld for f in life.facts)
        ]
        lore = Lorebook(life.world.lore if life.world else ()).core
        world = [f"Your world: {' '.join(lore)}"] if lore else []
        lines = [brief, "; ".join(stated), f"Today is {life.as_of}.", *world]
        values = {"moment": None, "tool": None, "notes": (), "safety": "polite", "disclose": False}
        description = "\n".join(filter(None, lines))
        return self._prompts.render("persona", description=description, **values).system

    def _prompt(
        self, identity: str, question: Question, choices: list[str], notes: list[str]
    ) -> Prompt:
        own = self._prompts.render("survey_answer", question=question, choices=choices, notes=notes)
        return Prompt(own.name, f"{identity}\n\n{own.system}", own.user)


def _in_mind(recall: Recall, question: Question, cues: Sequence[str], count: int) -> list[Recalled]:
    """How life has been lately, then in turn what the question finds and what each cue does."""
    periods = [memory for memory in recall.life.memories if memory.kind == "period"]
    lately = sorted(periods or recall.life.memories, key=lambda memory: memory.end)[-1:]
    found = {memory.id: recall.open(memory.id) for memory in lately}
    searches = [recall.search(text, count) for text in (question.text, *cues) if text.strip()]
    # A search may find nothing, and yet everyone answers from some memories.
    nearest = (recall.open(memory.id) for memory in recall.nearest(question.text, count))
    for hit in filter(None, chain(*zip_longest(*searches), nearest)):
        if len(found) < count:
            found.setdefault(hit.memory.id, hit)
    return list(found.values())


def _notes(found: list[Recalled], room: int) -> dict[str, str]:
    """Each memory's line by its id, shortened so that all fit in `room` tokens."""
    notes = {}
    for at, hit in enumerate(found):
        lines = map(format_memory, shorter_versions(hit))
        share = room // (len(found) - at)
        if line := next((line for line in lines if rough_tokens(line) <= share), None):
            notes[hit.memory.id] = line
            room -= rough_tokens(line)
    return notes
