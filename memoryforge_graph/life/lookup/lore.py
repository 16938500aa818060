"""Choose the part of a setting that a prompt has room for."""

import math
import re
from collections.abc import Iterable, Sequence

import regex

from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import fold, names, stems

# In bytes. Together they are about 400 tokens, so that every prompt still fits a small window.
_FOR_EVERY_PROMPT, _FOR_ONE_PROMPT = 900, 700
_LEAST_SHARED_WORDS = 2
_PATTERN_CUE = re.compile(r"/(.+)/([dgimsuvy]*)", re.S)
_FLAGS = {"i": regex.I, "m": regex.M, "s": regex.S}
# A stranger's pattern may take very long to match, or much memory to compile.
_MAX_MATCH_SECONDS, _MAX_PATTERN_LENGTH, _MAX_REPEATS = 0.1, 2000, 1000


def is_pattern(cue: str) -> bool:
    """Whether a cue is a regular expression, written as in JavaScript: /pattern/flags."""
    return bool(_PATTERN_CUE.fullmatch(cue))


def pattern_of(cue: str) -> "regex.Pattern[str] | None":
    """The cue's regular expression, if it is a usable one."""
    if len(cue) > _MAX_PATTERN_LENGTH or not (found := _PATTERN_CUE.fullmatch(cue)):
        return None
    if math.prod(int(count) or 1 for count in re.findall(r"\{(\d+)", cue)) > _MAX_REPEATS:
        return None
    try:
        return regex.compile(found[1], sum(_FLAGS.get(flag, 0) for flag in set(found[2])))
    except (regex.error, RecursionError, ValueError, OverflowError):
        return None


class Lorebook:
    """`core` is the first entries without cues. Sexual ones are withheld: childhood sees lore."""

    def __init__(self, entries: Sequence[Lore] = ()) -> None:
        self.entries = tuple(entries)
        usable = [entry for entry in entries if not is_sexual(entry.text)]
        self.core = _fitting((e for e in usable if not e.cues), _FOR_EVERY_PROMPT)
        self._others = [(e, stems(e.text)) for e in usable if e.text not in self.core]
        self._patterns = {cue: pattern_of(cue) for e in usable for cue in e.cues if is_pattern(cue)}

    def about(self, text: str) -> list[str]:
        """The other entries whose cues are in `text`, then those that share words with it."""
        if not self._others:
            return []
        folded, words = fold(text), stems(text)
        matched = {cue for cue in self._patterns if self._matches(cue, text)}

        def aptness(entry: Lore, own: frozenset[str]) -> tuple[bool, int]:
            keys = (key for key in map(fold, entry.cues) if key in folded)
            is_cued = any(names(folded, key) for key in keys) or not matched.isdisjoint(entry.cues)
            return is_cued, len(words & own)

        scored = sorted(
            ((aptness(*other), other[0]) for other in self._others),
            key=lambda pair: pair[0],
            reverse=True,
        )
        apt = (entry for score, entry in scored if score >= (False, _LEAST_SHARED_WORDS))
        return _fitting(apt, _FOR_ONE_PROMPT)

    def _matches(self, cue: str, text: str) -> bool:
        pattern = self._patterns[cue]
        try:
            return bool(pattern and pattern.search(text, timeout=_MAX_MATCH_SECONDS))
        except TimeoutError:
            self._patterns[cue] = None
            return False


def _fitting(entries: Iterable[Lore], room: int) -> list[str]:
    chosen = []
    for entry in entries:
        if (room := room - len(entry.text.encode())) < 0:
            break
        chosen.append(entry.text)
    return chosen
