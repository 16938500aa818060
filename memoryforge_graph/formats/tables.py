"""Read the rows of a text, JSON Lines, JSON, CSV or .xlsx file, and find a table's header."""

import csv
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json, read_text
from memoryforge_graph.formats.cards.reading import is_character
from memoryforge_graph.formats.workbook import BadCell, Sheet, read_sheets

MAX_MEGABYTES = 1000
_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_SUMMARY_LABELS = ("total", "totals", "subtotal", "grand_total", "sum", "average", "count")


class Row(NamedTuple):
    """A row's position, and its cells by column. If it could not be read, `fault` says why.

    `headings` gives each column's name as it is written.
    """

    place: str
    cells: dict[str, object]
    fault: str | None = None
    headings: Mapping[str, str] = {}


class _Columns(NamedTuple):
    """The keys by which a header is known: a `main` one, or failing that some `other` ones."""

    main: list[str]
    other: frozenset[str]


@lru_cache(maxsize=16384)
def column_key(name: str) -> str:
    """Normalize a column's name: "Birth Date (ISO)" becomes birth_date."""
    return _words_key(re.sub(r"(?<=\w) ?\(.*\)", "", name))


def _words_key(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def find_column(name: str, headings: Collection[str]) -> str | None:
    """The heading that `name` means. Case, punctuation and brackets count only to choose one."""
    key = _words_key(name) or name
    for wanted, form in (
        (name, str),
        (name.casefold(), str.casefold),
        (key, _words_key),
        (key, column_key),
    ):
        if len(found := [heading for heading in headings if form(heading) == wanted]) > 1:
            raise InputError(f"{name!r} could be {' or '.join(map(repr, found))}. Name it in full.")
        if found:
            return found[0]
    return None


class Cells:
    """One row's cells. It records which columns were used."""

    def __init__(self, cells: Mapping[str, object]) -> None:
        self.all, self._used = cells, {""}

    def get(self, column: str) -> object:
        """A cell's value, or None. It raises for a spreadsheet's cell that shows an error."""
        self._used.add(column)
        if isinstance(value := self.all.get(column), BadCell):
            raise InputError(f"Its {column.replace('_', ' ')} {value.problem}")
        return value

    def unused_columns(self) -> list[str]:
        """The columns that nobody has asked for."""
        return [name for name in self.all if name not in self._used]


def warn_of_ignored(path: Path, columns: Iterable[str], advice: str = "") -> None:
    """Name the columns that were not used, if there are any."""
    if names := ", ".join(islice(columns, 30)):
        logging.getLogger("memoryforge_graph").warning(
            f"These columns of {path} are ignored: {names}. {advice}".strip()
        )


def read_rows(
    path: Path, main_columns: Sequence[str], other_columns: Iterable[str] = ()
) -> Iterator[Row]:
    """Yield the non-empty rows. The file's extension picks the reader.

    `main_columns` are the possible names of the main column. The header is the row that has one
    of them, or else the most of `other_columns`. A row that is only a text is stored under the
    first. `people.xlsx#Nurses` names a sheet.
    """
    columns = _Columns([*map(column_key, main_columns)], frozenset(map(column_key, other_columns)))
    named = re.fullmatch(r"(.+?\.xls[xm])#(.+)", path.name, re.I)
    if named and not path.exists():
        return _read_sheet_rows(path.with_name(named[1]), columns, named[2])
    if not (reader := _READERS.get(path.suffix.lower())):
        raise InputError(
            f"{path} must end in one of {', '.join(_READERS)}. Save a spreadsheet as .xlsx or CSV."
        )
    return reader(path, columns)


def _nonblank_lines(path: Path) -> Iterator[tuple[str, str]]:
    lines = enumerate(io.StringIO(read_text(path, MAX_MEGABYTES), newline=None), 1)
    return ((f"line {number}", line) for number, line in lines if line.strip())


def _read_text_rows(path: Path, columns: _Columns) -> Iterator[Row]:
    return (_row_from_value(place, line, columns) for place, line in _nonblank_lines(path))


def _read_json_lines(path: Path, columns: _Columns) -> Iterator[Row]:
    for place, line in _nonblank_lines(path):
        try:
            yield _row_from_value(place, json.loads(line), columns)
        except (ValueError, RecursionError) as error:
            yield Row(place, {}, f"It is not a whole JSON value: {getattr(error, 'msg', error)}.")


def _read_json_rows(path: Path, columns: _Columns) -> Iterator[Row]:
    data = read_json(path, MAX_MEGABYTES)
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        text_keys = {column_key(name) for name, value in data.items() if isinstance(value, str)}
        # Beside a list, a "description" describes the file and is not a row.
        is_a_row = text_keys.intersection(columns.main) - ({"description"} if lists else set())
        is_a_row = is_a_row or (set() if lists else text_keys & columns.other)
        data = [data] if is_a_row or is_character(data) else lists[0] if len(lists) == 1 else None
    if not isinstance(data, list):
        raise InputError(
            f"{path} must hold one list, of texts or of objects with {_any_of(columns.main)}."
        )
    items = ((f"item {number}", item) for number, item in enumerate(data, 1))
    return (
        _row_from_value(place, item, columns) for place, item in items if item not in (None, "", {})
    )


def _row_from_value(place: str, value: object, columns: _Columns) -> Row:
    if isinstance(value, str):
        return Row(place, {columns.main[0]: value})
    if isinstance(value, dict):
        keys, headings = _header_of(list(value), columns)
        return Row(place, dict(zip(keys, value.values(), strict=True)), None, headings)
    return Row(place, {}, "It is neither a text nor an object.")


def _read_csv_rows(path: Path, columns: _Columns) -> Iterator[Row]:
    text = read_text(path, MAX_MEGABYTES)
    headers = [
        (*found, delimiter)
        for delimiter in _DELIMITERS
        if (found := _best_header(_first_rows(text, delimiter), columns))
    ]
    if not headers:
        first = next((line for line in text[:2000].splitlines() if line.strip()), "")
        raise _no_header(path, columns, first)
    (*_, width), header_index, delimiter = max(headers, key=lambda header: header[0])
    lines, rows = io.StringIO(text, newline=""), list[list[str]]()
    try:
        rows += csv.reader(lines, delimiter=delimiter, skipinitialspace=width > 1, strict=True)
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: {error}. A quotation mark is probably not closed, or "
            "not doubled inside a cell."
        ) from None
    header, headings = _header_of(names := [*map(str.strip, rows[header_index])], columns)
    _refuse_repeats(header, f"{path}, row {header_index + 1}")
    as_written = _keys_of(names)
    data_rows = {
        f"row {number}": cells
        for number, cells in enumerate(rows[header_index + 1 :], header_index + 2)
        if "".join(cells).strip() and not _is_header_or_total(cells, as_written)
    }
    # Every row may end in a spare delimiter. Where only some do, a cell has been split.
    widest = max(width, min(map(len, data_rows.values()), default=0))
    return (
        _row_from_cells(header, place, cells, delimiter, widest)._replace(headings=headings)
        for place, cells in data_rows.items()
    )


