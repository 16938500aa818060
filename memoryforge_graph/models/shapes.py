"""JSON Schemas for replies, in the strict dialect that every provider accepts."""

from collections.abc import Iterable, Mapping
from typing import Any

Shape = dict[str, Any]

TEXT: Shape = {"type": "string"}
YES_OR_NO: Shape = {"type": "boolean"}
SENTENCE_LIMIT = "Sentences at most: "
WORD_RANGE = "Words: "


def number(low: int, high: int) -> Shape:
    """A whole number from `low` to `high`."""
    return {"type": "integer", "minimum": low, "maximum": high}


def sentences(most: int) -> Shape:
    """Text of at most this many sentences. The embedded engine enforces it; others read it."""
    return {"type": "string", "description": f"{SENTENCE_LIMIT}{most}"}


def words(least: int, most: int) -> Shape:
    """Text of about this length. Nothing enforces it, but the reply is given room for it."""
    return {"type": "string", "description": f"{WORD_RANGE}{least} to {most}"}


def one_of(options: Iterable[str]) -> Shape:
    """One of the given strings."""
    return {"type": "string", "enum": list(options)}


def several(item: Shape, least: int, most: int | None = None) -> Shape:
    """A list of `least` to `most` items, or of exactly `least`."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most or least}


def record(fields: Mapping[str, Shape]) -> Shape:
    """An object with exactly these fields, in this order."""
    return {
        "type": "object",
        "properties": dict(fields),
        "required": list(fields),
        "additionalProperties": False,
    }


def matching(pattern: str) -> Shape:
    """Text that is all of this regular expression."""
    return {"type": "string", "pattern": f"^({pattern})$"}
