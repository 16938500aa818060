"""What a simulated user wants, and what they know."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError, field_validator

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.person_columns import as_answer
from memoryforge_graph.formats.tables import Cells, read_rows, warn_of_ignored
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import Record, omitted_if_empty

_PRIVATE = "private_"
_CRITERIA_COLUMN = re.compile(r"criteri(a|on)_?\d*")
_Criterion = Annotated[str, Field(min_length=1, max_length=2000)]


class Goal(Record):
    """`details` come out bit by bit. A `private` one comes out only when it is asked for.

    The user is in a `mood`, and never sees the `criteria` by which the assistant is judged.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    goal: str = Field(min_length=1, max_length=2000)
    details: tuple[str, ...] = Field(default=(), max_length=50)
    private: dict[str, str] = Field(default_factory=dict, max_length=20)
    criteria: Annotated[tuple[_Criterion, ...], Field(max_length=50)] = omitted_if_empty(())
    mood: Annotated[str, Field(max_length=500)] = omitted_if_empty("")

    @field_validator("details", "criteria", mode="before")
    @classmethod
    def _one_a_line(cls, value: object) -> object:
        if isinstance(value, str):
            return [line for line in value.splitlines() if line.strip()]
        return value

    @field_validator("criteria")
    @classmethod
    def _without_repeats(cls, criteria: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(criteria))


def as_goal(goal: str | Mapping[str, Any] | Goal) -> Goal:
    """A goal from its text or its fields."""
    try:
        return Goal.model_validate({"goal": goal} if isinstance(goal, str) else goal)
    except ValidationError as error:
        raise InputError(f"Wrong goal. {explain(error)}.") from None


def read_goals(path: Path) -> list[Goal]:
    """The goals in a file. In a table, a column such as "private order number" is one detail."""
    goals, ignored = [], dict[str, None]()
    for place, found, fault, _ in read_rows(path, ["goal"]):
        try:
            if fault:
                raise InputError(fault)
            goals.append(_goal_from(cells := Cells(found)))
        except InputError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        ignored |= dict.fromkeys(cells.unused_columns())
    if not goals:
        raise InputError(f"{path} has no goals.")
    advice = 'For the user to know one, put "private" before its name, or move it into details.'
    warn_of_ignored(path, ignored, advice)
    return goals


def _goal_from(cells: Cells) -> Goal:
    private = cells.get("private") or {}
    if isinstance(private, dict):
        private |= {
            name.removeprefix(_PRIVATE).replace("_", " "): cell
            for name in cells.all
            if name.startswith(_PRIVATE) and (cell := cells.get(name)) not in (None, "")
        }
    given = {name: cell for name in ("details", "mood") if (cell := cells.get(name))}
    criteria = list[object]()
    for cell in map(cells.get, filter(_CRITERIA_COLUMN.fullmatch, cells.all)):
        lines = cell.splitlines() if isinstance(cell, str) else cell
        criteria += lines if isinstance(lines, list) else [lines]
    given["criteria"] = [*filter(as_answer, criteria)]
    return as_goal({"goal": cells.get("goal"), "private": private} | given)
