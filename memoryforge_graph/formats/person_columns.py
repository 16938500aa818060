"""The columns that say something about a person, and the brief that one row of them makes."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import Any, get_args

from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.tables import Cells, column_key
from memoryforge_graph.life.inputs import MAX_RELATIVES, Brief
from memoryforge_graph.life.records import Education

# The columns that release 0.2.0 read. Its file names depend on these alone.
_FIRST_COLUMNS = {
    "name": ("name", "full name"),
    "first name": ("first name", "given name"),
    "last name": ("last name", "family name", "surname"),
    "age": ("age",),
    "birth_date": ("birth date", "birthdate", "date of birth", "dob"),
    "gender": ("sex", "gender"),
    "occupation": ("occupation", "job", "job title", "profession"),
    "education": ("education", "education level"),
    "marital": ("marital status", "marital"),
    "hometown": ("hometown", "home town", "birthplace"),
    "town": ("city", "town", "home", "location"),
    "state": ("state", "region"),
    "country": ("country",),
}


def _count_columns(*nouns: str) -> tuple[str, ...]:
    forms = ("{}", "number of {}", "no of {}", "num {}", "num{}", "n {}", "n{}", "{} count")
    return tuple(form.format(noun) for noun in nouns for form in forms)


_COLUMNS = _FIRST_COLUMNS | {
    "age": ("age", "age years", "age in years", "age group", "age band", "age range"),
    "birth_date": (*_FIRST_COLUMNS["birth_date"], "birth year", "birthyear", "year of birth"),
    "education": (*_FIRST_COLUMNS["education"], "highest education", "highest degree", "degree"),
    "state": ("state", "province", "region"),
    "children": (*_count_columns("children", "childs", "kids"), "child count"),
    "siblings": (*_count_columns("siblings", "sibs", "brothers and sisters"), "sibling count"),
}
KNOWN_COLUMNS = frozenset(column_key(name) for names in _COLUMNS.values() for name in names)
# "Na" and "Nan" are names, so NA and NaN are matched case-sensitively.
_MISSING_VALUE = re.compile(r"\W*|#?N/?A|n/a|NaN|nan|(?i:null|none|unknown|prefer not to say)")
# A survey's words for a question that was not answered. "None" is an answer.
_NO_ANSWER = re.compile(
    r"\W*|#?N/?A|n/a|NaN|nan|<NA>|(?:\.[a-z]: *)?(?i:null|unknown|missing|refused|skipped|no answer"
    r"|not applicable|inapplicable|iap|dk|(?:don.?t|do not) know|prefer not to (?:say|answer))"
)
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_NOUNS = {"female": "woman", "male": "man", "nonbinary": "nonbinary person", None: "person"}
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
    unfinished_secondary_school="9th_12th_no_diploma some_high_school "
    "less_than_high_school lt_high_school no_high_school",
    secondary_school="secondary high_school high_school_diploma high_school_graduate ged",
    vocational_training="vocational associate associates associate_degree associate_s_degree "
    "junior_college associate_junior_college",
    unfinished_university="some_college",
    bachelor="bachelors bachelor_s bachelor_s_degree bachelors_degree "
    "college_degree university college ba bs bsc",
    master="masters master_s master_s_degree masters_degree graduate_degree graduate ma ms msc mba",
    doctorate="phd ph_d",
)


def as_text(cell: object) -> str:
    """A cell's words, without stray whitespace or invisible characters."""
    if isinstance(cell, list):
        return ", ".join(filter(None, map(as_text, cell)))
    raw = "" if cell is None else unicodedata.normalize("NFC", str(cell))
    return " ".join(_INVISIBLE.sub("", raw).split())


def as_answer(cell: object) -> str:
    """A cell as a survey's answer: empty if none was given, and 3 for 3.0."""
    words = as_text(cell)
    return "" if _NO_ANSWER.fullmatch(words) else re.sub(r"^(-?\d+)[.,]00?$", r"\1", words)


