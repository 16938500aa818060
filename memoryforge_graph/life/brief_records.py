"""The records of a structured brief. Their dates are a year, a month or a day."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from memoryforge_graph.dates.partial import as_partial_date
from memoryforge_graph.life.records import Gender, Record


def _unless_ongoing(when: object) -> object:
    return None if str(when).strip().lower() in ("now", "present", "today") else when


def _listed(names: object) -> object:
    return [name for name in names.split(",") if name.strip()] if isinstance(names, str) else names


PartialDate = Annotated[str, BeforeValidator(as_partial_date)]
End = Annotated[PartialDate | None, BeforeValidator(_unless_ongoing)]
Words = Annotated[str, Field(max_length=200)]
Names = Annotated[tuple[Words, ...], BeforeValidator(_listed), Field(max_length=20)]
Sentences = Annotated[str, Field(max_length=1000)]


class _BriefRecord(Record):
    model_config = ConfigDict(str_min_length=1, str_strip_whitespace=True)


class BriefPerson(_BriefRecord):
    """Someone in the life. For a spouse, `start` is the wedding and `end` the divorce."""

    name: Words | None = None
    relation: Words
    gender: Gender | None = None
    birth_date: PartialDate | None = None
    death_date: PartialDate | None = None
    start: PartialDate | None = None
    end: End = None
    occupation: Words | None = None
    home: Words | None = None


class BriefPlace(_BriefRecord):
    """Somewhere that the person has lived."""

    place: Words
    start: PartialDate | None = None
    end: End = None


class BriefJob(_BriefRecord):
    """Work that the person has done."""

    job: Words
    employer: Words | None = None
    start: PartialDate | None = None
    end: End = None


class _Told(_BriefRecord):
    @model_validator(mode="before")
    @classmethod
    def _from_words_alone(cls, given: object) -> object:
        return {"what": given} if isinstance(given, str) else given


class BriefEvent(_Told):
    """Something that happened on one day. `people` are the names of those who were there."""

    what: Sentences
    date: PartialDate | None = None
    importance: int | None = Field(default=None, ge=1, le=10)
    people: Names = ()


class BriefSecret(_Told):
    """Something that the person hides, and the names of those who know it."""

    what: Sentences
    known_by: Names = ()
    revealed_when: Sentences | None = None
