"""Turn the rows of a file into briefs, with fields such as age from the other columns."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.tables import column_key, read_rows
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Education

BRIEF_COLUMNS = ("brief", "persona", "description")
# "Na" and "Nan" are names, so NA and NaN are matched case-sensitively.
_MISSING_VALUE = re.compile(r"\W*|#?N/?A|n/a|NaN|nan|(?i:null|none|unknown|prefer not to say)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_cached_column_key = cache(column_key)
_NO_JOB = ("no_occupation", "not_in_workforce")


def _synonyms(**words: str) -> dict[str, str]:
    """Map each keyword, and each of its space-separated synonyms, to the keyword."""
    return {
        word: meaning.replace("_", " ")
        for meaning, others in words.items()
        for word in (meaning, *others.split())
    }


_GENDERS = _synonyms(female="f w woman girl", male="m man boy", nonbinary="non_binary nb x other")
_MARITAL = _synonyms(
    single="never_married unmarried in_a_relationship engaged",
    married="married_present",
    divorced="separated",
    widowed="widow widower",
)
_EDUCATION = {column_key(level): level for level in get_args(Education)} | _synonyms(
    primary_school="primary less_than_9th",
    unfinished_secondary_school="9th_12th_no_diploma some_high_school",
    secondary_school="secondary high_school high_school_diploma high_school_graduate ged",
    vocational_training="vocational associate associates associate_degree associate_s_degree",
    unfinished_university="some_college",
    bachelor="bachelors bachelor_s bachelor_s_degree bachelors_degree "
    "college_degree university college ba bs bsc",
    master="masters master_s master_s_degree masters_degree graduate_degree graduate ma ms msc mba",
    doctorate="phd ph_d",
)


class BriefRow(NamedTuple):
    """A row's position, such as "row 3", and either its brief or an error message."""

    place: str
    brief: Brief | None
    fault: str | None = None


def read_briefs(path: Path, column: str | None = None) -> Iterator[BriefRow]:
    """Yield each row. An unreadable file raises, but a bad row only has its `fault` set."""
    columns, ignored = [column] if column else BRIEF_COLUMNS, dict[str, None]()
    for place, found, fault in read_rows(path, columns):
        try:
            brief = None if fault else _brief_from_cells(cells := _Cells(found), *columns)
        except InputError as error:
            brief, fault = None, str(error)
        if brief:
            ignored |= dict.fromkeys(cells.unused_columns())
        yield BriefRow(place, brief, fault)
    if ignored:
        logging.getLogger("memoryforge_graph").warning(
            "These columns of %s are ignored: %s.", path, ", ".join(list(ignored)[:30])
        )


class _Cells:
    """One row's cells. It records which columns were used."""

    def __init__(self, cells: Mapping[str, object]) -> None:
        self._cells, self._used = cells, {""}

    def unused_columns(self) -> list[str]:
        return [name for name in self._cells if name not in self._used]

    def text(self, *columns: str) -> str:
        """The first non-empty cell among these columns, with its whitespace normalized."""
        for column in map(_cached_column_key, columns):
            if isinstance(value := self._cells.get(column), list | dict | bool):
                continue
            self._used.add(column)
            raw = "" if value is None else unicodedata.normalize("NFC", str(value))
            if not _MISSING_VALUE.fullmatch(words := " ".join(_INVISIBLE.sub("", raw).split())):
                return words
        return ""

    def choice(self, synonyms: Mapping[str, str], *columns: str) -> str | None:
        if (words := self.text(*columns)) and column_key(words) not in synonyms:
            known = ", ".join(dict.fromkeys(synonyms.values()))
            raise InputError(
                f"Its {columns[0]} is {words[:40]!r}. Write one of: {known}. "
                "Or rename the column to have it ignored."
            )
        return synonyms.get(column_key(words))


def _brief_from_cells(cells: _Cells, *columns: str) -> Brief:
    if not (text := cells.text(*columns)):
        raise InputError(f"It has no text under {' or '.join(columns)}.")
    names = (
        cells.text("first name", "given name"),
        cells.text("last name", "family name", "surname"),
    )
    job = cells.text("occupation", "job", "job title", "profession")
    town = cells.text("city", "town", "home", "location")
    home = [town, cells.text("state", "region"), cells.text("country")]
    fields = {
        "name": cells.text("name", "full name") or " ".join(names).strip(),
        "age": _parse_age(cells.text("age")),
        "birth_date": _parse_birth_date(
            cells.text("birth date", "birthdate", "date of birth", "dob")
        ),
        "gender": cells.choice(_GENDERS, "sex", "gender"),
        "occupation": "" if column_key(job) in _NO_JOB else job.replace("_", " "),
        "education": cells.choice(_EDUCATION, "education", "education level"),
        "marital": cells.choice(_MARITAL, "marital status", "marital"),
        "hometown": cells.text("hometown", "home town", "birthplace"),
        "home": ", ".join(dict.fromkeys(filter(None, home))),
    }
    return Brief(text, **{name: value for name, value in fields.items() if value != ""})


def _parse_age(words: str) -> int | None:
    if match := re.fullmatch(r"'?\+?(\d{1,4})(?:[.,]0{1,2})?(?: ?years?(?: old)?)?", words):
        return int(match[1])
    if re.fullmatch(r"\d[.,]\d+[eE]\+0?[012]", words):  # A spreadsheet's scientific format.
        return _parse_age(f"{float(words.replace(',', '.')):g}")
    if words:
        raise InputError(f"Its age is {words[:40]!r}. Write a whole number of years, such as 35.")
    return None


def _parse_birth_date(words: str) -> date | None:
    with suppress(ValueError):
        first, last = days_of(words)
        if first == last:
            return first
    if words:
        raise InputError(
            f"Its birth date is {words[:40]!r}. Write the year first, as in 1991-03-02, "
            "so that day and month cannot be confused."
        )
    return None