class PersonCells(Cells):
    """One row's cells, read as statements about a person."""

    def text(self, *columns: str) -> str:
        """The first of these cells that says something. "None" says nothing."""
        return next((words for words in self._texts(columns) if not _is_missing(words)), "")

    def answer(self, *columns: str) -> str:
        """The first of these cells that holds an answer."""
        return next(filter(None, map(as_answer, self._texts(columns))), "")

    def carry(self, *columns: str) -> None:
        """Count these cells as unused after all."""
        self._used.difference_update(map(column_key, columns))

    def _texts(self, columns: Sequence[str]) -> Iterator[str]:
        for column in map(column_key, columns):
            if column in self.all and not isinstance(self.all[column], list | dict | bool):
                yield as_text(self.get(column))


def _is_missing(words: str) -> bool:
    return bool(_MISSING_VALUE.fullmatch(words))


def brief_of_row(cells: PersonCells, text: str | None, described: Mapping[str, str]) -> Brief:
    """The row's brief. Without a `text`, its fields are put into words.

    `described` gives the label of each further column that the brief must state.
    """
    # A panel's "location" is as often "Urban" or "North", so there the model reads it.
    towns = _COLUMNS["town"] if text else ("city", "town")
    fields, unpinned = _plain_fields(cells, _COLUMNS | {"town": towns}), dict[str, str]()
    if not text:
        unpinned = {name: as_answer(cells.text(name)) for name in ("home", "location")}
        for name, words in (fields | unpinned).items():
            _refuse_a_code(name, words)
    for field, parse in _PARSERS.items():
        columns = _COLUMNS[field]
        read = cells.answer if field in ("children", "siblings") else cells.text
        words = as_answer(read(*columns))
        try:
            fields[field] = parse(words) if words else None
        except InputError:
            # Beside a brief, a fault in a column that is plainly ours is likelier a slip.
            if text and cells.text(*_FIRST_COLUMNS.get(field, ())):
                raise
            if _can_be_described(field, words):
                unpinned[columns[0].replace("sex", "gender")] = words
            elif text:
                cells.carry(*columns)
            else:
                raise
    fields = {name: value for name, value in fields.items() if value not in (None, "")}
    area = ""
    if not cells.text(*towns):
        area = _area(cells)
        fields.pop("home", None)
    # In the order asked for, so that moving a column makes no new life.
    unused = cells.unused_columns()
    for column in (column for column in described if column in unused):
        unpinned[described[column]] = as_answer(cells.get(column))
    sentences = [] if text else _in_words(fields)
    sentences += [f"Lives in {area}"] if area else []
    sentences += [f"{k[:1].upper()}{k[1:]}: {words}" for k, words in unpinned.items() if words]
    if not (text or fields or sentences[1:]):
        raise InputError(
            "It says nothing about the person. If another column does, name it with --column "
            "or --describe."
        )
    more = " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences)
    return Brief("\n".join(filter(None, [text, more])), **fields)


def first_brief_of_row(cells: PersonCells, text: str) -> Brief:
    """The row's brief as release 0.2.0 read it, from which that release named its file."""
    fields = _plain_fields(cells, _FIRST_COLUMNS)
    for field, parse in _PARSERS.items():
        if words := cells.text(*_FIRST_COLUMNS.get(field, ())):
            fields[field] = parse(words)
    return Brief(text, **{name: value for name, value in fields.items() if value != ""})


