"""Read one brief from a text, Markdown, JSON or YAML file, or from a character's file."""

import json
import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.cards.reading import Card, is_character, parse_card, read_card_data
from memoryforge_graph.formats.tables import column_key
from memoryforge_graph.formats.yaml_errors import yaml_problem
from memoryforge_graph.life.brief_records import (
    BriefEvent,
    BriefJob,
    BriefPerson,
    BriefPlace,
    BriefSecret,
)
from memoryforge_graph.life.inputs import Brief

MAX_MEGABYTES = 1
Fields = dict[str, Any]
_RECORDS = (Brief, BriefPerson, BriefPlace, BriefJob, BriefEvent, BriefSecret)
_FIELD_NAMES = {name for record in _RECORDS for name in record.model_fields}
_CHOICE_FIELDS = ("gender", "education", "marital")
_EMPTY_VALUES: tuple[object, ...] = (None, "", [], {})
_YAML_NULLS = ("~", "null", "NULL")


def read_brief_file(
    path: Path, extra_text: str | None = None, pinned: Fields | None = None
) -> Brief:
    """Read a brief, append `extra_text`, and override its fields with those in `pinned`."""
    pinned = {name: value for name, value in (pinned or {}).items() if value is not None}
    if card := _character_in(path):
        return Brief(**card.brief(extra_text or "").model_dump(exclude_none=True) | pinned)
    if not (parse := _PARSERS.get(path.suffix.lower())):
        raise InputError(f"{path} must end in one of {', '.join(_PARSERS)}.")
    content = re.sub(r"\r\n?", "\n", read_text(path, MAX_MEGABYTES))
    try:
        fields = parse(content)
        if not isinstance(fields, dict):
            raise InputError(
                "It must hold the fields of one brief, such as text, name and people. "
                "Save plain words as .txt, and give a list of briefs to `memoryforge batch`."
            )
        if not isinstance(text := fields.pop("text", ""), str):
            raise InputError("Its text must be words, not a list, a record or a number.")
        fields |= pinned
        return Brief("\n".join(filter(None, [text.strip(), extra_text])), **fields)
    except InputError as error:
        raise InputError(f"{path}: {str(error).replace('a valid tuple', 'a list')}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a brief.") from None


def _character_in(path: Path) -> Card | None:
    if (suffix := path.suffix.lower()) in (".png", ".charx"):
        content = read_card_data(path)
    elif suffix in (".json", ".yaml", ".yml"):
        try:
            content = read_card_data(path)
        except InputError:
            return None  # It is reported as a brief's fault.
        if not is_character(content) or "text" in content:
            return None
    else:
        return None
    if (card := parse_card(content, path)).entries:
        logging.getLogger("memoryforge_graph").warning(
            "The lorebook of %s is not part of a brief. Give the file as --card to use it.", path
        )
    return card


def _from_text(content: str) -> Fields:
    return {"text": content}


def _from_json(content: str) -> object:
    try:
        return json.loads(content, object_pairs_hook=_checked_fields, parse_float=_month_or_number)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"It is not valid JSON: {error}.") from None


def _from_yaml(content: str) -> object:
    try:
        return yaml.load(content, _TextLoader)
    except yaml.YAMLError as error:
        raise InputError(yaml_problem(error)) from None


class _TextLoader(yaml.BaseLoader):
    """Loads values as text. YAML's own types would read the name No as false, 1999.10 as 1999.1."""

    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node)
        if node.style:  # It is quoted, or a block.
            return text
        if re.fullmatch(r"\d{3,4}\.\d", text):
            return _month_or_number(text)
        return None if text in _YAML_NULLS else text

    def construct_sequence(self, node: Any, deep: bool = False) -> list[Any]:
        return [
            item for item in super().construct_sequence(node, deep) if item not in _EMPTY_VALUES
        ]

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return _checked_fields(self.construct_pairs(node, deep))


def _month_or_number(text: str) -> str | float:
    """1999.10 is a month. 1999.1 stays a number, which is refused: it may have lost a last zero."""
    return text if re.fullmatch(r"\d{3,4}\.\d\d", text) else float(text)


def _checked_fields(pairs: Iterable[tuple[object, object]]) -> Fields:
    """Normalize the keys, refuse unknown and repeated ones, and drop empty values."""
    fields: Fields = {}
    for key, value in pairs:
        if (name := column_key(str(key))) not in _FIELD_NAMES:
            # Between YAML's braces, the words after a comma become a key without a value.
            advice = (
                "Put quotes around text that has a comma."
                if value == ""
                else f"The fields are: {', '.join(sorted(_FIELD_NAMES))}."
            )
            raise InputError(f"{str(key)[:40]!r} is not a field of a brief. {advice}")
        if name in fields:
            raise InputError(f"{name} is given twice in one place. Join the two, or delete one.")
        fields[name] = value.lower() if name in _CHOICE_FIELDS and isinstance(value, str) else value
    return {name: value for name, value in fields.items() if value not in _EMPTY_VALUES}


_PARSERS = {
    ".txt": _from_text,
    ".md": _from_text,
    ".json": _from_json,
    ".yaml": _from_yaml,
    ".yml": _from_yaml,
}
