"""Protect an experiment's output files from an older release."""

from pathlib import Path

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json
from memoryforge_graph.versions import refuse_newer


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
