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
MARK = "memoryforge"
_MOST_MEGABYTES = 50
_PNG = b"\x89PNG"
_SPECS = ("chara_card_v2", "chara_card_v3")


class _Lenient(BaseModel):
    """Editors write null for what is empty."""

    @field_validator("*", mode="before")
    @classmethod
    def _null_is_unset(cls, value: object, info: Any) -> object:
        return cls.model_fields[info.field_name].default if value is None else value


class Entry(_Lenient):
    """One entry of a lorebook."""

    keys: list[str] = []
    content: str = ""
    enabled: bool = True
    constant: bool = False
    extensions: dict[str, Any] = {}


class _Book(_Lenient):
    entries: list[Entry] = []


class _Data(_Lenient):
    name: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    character_book: _Book = _Book()


@dataclass(frozen=True)
class Card:
    """`fields` are the card's own, untouched."""

    fields: dict[str, Any]
    _data: _Data

    def brief(self, more: str = "") -> Brief:
        """The description and the personality, or else the scenario, and then `more`."""
        data = self._data
        parts = [part.strip() for part in (data.description, data.personality) if part.strip()]
        text = "\n".join(filter(None, [*(parts or [data.scenario.strip()]), more]))
        if not text:
            raise InputError("The card has no description, personality or scenario. Add a brief.")
        return Brief(self.filled(text), name=data.name.strip() or None)

    @property
    def entries(self) -> list[Entry]:
        """The lorebook, less the memories that an export put there."""
        return [e for e in self._data.character_book.entries if MARK not in e.extensions]

    def filled(self, text: str) -> str:
        """`text` with words for its placeholders. The user is nobody in a life's past."""
        name = self._data.name.strip() or "the character"
        words = {"char": name, "bot": name, "user": "the visitor"}
        placeholder = r"\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>"
        return re.sub(placeholder, lambda m: words[(m[1] or m[2]).lower()], text, flags=re.I)


def read_card(path: Path) -> Card:
    """The card in a file."""
    return as_card(read_card_file(path), path)


def read_card_file(path: Path) -> Any:
    """The JSON in a file, or in a PNG image's text."""
    data = read_bytes(path, _MOST_MEGABYTES)
    return parsed_json(_in_image(data, path) if data.startswith(_PNG) else data, path)


def is_card(found: object) -> bool:
    """Whether JSON data sets out to be a card."""
    keys = found.keys() if isinstance(found, dict) else set()
    first_version = keys & {"personality", "first_mes"} or keys == {"name", "description"}
    return "spec" in keys or ("name" in keys and bool(first_version))


def as_card(found: Any, path: Path | str) -> Card:
    """The card that `found`, read from `path`, holds."""
    if not is_card(found):
        raise InputError(f"{path} is not a character card: it has no spec, nor a card's fields.")
    if found.get("spec", _SPECS[0]) not in _SPECS:
        raise InputError(f"{path} has the spec {str(found['spec'])[:40]!r}. Use version 1, 2 or 3.")
    fields = found.get("data") if "spec" in found else found
    try:
        to_json(fields)  # Otherwise it would fail only as the finished life is saved.
        return Card(fields, _Data.model_validate(fields))
    except ValidationError as error:
        raise InputError(f"{path} is not a valid character card. {explain(error)}.") from None
    except PydanticSerializationError:
        raise InputError(f"{path} holds half a character, or is nested too deeply.") from None


def _in_image(data: bytes, path: Path) -> bytes:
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
