"""Choose the words by which a front end should bring up each memory."""

import re
from collections import Counter

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.kinship import path_named
from memoryforge_graph.life.lookup.occasions import LOSSES
from memoryforge_graph.life.records import PASTIMES, Memory
from memoryforge_graph.text.words import UNSPACED, fold, keywords, stems

_MOST_KEYS, _SHORTEST_WORD, _UNUSUAL_LENGTH = 4, 5, 8
_MEMORIES_A_PERSON = 2
# A key may be in this share of the memories, or in two: more would fill a prompt at one word.
_COMMONEST = 0.12
_NAME = re.compile(r"(?<=[a-z,] )[A-ZÀ-Þ][^\W\d_]+(?: [A-ZÀ-Þ][^\W\d_]+)*")
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d_{UNSPACED}]{{{_SHORTEST_WORD},}}(?!['\u2019]t|\w)")
# Words of any talk. One of these as a key would bring its memory up at random.
_EVERYDAY = stems(
    """always never often ever every each most some many much more less just still even only really
    once again back down over under through around together another other first last next little
    long good well make made take took come came going went know knew think thought feel felt
    want need tell told said says look thing something what where because though could should
    will these those than such both during until remember days week month today like help keep
    kept find found give gave start begin began decide moment life despite causing spend spent
    local near onto across along behind inside outside without between people place small large
    trying getting making having early later usually finally really especially sometimes
    alone surrounded shared"""
)


# What people call each turn of a life when they ask about it.
_OCCASIONS = {
    "wedding": ("wedding", "married", "marriage"),
    "divorce": ("divorce", "divorced"),
    "birth of child": ("first child", "baby"),
    "first job": ("first job",),
    "career change": ("career",),
    "higher education": ("university", "college"),
    "leaving school": ("dropped out",),
    "move": ("moved",),
    "retirement": ("retired", "retirement"),
    "roots": ("childhood", "hometown"),
    **dict.fromkeys(LOSSES, ("died", "funeral")),
}


def keys_of(life: Life) -> dict[str, list[str]]:
    """For each memory: its occasion, the people it stands for, and what few others mention."""
    spread = Counter(stem for memory in life.memories for stem in stems(memory.text))
    most = max(2, round(_COMMONEST * len(life.memories)))
    milestones = {milestone.id: milestone for milestone in life.milestones}
    pastimes = {fact.id: keywords(fact.wording) for fact in life.facts if fact.kind in PASTIMES}
    cast = cast_of(life)
    taken = _EVERYDAY | stems(
        " ".join([life.profile.name or "", *(f"{p.name} {p.relation}" for p in cast)])
    )

    def commonness(key: str) -> int:
        return min(spread[stem] for stem in stems(key))

    def own_words(memory: Memory, subject: str) -> list[str]:
        names = _NAME.findall(memory.text)
        words = [
            w for w in _WORD.findall(fold(memory.text)) if not stems(w) & stems(" ".join(names))
        ]
        found = {stems(key): key for key in (*words, *names) if stems(key) - taken}
        ranked = sorted(found.values(), key=lambda key: (commonness(key), -len(key), key))
        rare = [key for key in ranked if commonness(key) <= most]
        telling = [key for key in rare if key in names or stems(key) & stems(subject)]
        # A long word is seldom an everyday one.
        return (telling or [key for key in rare if len(key) >= _UNUSUAL_LENGTH] or rare[:1])[
            :_MOST_KEYS
        ]

    keys = {}
    for memory in life.memories:
        milestone = milestones.get(memory.milestone_id or "")
        occasion = _OCCASIONS.get(milestone.type, ()) if milestone else ()
        subject = f"{memory.title} {milestone.thing if milestone else ''}"
        begun = (pastimes[id] for id in milestone.fact_ids if id in pastimes) if milestone else ()
        keys[memory.id] = [*occasion, *begun, *own_words(memory, subject)]
    # Someone who is in ten memories would bring up all ten, so only the weightiest go by them.
    for person in cast:
        shared = (memory for memory in life.memories if person.id in memory.people)
        for memory in sorted(shared, key=lambda m: -(m.importance or 0))[:_MEMORIES_A_PERSON]:
            relation = re.split(r"[ -]", person.relation)[-1]
            keys[memory.id] += [person.given_name, *[relation] * bool(path_named(person.relation))]
    return {m.id: list(dict.fromkeys(keys[m.id])) or [str(m.start.year)] for m in life.memories}
