"""What a user hands to `forge`: the brief and the options."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from memoryforge_graph.dates.partial import as_partial_date, days_of
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.brief_records import (
    BriefEvent,
    BriefJob,
    BriefPerson,
    BriefPlace,
    BriefSecret,
)
from memoryforge_graph.life.records import Education, Gender, Marital, Record, omitted_if_empty
from memoryforge_graph.text.english.sexual_content import is_sexual

MAX_BRIEF_LENGTH = 20_000
MAX_RECORDS = 100
MAX_RELATIVES = 60
_RECORD_LISTS = ("people", "places", "jobs", "events", "secrets")
Detail = Literal["quick", "standard", "rich"]
Without = Literal["social context", "milestones"]


def explain(error: ValidationError) -> str:
    """The first few faults of a pydantic error, each with its place."""
    faults = [
        f"{'.'.join(map(str, fault['loc'])) or 'the top level'}: {fault['msg']}"
        for fault in error.errors()
    ]
    more = [f"and {len(faults) - 3} more"] if len(faults) > 3 else []
    return "; ".join(faults[:3] + more)


def refuse_unknown(keywords: Iterable[str], known: type) -> None:
    """Raise for a keyword that the TypedDict `known` lacks, as a plain signature would."""
    if unknown := set(keywords) - known.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")


class _Input(Record):
    model_config = ConfigDict(str_min_length=1)

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(f"Wrong {type(self).__name__.lower()}. {explain(error)}.") from None


class Brief(_Input):
    """A description of a person, and any fields and records that must come out exactly as given.

    Records are dicts. Their dates, and `birth_date`, are a year, a month or a day. `children` and
    `siblings` are counts, which include any who are listed or described.
    """

    text: str
    name: str | None = Field(default=None, max_length=100, pattern=r"\S")
    age: int | None = None
    birth_date: date | str | None = None
    gender: Gender | None = None
    occupation: str | None = Field(default=None, max_length=200, pattern=r"\S")
    education: Education | None = None
    hometown: str | None = Field(default=None, max_length=200, pattern=r"\S")
    home: str | None = Field(default=None, max_length=200, pattern=r"\S")
    marital: Marital | None = None
    children: int | None = Field(default=None, ge=0, le=MAX_RELATIVES)
    siblings: int | None = Field(default=None, ge=0, le=MAX_RELATIVES)
    # None rather than empty, since a batch names its files by the fields that are set.
    people: tuple[BriefPerson, ...] | None = Field(default=None, max_length=MAX_RECORDS)
    places: tuple[BriefPlace, ...] | None = Field(default=None, max_length=MAX_RECORDS)
    jobs: tuple[BriefJob, ...] | None = Field(default=None, max_length=MAX_RECORDS)
    events: tuple[BriefEvent, ...] | None = Field(default=None, max_length=MAX_RECORDS)
    secrets: tuple[BriefSecret, ...] | None = Field(default=None, max_length=MAX_RECORDS)

    def __init__(self, text: str = "", **fields: Any) -> None:
        if any(fields.get(name) for name in (*_RECORD_LISTS, "occupation")) and not text:
            text = fields.get("name") or "A person"
        super().__init__(text=text, **fields)

    @field_validator("birth_date", mode="before")
    @classmethod
    def _is_a_year_month_or_day(cls, when: object) -> object:
        if when is None:
            return None
        with suppress(ValueError):
            first, last = days_of(when)
            return first if first == last else as_partial_date(when)
        return TypeAdapter(date).validate_python(when)

    @field_validator("text", mode="before")
    @classmethod
    def _describes_someone(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        if len(text) > MAX_BRIEF_LENGTH:
            raise InputError(
                f"The brief has {len(text):,} characters. Shorten it to {MAX_BRIEF_LENGTH:,}."
            )
        if not any(character.isalnum() for character in text):
            raise InputError('The brief is empty. Try "a 35-year-old scientist in New York".')
        if any(unicodedata.category(character) == "Cs" for character in text):
            raise InputError("The brief holds bytes that are not UTF-8 text. Retype it.")
        return text


class Size(NamedTuple):
    """How much a level of detail writes for someone of 35.

    A small window gets half of the `events`. `subjects` counts those that every life has.
    """

    periods: int
    habits: int
    episodes: int
    turns: int
    elders: int
    acquaintances: int
    occasions: int
    threads: int
    turning_points: int
    events: int
    subjects: int
    era_years: int
    job_years: int


_SIZES = {
    "quick": Size(3, 4, 1, 6, 1, 2, 0, 3, 3, 12, 2, 40, 25),
    "standard": Size(8, 18, 3, 10, 3, 6, 4, 4, 8, 36, 14, 18, 14),
    "rich": Size(10, 30, 6, 14, 5, 9, 10, 6, 18, 64, 14, 6, 8),
}


class Options(_Input):
    """How to forge a life.

    `language` defaults to the brief's, `seed` to a random one, and `as_of` to the brief's era
    or else today. Episodes fall within the last `episode_years` years. `without` leaves out a
    part of the method, for the paper's ablations. `tone`, such as "comic" or "grim", steers what
    happens; by default it is true to life.
    """

    detail: Detail = "standard"
    language: str | None = Field(default=None, max_length=40, pattern=r"\S")
    seed: int | None = None
    as_of: date | None = None
    episode_years: int = Field(default=5, ge=1)
    without: Without | None = omitted_if_empty()
    tone: Annotated[str, Field(max_length=200, pattern=r"\S")] | None = omitted_if_empty()

    @field_validator("tone")
    @classmethod
    def _suits_a_childhood(cls, tone: str | None) -> str | None:
        if is_sexual(tone or ""):
            raise InputError("The tone cannot be sexual, since it steers the childhood too.")
        return tone


def size_of(options: Options) -> Size:
    """The amounts that `options.detail` stands for."""
    return _SIZES[options.detail]


def as_brief(brief: str | Brief | dict[str, Any]) -> Brief:
    """A `Brief` from its text, its fields or itself."""
    if isinstance(brief, dict):
        return Brief(**{"text": "", **brief})
    return brief if isinstance(brief, Brief) else Brief(brief)