def _plain_fields(cells: PersonCells, columns: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    def text(field: str) -> str:
        return cells.text(*columns[field])

    names, job = f"{text('first name')} {text('last name')}", text("occupation")
    home = (text("town"), text("state"), text("country"))
    return {
        "name": text("name") or names.strip(),
        "occupation": "" if column_key(job) in _NO_JOB else job.replace("_", " "),
        "hometown": text("hometown"),
        "home": ", ".join(dict.fromkeys(filter(None, home))),
    }


def _area(cells: PersonCells) -> str:
    """Where someone lives whose town is not given. The model then chooses a town in it."""
    state, country = (as_answer(cells.text(*_COLUMNS[field])) for field in ("state", "country"))
    _refuse_a_code("region", state)
    _refuse_a_code("country", country)
    if state and not cells.text("state", "province") and "region" not in state.casefold():
        state = f"the {state.removeprefix('the ').removeprefix('The ')} region"
    return ", ".join(dict.fromkeys(filter(None, [state, country])))


def _refuse_a_code(column: str, words: str) -> None:
    if words and not any(map(str.isalpha, words)):
        raise InputError(f"Its {column} is the code {words[:40]!r}. Write it in words.{_RENAME}")


def _can_be_described(field: str, words: str) -> bool:
    """Whether a model can read a value that fits no field, as it can "30-39" but not a code."""
    if field == "birth_date":
        return False
    is_a_band = re.fullmatch(r"\d+ ?[-\u2013] ?\d+|[<>\u2264\u2265]=? ?\d+|\d+ ?\+", words)
    has_words = any(map(str.isalpha, words)) and (field != "age" or any(map(str.isdigit, words)))
    return bool(is_a_band or has_words)


def _in_words(fields: Mapping[str, Any]) -> list[str]:
    noun = _NOUNS[fields.get("gender")]
    if (age := fields.get("age")) is not None and age < 18:
        noun = {"woman": "girl", "man": "boy"}.get(noun, noun.replace("person", "child"))
    person = [f"A {noun}" + (f" of {age}" if age else "")]
    person += [fields["marital"].replace("single", "never married")] if "marital" in fields else []
    relatives = [
        f"{fields[field] or 'no'} {one if fields[field] == 1 else field}"
        for field, one in (("children", "child"), ("siblings", "sibling"))
        if field in fields
    ]
    person += [f"with {' and '.join(relatives)}"] if relatives else []
    forms = {
        "name": "Name: {}",
        "birth_date": "Born: {}",
        "occupation": "Occupation: {}",
        "education": "Education: {}",
        "hometown": "From {}",
        "home": "Lives in {}",
    }
    return [
        ", ".join(person),
        *(form.format(fields[f]) for f, form in forms.items() if f in fields),
    ]


def _parse_choice(synonyms: Mapping[str, str], column: str, words: str) -> str:
    if column_key(words) not in synonyms:
        known = ", ".join(dict.fromkeys(synonyms.values()))
        raise InputError(f"Its {column} is {words[:40]!r}. Write one of: {known}.{_RENAME}")
    return synonyms[column_key(words)]


def _parse_count(column: str, words: str) -> int:
    """A top band, such as "8 or more", counts as its lowest number."""
    number = re.sub(r" ?(\+|or more)$", "", words.casefold().removeprefix("'"))
    if number in ("none", "no", f"no {column}"):
        return 0
    if number in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(number)
    if re.fullmatch(r"\d\d?", number) and int(number) <= MAX_RELATIVES:
        return int(number)
    raise InputError(
        f"Its count of {column} is {words[:40]!r}. Write a whole number up to {MAX_RELATIVES}, "
        f"or nothing if it is unknown.{_RENAME}"
    )


def _parse_age(words: str) -> int:
    if match := re.fullmatch(r"'?\+?(\d{1,4})(?:[.,]0{1,2})?(?: ?years?(?: old)?)?", words):
        return int(match[1])
    if re.fullmatch(r"\d[.,]\d+[eE]\+0?[012]", words):  # A spreadsheet's scientific format.
        return _parse_age(f"{float(words.replace(',', '.')):g}")
    raise InputError(f"Its age is {words[:40]!r}. Write a whole number of years, such as 35.")


def _parse_birth_date(words: str) -> date | str:
    if re.fullmatch(r"(1\d|20)\d\d", words):
        return words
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


_RENAME = " Or rename the column to keep it out of the brief."
_PARSERS: dict[str, Callable[[str], object]] = {
    "age": _parse_age,
    "birth_date": _parse_birth_date,
    "gender": partial(_parse_choice, _GENDERS, "sex"),
    "education": partial(_parse_choice, _EDUCATION, "education"),
    "marital": partial(_parse_choice, _MARITAL, "marital status"),
    "children": partial(_parse_count, "children"),
    "siblings": partial(_parse_count, "siblings"),
}