def _read_sheet_rows(path: Path, columns: _Columns, name: str | None = None) -> Iterator[Row]:
    sheet, number = _sheet_with_header(path, read_sheets(path, name), columns)
    header, headings = _header_of(names := _texts(sheet.rows[number]), columns)
    _refuse_repeats(header, f"{path}, row {number}")
    as_written = _keys_of(names)
    for at, cells in sheet.rows.items():
        if at > number and not _is_header_or_total(_texts(cells), as_written):
            filled = {key: cell for key, cell in _by_key(header, cells).items() if cell != ""}
            yield Row(f"row {at}", filled, None, headings)


def _by_key(header: list[str], cells: Sequence[object]) -> dict[str, object]:
    """A cell under no heading, such as a remark or R's row name, goes by its column's number."""
    keyed = enumerate(zip(chain(header, repeat("")), cells, strict=False), 1)
    return {key or f"column_{at}": cell for at, (key, cell) in keyed if key or cell != ""}


def _sheet_with_header(path: Path, sheets: list[Sheet], columns: _Columns) -> tuple[Sheet, int]:
    """The one sheet that has the most telling of the main columns, and its header's number."""
    by_rank: dict[tuple[bool, int], list[tuple[Sheet, int]]] = {}
    for sheet in sheets:
        numbers = list(islice(sheet.rows, _HEADER_SEARCH_ROWS))
        if found := _best_header((_texts(sheet.rows[n]) for n in numbers), columns):
            number = numbers[found[1]]
            keys = set(map(column_key, _texts(sheet.rows[number])))
            is_empty = number == max(sheet.rows)
            by_rank.setdefault((is_empty, _rank(keys, columns)), []).append((sheet, number))
    if not by_rank:
        rows = (_texts(cells) for sheet in sheets for cells in sheet.rows.values())
        raise _no_header(path, columns, ",".join(next(rows, [])))
    first, *others = best = by_rank[min(by_rank)]
    if others:
        raise InputError(
            f"Several sheets of {path} have such a table: "
            f"{', '.join(repr(sheet.name) for sheet, _ in best)}. "
            f'Name one, as in "{path}#{first[0].name}".'
        )
    for sheet, _ in (found for rank in sorted(by_rank)[1:] for found in by_rank[rank]):
        logging.getLogger("memoryforge_graph").warning(
            "The sheet %r of %s is read, and %r is not.", first[0].name, path, sheet.name
        )
    return first


