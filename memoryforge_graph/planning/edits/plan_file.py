"""A life's plan as data for people to edit. What code can derive is left out of it."""

from typing import Any, Literal

from pydantic import Field, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import (
    Milestone,
    Period,
    Person,
    Profile,
    Record,
    Span,
    Stretch,
    Thread,
)
from memoryforge_graph.versions import refuse_newer

PLAN_FORMAT_VERSION = 1
OWN_MILESTONE = "own"
_DERIVED: dict[str, Any] = {
    "profile": {"given_name", "family_name"},
    "people": {"__all__": {"given_name", "standing"}},
    "periods": {"__all__": {"milestone_ids", "summary", "state"}},
}


class _Plan(Record):
    format_version: Literal[1] = 1
    profile: Profile
    people: tuple[Person, ...]
    milestones: tuple[Milestone, ...]
    periods: tuple[Period, ...] = Field(min_length=1)
    skeleton: tuple[Stretch, ...] = Field(min_length=1)
    spans: tuple[Span, ...]
    threads: tuple[Thread, ...]


_DRAFT_FIELDS = [name for name in _Plan.model_fields if name in Draft.model_fields]


def plan_of(draft: Draft) -> dict[str, Any]:
    """The profile, people, spans, threads, milestones and periods, and the spans as a skeleton."""
    parts = {name: getattr(draft, name) for name in _DRAFT_FIELDS}
    plan = _Plan(**parts, skeleton=draft.world.skeleton)
    return plan.model_dump(mode="json", exclude=_DERIVED)


def with_plan(draft: Draft, data: object) -> Draft:
    """`draft` with an edited plan in place of its own, just as it was typed."""
    refuse_newer(data, PLAN_FORMAT_VERSION, "The plan")
    try:
        plan = _Plan.model_validate(_completed(data, draft) if isinstance(data, dict) else data)
    except ValidationError as error:
        raise InputError(f"{explain(error)}.") from None
    parts = {name: getattr(plan, name) for name in _DRAFT_FIELDS}
    world = draft.world.model_copy(update={"skeleton": plan.skeleton})
    return draft.model_copy(update=parts | {"world": world})


def _completed(data: dict[str, Any], draft: Draft) -> dict[str, Any]:
    """Fill in what was left out, and what a new person or milestone need not state."""
    given_names = {person.id: person.given_name for person in draft.people}
    data = draft.model_dump(include={"spans", "threads"}) | data
    profile, birth = data.get("profile"), str(draft.profile.birth_date)

    def person(number: int, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            "id": f"own-person-{number}",
            "given_name": given_names.get(str(fields.get("id")), ""),
            "met": max(birth, str(fields.get("birth_date", birth))),
        }

    def milestone(number: int, _: dict[str, Any]) -> dict[str, Any]:
        return {"id": f"own-milestone-{number}", "type": OWN_MILESTONE, "importance": 7}

    filled = {
        name: [
            usual(number, fields) | fields if isinstance(fields, dict) else fields
            for number, fields in enumerate(data[name], 1)
        ]
        for name, usual in (("people", person), ("milestones", milestone))
        if isinstance(data.get(name), list)
    }
    if isinstance(profile, dict):
        return (
            data
            | filled
            | {"profile": draft.profile.model_dump(include=_DERIVED["profile"]) | profile}
        )
    return data | filled
