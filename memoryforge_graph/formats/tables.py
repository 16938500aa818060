"""Read the rows of a text, JSON Lines, JSON or CSV file, detecting a CSV's layout."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json, read_text

MAX_MEGABYTES = 1000
_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 50


class Row(NamedTuple):
    """A row's position, and its cells by column. If it could not be read, `fault` says why."""

    place: str
    cells: dict[str, object]
    fault: str | None = None


def column_key(name: str) -> str:
    """Normalize a column's name: "Birth Date (ISO)" becomes birth_date."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=\w) ?\(.*\)", "", name).casefold()))


def read_rows(path: Path, main_columns: Sequence[str]) -> Iterator[Row]:
    """Yield the non-empty rows. The file's extension picks the reader.

    `main_columns` are the possible names of the main column. The header is the row that has one
    of them. A row that is only a text is stored under the first.
    """
    if not (reader := _READERS.get(path.suffix.lower())):
        raise InputError(
            f"{path} must end in one of {', '.join(_READERS)}. Save a spreadsheet as CSV."
        )
    return reader(path, [column_key(name) for name in main_columns])


def _nonblank_lines(path: Path) -> Iterator[tuple[str, str]]:
    lines = enumerate(io.StringIO(read_text(path, MAX_MEGABYTES), newline=None), 1)
    return ((f"line {number}", line) for number, line in lines if line.strip())


def _read_text_rows(path: Path, main_columns: list[str]) -> Iterator[Row]:
    return (_row_from_value(place, line, main_columns) for place, line in _nonblank_lines(path))


def _read_json_lines(path: Path, main_columns: list[str]) -> Iterator[Row]:
    for place, line in _nonblank_lines(path):
        try:
            yield _row_from_value(place, json.loads(line), main_columns)
        except (ValueError, RecursionError) as error:
            yield Row(place, {}, f"It is not a whole JSON value: {getattr(error, 'msg', error)}.")


def _read_json_rows(path: Path, main_columns: list[str]) -> Iterator[Row]:
    data = read_json(path, MAX_MEGABYTES)
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        text_keys = {column_key(name) for name, value in data.items() if isinstance(value, str)}
        # Beside a list, a "description" describes the file and is not a row.
        is_a_row = text_keys.intersection(main_columns) - ({"description"} if lists else set())
        data = [data] if is_a_row else lists[0] if len(lists) == 1 else None
    if not isinstance(data, list):
        raise InputError(
            f"{path} must hold one list, of texts or of objects with {_any_of(main_columns)}."
        )
    items = ((f"item {number}", item) for number, item in enumerate(data, 1))
    return (
        _row_from_value(place, item, main_columns)
        for place, item in items
        if item not in (None, "", {})
    )


def _row_from_value(place: str, value: object, main_columns: list[str]) -> Row:
    if isinstance(value, str):
        return Row(place, {main_columns[0]: value})
    if isinstance(value, dict):
        return Row(place, {column_key(name): cell for name, cell in value.items()})
    return Row(place, {}, "It is neither a text nor an object.")


def _read_csv_rows(path: Path, main_columns: list[str]) -> Iterator[Row]:
    text = read_text(path, MAX_MEGABYTES)
    headers = [
        ((sum(map(bool, row)), len(row)), number, delimiter)
        for delimiter in _DELIMITERS
        for number, row in enumerate(_first_rows(text, delimiter))
        if not set(main_columns).isdisjoint(map(column_key, row))
    ]
    if not headers:
        first = next((line for line in text[:2000].splitlines() if line.strip()), "")
        raise InputError(
            f"{path} has no header with {_any_of(main_columns)}; "
            f"it begins with {first[:120]!r}. "
            "Add a header, or name the column with --column."
        )
    (_, width), header_index, delimiter = max(headers, key=lambda header: header[0])
    lines, rows = io.StringIO(text, newline=""), list[list[str]]()
    try:
        rows += csv.reader(lines, delimiter=delimiter, skipinitialspace=width > 1, strict=True)
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: {error}. A quotation mark is probably not closed, or "
            "not doubled inside a cell."
        ) from None
    header = list(map(column_key, rows[header_index]))
    for name in (name for name in header if name and header.count(name) > 1):
        raise InputError(
            f"{path}, row {header_index + 1}: two columns are called {name}. Rename one."
        )
    data_rows = {
        f"row {number}": cells
        for number, cells in enumerate(rows[header_index + 1 :], header_index + 2)
        if "".join(cells).strip() and list(map(column_key, cells)) != header
    }
    # Every row may end in a spare delimiter. Where only some do, a cell has been split.
    widest = max(width, min(map(len, data_rows.values()), default=0))
    return (
        _row_from_cells(header, place, cells, delimiter, widest)
        for place, cells in data_rows.items()
    )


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
    return Row(place, dict(zip(header, cells, strict=False)))


def _any_of(names: list[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)


_READERS: dict[str, Callable[[Path, list[str]], Iterator[Row]]] = {
    ".txt": _read_text_rows,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".json": _read_json_rows,
    ".csv": _read_csv_rows,
    ".tsv": _read_csv_rows,
}
