"""Read a character of text-generation-webui, or the older Pygmalion JSON that it also takes."""

import re
from typing import Any

# A version 1 card's field, and the names that it has in those files.
_FIELDS = {
    "name": ("name", "bot", "char_name"),
    "description": ("context", "char_persona"),
    "scenario": ("world_scenario",),
    "first_mes": ("greeting", "char_greeting"),
    "mes_example": ("example_dialogue",),
}


def is_webui_character(content: object) -> bool:
    """Whether data has such a character's name and description."""
    return isinstance(content, dict) and all(
        any(isinstance(content.get(key), str) for key in _FIELDS[field])
        for field in ("name", "description")
    )


def as_card_fields(content: dict[str, Any]) -> dict[str, str]:
    """The character as a version 1 card. Example messages in its context are moved out of it."""
    card = {
        field: next(
            (content[k] for k in keys if content.get(k) and isinstance(content[k], str)), ""
        )
        for field, keys in _FIELDS.items()
    }
    name = card["name"].strip()
    users = [content[key] for key in ("your_name", "user") if isinstance(content.get(key), str)]
    character = "|".join(map(re.escape, ["{{char}}", "<BOT>", name, " ".join(name.split())]))
    user = "|".join(map(re.escape, filter(None, ["{{user}}", "<USER>", "You", "User", *users])))
    context = re.sub(rf"(?i)^\s*(?:{character})['\u2019]s persona:\s*", "", card["description"])
    prose, examples = list[str](), list[str]()
    # A message may have several lines, so it runs to the end of its paragraph.
    for paragraph in re.split(r"\n\s*\n", context):
        first = re.search(rf"(?im)^[ \t]*(?:<START>|(?:{character}|{user}):)", paragraph)
        cut = first.start() if first else len(paragraph)
        prose.append(paragraph[:cut].strip())
        examples.append(paragraph[cut:].strip())
    if any(prose):
        context = "\n\n".join(filter(None, prose))
        card["mes_example"] = "\n".join(filter(None, [*examples, card["mes_example"]]))
    return card | {"description": context, "personality": ""}
