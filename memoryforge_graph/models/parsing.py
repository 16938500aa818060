"""Get the answer out of what a model sent, and say what is wrong with it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator

from memoryforge_graph.models.schemas import Schema
from memoryforge_graph.text.words import fold

_REASONING = re.compile(r"(?s)\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z")
_FENCE = re.compile(r"(?m)^```\w*\s*$")
_PREAMBLE = re.compile(r"(?i)\A(?:sure|certainly|here is|here's)\b[^\n]*:\s*\n")
_QUOTED = re.compile(r'(?s)\A["“]([^"“”]*)["”]\Z')
_LAST_SINGLE = re.compile(r"[.!?]['\u2019]\Z")
_OPENING_SINGLE = re.compile(r"(?<!\w)['\u2018\u2019]")
_REFUSAL = re.compile(
    r"(?i)\A(?:(?:I'm |I am )?sorry\W+(?:but )?)?I(?: can ?not|'m unable to| can't| won't)"
    r" (?:help|assist|comply|fulfil+|continue|provide|write|create|generate)"
    r"(?: you)?(?: with)? (?:that|this|your|such|content)\b"
    r"|\bas an AI(?:,| (?:language model|model|assistant)\b| I\b)"
)


def tidy(text: str) -> str:
    """One paragraph, without control characters or quotation marks around the whole."""
    printable = "".join(c for c in " ".join(text.split()) if c.isprintable() or c in "\u200c\u200d")
    bare = _QUOTED.sub(r"\1", printable).strip()
    return bare[:-1] if _closes_nothing(bare) else bare


def _closes_nothing(text: str) -> bool:
    """Inside JSON, a small model often ends a string with a quotation mark of its own."""
    if text.endswith(('"', "”")):
        return sum(map(text.count, '"“”„')) % 2 == 1
    return bool(_LAST_SINGLE.search(text)) and not _OPENING_SINGLE.search(text[:-1])


def without_reasoning(reply: str) -> str:
    """A reply without the thinking that some models put before it."""
    return _REASONING.sub("", reply)


def prose_in(reply: str) -> str:
    """The text of a reply, without reasoning, fences or a chatty preamble."""
    return tidy(_PREAMBLE.sub("", _FENCE.sub("", without_reasoning(reply)).strip()))


def object_in(reply: str, wanted: Mapping[str, Schema]) -> dict[str, Any]:
    """The first JSON object in a reply that has a wanted field; empty if there is none."""
    text = without_reasoning(reply)
    for brace in re.finditer(r"\{", text):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder(strict=False).raw_decode(text, brace.start())
            if found.keys() & wanted.keys():
                return {
                    name: _as_listed(found[name], shape.get("enum", ()))
                    for name, shape in wanted.items()
                    if name in found
                }
    return {}


def fault_in(value: Any, shape: Schema) -> str | None:
    """Why `value` cannot be used as a `shape`, if it cannot."""
    for error in Draft202012Validator(shape).iter_errors(value):
        return f"is invalid ({error.message[:200]})"
    for text in () if "enum" in shape else _strings(value):  # "++" or "null" may be a choice.
        if not any(map(str.isalnum, text)) or text == "null":
            return "is empty"
        if _REFUSAL.search(text.replace("\u2019", "'")):
            return "is a refusal"
        if text.startswith('{"') or text.startswith('{ "'):
            return "is JSON where plain words belong"
    return None


def _as_listed(value: Any, choices: Sequence[Any]) -> Any:
    """The choice that a value means, as 2 does "2" and "yes" does "Yes". Else the value, tidied."""
    if value in choices:
        return choices[choices.index(value)]
    tidied = _tidied(value)
    meant = [choice for choice in choices if fold(tidy(str(choice))) == fold(str(tidied))]
    return meant[0] if len(meant) == 1 and value is not None else tidied


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return tidy(value) if isinstance(value, str) else value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def spoken_in(line: str, *own_names: str) -> str:
    """The words alone. A model that has read a transcript may add its name and quotation marks."""
    words = re.sub(rf"^(?:{'|'.join(map(re.escape, own_names))}):\s*", "", line)
    quoted = re.fullmatch(r"[\"“]([^\"“”]+?)[\"”']?", words)
    return (quoted[1] if quoted else words) or line
