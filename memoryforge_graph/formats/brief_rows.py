"""Turn the rows of a file into briefs, with fields such as age from the other columns."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, get_args

from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.cards.reading import is_card, is_character, parse_card
from memoryforge_graph.formats.tables import Cells, Row, column_key, read_rows, warn_of_ignored
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Education
from memoryforge_graph.text.words import UNSPACED

BRIEF_COLUMNS = ("brief", "persona", "input persona", "description")
_SAMPLE_ROWS = 200
# Words, as against an id, a code or a timestamp.
_PROSE = re.compile(rf"[^\W\d]{{2}}[,.]? [^\W\d]|\b[Aa] [^\W\d]|[{UNSPACED}]{{4}}")
# "Na" and "Nan" are names, so NA and NaN are matched case-sensitively.
_MISSING_VALUE = re.compile(r"\W*|#?N/?A|n/a|NaN|nan|(?i:null|none|unknown|prefer not to say)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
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
    rows = read_rows(path, columns)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not column:
        _refuse_a_column_of_labels(path, sample)
    for place, found, fault in chain(sample, rows):
        brief = None
        try:
            if not column and _is_a_character(found):
                brief = parse_card(found, "It").brief()
            elif not fault:
                brief = _brief_from_cells(cells := _Cells(found), *columns)
                ignored |= dict.fromkeys(cells.unused_columns())
        except InputError as error:
            fault = str(error)
        yield BriefRow(place, brief, fault)
    warn_of_ignored(path, ignored)


def _is_a_character(cells: Mapping[str, object]) -> bool:
    """A card or an agent, as against a row that has a text in one of our columns."""
    has_text = any(isinstance(cells.get(column_key(name)), str) for name in BRIEF_COLUMNS)
    return not has_text and is_character(cells) and ("spec" in cells or not is_card(cells))


def _refuse_a_column_of_labels(path: Path, sample: list[Row]) -> None:
    """Raise if the briefs would repeat a few labels while an ignored column has a text a row."""
    briefs, others, used = list[str](), dict[str, set[str]](), ""
    for row in sample:
        with suppress(InputError):
            briefs.append(_brief_from_cells(cells := _Cells(row.cells), *BRIEF_COLUMNS).text)
            used = next(name for name in BRIEF_COLUMNS if cells.text(name))
            for name in cells.unused_columns():
                text = row.cells[name]
                if isinstance(text, str) and _PROSE.search(text):
                    others.setdefault(name, set()).add(text)
    # A column named "brief" is meant as one, and beside a persona only a description competes.
    rivals = [
        name
        for name, texts in others.items()
        if len(texts) >= 2 * len(set(briefs)) and (used == "description" or name == "description")
    ]
    if rivals and used != "brief":
        raise InputError(
            f"In {path}, {used} repeats labels such as {briefs[0][:40]!r}, while "
            f"{' and '.join(rivals)} differs from row to row. Name the column that describes "
            f"each person with --column, as in --column {rivals[0]}."
        )


class _Cells(Cells):
    def text(self, *columns: str) -> str:
        """The first non-empty cell among these columns, with its whitespace normalized."""
        for column in map(column_key, columns):
            if isinstance(self.all.get(column), list | dict | bool):
                continue
            value = self.get(column)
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
    if not words:
        return None
    with suppress(ValueError):
        first, last = days_of(words)
        if first == last:
            return first
    # A month's name leaves no doubt.
    for layout in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"\W+", " ", words), layout).date()
    raise InputError(
        f"Its birth date is {words[:40]!r}. Write the year first, as in 1991-03-02, "
        "so that day and month cannot be confused."
    )
