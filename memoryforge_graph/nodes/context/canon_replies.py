"""What the model replies when it reads the brief's people, places and events."""

from datetime import date
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from memoryforge_graph.life.records import Marital
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import TEXT, Schema, matching, number, one_of, several
from memoryforge_graph.models.window import Window
from memoryforge_graph.planning.canon.records import SpanKind
from memoryforge_graph.planning.canon.times import (
    NOW,
    PAST,
    TIME_PATTERN,
    days_in,
    pattern_of_times_in,
)

# What the model writes in a field that the brief says nothing about.
UNKNOWN = "unknown"
_UNDATED_TIMES = {"alive": NOW, "dead": PAST, NOW: NOW, PAST: PAST, UNKNOWN: None}


def time_schema(words: str, window: Window, *others: str) -> Schema:
    """A time, or one of `others`. A small model invents numbers, so it gets those in `words`."""
    times = pattern_of_times_in(words) if window.is_small else TIME_PATTERN
    return matching("|".join([*others, UNKNOWN, times]))


def _valid_time(time: str) -> str | None:
    """The time that the model read, or None if it is unknown or not a real date."""
    if time in _UNDATED_TIMES:
        return _UNDATED_TIMES[time]
    try:
        days_in(time, date(2000, 1, 1))
    except (ValueError, OverflowError):
        return None
    return time


_UNKNOWN_IS_NONE = BeforeValidator(lambda text: None if text == UNKNOWN else text)
_Text = Annotated[str | None, TEXT, _UNKNOWN_IS_NONE]
_Time = Annotated[str | None, BeforeValidator(_valid_time)]


class PersonReading(Reply):
    """One or more people of the same relation. `since` and `until` date the relationship."""

    words: str = ""
    relation: str
    how_many: Annotated[int, number(1, 20)]
    names: Annotated[list[str], several(TEXT, 0, 12)]
    born: _Time
    died: _Time
    since: _Time
    until: _Time
    same_home: bool
    job: _Text = None
    lives_in: _Text = None
    child_of: _Text = None


class PeopleReply(Reply):
    """The people in one part of the brief, and the family that it rules out."""

    only_child: bool
    childless: bool
    marital_status: Annotated[
        Marital | None, one_of([UNKNOWN, *get_args(Marital)]), _UNKNOWN_IS_NONE
    ]
    people: list[PersonReading]


class SpanReading(Reply):
    """A home, job, school, time in custody or condition. `at` is the institution."""

    words: str = ""
    kind: SpanKind
    what: _Text
    since: _Time
    until: _Time
    at: _Text = None


class PlacesReply(Reply):
    """The spans in one part of the brief."""

    spans: list[SpanReading]


class EventOrSecretReading(Reply):
    """An event is asked for `when` and `present`, and a secret for the other two fields."""

    when: _Time = None
    present: tuple[str, ...] = Field(default=(), alias="with")
    known_by: tuple[str, ...] = ()
    revealed_when: _Text = None
