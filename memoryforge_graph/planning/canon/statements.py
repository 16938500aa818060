"""Cut a brief into parts and statements. Only its own words are kept, and none is lost."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memoryforge_graph.text.words import stems

# These become the profile's name, gender and dates, and are no facts.
ANCHORS = ("name", "gender", "age", "era")
# People and spans hold these.
STRUCTURAL = ("family", "marriage", "home", "job", "school", "condition")
KINDS = (*ANCHORS, *STRUCTURAL, "identity", "hobby", "trait", "event", "secret")
OF_PEOPLE = ("family", "marriage")
_SENTENCE_END = r"[.!?]\s+|[。\uff01\uff1f\n]"
_BREAKS = (r"\n\s*\n", _SENTENCE_END, r"[,;\uff0c\uff1b]", r"\s")
_CLAUSE = re.compile(r"\w[^,.;:!?\n。\uff0c\uff1b]*(?<=\w)")
_SHORTEST_CLAUSE = 4


class Quote(NamedTuple):
    """Where some words stand, and the `number` of the reader's statement, if it has one."""

    start: int
    end: int
    number: int | None


def end_of_part(text: str, start: int, most_bytes: int) -> int:
    """Where the part from `start` ends: at the strongest break in its second half."""
    part = text[start:].encode()[:most_bytes].decode(errors="ignore")
    if start + len(part) == len(text):
        return len(text)
    for pattern in _BREAKS:
        ends = [found.end() for found in re.finditer(pattern, part) if found.end() > len(part) / 2]
        if ends:
            return start + ends[-1]
    return start + len(part)


def find(words: str, text: str) -> list[tuple[int, int]]:
    """Each place where `text` has these words, whatever their case and spacing."""
    pattern = r"\s+".join(map(re.escape, words.strip(" .,;").split()))
    return [found.span() for found in re.finditer(pattern, text, re.I)] if pattern else []


def locate(text: str, quoted: Iterable[str]) -> list[Quote]:
    """Find each of the `quoted` words in `text`, then add the clauses that none covers."""
    quotes: list[Quote] = []
    for index, words in enumerate(quoted):
        places = find(words, text) if _says_something(words) else []
        free = [p for p in places if not any(p[0] < q.end and q.start < p[1] for q in quotes)]
        quotes += [Quote(*place, index) for place in (free or places)[:1]]
    covered = [False] * len(text)
    for start, end, _ in quotes:
        covered[start:end] = [True] * (end - start)
    rest = "".join("\n" if taken else letter for letter, taken in zip(text, covered, strict=True))
    left_out = (found for found in _CLAUSE.finditer(rest) if len(found[0]) >= _SHORTEST_CLAUSE)
    quotes += [Quote(*found.span(), None) for found in left_out if _says_something(found[0])]
    return sorted(quotes, key=lambda quote: quote[:2])


def join_split_quotes(
    quotes: Sequence[Quote], kinds: Sequence[str], text: str, is_today: bool
) -> list[Quote]:
    """Join the pieces into which a small model cuts one statement.

    A name right after a statement about other people is one of theirs. A second age, or an era
    in a brief that is set today, is the date of the statement before it. A piece that ends in a
    word such as "with" is the start of the next.
    """
    whole: list[Quote] = []
    for quote in quotes:
        if any(q.start <= quote.start and quote.end <= q.end for q in quotes if q[:2] != quote[:2]):
            continue  # It is part of another.
        if whole and _follows(whole[-1], quote, text):
            *before, last, kind = (
                "other" if q.number is None else kinds[q.number] for q in (*whole, quote)
            )
            is_a_date = (kind == "era" and is_today) or (kind == "age" and "age" in before)
            if not _says_something(text[: whole[-1].end].split()[-1]) and kind not in ANCHORS:
                whole[-1] = quote._replace(start=whole[-1].start)
                continue
            if (is_a_date and last not in ANCHORS) or (
                last in OF_PEOPLE and kind in (*OF_PEOPLE, "name")
            ):
                whole[-1] = whole[-1]._replace(end=max(whole[-1].end, quote.end))
                continue
        whole.append(quote)
    return whole


def _follows(first: Quote, second: Quote, text: str) -> bool:
    between = text[first.end : second.start]
    return not (_says_something(between) or re.search(_SENTENCE_END, between))


def _says_something(words: str) -> bool:
    """A small model may offer "with" or "an" as a statement."""
    return bool(stems(words)) or any(map(str.isdigit, words))


def overlap_in(text: str, first: str, second: str) -> bool:
    """Whether two quotations from `text` share any of it."""
    return any(a < d and c < b for a, b in find(first, text) for c, d in find(second, text))
