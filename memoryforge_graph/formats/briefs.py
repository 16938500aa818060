"""Turn the rows of a file into briefs, with the fields that their other columns pin."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple, get_args

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.tables import column_key, read_rows
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Education

COLUMNS = ("brief", "persona", "description")
_BLANKS = ("", "na", "n_a", "nan", "null", "none", "unknown")
_NO_JOB = ("no_occupation", "not_in_workforce")


def _meanings(**words: str) -> dict[str, str]:
    return {
        word: meaning.replace("_", " ")
        for meaning, others in words.items()
        for word in (meaning, *others.split())
    }


_GENDERS = _meanings(female="f w woman girl", male="m man boy", nonbinary="non_binary nb x other")
_MARITAL = _meanings(
    single="never_married unmarried", married="married_present", divorced="separated", widowed=""
)
_EDUCATION = {column_key(level): level for level in get_args(Education)} | _meanings(
    primary_school="primary less_than_9th",
    unfinished_secondary_school="9th_12th_no_diploma some_high_school",
    secondary_school="secondary high_school",
    vocational_training="vocational associate associates",
    unfinished_university="some_college",
    bachelor="bachelors bachelor_s bachelor_s_degree university college ba bsc",
    master="masters master_s master_s_degree graduate ma msc mba",
    doctorate="phd ph_d",
)


class BriefRow(NamedTuple):
    """Where a row is, and its brief or else why it has none."""

    place: str
    brief: Brief | None
    fault: str | None = None


def read_briefs(path: Path, column: str | None = None) -> Iterator[BriefRow]:
    """Each row of a file. A fault of the whole file raises; a row's own does not."""
    columns = [column] if column else COLUMNS
    for place, cells, fault in read_rows(path, columns):
        try:
            yield BriefRow(place, None if fault else _brief(_Cells(cells), *columns), fault)
        except InputError as error:
            yield BriefRow(place, None, str(error))


class _Cells:
    def __init__(self, cells: Mapping[str, object]) -> None:
        self._cells = cells

    def text(self, *columns: str) -> str:
        """The first of these cells that says anything, tidied."""
        for column in columns:
            value = self._cells.get(column_key(column))
            if isinstance(value, list | dict | bool):
                raise InputError(f"Its {column} must be a text or a number.")
            words = "" if value is None else unicodedata.normalize("NFC", str(value))
            if column_key(words) not in _BLANKS:
                return " ".join(words.replace("\u200b", "").split())
        return ""

    def meaning(self, meanings: Mapping[str, str], *columns: str) -> str | None:
        if (words := self.text(*columns)) and column_key(words) not in meanings:
            known = ", ".join(dict.fromkeys(meanings.values()))
            raise InputError(f"Its {columns[0]} is {words[:40]!r}. Write one of: {known}.")
        return meanings.get(column_key(words))


def _brief(cells: _Cells, *columns: str) -> Brief:
    if not (text := cells.text(*columns)):
        raise InputError(f"It has no text under {' or '.join(columns)}.")
    names = (
        cells.text("first name", "given name"),
        cells.text("last name", "family name", "surname"),
    )
    job = cells.text("occupation", "job", "profession")
    town = cells.text("city", "town", "home", "location")
    home = [town, cells.text("state", "region"), cells.text("country")]
    fields = {
        "name": cells.text("name", "full name") or " ".join(names).strip(),
        "age": _age(cells.text("age")),
        "birth_date": _date(cells.text("birth date", "birthdate", "date of birth", "dob")),
        "gender": cells.meaning(_GENDERS, "sex", "gender"),
        "occupation": "" if column_key(job) in _NO_JOB else job.replace("_", " "),
        "education": cells.meaning(_EDUCATION, "education", "education level"),
        "marital": cells.meaning(_MARITAL, "marital status", "marital"),
        "hometown": cells.text("hometown", "home town", "birthplace"),
        "home": ", ".join(dict.fromkeys(filter(None, home))),
    }
    return Brief(text, **{name: value for name, value in fields.items() if value != ""})


def _age(words: str) -> int | None:
    if match := re.fullmatch(r"'?\+?(\d{1,4})(?:[.,]0{1,2})?(?: ?years?(?: old)?)?", words):
        return int(match[1])
    if words:
        raise InputError(f"Its age is {words[:40]!r}. Write a whole number of years, such as 35.")
    return None


def _date(words: str) -> date | None:
    if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T][\d:.]+Z?)?", words):
        with suppress(ValueError):
            return date(*map(int, match.groups()))
    if words:
        raise InputError(
            f"Its birth date is {words[:40]!r}. Write the year first, as in 1991-03-02, "
            "so that day and month cannot be confused."
        )
    return None
