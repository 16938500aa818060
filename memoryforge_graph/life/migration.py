"""Bring the data of an earlier format up to the present one. The file is not touched."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from memoryforge_graph.life.lookup.skeleton import spans_of
from memoryforge_graph.life.records import World

# Format 1 told close family by how their ids begin.
_ROLES = {
    **dict.fromkeys(("mother", "father"), "parent"),
    **{"spouse": "partner", "sibling": "sibling", "child": "child"},
}


def migrated(data: Any) -> Any:
    """Format 1 gains roles, and spans from its skeleton. Faults are left for validation to name."""
    if not isinstance(data, dict) or data.get("format_version") != 1:
        return data
    data = data | {"format_version": 2}
    if data.get("origin") == "forged" and isinstance(data.get("people"), list):
        data["people"] = list(map(_with_role, data["people"]))
    with suppress(ValidationError):
        data.setdefault("spans", spans_of(World.model_validate(data.get("world")).skeleton))
    return data


def _with_role(person: Any) -> Any:
    role = isinstance(person, dict) and _ROLES.get(str(person.get("id")).partition("-")[0])
    return {"role": role} | person if role else person
