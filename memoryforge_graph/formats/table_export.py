"""Write rows as CSV or .xlsx, so that no cell becomes a formula in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from memoryforge_graph.files import write_bytes

TABLE_SUFFIXES = (".csv", ".xlsx")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The rows have the same keys, which become the header. The suffix picks the format."""
    table = [list(map(_cell, cells)) for cells in (rows[0], *(row.values() for row in rows))]
    write_bytes(path, _as_workbook(table) if path.suffix.lower() == ".xlsx" else _as_csv(table))


def _cell(value: object) -> str | float:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet keeps only 15 digits of a number, and a longer one is an id.
    if isinstance(value, int | float) and abs(value) < 10**15:
        return value
    return "" if value is None else str(value)


def _as_csv(table: Sequence[Sequence[str | float]]) -> bytes:
    def as_text(cell: str) -> str:
        return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerows([as_text(str(cell)) for cell in row] for row in table)
    # Without the byte order mark, Excel does not read it as UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_workbook(table: Sequence[Sequence[str | float]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row, cells in enumerate(table, 1):
        for column, value in enumerate(cells, 1):
            if not isinstance(value, str):
                sheet.cell(row, column, value)
            elif value:
                sheet.cell(row, column, _NOT_IN_XML.sub("", value)).data_type = "s"
    book.save(data := io.BytesIO())
    return data.getvalue()
