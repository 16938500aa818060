"""Read an agent file of TinyTroupe as the text and fields of a brief."""

import logging
from collections.abc import Iterator
from typing import Any

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.inputs import MAX_BRIEF_LENGTH

# Earlier releases of TinyTroupe saved the persona under the other names.
_PERSONA_KEYS = ("persona", "_persona", "_configuration", "configuration")
_GENDERS = {"female": "female", "woman": "female", "male": "male", "man": "male"} | dict.fromkeys(
    ("nonbinary", "non-binary"), "nonbinary"
)
# What shapes a life comes first, since a long persona loses its last lines.
_FIRST_KEYS = (
    *("name", "age", "gender", "nationality", "residence", "country_of_residence", "occupation"),
    *("education", "relationships", "other_facts", "health", "personality", "long_term_goals"),
)
# Leaves room for words that the user adds.
_MAX_LENGTH = MAX_BRIEF_LENGTH - 2000
_MAX_PINNED_LENGTH, _MAX_DEPTH = 100, 10


def persona_in(content: object) -> dict[str, Any] | None:
    """The persona, if the data is an agent or a fragment of one."""
    found = (content.get(key) for key in _PERSONA_KEYS) if isinstance(content, dict) else ()
    return next((persona for persona in found if isinstance(persona, dict)), None)


def pinned_fields(persona: dict[str, Any]) -> dict[str, Any]:
    """The fields that can be kept exactly. One that is given as a story is left to the text."""
    job = persona.get("occupation")
    texts = {
        "name": persona.get("name"),
        "occupation": job.get("title") if isinstance(job, dict) else job,
        "home": persona.get("residence"),
        "gender": _GENDERS.get(str(persona.get("gender")).strip().lower()),
    }
    fields: dict[str, Any] = {
        name: text.strip()
        for name, text in texts.items()
        if isinstance(text, str) and 0 < len(text.strip()) <= _MAX_PINNED_LENGTH
    }
    age = str(persona.get("age")).strip().removesuffix(".0")
    return fields | ({"age": int(age)} if age.isdecimal() and len(age) < 5 else {})


def description_of(persona: dict[str, Any]) -> str:
    """All of the persona as labelled lines, as far as a brief has room."""
    # The keys that begin with "current" are the state of a simulation.
    keys = (key for key in (*_FIRST_KEYS, *persona) if not key.startswith("current"))
    lines = list(_lines("", {key: persona.get(key) for key in keys}, 0))
    if not lines:
        raise InputError("The agent's persona is empty.")
    text = "\n".join(lines)
    if len(text) > _MAX_LENGTH:
        kept = text[:_MAX_LENGTH].rsplit("\n", 1)[0]
        logging.getLogger("memoryforge_graph").warning(
            "The agent's persona is too long for a brief. It is cut before %r.",
            text[len(kept) :].strip()[:60],
        )
        return kept
    return text


def _lines(label: str, value: object, depth: int) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        raise InputError("The agent's persona is nested too deeply.")
    if isinstance(value, dict):
        fields = {key.lower(): part for key, part in value.items()}
        if depth and isinstance(fields.get("name"), str):  # A relationship, for one.
            yield from _lines(fields.pop("name"), fields or label, depth + 1)
            return
        for key, part in fields.items():
            words = "" if key in ("description", "title") else key.replace("_", " ")
            inner = ", ".join(filter(None, [label, words]))
            yield from _lines(inner[:1].upper() + inner[1:], part, depth + 1)
    elif isinstance(value, list) and any(isinstance(part, dict | list) for part in value):
        for part in value:
            yield from _lines(label, part, depth + 1)
    else:
        parts = value if isinstance(value, list) else [value]
        texts = (" ".join(str(part).split()) for part in parts if part is not None)
        if sentences := [text + "." * (text[-1] not in ".!?") for text in texts if text]:
            yield f"{label}: {' '.join(sentences)}".removeprefix(": ")
