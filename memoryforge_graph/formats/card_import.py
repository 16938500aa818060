"""Read a character card: JSON or PNG, versions 1 to 3."""

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator
from pydantic_core import PydanticSerializationError, to_json

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import parsed_json, read_bytes
from memoryforge_graph.life.inputs import Brief, explain

# Marks the lorebook entries that hold our memories, under an entry's `extensions`.
EXTENSION_KEY = "memoryforge"
_MAX_MEGABYTES = 50
_PNG_SIGNATURE = b"\x89PNG"
_SPECS = ("chara_card_v2", "chara_card_v3")


class _NullAsDefault(BaseModel):
    """Card editors write null for an empty field."""

    @field_validator("*", mode="before")
    @classmethod
    def _replace_null(cls, value: object, info: Any) -> object:
        return cls.model_fields[info.field_name].default if value is None else value


class LorebookEntry(_NullAsDefault):
    """One entry of a lorebook."""

    keys: list[str] = []
    content: str = ""
    enabled: bool = True
    constant: bool = False
    extensions: dict[str, Any] = {}


class _Lorebook(_NullAsDefault):
    entries: list[LorebookEntry] = []


class _CardData(_NullAsDefault):
    name: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    character_book: _Lorebook = _Lorebook()


@dataclass(frozen=True)
class Card:
    """A character card. `fields` holds its JSON unchanged, for exporting it again."""

    fields: dict[str, Any]
    _data: _CardData

    def brief(self, extra_text: str = "") -> Brief:
        """A brief from the description and personality (or the scenario), plus `extra_text`."""
        data = self._data
        parts = [part.strip() for part in (data.description, data.personality) if part.strip()]
        text = "\n".join(filter(None, [*(parts or [data.scenario.strip()]), extra_text]))
        if not text:
            raise InputError("The card has no description, personality or scenario. Add a brief.")
        return Brief(self.fill_placeholders(text), name=data.name.strip() or None)

    @property
    def entries(self) -> list[LorebookEntry]:
        """The lorebook's entries, without the memories that our export added."""
        return [e for e in self._data.character_book.entries if EXTENSION_KEY not in e.extensions]

    def fill_placeholders(self, text: str) -> str:
        """Replace {{char}} and {{user}}. The user is not in the life, so gets a neutral label."""
        name = self._data.name.strip() or "the character"
        words = {"char": name, "bot": name, "user": "the visitor"}
        placeholder = r"\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>"
        return re.sub(placeholder, lambda m: words[(m[1] or m[2]).lower()], text, flags=re.I)


def read_card(path: Path) -> Card:
    """Read a card from a JSON or PNG file."""
    return parse_card(read_json_or_png(path), path)


def read_json_or_png(path: Path) -> Any:
    """The JSON in a file, or in a PNG image's text chunk."""
    data = read_bytes(path, _MAX_MEGABYTES)
    return parsed_json(_json_in_png(data, path) if data.startswith(_PNG_SIGNATURE) else data, path)


def is_card(content: object) -> bool:
    """Whether JSON data looks like a card, valid or not."""
    keys = content.keys() if isinstance(content, dict) else set()
    first_version = keys & {"personality", "first_mes"} or keys == {"name", "description"}
    return "spec" in keys or ("name" in keys and bool(first_version))


def parse_card(content: Any, path: Path | str) -> Card:
    """Validate JSON data as a card. `path` is for the error messages."""
    if not is_card(content):
        raise InputError(f"{path} is not a character card: it has no spec, nor a card's fields.")
    if content.get("spec", _SPECS[0]) not in _SPECS:
        raise InputError(
            f"{path} has the spec {str(content['spec'])[:40]!r}. Use version 1, 2 or 3."
        )
    fields = content.get("data") if "spec" in content else content
    try:
        to_json(fields)  # Otherwise it would fail only as the finished life is saved.
        return Card(fields, _CardData.model_validate(fields))
    except ValidationError as error:
        raise InputError(f"{path} is not a valid character card. {explain(error)}.") from None
    except PydanticSerializationError:
        raise InputError(f"{path} holds half a character, or is nested too deeply.") from None


def _json_in_png(data: bytes, path: Path) -> bytes:
    from PIL import Image, PngImagePlugin

    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            assert isinstance(image, PngImagePlugin.PngImageFile)
            chunks = {name.lower(): text for name, text in image.text.items()}
        if encoded := chunks.get("ccv3") or chunks.get("chara"):
            return base64.b64decode(encoded)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is a damaged PNG card: {error}.") from None
    raise InputError(
        f"{path} is a picture with no card in it. Image editors and some sites strip the card; "
        "export it again from its front end."
    )
