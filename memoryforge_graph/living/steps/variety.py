"""Two controls against self-locking, in which each day's events beget the same ones again.

Both go by words alone. They use no embedder, so that themes can be measured with one.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from memoryforge_graph.text.words import fold, stems

T = TypeVar("T")
# fmt: off
AREAS = (
    "a neighbour", "an animal", "the weather", "a bill or a tax", "a letter or a parcel",
    "a broken appliance", "teeth or eyes", "a stranger who needs help", "a lost object",
    "local politics", "a festival or a parade", "a new food", "clothes or shoes", "a sport",
    "a child in the street", "a religious custom", "a new gadget", "an official form", "sleep",
    "a plant or a tree", "a book", "an old photograph", "a rumour", "a power or water cut",
    "a haircut", "a foreign visitor", "a charity", "a bargain", "a contest or a prize",
    "building work", "a small injury", "a film or a play", "a class or a lesson", "a wrong number",
    "an heirloom", "a wedding or a funeral nearby", "the night sky", "a shop that closes",
    "an insect or a pest", "a painting or a craft", "a loan", "a game", "a compliment",
    "a noise", "a queue", "a lock or a key", "a fire drill or an alarm", "furniture",
)
# fmt: on
_HIDDEN, _WORN_AFTER, _MOST_WORN = 0.6, 3, 6


def masked(slices: Mapping[str, T], rng: Random) -> dict[str, T]:
    """Context-slice masking: each part of what the world knows of the person may be hidden."""
    return {name: part for name, part in slices.items() if rng.random() >= _HIDDEN}


def area_for(turn: int, seed: object) -> str:
    """Divergence targeting: an area of life. None comes twice before all have come once."""
    round_, at = divmod(turn, len(AREAS))
    return Random(f"{seed} {round_}").sample(AREAS, len(AREAS))[at]


def worn_words(texts: Sequence[str], spared: str) -> list[str]:
    """The words that keep coming back. The more there are, the more stuck the life is."""
    counts = Counter(stem for text in texts for stem in sorted(stems(text) - stems(spared)))
    worn = [stem for stem, count in counts.most_common(_MOST_WORN) if count >= _WORN_AFTER]
    words = {s: w for w in re.findall(r"[^\W\d_]{4,}", fold(" ".join(texts))) for s in stems(w)}
    return [words[stem] for stem in worn if stem in words]
