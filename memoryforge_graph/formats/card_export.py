"""Write a life as a version 2 character card, with its memories in the lorebook."""

import re
from collections.abc import Iterator
from typing import Any

from memoryforge_graph.biography.chapters import particulars
from memoryforge_graph.formats.card import MARK, as_card
from memoryforge_graph.formats.lorebook_keys import keys_of
from memoryforge_graph.formats.setting import lore_of
from memoryforge_graph.life.life import Life, cast_of, name_of
from memoryforge_graph.life.lookup.as_of import when_words
from memoryforge_graph.life.records import Profile

Json = dict[str, Any]
_TEXTS = (
    *("name", "description", "personality", "scenario", "first_mes", "mes_example"),
    *("creator_notes", "system_prompt", "post_history_instructions", "creator"),
    "character_version",
)


def to_card(life: Life) -> Json:
    """A life forged from a card keeps that card's fields and lore, and gains only entries."""
    blank: Json = dict.fromkeys(_TEXTS, "") | {"alternate_greetings": [], "tags": []}
    data: Json = blank | {"extensions": {}} | _filled(life.card or _described(life))
    book: Json = {"extensions": {}, "entries": []} | _filled(data.get("character_book") or {})
    own = [entry for entry in book["entries"] if MARK not in (entry.get("extensions") or {})]
    brought = (
        lore_of(as_card({"spec": "chara_card_v2", "data": life.card}, "card")) if life.card else ()
    )
    setting = [lore for lore in (life.world.lore if life.world else ()) if lore not in brought]
    added = [
        *(_entry(list(lore.cues), lore.text, "lore", "") for lore in setting),
        *_memories(life),
    ]
    first = 1 + max((e["id"] for e in own if isinstance(e.get("id"), int)), default=0)
    numbered = [entry | {"id": id, "insertion_order": id} for id, entry in enumerate(added, first)]
    data["character_book"] = book | {"entries": own + numbered}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _described(life: Life) -> Json:
    profile, personality = life.profile, ""
    lines = [life.brief, f"{name_of(life)}. {particulars(life)}"]
    if isinstance(profile, Profile):
        lines.append(f"Occupation: {profile.occupation} ({profile.status}).")
        personality = f"Cares about: {profile.values}. Way of speaking: {profile.voice}."
    lines += [
        f"{p.name}: {p.relation}" + (f", died in {p.death_date.year}." if p.death_date else ".")
        for p in cast_of(life)
    ]
    return {
        "name": _inert(name_of(life)),
        "description": _inert("\n".join(filter(None, lines))),
        "personality": _inert(personality),
        "creator_notes": "A synthetic person, made with MemoryForge Graph.",
        "tags": ["synthetic"],
    }


def _memories(life: Life) -> Iterator[Json]:
    keys = keys_of(life)
    for memory in life.memories:
        when = when_words(life.profile.birth_date, memory.start, memory.end, life.as_of)
        entry = _entry(
            keys[memory.id], f"remembers ({when}): {memory.text}", memory.id, memory.title
        )
        yield entry | {
            "content": "{{char}} " + entry["content"],
            "priority": memory.importance or 5,
        }


def _entry(keys: list[str], content: str, source: str, title: str) -> Json:
    return {
        "keys": list(map(_inert, keys)),
        "content": _inert(content),
        "comment": _inert(title or source),
        "enabled": True,
        "constant": not keys,
        "extensions": {} if source == "lore" else {MARK: {"memory_id": source}},
    }


def _inert(text: str) -> str:
    """A front end would run `{{...}}` as a macro, and replace `<USER>` and its like."""
    return re.sub(r"\{(?=\{)|<(?=[A-Za-z]+>)", r"\g<0> ", text)
