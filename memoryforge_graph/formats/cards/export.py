"""Write a life as a version 2 character card, with its memories in the lorebook."""

import re
from collections.abc import Iterator
from typing import Any

from memoryforge_graph.biography.chapters import profile_line
from memoryforge_graph.formats.cards.example_dialogue import example_exchanges
from memoryforge_graph.formats.cards.lorebook_keys import lorebook_keys
from memoryforge_graph.formats.cards.reading import EXTENSION_KEY, parse_card
from memoryforge_graph.life.life import Life, cast_of, name_of
from memoryforge_graph.life.lookup.as_of import when_words
from memoryforge_graph.life.records import Profile
from memoryforge_graph.text.words import UNSPACED

Json = dict[str, Any]
_TEXT_FIELDS = (
    *("name", "description", "personality", "scenario", "first_mes", "mes_example"),
    *("creator_notes", "system_prompt", "post_history_instructions", "creator"),
    "character_version",
)
# SillyTavern ignores a book's `recursive_scanning`, and by default lets each entry trigger others.
_NO_RECURSION = {"exclude_recursion": True, "prevent_recursion": True}
# Over its budget, SillyTavern drops the lowest `insertion_order` first. Its default is 100.
_LORE_ORDER, _ORDER_PER_IMPORTANCE = 100, 10


def to_card(life: Life, greeting: str = "") -> Json:
    """Build the card. If the life came from a card, keep that one and add what it lacks."""
    blank: Json = dict.fromkeys(_TEXT_FIELDS, "") | {"alternate_greetings": [], "tags": []}
    data: Json = (
        blank | {"extensions": {}} | _without_nulls(life.card or _fields_from_profile(life))
    )
    data["first_mes"] = data["first_mes"] or _escape_macros(greeting)
    data["mes_example"] = data["mes_example"] or "\n".join(_example_lines(life))
    book: Json = {"extensions": {}, "entries": []} | _without_nulls(
        data.get("character_book") or {"recursive_scanning": False}
    )
    original_entries = [
        entry for entry in book["entries"] if EXTENSION_KEY not in (entry.get("extensions") or {})
    ]
    card_lore = (
        parse_card({"spec": "chara_card_v2", "data": life.card}, "card").lore(warn=False)
        if life.card
        else ()
    )
    setting = [lore for lore in (life.world.lore if life.world else ()) if lore not in card_lore]
    added = [
        *(_lorebook_entry(list(lore.cues), lore.text, "lore", "") for lore in setting),
        *_memory_entries(life),
    ]
    first_id = 1 + max(
        (e["id"] for e in original_entries if isinstance(e.get("id"), int)), default=0
    )
    numbered = [entry | {"id": id} for id, entry in enumerate(added, first_id)]
    data["character_book"] = book | {"entries": original_entries + numbered}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _fields_from_profile(life: Life) -> Json:
    profile, personality = life.profile, ""
    lines = [life.brief, f"{name_of(life)}. {profile_line(life)}"]
    if isinstance(profile, Profile):
        lines.append(f"Occupation: {profile.occupation} ({profile.status}).")
        personality = f"Cares about: {profile.values}. Way of speaking: {profile.voice}."
    lines += [
        f"{p.name}: {p.relation}" + (f", died in {p.death_date.year}." if p.death_date else ".")
        for p in cast_of(life)
    ]
    return {
        "name": _escape_macros(name_of(life)),
        "description": _escape_macros("\n".join(filter(None, lines))),
        "personality": _escape_macros(personality),
        "creator_notes": "A synthetic person, made with MemoryForge Graph.",
        "tags": ["synthetic"],
    }


def _example_lines(life: Life) -> Iterator[str]:
    for scene in example_exchanges(life):
        yield "<START>"
        for exchange in scene:
            for speaker, text in zip(("{{user}}", "{{char}}"), exchange, strict=True):
                yield f"{speaker}: {_escape_macros(' '.join(text.split()))}"


def _memory_entries(life: Life) -> Iterator[Json]:
    keys = lorebook_keys(life)
    for memory in life.memories:
        when = when_words(life.profile.birth_date, memory.start, memory.end, life.as_of)
        entry = _lorebook_entry(
            keys[memory.id], f"remembers ({when}): {memory.text}", memory.id, memory.title
        )
        yield entry | {
            "content": "{{char}} " + entry["content"],
            "priority": (importance := memory.importance or 5),
            "insertion_order": importance * _ORDER_PER_IMPORTANCE,
        }


def _lorebook_entry(keys: list[str], content: str, source: str, title: str) -> Json:
    # Whole words keep "Tim" from matching "time", but cannot be told in a script without spaces.
    extensions = _NO_RECURSION | {
        "match_whole_words": not re.search(f"[{UNSPACED}]", "".join(keys))
    }
    return {
        "keys": list(map(_escape_macros, keys)),
        "content": _escape_macros(content),
        "comment": _escape_macros(title or source),
        "enabled": True,
        "constant": not keys,
        "insertion_order": _LORE_ORDER,
        "extensions": extensions
        | ({} if source == "lore" else {EXTENSION_KEY: {"memory_id": source}}),
    }


def _escape_macros(text: str) -> str:
    """A front end would run `{{...}}` as a macro, and replace `<USER>` and its like."""
    return re.sub(r"\{(?=\{)|<(?=[A-Za-z]+>)", r"\g<0> ", text)
