"""A whole life, and its file."""

import os
from datetime import date
from typing import Final, Literal, Self

from pydantic import Field, ValidationError, field_validator

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.files import read_json, write_text
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import (
    Fact,
    Finding,
    Memory,
    Milestone,
    Period,
    Person,
    Profile,
    Provenance,
    Record,
    World,
)

FORMAT_VERSION: Final = 1


class Life(Record):
    """One synthetic person's profile, people, periods and memories. It is frozen."""

    format_version: Literal[1]
    id: str
    synthetic: Literal[True]
    origin: Literal["forged", "imported"]
    brief: str
    brief_date: date
    brief_age: int
    as_of: date
    language: str
    profile: Profile
    facts: tuple[Fact, ...]
    people: tuple[Person, ...]
    milestones: tuple[Milestone, ...]
    periods: tuple[Period, ...] = Field(min_length=1)
    memories: tuple[Memory, ...]
    world: World
    warnings: tuple[Finding, ...] = ()
    provenance: Provenance

    @field_validator("world")
    @classmethod
    def _has_a_skeleton(cls, world: World) -> World:
        if not world.skeleton:
            raise ValueError("its skeleton is empty")
        return world

    @property
    def age(self) -> int:
        """The person's age on `as_of`."""
        return age_on(self.profile.birth_date, self.as_of)

    def __repr__(self) -> str:
        return f"<Life of {self.profile.name}, {self.age}: {len(self.memories)} memories>"

    __str__ = __repr__

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a life file, or raise `MemoryForgeError` with the place and cause of the fault."""
        data = read_json(path)
        version = data.get("format_version") if isinstance(data, dict) else None
        if version is None:
            raise InputError(f"{path} is not a life file: it has no format_version.")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade memoryforge-graph."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"{path} is not a valid life file. {explain(error)}.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the life to `path`. A failure leaves whatever was there before."""
        write_text(path, self.model_dump_json(indent=2) + "\n")

    def _repr_html_(self) -> str:
        from memoryforge_graph.biography.page import framed

        return framed(self)
