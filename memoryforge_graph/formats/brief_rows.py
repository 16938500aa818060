"""Turn the rows of a file into briefs, and keep each row's other cells beside its brief."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.cards.reading import is_card, is_character, parse_card
from memoryforge_graph.formats.person_columns import (
    KNOWN_COLUMNS,
    PersonCells,
    brief_of_row,
    first_brief_of_row,
)
from memoryforge_graph.formats.tables import Row, column_key, find_column, read_rows
from memoryforge_graph.formats.workbook import BadCell
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.text.words import UNSPACED

BRIEF_COLUMNS = ("brief", "persona", "input persona", "description")
_SAMPLE_ROWS = 200
# Words, as against an id, a code or a timestamp.
_PROSE = re.compile(rf"[^\W\d]{{2}}[,.]? [^\W\d]|\b[Aa] [^\W\d]|[{UNSPACED}]{{4}}")


class BriefRow(NamedTuple):
    """A row's position, such as "row 3", and either its brief or an error message.

    `columns` has all its cells but the brief's text, as written, and `described` names those that
    are part of the brief. `first_brief` is the brief as release 0.2.0 read it, if that differs.
    """

    place: str
    brief: Brief | None
    fault: str | None = None
    columns: Mapping[str, Any] = {}
    described: tuple[str, ...] = ()
    first_brief: Brief | None = None


def read_briefs(
    path: Path, column: str | None = None, describe: str | Iterable[str] = ()
) -> Iterator[BriefRow]:
    """Yield each row. An unreadable file raises, but a bad row only has its `fault` set.

    `describe` names the further columns that are part of each brief, as COLUMN or COLUMN=LABEL.
    """
    text_columns: Sequence[str] = [column] if column else BRIEF_COLUMNS
    names = [describe] if isinstance(describe, str) else list(describe)
    pieces = (piece.partition("=")[0] for name in names for piece in (name, *name.split(",")))
    rows = read_rows(path, text_columns, () if column else [*KNOWN_COLUMNS, *pieces])
    # JSON has no header, so a column that is asked for may first appear in any row.
    sample = list(rows if names else islice(rows, _SAMPLE_ROWS))
    headings = {key: name for row in sample for key, name in row.headings.items() if key}
    labels = _labels(names, headings, path)
    if not column:
        keys = {*headings, *(key for row in sample for key in row.cells)}
        if keys.isdisjoint(map(column_key, BRIEF_COLUMNS)):
            text_columns = ()
            if not labels and len(keys & KNOWN_COLUMNS) < 2:
                _refuse_unnamed_briefs(path, sample, headings)
        else:
            _refuse_a_column_of_labels(path, sample)
    carried, described = dict[str, None](), set[str]()
    for row in chain(sample, rows):
        read = _read_row(row, text_columns, labels, may_be_a_character=not column)
        if read.brief:
            carried |= dict.fromkeys(read.columns)
            described.update(read.described)
        yield read
    if listed := ", ".join(islice((name for name in carried if name not in described), 30)):
        logging.getLogger("memoryforge_graph").warning(
            f"These columns of {path} are kept in the manifest, and reach no prompt: {listed}. "
            "Use --describe to make one part of the brief."
        )


def _labels(names: list[str], headings: Mapping[str, str], path: Path) -> dict[str, str]:
    """The label for each column that is named. A comma parts names, unless it is part of one."""
    keys = {name: key for key, name in headings.items()}
    labels = {}
    for given in names:
        is_one = given.partition("=")[0].strip().casefold() in map(str.casefold, keys)
        for piece in filter(str.strip, [given] if is_one else given.split(",")):
            name, _, label = map(str.strip, piece.partition("="))
            if not (heading := find_column(name, keys)):
                raise no_such_column(name, keys, str(path))
            labels[keys[heading]] = label or heading.replace("_", " ").rstrip(":")
    return labels


def no_such_column(name: str, headings: Iterable[str], table: str) -> InputError:
    """The error for a column that was asked for by name."""
    known = ", ".join(islice(headings, 40)) or "none"
    return InputError(f"{table} has no column {name!r}. Its columns are: {known}.")


def _read_row(
    row: Row, text_columns: Sequence[str], labels: Mapping[str, str], may_be_a_character: bool
) -> BriefRow:
    if row.fault:
        return BriefRow(row.place, None, row.fault)
    cells, text, text_key = PersonCells(row.cells), None, None
    brief = fault = first = None
    try:
        if may_be_a_character and _is_a_character(row.cells):
            return BriefRow(row.place, parse_card(row.cells, "It").brief())
        if text_columns:
            if not (text := cells.text(*text_columns)):
                raise InputError(f"It has no text under {' or '.join(text_columns)}.")
            text_key = next(column_key(name) for name in text_columns if cells.text(name))
            with suppress(InputError):
                first = None if labels else first_brief_of_row(PersonCells(row.cells), text)
        brief = brief_of_row(cells, text, labels)
    except InputError as error:
        fault = str(error)
    kept = {key: row.headings.get(key, key) for key in (*row.headings, *row.cells)}
    kept = {key: name for key, name in kept.items() if key not in ("", text_key)}
    values = {name: row.cells.get(key, "") for key, name in kept.items()}
    unused = set(cells.unused_columns())
    return BriefRow(
        row.place,
        brief,
        fault,
        {name: "" if isinstance(value, BadCell) else value for name, value in values.items()},
        tuple(name for key, name in kept.items() if key in row.cells and key not in unused),
        None if first == brief else first,
    )


def _is_a_character(cells: Mapping[str, object]) -> bool:
    """A card or an agent, as against a row that has a text in one of our columns."""
    has_text = any(isinstance(cells.get(column_key(name)), str) for name in BRIEF_COLUMNS)
    return not has_text and is_character(cells) and ("spec" in cells or not is_card(cells))


def _refuse_unnamed_briefs(path: Path, sample: list[Row], headings: Mapping[str, str]) -> None:
    """Raise if a column with another sentence in each row is likelier the briefs than a panel's."""
    for key in (key for key in headings if key not in KNOWN_COLUMNS):
        texts = {str(row.cells.get(key)) for row in sample if not _is_a_character(row.cells)}
        if len(texts) == len(sample) and all(map(_PROSE.search, texts)):
            raise InputError(
                f'{path} has no header with "brief", only {",".join(headings.values())[:120]!r}. '
                f"If {headings[key]} describes each person, name it with --column."
            )


def _refuse_a_column_of_labels(path: Path, sample: list[Row]) -> None:
    """Raise if the briefs would repeat a few labels while another column has a text a row."""
    briefs, others, used = list[str](), dict[str, set[str]](), ""
    for row in sample:
        with suppress(InputError):
            cells = PersonCells(row.cells)
            if not (brief := cells.text(*BRIEF_COLUMNS)):
                continue
            briefs.append(first_brief_of_row(cells, brief).text)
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
