"""Check new memories against a finished life, for `remember`, `revise` and lived days.

This module chooses what the life already says. `nodes.claims.find_conflicts` judges.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.details import relevant_details
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.memory_edits import every_memory
from memoryforge_graph.life.records import CORRECTION, Memory, Profile
from memoryforge_graph.life.secrecy.hiding import closed_secrets
from memoryforge_graph.models.model import Model
from memoryforge_graph.nodes.claims import Claim, find_conflicts
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text.english.relations import CLOSE_FAMILY
from memoryforge_graph.text.english.reported_speech import reports_someone_elses_news
from memoryforge_graph.text.words import names, overlap, sentences_of

_DETAILS_FOR_A_SMALL_MODEL, _DETAILS_FOR_A_LARGE_MODEL = 2, 40
_SENTENCES_IN_ONE_CALL = 3


class Contradiction(NamedTuple):
    """Why a memory cannot be true, as in "goes against ...", and the memory it denies, if any."""

    reason: str
    memory: Memory | None = None


class _Statement(NamedTuple):
    """A line for the prompt, and the memory that it comes from. A pinned fact has none."""

    text: str
    memory: Memory | None = None

    def contradicted(self, life: Life) -> Contradiction:
        """The reason may reach a persona's prompt, so it quotes no secret."""
        if self.memory:
            return Contradiction(f"goes against the memory {self.memory.id}", self.memory)
        if any(trace.is_told_in(self.text) for trace in closed_secrets(life)):
            return Contradiction("goes against a pinned fact")
        return Contradiction(f'goes against the pinned fact "{self.text}"')


def find_contradictions(
    new: Sequence[Memory],
    life: Life,
    similar: Sequence[Memory],
    model: Model,
    prompts: Prompts,
    in_one_call: bool = False,
) -> dict[str, Contradiction]:
    """By id, the `new` memories that deny a pinned fact, a detail or a `similar` memory.

    With `in_one_call`, a small model is not asked which line is nearest. It gets the sentences
    that share the most words.
    """

    def check(memories: Sequence[Memory], known: Sequence[_Statement]) -> dict[str, Contradiction]:
        if not (memories and known):
            return {}
        # The ids of new memories are random, and would keep a cached reply from being used.
        keys = ["new"] if len(memories) == 1 else [f"new-{n + 1}" for n in range(len(memories))]
        by_key = dict(zip(keys, memories, strict=True))
        claims = [Claim(id=key, when=str(m.start.year), text=m.text) for key, m in by_key.items()]
        return {
            by_key[conflict.claim_id].id: known[conflict.line].contradicted(life)
            for conflict in find_conflicts(claims, [line.text for line in known], model, prompts)
            if conflict.line is not None
        }

    news = [memory for memory in new if is_strangers_news(life, memory.text)]
    own = [memory for memory in new if memory not in news]
    text = " ".join(memory.text for memory in own)
    most = _DETAILS_FOR_A_SMALL_MODEL if model.window.is_small else _DETAILS_FOR_A_LARGE_MODEL
    known = [
        *map(_Statement, pinned_facts(life, text)),
        *map(_statement_of, similar),
        *_detail_statements(life, text, most),
    ]
    if in_one_call and model.window.is_small:
        known = _nearest_as_one(text, known, life.language)
    # A stranger's news can only contradict what an end user said earlier.
    confided = {memory.id for notes in life.confided.values() for memory in notes}
    return check(own, known) | check(news, [_statement_of(m) for m in similar if m.id in confided])


def pinned_facts(life: Life, about: str) -> list[str]:
    """The brief's facts, the birth, the marriages, and the dates of anyone named in `about`."""
    profile = life.profile
    facts = [
        fact.text if fact.kind.startswith(CORRECTION) else f"About me: {fact.wording}"
        for fact in life.facts
        if not fact.withheld
    ]
    if isinstance(profile, Profile):
        facts.append(f"I was born in {profile.birth_date.year} in {profile.hometown}")
    for person in cast_of(life):
        role = person.relation.split()[-1]
        by_role = person.role in CLOSE_FAMILY and re.search(rf"\b{re.escape(role)}\b", about)
        if wedding := day_of(person, "wedding"):
            parted = f" and we divorced in {person.parted.year}" if person.parted else ""
            facts.append(f"I married {person.given_name} in {wedding.year}{parted}")
        if by_role or names(about, person.given_name):
            fate = f"died in {person.death_date.year}" if person.death_date else "is alive"
            facts.append(f"My {person.relation} {person.given_name} {fate}")
    return facts


def is_strangers_news(life: Life, text: str) -> bool:
    """Whether an English text only reports what someone outside the life said of themselves.

    That cannot contradict the life, but a small model mistakes their job or father for ours.
    """
    in_the_life = [life.profile.given_name or "", *(person.given_name for person in cast_of(life))]
    return reports_someone_elses_news(text) and not any(names(text, name) for name in in_the_life)


def _nearest_as_one(text: str, known: Sequence[_Statement], language: str) -> list[_Statement]:
    parts = (line._replace(text=part) for line in known for part in sentences_of(line.text))
    ranked = sorted(parts, key=lambda line: overlap(text, line.text, language), reverse=True)
    lines = [f"{line.text.rstrip('.')}." for line in ranked[:_SENTENCES_IN_ONE_CALL]]
    return [_Statement(" ".join(lines), ranked[0].memory)] if ranked else []


def _statement_of(memory: Memory) -> _Statement:
    return _Statement(f"({memory.start.year}) {memory.text}", memory)


def _detail_statements(life: Life, text: str, most: int) -> list[_Statement]:
    memories = {memory.id: memory for memory in every_memory(life)}
    return [
        _Statement(f"({detail.date.year}) {detail.text}", memories[detail.memory_id])
        for detail in relevant_details(text, life.details, life.as_of, most)
        if detail.memory_id in memories
    ]
