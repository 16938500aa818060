"""Slips that code can find in a memory's words. Each function returns the reason, or None."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from memoryforge_graph.text.english.prose_patterns import OWN_AGE, YEAR_AHEAD, YEAR_NUMBER
from memoryforge_graph.text.words import names, overlap, stems

NEAR_DUPLICATE = 0.6
_NAME_BEFORE, _NAME_AFTER = r"[a-z,;] [A-Z]\w+ ", r" [A-Z][a-z]+"
# Each word keeps its last texts only, and each text is compared with a few, so that the search
# for repeats stays linear.
_TEXTS_A_WORD, _COMPARED = 30, 10


def later_year(text: str, last: int) -> str | None:
    """A year after `last`, and near enough to be a year at all."""
    years = map(int, YEAR_NUMBER.findall(YEAR_AHEAD.sub("", text)))
    later = [year for year in years if last < year <= last + 120]
    return f"names the year {later[0]}, which is still to come" if later else None


def stranger(text: str, unmet: Iterable[str]) -> str | None:
    """The name of someone not yet met. Within a longer name, it is somebody else's."""
    named = [name for name in unmet if name in text and names(_without_namesakes(text, name), name)]
    return f"names {named[0]}, who has not been met yet" if named else None


def _without_namesakes(text: str, name: str) -> str:
    own = re.escape(name)
    return text if " " in name else re.sub(rf"{_NAME_BEFORE}{own}\b|\b{own}{_NAME_AFTER}", "", text)


def wrong_age(text: str, youngest: int, oldest: int) -> str | None:
    """An age of the speaker's own, in English, that is not within the memory's span."""
    ages = [age for age in map(int, OWN_AGE.findall(text)) if not youngest <= age <= oldest]
    return f"gives the age as {ages[0]}, which is wrong" if ages else None


def near_duplicates(first: str, second: str, language: str = "English") -> bool:
    """Whether two texts are mostly the same words."""
    return overlap(first, second, language) >= NEAR_DUPLICATE


def repeats(texts: Sequence[str], language: str = "English") -> Iterator[tuple[int, int]]:
    """The position of each text that is a near duplicate of an earlier one, and of that one.

    Two such texts must share one of their rarest words. Those that share most are compared.
    """
    words = [stems(text, language) for text in texts]
    counts = Counter(word for own in words for word in own)
    having = defaultdict[str, deque[int]](lambda: deque(maxlen=_TEXTS_A_WORD))
    for at, own in enumerate(words):
        rarest = sorted(own, key=lambda word: (counts[word], word))
        rarest = rarest[: len(own) - math.ceil(NEAR_DUPLICATE * len(own)) + 1]
        sharing = Counter(chain.from_iterable(having[word] for word in rarest))
        for other in sorted(other for other, _ in sharing.most_common(_COMPARED)):
            shared = len(own & words[other])
            if shared >= NEAR_DUPLICATE * (len(own) + len(words[other]) - shared):
                yield at, other
                break
        for word in rarest:
            having[word].append(at)


def reflects(text: str, fact: str, language: str = "English") -> bool:
    """Whether `text` has at least half of the fact's meaningful words."""
    wanted = stems(fact, language)
    return 2 * len(wanted & stems(text, language)) >= len(wanted)
