"""Protect an experiment's output files from an older release, and others' files from it."""

from pathlib import Path

from memoryforge_graph.errors import InputError
from memoryforge_graph.evaluation.lab import NOTEBOOK
from memoryforge_graph.evaluation.report import RESULTS_FILE
from memoryforge_graph.files import is_replaceable, read_json, refuse_others_files
from memoryforge_graph.versions import refuse_newer


def refuse_others_results(folder: Path) -> None:
    """Raise if no experiment has run in `folder`, and it has a file that one would write."""
    results = folder / RESULTS_FILE
    published = results.exists() and is_replaceable(results, rb'{.*"results_version": ')
    if not (published or (folder / NOTEBOOK).exists()):
        refuse_others_files([results, folder / "table.md", folder / "chart.png"])


def refuse_to_replace_newer(file: Path, latest: int) -> None:
    """Raise if `file` has a format version above `latest`. A missing or damaged file passes.

    The version is at the top level or, in a file of several records by name, in each record.
    """
    try:
        data = read_json(file)
    except InputError:
        return
    if isinstance(data, dict):
        for record in (data, *data.values()):
            refuse_newer(record, latest, file)
