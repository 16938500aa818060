"""Read a setting: paragraphs of text, a lorebook, or the lorebook of a character card."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.card_import import (
    Card,
    LorebookEntry,
    is_card,
    parse_card,
    read_json_or_png,
)
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.words import encodable

MAX_CHARACTERS = 1_000_000
_MAX_MEGABYTES = 4
# Small enough that a chunk always fits a prompt's budget for lore.
_MAX_CHUNK_BYTES = 450


def read_setting(path: Path) -> tuple[Lore, ...]:
    """Read the lore in a file, or raise if it has none."""
    if path.suffix.lower() not in (".json", ".png"):
        paragraphs = re.split(r"\n\s*\n", read_text(path, _MAX_MEGABYTES))
        lore = _entries_to_lore([LorebookEntry(content=text) for text in paragraphs], str)
    elif is_card(content := read_json_or_png(path)) and content.get("spec") != "lorebook_v3":
        lore = lore_of(parse_card(content, path))
    else:
        lore = _entries_to_lore(_lorebook_entries(content, path), str)
    if not lore:
        raise InputError(f"{path} has no lore in it.")
    return lore


def lore_of(card: Card) -> tuple[Lore, ...]:
    """The lore in a card's lorebook."""
    return _entries_to_lore(card.entries, card.fill_placeholders)


def _lorebook_entries(content: Any, path: Path) -> list[LorebookEntry]:
    """The entries of a card-style lorebook, or of SillyTavern's world info, whose keys differ."""
    book = content.get("data", content) if isinstance(content, dict) else None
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
        return TypeAdapter(list[LorebookEntry]).validate_python(entries)
    except ValidationError as error:
        raise InputError(f"{path} is not a valid lorebook. {explain(error)}.") from None


def _entries_to_lore(
    entries: Iterable[LorebookEntry], fill_placeholders: Callable[[str], str]
) -> tuple[Lore, ...]:
    enabled = [entry for entry in entries if entry.enabled]
    if sum(len(entry.content) for entry in enabled) > MAX_CHARACTERS:
        raise InputError(f"A setting may have at most {MAX_CHARACTERS:,} characters.")
    return tuple(
        Lore(text=chunk, cues=() if entry.constant else tuple(k for k in keys if k))
        for entry in enabled
        for keys in [[encodable(fill_placeholders(key)).strip() for key in entry.keys]]
        for chunk in _split_into_chunks(
            " ".join(encodable(fill_placeholders(entry.content)).split())
        )
    )


def _split_into_chunks(text: str) -> Iterator[str]:
    """Split between sentences, and inside one only if it is too long for a chunk."""
    width, chunk = _MAX_CHUNK_BYTES * len(text) // max(1, len(text.encode())), ""
    for sentence in filter(None, re.split(r"(?<=[.!?]) |(?<=。)", text)):
        for part in textwrap.wrap(sentence, width):
            if chunk and len(chunk) + len(part) >= width:
                yield chunk
                chunk = ""
            chunk = f"{chunk} {part}".strip()
    if chunk:
        yield chunk
