"""`manifest.jsonl`: a line for each life of a batch, with its status, cost and error."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal, Self

from memoryforge_graph.files import append_line, read_bytes, write_text
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Record, Usage

NAME = "manifest.jsonl"
_MOST_MEGABYTES = 4000


class PersonSummary(Record):
    """Enough of a person to see how a population varies."""

    name: str
    given_name: str
    birth_date: date
    hometown: str
    family: str

    @classmethod
    def of(cls, life: Life) -> Self:
        """The person of a forged life."""
        draft = draft_of(life)
        kin = Counter(person.role for person in draft.people)
        spouses = [person.relation for person in draft.people if person.role == "partner"]
        spouse = ", ".join(spouses) or "no spouse"
        family = f"{spouse}, children: {kin['child']}, siblings: {kin['sibling']}"
        return cls(**draft.profile.model_dump(include=set(cls.model_fields)), family=family)


class ManifestEntry(Record):
    """One life of a batch. A row that could not be read has no `file`, and a waiting one may
    have been begun. `usage` and `cost` are over all its starts; `cost` needs prices.
    """

    row: str
    brief: str | None
    file: str | None
    status: Literal["done", "failed", "waiting"]
    error: str | None = None
    usage: Usage = Usage()
    cost: float | None = None
    person: PersonSummary | None = None


class Manifest:
    """A line is added as each life ends, and the last for a file holds. `tidy` drops the others."""

    def __init__(self, folder: Path) -> None:
        self._path, self.earlier = folder / NAME, dict[str, ManifestEntry]()
        lines = read_bytes(self._path, _MOST_MEGABYTES).splitlines() if self._path.exists() else []
        for line in lines:
            with suppress(
                ValueError
            ):  # A kill may cut the last line. The life files are the truth.
                if (entry := ManifestEntry.model_validate_json(line)).file:
                    self.earlier[entry.file] = entry

    def add(self, entry: ManifestEntry) -> None:
        """Note how a life has ended."""
        append_line(self._path, entry.model_dump_json())

    def tidy(self, entries: Iterable[ManifestEntry]) -> None:
        """One line for each of `entries`, then those of earlier batches that cost something."""
        own = list(entries)
        files = {entry.file for entry in own}
        others = [
            e for e in self.earlier.values() if e.file not in files and (e.usage.calls or e.person)
        ]
        write_text(self._path, "".join(f"{entry.model_dump_json()}\n" for entry in own + others))


def spread(people: Iterable[PersonSummary]) -> dict[str, Counter[object]]:
    """How often each name, birthday, home town and family occurs."""
    counts: dict[str, Counter[object]] = {name: Counter() for name in PersonSummary.model_fields}
    for person in people:
        for name, value in person:
            counts[name][value] += 1
    return counts
