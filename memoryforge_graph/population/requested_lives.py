"""The lives that a batch asks for. File names come from the briefs, so rows may be reordered."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import BriefRow, read_briefs
from memoryforge_graph.life.inputs import Brief, Options, as_brief
from memoryforge_graph.life.opening import json_files_in
from memoryforge_graph.planning.birth_date import refuse_impossible
from memoryforge_graph.planning.canon.limits import refuse_contradictions
from memoryforge_graph.population.manifest import Manifest
from memoryforge_graph.population.sampling import draw_rows
from memoryforge_graph.text.words import slug

Briefs = str | os.PathLike[str] | Iterable[str | Brief | dict[str, Any]]
MAX_LIVES = 1_000_000
_log = logging.getLogger("memoryforge_graph")


class RequestedLife(NamedTuple):
    """One life to forge. `place` locates its row. An unusable row has a `fault` and no `file`."""

    place: str
    brief: Brief | None
    file: str | None = None
    fault: str | None = None
    columns: Mapping[str, Any] = {}
    described: tuple[str, ...] = ()

    def with_own_seed(self, options: Options) -> Options:
        """The options, with a seed derived from the batch's seed and this life's file name."""
        if options.seed is None:
            return options
        return options.model_copy(
            update={"seed": int(_digest(f"{options.seed} {self.file}")[:8], 16)}
        )


class Selection(NamedTuple):
    """Which columns of a table describe a person, and which of its rows are drawn."""

    describe: str | Iterable[str] = ()
    sample: int | None = None
    weight: str | None = None


_EVERY_ROW = Selection()


def requested_lives(
    briefs: Briefs,
    n: int,
    column: str | None,
    options: Options,
    selection: Selection = _EVERY_ROW,
    folder: Path | None = None,
) -> list[RequestedLife]:
    """`n` lives for each row. A repeated brief gives another person.

    A life that an earlier release forged into `folder` keeps its file.
    """
    rows = _selected_rows(briefs, n, column, options, selection)
    earlier = _earlier_files(folder) if folder and any(row.first_brief for row in rows) else set()
    earlier_stems, copies = {file.rpartition("-")[0] for file in earlier}, Counter[str]()
    lives, outdated = [], 0
    for row in rows:
        stem, first = (brief and _stem(brief) for brief in (row.brief, row.first_brief))
        for copy in range(n):
            if first and f"{first}-{copies[first] + 1}.json" in earlier:
                name, life = first, RequestedLife(row.place, row.first_brief, columns=row.columns)
                outdated += 1
            elif stem and not row.fault:
                if first and first in earlier_stems:  # Its twins keep their numbers.
                    copies[first] += 1
                name, life = (
                    stem,
                    RequestedLife(row.place, row.brief, None, None, row.columns, row.described),
                )
            else:
                if not copy:
                    lives.append(RequestedLife(row.place, row.brief, None, row.fault, row.columns))
                continue
            copies[name] += 1
            lives.append(life._replace(file=f"{name}-{copies[name]}.json"))
    if not any(life.brief for life in lives):
        raise _no_usable_row(rows)
    asked = {life.file for life in lives}
    if others := sum(file.name not in asked for file in (json_files_in(folder) if folder else ())):
        _log.warning(
            f"{others:,} lives in {folder} are from other rows, columns or samples. "
            "`survey` and `simulate` take the whole folder, so delete any that you do not want."
        )
    if outdated:
        _log.warning(
            f"{outdated:,} lives in {folder} are kept from an earlier release, which read fewer "
            "of their columns. Delete a life's file to forge it again."
        )
    return lives


def _selected_rows(
    briefs: Briefs, n: int, column: str | None, options: Options, selection: Selection
) -> list[BriefRow]:
    describe, sample, weight = selection
    for name, number in (("n", n), ("sample", sample)):
        if number is not None and not 1 <= number <= MAX_LIVES:
            raise InputError(f"{name} must be from 1 to {MAX_LIVES:,}, not {number}.")
    if weight and not sample:
        raise InputError("--weight says how to draw rows. Give their number with --sample.")
    rows: list[BriefRow] = []
    for row in _read_rows(briefs, column, describe):
        rows.append(row._replace(fault=_why_impossible(row.brief, options)) if row.brief else row)
        if (sample or len(rows)) * n > MAX_LIVES:
            raise InputError(f"A batch has at most {MAX_LIVES:,} lives. Split it.")
    if not rows:
        raise InputError("There are no briefs to forge.")
    if sample and all(row.fault for row in rows):
        raise _no_usable_row(rows)
    # Without a seed the draw is still fixed, so that the same command continues the same batch.
    return draw_rows(rows, sample, weight, options.seed or 0) if sample else rows


def _no_usable_row(rows: list[BriefRow]) -> InputError:
    return InputError(f"No row can be used. {rows[0].place.capitalize()}: {rows[0].fault}")


def _stem(brief: Brief) -> str:
    fields = json.dumps(brief.model_dump(mode="json", exclude_none=True), sort_keys=True)
    return f"{slug(brief.name or brief.text) or 'life'}-{_digest(fields)[:12]}"


def _earlier_files(folder: Path) -> set[str]:
    """The folder's lives, but for those of which the manifest says what columns they were told."""
    entries = Manifest(folder).earlier.values()
    return {file.name for file in folder.glob("*.json")} - {e.file for e in entries if e.described}


def _read_rows(
    briefs: Briefs, column: str | None, describe: str | Iterable[str]
) -> Iterator[BriefRow]:
    if isinstance(briefs, str | os.PathLike):
        yield from read_briefs(Path(briefs), column, describe)
        return
    if describe:
        raise InputError("`describe` names the columns of a file. A list of briefs has none.")
    for number, brief in enumerate([briefs] if isinstance(briefs, Brief) else briefs, 1):
        try:
            yield BriefRow(f"item {number}", as_brief(brief))
        except InputError as error:
            yield BriefRow(f"item {number}", None, str(error))


def _why_impossible(brief: Brief, options: Options) -> str | None:
    try:
        refuse_impossible(brief, options.as_of, date.today())
        refuse_contradictions(brief, options.as_of)
    except InputError as error:
        return str(error)
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
