"""Read the sheets of an .xlsx workbook, with each cell as the text that it stands for."""

import re
import warnings
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.archives import open_archive

MAX_MEGABYTES = 200
# Bounds the cells that a sheet can claim, by one far cell or a huge merged range.
_MAX_CELLS = 20_000_000


@dataclass(frozen=True)
class BadCell:
    """A cell with no usable value. `problem` goes on from the name of its column."""

    problem: str


class Sheet(NamedTuple):
    """A sheet's name, and the rows that are not blank, by their numbers."""

    name: str
    rows: dict[int, list[str | BadCell]]


_NOT_CALCULATED = BadCell(
    "is a formula with no saved value. Open the file in a spreadsheet program, and save it."
)


def read_sheets(path: Path, name: str | None = None) -> list[Sheet]:
    """The sheet of that name, or else all that are not hidden."""
    import openpyxl

    with open_archive(path, "workbook", MAX_MEGABYTES) as archive, warnings.catch_warnings():
        # It warns of styles and validation rules, which hold no values.
        warnings.filterwarnings("ignore", module="openpyxl")
        assert archive.fp
        book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
        chosen = [
            sheet
            for sheet in book.worksheets
            if (
                sheet.title.casefold() == name.casefold()
                if name
                else sheet.sheet_state == "visible"
            )
        ]
        if name and not chosen:
            raise InputError(
                f"{path} has no sheet {name!r}, only {', '.join(map(repr, book.sheetnames))}."
            )
        return [_read_sheet(sheet, path) for sheet in chosen]


def _read_sheet(sheet: Any, path: Path) -> Sheet:
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    too_large = InputError(f"{path} has more than the limit of {_MAX_CELLS:,} cells in a sheet.")
    rows: dict[int, list[str | BadCell]] = {}
    room = _MAX_CELLS

    def put(row: int, column: int, value: str | BadCell) -> None:
        cells = rows.setdefault(row, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = value

    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if (room := room - len(cells) - 1) < 0:
            raise too_large
        for column, cell in enumerate(cells, 1):
            if cell.value is not None and (value := _value_of(cell)) != "":
                put(number, column, value)
    merged, not_calculated = _merges_and_empty_formulas(sheet)
    for reference in not_calculated:
        put(*coordinate_to_tuple(reference), _NOT_CALCULATED)
    # A cell that is merged downwards holds for each of its rows.
    for reference in merged:
        left, top, _, bottom = (edge or 1 for edge in range_boundaries(reference))
        if (room := room - (bottom - top) * left) < 0:
            raise too_large
        for value in rows.get(top, [])[left - 1 : left]:
            for number in rows.keys() & range(top + 1, bottom + 1):
                put(number, left, value)
    return Sheet(sheet.title, dict(sorted(rows.items())))


def _merges_and_empty_formulas(sheet: Any) -> tuple[list[str], list[str]]:
    """openpyxl reports neither while it streams values, and needs far more memory otherwise."""
    from defusedxml.ElementTree import iterparse

    merged, not_calculated = [], []
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                merged.append(element.get("ref"))
            elif tag == "c" and element.find("{*}f") is not None and element.get("r"):
                if not element.findtext("{*}v") and element.get("t", "n") == "n":
                    not_calculated.append(element.get("r"))
            elif tag == "row":
                element.clear()
    return merged, not_calculated


def _value_of(cell: Any) -> str | BadCell:
    value = cell.value
    if cell.data_type == "e":
        return "" if value == "#N/A" else BadCell(f"shows {value}. Mend or clear that cell.")
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_as_shown(value, cell.number_format or "")
    # Excel writes a control character, such as a pasted carriage return, as _x000D_.
    return re.sub(r"_x(00[01][\dA-F])_", lambda m: chr(int(m[1], 16)), str(value)).strip()


def _number_as_shown(number: float, number_format: str) -> str:
    """To Excel's 15 digits, with the zeros that a code is padded with, or a percent sign."""
    if re.fullmatch("0{2,}", number_format):
        return f"{number:0{len(number_format)}.0f}"
    if number_format.endswith("%"):
        return f"{number * 100:.15g}%"
    return str(number) if isinstance(number, int) else f"{number:.15g}"
