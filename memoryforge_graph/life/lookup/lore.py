"""Choose the part of a setting that a prompt has room for."""

from collections.abc import Iterable, Sequence

from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import fold, names, stems

# In bytes. Together they are about 400 tokens, so that every prompt still fits a small window.
_FOR_EVERY_PROMPT, _FOR_ONE_PROMPT = 900, 700
_LEAST_SHARED_WORDS = 2


class Lorebook:
    """`core` is the first entries without cues. Sexual ones are withheld: childhood sees lore."""

    def __init__(self, entries: Sequence[Lore] = ()) -> None:
        self.entries = tuple(entries)
        usable = [entry for entry in entries if not is_sexual(entry.text)]
        self.core = _fitting((e for e in usable if not e.cues), _FOR_EVERY_PROMPT)
        self._others = [(e, stems(e.text)) for e in usable if e.text not in self.core]

    def about(self, text: str) -> list[str]:
        """The other entries whose cues are in `text`, then those that share words with it."""
        if not self._others:
            return []
        folded, words = fold(text), stems(text)

        def aptness(entry: Lore, own: frozenset[str]) -> tuple[bool, int]:
            keys = (key for key in map(fold, entry.cues) if key in folded)
            return any(names(folded, key) for key in keys), len(words & own)

        scored = sorted(
            ((aptness(*other), other[0]) for other in self._others),
            key=lambda pair: pair[0],
            reverse=True,
        )
        apt = (entry for score, entry in scored if score >= (False, _LEAST_SHARED_WORDS))
        return _fitting(apt, _FOR_ONE_PROMPT)


def _fitting(entries: Iterable[Lore], room: int) -> list[str]:
    chosen = []
    for entry in entries:
        if (room := room - len(entry.text.encode())) < 0:
            break
        chosen.append(entry.text)
    return chosen
