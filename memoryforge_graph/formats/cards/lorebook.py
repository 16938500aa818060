"""Turn a lorebook's entries into lore, by the rules of the Character Card V3 specification."""

import logging
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, field_validator

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.cards.macros import fill_macros
from memoryforge_graph.life.lookup.lore import is_pattern, pattern_of
from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.words import encodable

MAX_CHARACTERS = 1_000_000
# Small enough that a chunk always fits a prompt's budget for lore.
_MAX_CHUNK_BYTES = 450
_DECORATOR = re.compile(r"^[ \t]*@@@?(\w+).*", re.M)


class NullAsDefault(BaseModel):
    """Card editors write null for an empty field."""

    @field_validator("*", mode="before")
    @classmethod
    def _replace_null(cls, value: object, info: Any) -> object:
        return cls.model_fields[info.field_name].default if value is None else value


class LorebookEntry(NullAsDefault):
    """One entry of a lorebook. The second name of a field is that of SillyTavern's world info."""

    keys: list[str] = Field(default=[], validation_alias=AliasChoices("keys", "key"))
    content: str = ""
    enabled: bool = True
    disable: bool = False
    constant: bool = False
    use_regex: bool = False
    case_sensitive: bool = False
    extensions: dict[str, Any] = {}

    def cues(self, name: str) -> tuple[str, ...] | None:
        """No cues if the entry always applies, and None if it never does."""
        decorators = _DECORATOR.findall(self.content)
        if "activate" in decorators:
            return ()
        if "dont_activate" in decorators:
            return None
        if self.constant:
            return ()
        keys = filter(None, (encodable(fill_macros(key, name)).strip() for key in self.keys))
        cues = map(self._as_cue, keys)
        return tuple(cue for cue in cues if not is_pattern(cue) or pattern_of(cue)) or None

    def _as_cue(self, key: str) -> str:
        # SillyTavern sets `use_regex` on every entry, and means only the keys between slashes.
        all_are_patterns = self.use_regex and "display_index" not in self.extensions
        if all_are_patterns and not is_pattern(key) and re.search(r"[\\^$.|?*+()\[\]{}]", key):
            return f"/{key}/{'' if self.case_sensitive else 'i'}"
        return key


def lore_from(entries: Iterable[LorebookEntry], name: str, warn: bool = True) -> tuple[Lore, ...]:
    """The lore of the entries that can apply. `name` stands for {{char}}."""
    enabled = [entry for entry in entries if entry.enabled and not entry.disable]
    if sum(len(entry.content) for entry in enabled) > MAX_CHARACTERS:
        raise InputError(f"A setting may have at most {MAX_CHARACTERS:,} characters.")
    lore, left_out = list[Lore](), list[str]()
    for entry in enabled:
        text = " ".join(encodable(fill_macros(_DECORATOR.sub("", entry.content), name)).split())
        if (cues := entry.cues(name)) is not None:
            lore += (Lore(text=chunk, cues=cues) for chunk in _split_into_chunks(text))
        elif text:
            left_out.append(text)
    if left_out and warn:
        logging.getLogger("memoryforge_graph").warning(
            "Lorebook entries that nothing can trigger are left out: %d, such as %r. "
            "Give them a valid key, or make them constant.",
            len(left_out),
            left_out[0][:60],
        )
    return tuple(lore)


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
