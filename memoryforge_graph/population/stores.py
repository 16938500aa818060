"""Where a batch keeps its unfinished lives: beside their files, in Postgres, or nowhere."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs import unfinished
from memoryforge_graph.runs.request import ForgeRequest
from memoryforge_graph.runs.run import Run


class Store(Protocol):
    """Knows each run by its life's file name. It can be sent to another process."""

    def open(self, name: str, order: ForgeRequest, force: bool) -> AbstractContextManager[Run]:
        """Begin or continue a run. It stays, even finished, until it is discarded."""

    def spent(self) -> dict[str, Usage]:
        """What each unfinished run has cost."""

    def discard(self, name: str) -> None:
        """Delete a run."""


@dataclass(frozen=True)
class Files:
    """A SQLite file for each run in `folder`. Without one, runs last only while they are open."""

    folder: Path | None

    def open(self, name: str, order: ForgeRequest, force: bool) -> AbstractContextManager[Run]:
        out = self.folder and self.folder / name
        return unfinished.open_run(out, order.request, order.options, force, new=False, keep=True)

    def spent(self) -> dict[str, Usage]:
        files = self.folder.glob("*.json.unfinished") if self.folder else ()
        return {file.stem: unfinished.spent_on(file.with_suffix("")) for file in files}

    def discard(self, name: str) -> None:
        if self.folder:
            unfinished.discard(self.folder / name)
