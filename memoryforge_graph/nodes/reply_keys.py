"""Readable JSON keys for the things that one reply describes."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def keyed(labelled: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Each item under its label, numbered where labels repeat.

    A small model follows a key such as "older_sister" far better than a position in a list.
    """
    pairs = [(re.sub(r"[^a-z]+", "_", label), item) for label, item in labelled]
    totals, seen = Counter(label for label, _ in pairs), Counter[str]()
    items = {}
    for label, item in pairs:
        seen[label] += 1
        items[f"{label}_{seen[label]}" if totals[label] > 1 else label] = item
    return items
