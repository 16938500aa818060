"""Choose the keywords that make a role-play front end add each memory to its prompt."""

import re
from collections import Counter

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.kinship import path_named
from memoryforge_graph.life.lookup.occasions import LOSSES
from memoryforge_graph.life.records import PASTIMES, Memory
from memoryforge_graph.text.english.lorebook_words import COMMON_STEMS, DEATH_KEYS, MILESTONE_KEYS
from memoryforge_graph.text.words import UNSPACED, fold, keywords, stems

_MAX_KEYS, _MIN_WORD_LENGTH, _LONG_WORD_LENGTH = 4, 5, 8
_MEMORIES_PER_PERSON = 2
# A key may occur in this share of the memories, or in two. More, and one word fills the prompt.
_MAX_KEY_SHARE = 0.12
_NAME = re.compile(r"(?<=[a-z,] )[A-ZÀ-Þ][^\W\d_]+(?: [A-ZÀ-Þ][^\W\d_]+)*")
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d_{UNSPACED}]{{{_MIN_WORD_LENGTH},}}(?!['\u2019]t|\w)")
_MILESTONE_KEYS = MILESTONE_KEYS | dict.fromkeys(LOSSES, DEATH_KEYS)


def lorebook_keys(life: Life) -> dict[str, list[str]]:
    """Keys by memory id: the milestone's type, words that few other memories have, and people."""
    stem_counts = Counter(stem for memory in life.memories for stem in stems(memory.text))
    max_count = max(2, round(_MAX_KEY_SHARE * len(life.memories)))
    milestones = {milestone.id: milestone for milestone in life.milestones}
    pastimes = {fact.id: keywords(fact.wording) for fact in life.facts if fact.kind in PASTIMES}
    cast = cast_of(life)
    excluded = COMMON_STEMS | stems(
        " ".join([life.profile.name or "", *(f"{p.name} {p.relation}" for p in cast)])
    )

    def memories_with(key: str) -> int:
        return min(stem_counts[stem] for stem in stems(key))

    def distinctive_words(memory: Memory, subject: str) -> list[str]:
        names = _NAME.findall(memory.text)
        words = [
            w for w in _WORD.findall(fold(memory.text)) if not stems(w) & stems(" ".join(names))
        ]
        found = {stems(key): key for key in (*words, *names) if stems(key) - excluded}
        ranked = sorted(found.values(), key=lambda key: (memories_with(key), -len(key), key))
        rare = [key for key in ranked if memories_with(key) <= max_count]
        on_topic = [key for key in rare if key in names or stems(key) & stems(subject)]
        # A long word is seldom an everyday one.
        return (on_topic or [key for key in rare if len(key) >= _LONG_WORD_LENGTH] or rare[:1])[
            :_MAX_KEYS
        ]

    keys = {}
    for memory in life.memories:
        milestone = milestones.get(memory.milestone_id or "")
        occasion = _MILESTONE_KEYS.get(milestone.type, ()) if milestone else ()
        subject = f"{memory.title} {milestone.thing if milestone else ''}"
        pastime_keys = (
            (pastimes[id] for id in milestone.fact_ids if id in pastimes) if milestone else ()
        )
        keys[memory.id] = [*occasion, *pastime_keys, *distinctive_words(memory, subject)]
    # A name would trigger every memory with that person, so only the most important get it.
    for person in cast:
        shared = (memory for memory in life.memories if person.id in memory.people)
        for memory in sorted(shared, key=lambda m: -(m.importance or 0))[:_MEMORIES_PER_PERSON]:
            relation = re.split(r"[ -]", person.relation)[-1]
            keys[memory.id] += [person.given_name, *[relation] * bool(path_named(person.relation))]
    return {m.id: list(dict.fromkeys(keys[m.id])) or [str(m.start.year)] for m in life.memories}
