"""`manifest.jsonl`: a line for each life of a batch, with its status, cost and error."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError
from pydantic_core import from_json

from memoryforge_graph.files import append_line, read_bytes, write_text
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Record, omitted_if_empty
from memoryforge_graph.versions import refuse_newer

MANIFEST_FILE = "manifest.jsonl"
MANIFEST_VERSION = 1
_MAX_MEGABYTES = 4000


class PersonSummary(Record):
    """The few facts about a person that show how varied a population is."""

    name: str
    given_name: str
    birth_date: date
    hometown: str
    family: str

    @classmethod
    def of(cls, life: Life) -> Self:
        """Summarize the person of a forged life."""
        draft = draft_of(life)
        roles = Counter(person.role for person in draft.people)
        spouses = [person.relation for person in draft.people if person.role == "partner"]
        spouse = ", ".join(spouses) or "no spouse"
        family = f"{spouse}, children: {roles['child']}, siblings: {roles['sibling']}"
        return cls(**draft.profile.model_dump(include=set(cls.model_fields)), family=family)


class ManifestEntry(Record):
    """One life of a batch.

    A row that could not be read has no `file`. A waiting life may be partly forged. `usage` and
    `cost` cover all attempts, and `cost` is None without prices. `columns` has the row's cells as
    they were written, and `described` names those that are part of the brief.
    """

    format_version: Literal[1] = 1
    row: str
    brief: str | None
    file: str | None
    status: Literal["done", "failed", "waiting"]
    error: str | None = None
    usage: Usage = Usage()
    cost: float | None = None
    person: PersonSummary | None = None
    columns: dict[str, Any] = omitted_if_empty({})
    described: tuple[str, ...] = omitted_if_empty(())


class Manifest:
    """A folder's manifest. A line is appended as each life ends, and a file's last line counts.

    `earlier` holds the entries that were there when it was opened, by file name.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / MANIFEST_FILE
        lines = read_bytes(self._path, _MAX_MEGABYTES).splitlines() if self._path.exists() else []
        self._stored = [self._parse(line) for line in lines]
        self.earlier = {entry.file: entry for entry in self._stored if entry and entry.file}

    def add(self, entry: ManifestEntry) -> None:
        """Append an entry."""
        append_line(self._path, entry.model_dump_json())
        self._stored.append(entry)

    def compact(self, entries: Iterable[ManifestEntry]) -> None:
        """Keep one line for each of `entries`, then those of earlier batches that cost something.

        The file is not touched if it already holds exactly those.
        """
        kept = list(entries)
        files = {entry.file for entry in kept}
        kept += [
            e for e in self.earlier.values() if e.file not in files and (e.usage.calls or e.person)
        ]
        if kept != self._stored:
            write_text(self._path, "".join(f"{entry.model_dump_json()}\n" for entry in kept))
            self._stored = [*kept]

    def _parse(self, line: bytes) -> ManifestEntry | None:
        """None for a damaged line, as a kill may leave. The life files supply what it held."""
        try:
            data = from_json(line)
        except ValueError:
            return None
        refuse_newer(data, MANIFEST_VERSION, self._path)
        try:
            return ManifestEntry.model_validate(data)
        except ValidationError:
            return None


def count_values(people: Iterable[PersonSummary]) -> dict[str, Counter[object]]:
    """How often each name, birthday, home town and family occurs."""
    counts: dict[str, Counter[object]] = {name: Counter() for name in PersonSummary.model_fields}
    for person in people:
        for name, value in person:
            counts[name][value] += 1
    return counts
