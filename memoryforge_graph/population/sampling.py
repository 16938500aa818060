"""Draw rows of a table in proportion to their weights."""

import heapq
import logging
import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import BriefRow, no_such_column
from memoryforge_graph.formats.person_columns import as_answer
from memoryforge_graph.formats.tables import column_key

_log = logging.getLogger("memoryforge_graph")


def draw_rows(rows: Sequence[BriefRow], size: int, weight: str | None, seed: int) -> list[BriefRow]:
    """Sequential Poisson sampling. A larger sample with the same seed begins with the smaller one.

    A row is drawn again only where its weight's share of the sample is more than one person.
    """
    weights = _weights(rows, weight) if weight else [1.0] * len(rows)
    if unusable := [row for row in rows if row.fault]:
        _log.warning(
            f"{len(unusable):,} of {len(rows):,} rows cannot be used, and are not drawn. "
            f"The first is {unusable[0].place}: {unusable[0].fault}"
        )
    rng, largest = Random(seed), max(weights)
    starts = [rng.random() for _ in rows]
    usable = [at for at, row in enumerate(rows) if weights[at] and not row.fault]
    turns = [(starts[at] * largest / weights[at], at) for at in usable]
    if not turns:
        raise InputError(f"No usable row has a {weight} above 0.")
    heapq.heapify(turns)
    drawn = []
    for _ in range(size):
        turn, at = turns[0]
        heapq.heapreplace(turns, (turn + largest / weights[at], at))
        drawn.append(rows[at])
    return drawn


def find_column(name: str, headings: Mapping[str, Any]) -> str | None:
    """The heading that `name` means, whatever its case and punctuation."""
    alike = (heading for heading in headings if column_key(heading) == column_key(name) != "")
    return name if name in headings else next(alike, None)


def _weights(rows: Sequence[BriefRow], column: str) -> list[float]:
    headings = dict.fromkeys(name for row in rows for name in row.columns)
    if not (heading := find_column(column, headings)):
        raise no_such_column(column, headings, "The table")
    cells = [as_answer(row.columns.get(heading)) for row in rows]
    if blank := sum(not (cell or row.fault) for row, cell in zip(rows, cells, strict=True)):
        _log.warning(f"{blank:,} of {len(rows):,} rows have no {heading}, and are not drawn.")
    # A comma is the decimal mark, unless some cell shows that the point is.
    comma = "" if any("." in cell.rpartition(",")[2] for cell in cells) else "."
    weights = []
    for row, cell in zip(rows, cells, strict=True):
        digits = cell.replace(".", "") if comma else cell
        try:
            weight = 0 if row.fault else float(digits.replace(",", comma).strip("'%") or 0)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise InputError(
                f"In {row.place}, {heading} is {cell[:40]!r}. A weight is a number, 0 or more."
            )
        weights.append(weight)
    return weights
