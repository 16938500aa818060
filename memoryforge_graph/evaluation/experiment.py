"""What every experiment is asked for, and how one is run."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memoryforge_graph.errors import InputError
from memoryforge_graph.evaluation.conditions import Lives
from memoryforge_graph.evaluation.lab import NOTEBOOK, Lab, Roles
from memoryforge_graph.evaluation.report import RESULTS_FILE, RESULTS_VERSION, Report, publish
from memoryforge_graph.evaluation.saved_files import refuse_others_results, refuse_to_replace_newer
from memoryforge_graph.life.inputs import Detail, Options
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs.unfinished import locked


@dataclass(frozen=True)
class Plan:
    """The command's flags. None leaves a size to the experiment."""

    out: Path
    roles: Roles
    seed: int = 0
    data: Path | None = None
    files: tuple[Path, ...] = ()
    personas: int | None = None
    questions: int | None = None
    turns: int = 8
    subset: str | None = None
    conditions: str | None = None
    lives_folder: Path | None = None
    detail: Detail = "standard"
    conversations: int = 6
    assistants: tuple[str, ...] = ()
    worlds: Path | None = None
    past: int | None = None

    @property
    def lives(self) -> Lives:
        """Where the personas' lives are, or will be."""
        folder = self.lives_folder or self.out / "lives"
        return Lives(folder, Options(detail=self.detail, seed=self.seed))

    def checkout(self, of: str) -> Path:
        """The benchmark's folder."""
        if not (self.data and self.data.is_dir()):
            raise InputError(f"Give --data the folder of a checkout of {of}.")
        return self.data


class Experiment(Protocol):
    """Making one reads its data, so that a wrong input is refused before any call."""

    def cost(self) -> dict[str, Usage]:
        """An estimate by stage."""

    def run(self, lab: Lab) -> Report:
        """Ask and judge."""


def conduct(
    name: str, experiment: Experiment, plan: Plan, tell: Callable[[str], object]
) -> tuple[str, dict[str, Usage]]:
    """Run it, or continue it, into the plan's folder. Returns its table, and its cost by role."""
    if not all(map(importlib.util.find_spec, ("matplotlib", "rapidfuzz"))):
        raise InputError(
            "This needs the eval extra. Run `pip install 'memoryforge-graph[eval]'`, or in a "
            "checkout `uv sync --extra eval`."
        )
    refuse_to_replace_newer(plan.out / RESULTS_FILE, RESULTS_VERSION)
    refuse_others_results(plan.out)
    asked = {key: getattr(plan, key) for key in ("questions", "turns", "subset", "detail")}
    asked |= {"past": plan.past} if plan.past else {}
    with locked(plan.out / NOTEBOOK):
        lab = Lab(plan.out, plan.roles, plan.seed, tell)
        for role in plan.roles.models:  # A misspelt judge is found before the answers are paid for.
            lab.model(role)
        report = experiment.run(lab)
        if (found := len(report.personas)) < (plan.personas or 0):
            report.notes.append(f"--personas asked for {plan.personas}, and the data has {found}.")
        return publish(name, report, lab, asked), lab.usage
