"""Choose the words by which a front end should bring up each memory."""

import re
from collections import Counter

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.records import Memory
from memoryforge_graph.life.words import UNSPACED, fold, stems

_MOST_KEYS, _SHORTEST_WORD = 5, 4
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
    kept find found give gave start begin began decide moment life"""
)


def keys_of(life: Life) -> dict[str, list[str]]:
    """For each memory: its names and subjects that few others have, or else its rarest words."""
    spread = Counter(stem for memory in life.memories for stem in stems(memory.text))
    most = max(2, round(_COMMONEST * len(life.memories)))
    milestones = {m.id: f"{m.type} {m.thing} {m.place}" for m in life.milestones}
    relations = {person.id: person.relation.split()[-1] for person in cast_of(life)}
    own = stems(life.profile.name or "")

    def commonness(key: str) -> int:
        return min(spread[stem] for stem in stems(key))

    def keys(memory: Memory) -> list[str]:
        gist = stems(
            f"{memory.title} {memory.setting or ''} {milestones.get(memory.milestone_id or '', '')}"
        )
        names = _NAME.findall(memory.text)
        in_names = stems(" ".join([*names, *(relations.get(id, "") for id in memory.people)]))
        words = [w for w in _WORD.findall(fold(memory.text)) if not stems(w) & in_names]
        # One form of each word, and none that is only the person's own name.
        found = {stems(key): key for key in (*words, *names) if stems(key) - _EVERYDAY - own}
        ranked = sorted(found.values(), key=lambda key: (commonness(key), -len(key), key))
        rare = [key for key in ranked if commonness(key) <= most]
        telling = [key for key in rare if key in names or stems(key) & gist]
        return (telling or rare[:3] or ranked[:1] or [str(memory.start.year)])[:_MOST_KEYS]

    return {memory.id: keys(memory) for memory in life.memories}
