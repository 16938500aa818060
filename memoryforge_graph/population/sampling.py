"""Draw rows of a table in proportion to their weights."""

import heapq
import logging
import math
import re
from collections.abc import Sequence
from random import Random

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import BriefRow, no_such_column
from memoryforge_graph.formats.person_columns import as_answer, as_text
from memoryforge_graph.formats.tables import find_column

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


def _weights(rows: Sequence[BriefRow], column: str) -> list[float]:
    headings = dict.fromkeys(name for row in rows for name in row.columns)
    if not (heading := find_column(column, headings)):
        raise no_such_column(column, headings, "The table")
    given = (None if row.fault else row.columns.get(heading) for row in rows)
    cells = [as_text(cell) if as_answer(cell) else "" for cell in given]
    if blank := sum(not (cell or row.fault) for row, cell in zip(rows, cells, strict=True)):
        _log.warning(f"{blank:,} of {len(rows):,} rows have no {heading}, and are not drawn.")
    # One decimal mark must fit the whole column. If both do, 1,250 is first read as a fraction.
    weights, other = sorted(
        ([_weight(cell, *marks) for cell in cells] for marks in ((".", ","), (",", "."))),
        key=lambda weights: (sum(map(math.isnan, weights)), sum(weights)),
    )
    is_in_doubt = not any(map(math.isnan, other)) and any(
        one == another >= 10 for one, another in zip(weights, other, strict=True)
    )
    for row, cell, weight, another in zip(rows, cells, weights, other, strict=True):
        if math.isnan(weight):
            raise InputError(
                f"In {row.place}, {heading} is {cell[:40]!r}. A weight is a number, 0 or more, "
                "with the same decimal mark in every row."
            )
        if is_in_doubt and weight != another:
            raise InputError(
                f"In {row.place}, {heading} is {cell!r}, which could be {weight:g} or {another:g}. "
                "Save the column without thousands separators, or with four decimals."
            )
    return weights


def _weight(cell: str, decimal: str, thousands: str) -> float:
    """NaN if the cell is no weight with these marks."""
    digits = cell.strip("'% ") or "0"
    if re.fullmatch(rf"[1-9]\d{{0,2}}([{thousands} '\u2019]\d{{3}})+([{decimal}]\d*)?", digits):
        digits = re.sub(rf"[^\d{decimal}]", "", digits)
    try:
        weight = math.nan if thousands in digits else float(digits.replace(",", "."))
    except ValueError:
        return math.nan
    return weight if 0 <= weight < math.inf else math.nan
