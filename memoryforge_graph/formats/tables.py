"""Read the rows of a text, JSON Lines, JSON or CSV file, however it was saved."""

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

MOST_MEGABYTES = 1000
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_A_HEADER = 50


class Row(NamedTuple):
    """Where a row is, and its cells by column. If it could not be read, `fault` says why."""

    place: str
    cells: dict[str, object]
    fault: str | None = None


def column_key(name: str) -> str:
    """A column's name, whatever its letter case and spacing, and without a unit in brackets."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=\w) ?\(.*\)", "", name).casefold()))


def read_rows(path: Path, main: Sequence[str]) -> Iterator[Row]:
    """The rows that are not empty, by the file's extension.

    `main` are the names that the main column may have. A header is known by one of them, and a
    row that is only a text has it under the first.
    """
    if not (reader := _READERS.get(path.suffix.lower())):
        raise InputError(
            f"{path} must end in one of {', '.join(_READERS)}. Save a spreadsheet as CSV."
        )
    return reader(path, [column_key(name) for name in main])


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    lines = enumerate(io.StringIO(read_text(path, MOST_MEGABYTES), newline=None), 1)
    return ((f"line {number}", line) for number, line in lines if line.strip())


def _text(path: Path, main: list[str]) -> Iterator[Row]:
    return (_row(place, line, main) for place, line in _lines(path))


def _json_lines(path: Path, main: list[str]) -> Iterator[Row]:
    for place, line in _lines(path):
        try:
            yield _row(place, json.loads(line), main)
        except (ValueError, RecursionError) as error:
            yield Row(place, {}, f"It is not a whole JSON value: {getattr(error, 'msg', error)}.")


def _json(path: Path, main: list[str]) -> Iterator[Row]:
    data = read_json(path, MOST_MEGABYTES)
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        own = {column_key(name) for name, value in data.items() if isinstance(value, str)}
        # Beside a list, a "description" is the file's.
        is_a_row = own.intersection(main) - ({"description"} if lists else set())
        data = [data] if is_a_row else lists[0] if len(lists) == 1 else None
    if not isinstance(data, list):
        raise InputError(f"{path} must hold one list, of texts or of objects with {_any(main)}.")
    items = ((f"item {number}", item) for number, item in enumerate(data, 1))
    return (_row(place, item, main) for place, item in items if item not in (None, "", {}))


def _row(place: str, value: object, main: list[str]) -> Row:
    if isinstance(value, str):
        return Row(place, {main[0]: value})
    if isinstance(value, dict):
        return Row(place, {column_key(name): cell for name, cell in value.items()})
    return Row(place, {}, "It is neither a text nor an object.")


def _table(path: Path, main: list[str]) -> Iterator[Row]:
    text = read_text(path, MOST_MEGABYTES)
    headers = [
        ((sum(map(bool, row)), len(row)), number, delimiter)
        for delimiter in _DELIMITERS
        for number, row in enumerate(_top(text, delimiter))
        if not set(main).isdisjoint(map(column_key, row))
    ]
    if not headers:
        first = next((line for line in text[:2000].splitlines() if line.strip()), "")
        raise InputError(
            f"{path} has no header with {_any(main)}; it begins with {first[:120]!r}. "
            "Add a header, or name the column with --column."
        )
    (_, width), above, delimiter = max(headers, key=lambda header: header[0])
    lines, rows = io.StringIO(text, newline=""), list[list[str]]()
    try:
        rows += csv.reader(lines, delimiter=delimiter, skipinitialspace=width > 1, strict=True)
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: {error}. A quotation mark is probably not closed, or "
            "not doubled inside a cell."
        ) from None
    header = list(map(column_key, rows[above]))
    for name in (name for name in header if name and header.count(name) > 1):
        raise InputError(f"{path}, row {above + 1}: two columns are called {name}. Rename one.")
    filled = {
        f"row {number}": cells
        for number, cells in enumerate(rows[above + 1 :], above + 2)
        if "".join(cells).strip() and list(map(column_key, cells)) != header
    }
    # Every row may end in a spare delimiter. Where only some do, a cell has been split.
    widest = max(width, min(map(len, filled.values()), default=0))
    return (_under(header, place, cells, delimiter, widest) for place, cells in filled.items())


def _top(text: str, delimiter: str) -> Iterator[list[str]]:
    start = io.StringIO(text[: csv.field_size_limit()], newline="")
    return islice(
        csv.reader(start, delimiter=delimiter, skipinitialspace=True), _ROWS_ABOVE_A_HEADER
    )


def _under(header: list[str], place: str, cells: list[str], delimiter: str, widest: int) -> Row:
    if len(header) == 1:  # With one column, a comma is part of the text.
        return Row(place, {header[0]: delimiter.join(cells).rstrip(delimiter)})
    width = max(at for at, name in enumerate(header, 1) if name)
    if "".join(cells[width:]).strip() or len(cells) > widest:
        fault = f"It has more cells than the header. Put quotes around any cell with {delimiter!r}."
        return Row(place, {}, fault)
    return Row(place, dict(zip(header, cells, strict=False)))


def _any(names: list[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)


_READERS: dict[str, Callable[[Path, list[str]], Iterator[Row]]] = {
    ".txt": _text,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".csv": _table,
    ".tsv": _table,
}
