"""A whole life, and its file."""

import os
from datetime import date
from functools import cache
from typing import Any, Final, Literal, Self

from pydantic import (
    Field,
    JsonValue,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json, write_text
from memoryforge_graph.life.imported_records import BarePeriod, Participant, Sketch
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.lived_records import Living, Superseded
from memoryforge_graph.life.migration import migrated
from memoryforge_graph.life.provenance import Provenance
from memoryforge_graph.life.records import (
    PROTAGONIST,
    Detail,
    Fact,
    Finding,
    Memory,
    Milestone,
    Period,
    Person,
    Profile,
    Record,
    Secret,
    Span,
    Thread,
    World,
    omitted_if_empty,
)
from memoryforge_graph.versions import refuse_newer

FORMAT_VERSION: Final = 2
# The type of each field that depends on the origin, for a forged life and for an imported one.
_TYPES: dict[str, tuple[Any, Any]] = {
    "brief_age": (int, int | None),
    "profile": (Profile, Sketch),
    "people": (tuple[Person, ...], tuple[Participant, ...]),
    "periods": (tuple[Period, ...], tuple[BarePeriod, ...]),
    "world": (World, None),
}


class Life(Record):
    """One synthetic person's profile, people, periods and memories. It is frozen.

    An imported life has None for what its source lacked.
    """

    format_version: Literal[2]
    id: str
    synthetic: Literal[True]
    origin: Literal["forged", "imported"]
    brief: str
    brief_date: date
    brief_age: int | None
    as_of: date
    language: str
    profile: Profile | Sketch
    facts: tuple[Fact, ...]
    people: tuple[Person | Participant, ...]
    spans: tuple[Span, ...] = ()
    threads: tuple[Thread, ...] = ()
    secrets: tuple[Secret, ...] = ()
    milestones: tuple[Milestone, ...]
    periods: tuple[Period | BarePeriod, ...] = Field(min_length=1)
    memories: tuple[Memory, ...]
    details: tuple[Detail, ...] = ()
    world: World | None
    warnings: tuple[Finding, ...] = ()
    provenance: Provenance
    same_as: str | None = omitted_if_empty()
    copy_of: str | None = omitted_if_empty()
    card: dict[str, JsonValue] | None = omitted_if_empty()
    superseded: tuple[Superseded, ...] = omitted_if_empty(())
    confided: dict[str, tuple[Memory, ...]] = omitted_if_empty({})
    living: Living | None = omitted_if_empty()

    @model_validator(mode="before")
    @classmethod
    def _is_of_the_present_format(cls, data: Any) -> Any:
        return migrated(data)

    @field_validator(*_TYPES, mode="before")
    @classmethod
    def _suits_the_origin(cls, value: object, info: ValidationInfo) -> object:
        imported = info.data.get("origin") == "imported"
        return _adapter(str(info.field_name), imported).validate_python(value)

    @field_validator("world")
    @classmethod
    def _has_a_skeleton(cls, world: World | None) -> World | None:
        if world and not world.skeleton:
            raise ValueError("its skeleton is empty")
        return world

    @property
    def age(self) -> int | None:
        """The person's age on `as_of`, if their birth date is known."""
        return age_on(birth, self.as_of) if (birth := self.profile.birth_date) else None

    def __repr__(self) -> str:
        return f"<Life of {heading_of(self)}: {len(self.memories)} memories>"

    __str__ = __repr__

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a life file or `example:NAME`, or raise `MemoryForgeError` with the cause."""
        data = read_json(path)
        version = data.get("format_version") if isinstance(data, dict) else None
        if version is None:
            raise InputError(f"{path} is not a life file: it has no format_version.")
        refuse_newer(data, FORMAT_VERSION, path)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"{path} is not a valid life file. {explain(error)}.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the life to `path`. A failure leaves whatever was there before."""
        write_text(path, self.model_dump_json(indent=2) + "\n")

    def _repr_html_(self) -> str:
        from memoryforge_graph.biography.page import page_in_iframe

        return page_in_iframe(self)


def name_of(life: Life) -> str:
    """The person's name, for a reader."""
    return life.profile.name or "Someone unnamed"


def heading_of(life: Life) -> str:
    """The name and the age."""
    return name_of(life) if life.age is None else f"{name_of(life)}, {life.age}"


def cast_of(life: Life) -> list[Person]:
    """The people of whom more than an id is known."""
    return [person for person in life.people if isinstance(person, Person)]


def key_of(life: Life, record: Person | Milestone | Memory) -> str:
    """What every life calls this person or event: the life and the record that first had it."""
    known = life.same_as if record.id == PROTAGONIST else getattr(record, "same_as", None)
    return known or f"{life.copy_of or life.id}/{record.id}"


@cache
def _adapter(field: str, imported: bool) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[field][imported])
