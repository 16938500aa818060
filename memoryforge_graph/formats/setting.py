"""Read a setting: paragraphs of text, a lorebook, or the lorebook of a character card."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.cards.lorebook import LorebookEntry, lore_from
from memoryforge_graph.formats.cards.reading import is_card, parse_card, read_card_data
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import Lore

_MAX_MEGABYTES = 4
# What {{char}} becomes until `with_name` is told who that is.
_UNNAMED = "the protagonist"


def read_setting(path: Path) -> tuple[Lore, ...]:
    """Read the lore in a file, or raise if it has none."""
    if path.suffix.lower() not in (".json", ".png", ".charx"):
        paragraphs = re.split(r"\n\s*\n", read_text(path, _MAX_MEGABYTES))
        lore = lore_from((LorebookEntry(content=p, constant=True) for p in paragraphs), _UNNAMED)
    elif is_card(content := read_card_data(path)) and content.get("spec") != "lorebook_v3":
        lore = parse_card(content, path).lore()
    else:
        lore = lore_from(_lorebook_entries(content, path), _UNNAMED)
    if not lore:
        raise InputError(f"{path} has no lore in it.")
    return lore


def with_name(lore: Iterable[Lore], name: str | None) -> tuple[Lore, ...]:
    """The lore with `name`, if one is known, where its file had {{char}}."""
    return tuple(
        Lore(
            text=entry.text.replace(_UNNAMED, name),
            cues=tuple(name if cue == _UNNAMED else cue for cue in entry.cues),
        )
        if name and (_UNNAMED in entry.text or _UNNAMED in entry.cues)
        else entry
        for entry in lore
    )


def _lorebook_entries(content: Any, path: Path) -> list[LorebookEntry]:
    """A card-style lorebook has a list of entries. SillyTavern's world info has them by id."""
    book = content.get("data", content) if isinstance(content, dict) else None
    entries = book.get("entries") if isinstance(book, dict) else None
    if entries is None:
        raise InputError(
            f"{path} is neither a lorebook nor a card. Give plain lore as a .txt file."
        )
    try:
        listed = list(entries.values()) if isinstance(entries, dict) else entries
        return TypeAdapter(list[LorebookEntry]).validate_python(listed)
    except ValidationError as error:
        raise InputError(f"{path} is not a valid lorebook. {explain(error)}.") from None
