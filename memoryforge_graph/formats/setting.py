"""Read a setting: paragraphs of text, a lorebook, or the lorebook of a character card."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.card import Card, Entry, as_card, is_card, read_card_file
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.words import encodable

MOST_CHARACTERS = 1_000_000
_MOST_MEGABYTES = 4
# In bytes, so that a piece always fits the room that a prompt has for lore.
_LONGEST_PIECE = 450


def read_setting(path: Path) -> tuple[Lore, ...]:
    """The lore in a file, which must have some."""
    if path.suffix.lower() not in (".json", ".png"):
        paragraphs = re.split(r"\n\s*\n", read_text(path, _MOST_MEGABYTES))
        lore = _lore([Entry(content=text) for text in paragraphs], str)
    elif is_card(found := read_card_file(path)) and found.get("spec") != "lorebook_v3":
        lore = lore_of(as_card(found, path))
    else:
        lore = _lore(_entries(found, path), str)
    if not lore:
        raise InputError(f"{path} has no lore in it.")
    return lore


def lore_of(card: Card) -> tuple[Lore, ...]:
    """A card's lorebook."""
    return _lore(card.entries, card.filled)


def _entries(found: Any, path: Path) -> list[Entry]:
    """Of a lorebook as a card has it, or of SillyTavern's world info, whose keys differ."""
    book = found.get("data", found) if isinstance(found, dict) else None
    entries = book.get("entries") if isinstance(book, dict) else None
    if isinstance(entries, dict) and all(isinstance(e, dict) for e in entries.values()):
        entries = [
            {"keys": e.get("key"), "enabled": not e.get("disable"), **e} for e in entries.values()
        ]
    if entries is None:
        raise InputError(
            f"{path} is neither a lorebook nor a card. Give plain lore as a .txt file."
        )
    try:
        return TypeAdapter(list[Entry]).validate_python(entries)
    except ValidationError as error:
        raise InputError(f"{path} is not a valid lorebook. {explain(error)}.") from None


def _lore(entries: Iterable[Entry], filled: Callable[[str], str]) -> tuple[Lore, ...]:
    enabled = [entry for entry in entries if entry.enabled]
    if sum(len(entry.content) for entry in enabled) > MOST_CHARACTERS:
        raise InputError(f"A setting may have at most {MOST_CHARACTERS:,} characters.")
    return tuple(
        Lore(text=piece, cues=() if entry.constant else tuple(k for k in keys if k))
        for entry in enabled
        for keys in [[encodable(filled(key)).strip() for key in entry.keys]]
        for piece in _pieces(" ".join(encodable(filled(entry.content)).split()))
    )


def _pieces(text: str) -> Iterator[str]:
    """Whole sentences where they fit."""
    width, piece = _LONGEST_PIECE * len(text) // max(1, len(text.encode())), ""
    for sentence in filter(None, re.split(r"(?<=[.!?]) |(?<=。)", text)):
        for part in textwrap.wrap(sentence, width):
            if piece and len(piece) + len(part) >= width:
                yield piece
                piece = ""
            piece = f"{piece} {part}".strip()
    if piece:
        yield piece
