"""The lives that a batch asks for. File names come from the briefs, so rows may be reordered."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import BriefRow, read_briefs
from memoryforge_graph.life.inputs import Brief, Options, as_brief
from memoryforge_graph.planning.birth_date import refuse_impossible
from memoryforge_graph.planning.canon.limits import refuse_contradictions
from memoryforge_graph.text.words import slug

Briefs = str | os.PathLike[str] | Iterable[str | Brief | dict[str, Any]]
MAX_LIVES = 1_000_000


class RequestedLife(NamedTuple):
    """One life to forge. `place` locates its row. An unusable row has a `fault` and no `file`."""

    place: str
    brief: Brief | None
    file: str | None = None
    fault: str | None = None

    def with_own_seed(self, options: Options) -> Options:
        """The options, with a seed derived from the batch's seed and this life's file name."""
        if options.seed is None:
            return options
        return options.model_copy(
            update={"seed": int(_digest(f"{options.seed} {self.file}")[:8], 16)}
        )


def requested_lives(
    briefs: Briefs, n: int, column: str | None, options: Options
) -> list[RequestedLife]:
    """`n` lives for each row. A repeated brief gives another person."""
    if not 1 <= n <= MAX_LIVES:
        raise InputError(f"n must be from 1 to {MAX_LIVES:,}, not {n}.")
    rows: list[BriefRow] = []
    for row in _read_rows(briefs, column):
        rows.append(row)
        if len(rows) * n > MAX_LIVES:
            raise InputError(f"A batch has at most {MAX_LIVES:,} lives. Split it.")
    if not rows:
        raise InputError("There are no briefs to forge.")
    if not any(row.brief for row in rows):
        raise InputError(f"No row can be used. {rows[0].place.capitalize()}: {rows[0].fault}")
    copies: Counter[str] = Counter()
    lives = []
    for place, brief, fault in rows:
        if not brief or (fault := _why_impossible(brief, options)):
            lives.append(RequestedLife(place, brief, fault=fault))
            continue
        fields = json.dumps(brief.model_dump(mode="json", exclude_none=True), sort_keys=True)
        stem = f"{slug(brief.name or brief.text) or 'life'}-{_digest(fields)[:12]}"
        for _ in range(n):
            copies[stem] += 1
            lives.append(RequestedLife(place, brief, f"{stem}-{copies[stem]}.json"))
    return lives


def _read_rows(briefs: Briefs, column: str | None) -> Iterator[BriefRow]:
    if isinstance(briefs, str | os.PathLike):
        yield from read_briefs(Path(briefs), column)
        return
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
