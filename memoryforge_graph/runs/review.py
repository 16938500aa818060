"""Get a paused run's plan edited, by a function or in a file."""

import copy
import json
from collections.abc import Callable
from pathlib import Path

from memoryforge_graph.errors import InputError, PausedForReview
from memoryforge_graph.files import read_json, write_text
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.runs.unfinished import plan_file

Review = bool | Callable[[Json], Json | None]


class Reviewer:
    """Answers the review's interrupt once. A second one means that the edits were turned down."""

    def __init__(self, review: Review, out: Path | None) -> None:
        if review is True and out is None:
            raise InputError("review=True keeps its plan beside `out`. Give that, or a function.")
        self._review, self._out, self._answered = review, out, False

    @property
    def wanted(self) -> bool:
        """Whether the run is to pause at all."""
        return bool(self._review)

    def edited(self, pause: Json) -> object:
        """The plan as the user wants it."""
        if self._answered:
            where = "The plan" if callable(self._review) else self._file
            raise InputError(f"{where} cannot be followed. {' '.join(pause['faults'])}")
        self._answered = True
        if callable(self._review):
            plan = copy.deepcopy(pause["plan"])
            return self._review(plan) or plan
        if self._file.exists():
            return read_json(self._file)
        write_text(self._file, json.dumps(pause["plan"], indent=2, ensure_ascii=False) + "\n")
        raise PausedForReview(self._file)

    def note(self, step: str) -> None:
        """Once the run is past the review, edits to the file would be ignored, so it goes."""
        if self._out and step == "plan_telling":
            self._file.unlink(missing_ok=True)

    @property
    def _file(self) -> Path:
        assert self._out
        return plan_file(self._out)
