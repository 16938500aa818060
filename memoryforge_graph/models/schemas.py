"""JSON Schemas for replies, in the strict dialect that every provider accepts."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
YES_OR_NO: Schema = {"type": "boolean"}
_SENTENCE_LIMIT = "Sentences at most: "
WORD_RANGE = "Words: "


def number(low: int, high: int) -> Schema:
    """A whole number from `low` to `high`."""
    return {"type": "integer", "minimum": low, "maximum": high}


def sentences(most: int, least: int = 1) -> Schema:
    """Text of so many sentences. The embedded engine enforces it; others read it."""
    fewest = f", and at least: {least}" if least > 1 else ""
    return {"type": "string", "description": f"{_SENTENCE_LIMIT}{most}{fewest}"}


def sentence_range(shape: Schema) -> tuple[int, int] | None:
    """The fewest and the most sentences, if `sentences` made this shape."""
    found = re.fullmatch(rf"{_SENTENCE_LIMIT}(\d+)\D*(\d*)", str(shape.get("description")))
    return (int(found[2] or 1), int(found[1])) if found else None


def words(least: int, most: int) -> Schema:
    """Text of about this length. Nothing enforces it, but the reply is given room for it."""
    return {"type": "string", "description": f"{WORD_RANGE}{least} to {most}"}


def one_of(options: Iterable[str]) -> Schema:
    """One of the given strings."""
    return {"type": "string", "enum": list(options)}


def several(item: Schema, least: int, most: int | None = None) -> Schema:
    """A list of `least` to `most` items, or of exactly `least`."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most or least}


def record(fields: Mapping[str, Schema]) -> Schema:
    """An object with exactly these fields, in this order."""
    return {
        "type": "object",
        "properties": dict(fields),
        "required": list(fields),
        "additionalProperties": False,
    }


def matching(pattern: str) -> Schema:
    """Text that is all of this regular expression."""
    return {"type": "string", "pattern": f"^({pattern})$"}
