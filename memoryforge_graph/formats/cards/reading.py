"""Read a character card of version 1 to 3, or another tool's character as if it were one."""

import base64
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import parsed_json, read_bytes, read_text
from memoryforge_graph.formats.archives import open_archive
from memoryforge_graph.formats.cards import tinytroupe, webui
from memoryforge_graph.formats.cards.lorebook import LorebookEntry, NullAsDefault, lore_from
from memoryforge_graph.formats.cards.macros import fill_macros
from memoryforge_graph.formats.cards.trait_lists import without_markup
from memoryforge_graph.formats.yaml_errors import yaml_problem
from memoryforge_graph.life.inputs import MAX_BRIEF_LENGTH, Brief, explain
from memoryforge_graph.life.records import Lore

# Marks the lorebook entries that hold our memories, under an entry's `extensions`.
EXTENSION_KEY = "memoryforge"
_MAX_MEGABYTES, _MAX_YAML_MEGABYTES = 50, 1
# Comments and markup are removed, so a description may start out longer than a brief.
_MAX_RAW_LENGTH = 5 * MAX_BRIEF_LENGTH
_PNG_SIGNATURE = b"\x89PNG"
_SPECS = ("chara_card_v2", "chara_card_v3")


class _Lorebook(NullAsDefault):
    entries: list[LorebookEntry] = Field(default=[])


class _CardData(NullAsDefault):
    name: str = ""
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    character_book: _Lorebook = _Lorebook()


@dataclass(frozen=True)
class Card:
    """A character. `fields` holds a card's JSON unchanged, for exporting it again."""

    fields: dict[str, Any] | None
    _data: _CardData
    _pinned: dict[str, Any] = field(default_factory=dict)

    def brief(self, extra_text: str = "") -> Brief:
        """A brief from the description and personality (or the scenario), plus `extra_text`."""
        data = self._data
        text = self._plain(
            f"{data.description.strip()}\n{data.personality.strip()}"
        ) or self._plain(data.scenario)
        if not (text := "\n".join(filter(None, [text, fill_macros(extra_text, self._called)]))):
            raise InputError("The card has no description, personality or scenario. Add a brief.")
        return Brief(text, **{"name": self._name or None, **self._pinned})

    @property
    def entries(self) -> list[LorebookEntry]:
        """The lorebook's entries, without the memories that our export added."""
        return [e for e in self._data.character_book.entries if EXTENSION_KEY not in e.extensions]

    def lore(self, warn: bool = True) -> tuple[Lore, ...]:
        """The lore in the lorebook."""
        return lore_from(self.entries, self._called, warn)

    @property
    def _called(self) -> str:
        return self._data.nickname.strip() or self._data.name.strip() or "the character"

    @property
    def _name(self) -> str:
        """With a nickname, `name` is the card's title, unless it is that name in full."""
        name, nickname = self._data.name.strip(), self._data.nickname.strip()
        words = name.split()
        is_a_name = all(re.fullmatch(r"[^\W\d]+(?:-\w+)?", w) and w.istitle() for w in words)
        is_full_name = is_a_name and len(words) <= 3 and name.startswith(nickname)
        return name if is_full_name or not nickname else nickname

    def _plain(self, text: str) -> str:
        if len(text) > _MAX_RAW_LENGTH:
            raise InputError(
                f"The card's text has {len(text):,} characters. Shorten it to {MAX_BRIEF_LENGTH:,}."
            )
        return without_markup(fill_macros(re.sub(r"\r\n?", "\n", text), self._called))


def read_card(path: Path) -> Card:
    """Read a character from a JSON, PNG, CHARX or YAML file."""
    return parse_card(read_card_data(path), path)


def read_card_data(path: Path) -> Any:
    """The data in a JSON or YAML file, a PNG image's text chunk, or a CHARX archive."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return _character_in_yaml(path)
    # A CHARX archive may hide behind a picture, and have a picture's name.
    if path.suffix.lower() == ".charx" or (path.is_file() and zipfile.is_zipfile(path)):
        with open_archive(path, "CHARX card", _MAX_MEGABYTES, only="card.json") as archive:
            return parsed_json(archive.read("card.json"), path)
    data = read_bytes(path, _MAX_MEGABYTES)
    return parsed_json(_json_in_png(data, path) if data.startswith(_PNG_SIGNATURE) else data, path)


def is_character(content: object) -> bool:
    """Whether data looks like something that `parse_card` reads."""
    is_agent = tinytroupe.persona_in(content) is not None
    return is_agent or is_card(content) or webui.is_webui_character(content)


def is_card(content: object) -> bool:
    """Whether JSON data looks like a card, valid or not."""
    keys = content.keys() if isinstance(content, dict) else set()
    first_version = keys & {"personality", "first_mes"} or keys == {"name", "description"}
    return "spec" in keys or ("name" in keys and bool(first_version))


def parse_card(content: Any, path: Path | str) -> Card:
    """Validate data as a character. `path` is for the error messages."""
    if not is_character(content):
        raise InputError(
            f"{path} is not a character card, a TinyTroupe agent (with a persona) or a "
            "text-generation-webui character (with a name and a context)."
        )
    if not is_card(content):
        if (persona := tinytroupe.persona_in(content)) is not None:
            data = _CardData(description=tinytroupe.description_of(persona))
            return Card(None, data, tinytroupe.pinned_fields(persona))
        content = webui.as_card_fields(content)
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


def _character_in_yaml(path: Path) -> object:
    """Only its texts: a character has nothing else, and aliases can make a list enormous."""
    try:
        content = yaml.load(read_text(path, _MAX_YAML_MEGABYTES), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {yaml_problem(error)}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a character.") from None
    fields = content.items() if isinstance(content, dict) else ()
    return {name: text for name, text in fields if isinstance(text, str)}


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