def _rank(keys: set[str], columns: _Columns) -> int:
    """Lower for a likelier header. A lone "description" may head a codebook, beside the data."""
    main, others = [key for key in columns.main if key in keys], len(keys & columns.other)
    last = len(columns.main) + len(columns.other)
    if main == ["description"] and others < 2 and columns.other:
        return last - 1
    return columns.main.index(main[0]) if main else last - others + (others < 2)


def _is_header_or_total(cells: list[str], header: list[str]) -> bool:
    texts = [cell for cell in cells if cell.strip()]
    if not texts or (label := column_key(texts[0])) not in (*_SUMMARY_LABELS, *header):
        return False
    is_total = label in _SUMMARY_LABELS and not any(map(str.isalpha, "".join(texts[1:])))
    return is_total or _keys_of(cells) == header


def _texts(cells: Sequence[object]) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _best_header(
    rows: Iterable[list[str]], columns: _Columns
) -> tuple[tuple[int, ...], int] | None:
    """The score and index of the row that names the most columns. A title has fewer cells."""
    keyed = ((row, set(map(column_key, row))) for row in rows)
    headers = (
        ((len(known), not known.isdisjoint(columns.main), sum(map(bool, row)), len(row)), index)
        for index, (row, keys) in enumerate(keyed)
        if (known := keys & columns.other.union(columns.main))
    )
    return max(headers, key=lambda header: header[0], default=None)


def _no_header(path: Path, columns: _Columns, first_row: str) -> InputError:
    return InputError(
        f"{path} has no header with {_any_of(columns.main)}; it begins with {first_row[:120]!r}. "
        + (
            "Add a header, name the column of briefs with --column, or name the columns that "
            "describe each person with --describe."
            if columns.other
            else "Add a header."
        )
    )


def _keys_of(names: list[str]) -> list[str]:
    """Each name's key. Brackets and signs count only where they tell two columns apart."""
    keys = [column_key(name) or name.strip() for name in names]
    counts = Counter(keys)
    return [
        "_".join(re.findall(r"[^\s_().-]+", name.casefold())) if counts[key] > 1 else key
        for name, key in zip(names, keys, strict=True)
    ]


def _header_of(names: list[str], columns: _Columns) -> tuple[list[str], dict[str, str]]:
    """The keys, and the heading of each. A panel may repeat a name that is only carried."""
    keys = _keys_of(names)
    if columns.other and len(set(keys)) < len(keys):
        repeated = {key for key, count in Counter(keys).items() if key and count > 1}
        repeated -= columns.other.union(columns.main)
        names = [
            f"{name} (column {at})" if key in repeated else name
            for at, (name, key) in enumerate(zip(names, keys, strict=True), 1)
        ]
        keys = _keys_of(names)
    return keys, dict(zip(keys, names, strict=True))


def _refuse_repeats(header: list[str], place: str) -> None:
    for name in (name for name, count in Counter(header).items() if name and count > 1):
        raise InputError(f"{place}: two columns are called {name}. Rename one.")


def _first_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    start = io.StringIO(text[: csv.field_size_limit()], newline="")
    return islice(
        csv.reader(start, delimiter=delimiter, skipinitialspace=True), _HEADER_SEARCH_ROWS
    )


def _row_from_cells(
    header: list[str], place: str, cells: list[str], delimiter: str, widest: int
) -> Row:
    if len(header) == 1:  # With one column, a comma is part of the text.
        return Row(place, {header[0]: delimiter.join(cells).rstrip(delimiter)})
    width = max(at for at, name in enumerate(header, 1) if name)
    if "".join(cells[width:]).strip() or len(cells) > widest:
        fault = f"It has more cells than the header. Put quotes around any cell with {delimiter!r}."
        return Row(place, {}, fault)
    return Row(place, _by_key(header, cells[:width]))


def _any_of(names: list[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)


_READERS: dict[str, Callable[[Path, _Columns], Iterator[Row]]] = {
    ".txt": _read_text_rows,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".json": _read_json_rows,
    ".csv": _read_csv_rows,
    ".tsv": _read_csv_rows,
    ".xlsx": _read_sheet_rows,
    ".xlsm": _read_sheet_rows,
}
