"""Choose the keywords that make a role-play front end add each memory to its prompt."""

import re
from collections import Counter

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.kinship import path_named
from memoryforge_graph.life.lookup.occasions import LOSSES
from memoryforge_graph.life.records import PASTIMES
from memoryforge_graph.text.english.lorebook_words import (
    COMMON_STEMS,
    DEATH_KEYS,
    MILESTONE_KEYS,
    NOUN,
    NOUN_IN_TITLE,
)
from memoryforge_graph.text.words import UNSPACED, fold, is_english, keywords, stems

_MAX_KEYS, _MIN_WORD_LENGTH = 4, 4
_MEMORIES_PER_PERSON, _MAX_KEY_WORDS = 2, 2
# A key may occur in this share of the memories, or in two. More, and one word fills the prompt.
_MAX_KEY_SHARE = 0.12
_NAME = re.compile(r"(?<=[a-z,] )[A-ZÀ-Þ][^\W\d_]+(?:(?:(?<=St)\.)? [A-ZÀ-Þ][^\W\d_]+)*")
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d_{UNSPACED}]{{{_MIN_WORD_LENGTH},}}(?!['\u2019]t|\w)")
_MILESTONE_KEYS = MILESTONE_KEYS | dict.fromkeys(LOSSES, DEATH_KEYS)


def lorebook_keys(life: Life) -> dict[str, list[str]]:
    """Keys by memory id: the occasion, pastimes, the title's nouns, rare names, and people."""
    stem_counts = Counter(stem for memory in life.memories for stem in stems(memory.text))
    max_count = max(2, round(_MAX_KEY_SHARE * len(life.memories)))
    milestones = {milestone.id: milestone for milestone in life.milestones}
    pastimes = {fact.id: keywords(fact.wording) for fact in life.facts if fact.kind in PASTIMES}
    cast = cast_of(life)
    excluded = COMMON_STEMS | stems(
        " ".join([life.profile.name or "", *(f"{p.name} {p.relation}" for p in cast)])
    )

    # A player types a thing's name. In English, the life's own sentences show which words are one.
    nouns = {noun for memory in life.memories for noun in NOUN.findall(memory.text)}
    nouns |= {noun for m in life.memories for noun in NOUN_IN_TITLE.findall(fold(m.title))}

    def memories_with(key: str) -> int:
        return min(stem_counts[stem] for stem in stems(key))

    def by_rarity(candidates: list[str]) -> list[str]:
        found = {stems(key): key for key in candidates if stems(key) - excluded}
        return sorted(found.values(), key=lambda key: (memories_with(key), -len(key), key))

    def things_in(text: str) -> list[str]:
        return [w for w in _WORD.findall(fold(text)) if w in nouns or not is_english(life.language)]

    keys, subjects = {}, {}
    for memory in life.memories:
        milestone = milestones.get(memory.milestone_id or "")
        occasion = _MILESTONE_KEYS.get(milestone.type, ()) if milestone else ()
        subject = f"{memory.title} {milestone.thing if milestone else ''}"
        pastime_keys = [
            key
            for id, key in pastimes.items()
            if len(key.split()) <= _MAX_KEY_WORDS
            and (stems(key) <= stems(subject) or (milestone and id in milestone.fact_ids))
        ]
        names, things = by_rarity(_NAME.findall(memory.text)), by_rarity(things_in(subject))
        things = [key for key in things if not stems(key) & stems(" ".join(names))]
        rare = [key for key in (*things, *names) if memories_with(key) <= max_count]
        keys[memory.id] = [*occasion, *pastime_keys, *rare[:_MAX_KEYS]]
        subjects[memory.id] = things
    # A name would trigger every memory with that person, so only the most important get it.
    for person in cast:
        shared = (memory for memory in life.memories if person.id in memory.people)
        for memory in sorted(shared, key=lambda m: -(m.importance or 0))[:_MEMORIES_PER_PERSON]:
            relation = re.split(r"[ -]", person.relation)[-1]
            keys[memory.id] += [person.given_name, *[relation] * bool(path_named(person.relation))]
    # A common subject is still what a player would type, so it serves a few memories.
    uses = Counter(key for chosen in keys.values() for key in set(chosen))
    for memory in life.memories:
        people = [person.given_name for person in cast if person.id in memory.people]
        others = [] if keys[memory.id] else [*people, *by_rarity(things_in(memory.text))]
        for key in [k for k in (*subjects[memory.id][:1], *others) if uses[k] < max_count][:1]:
            keys[memory.id].append(key)
            uses[key] += 1
    return {m.id: list(dict.fromkeys(keys[m.id])) or [str(m.start.year)] for m in life.memories}
