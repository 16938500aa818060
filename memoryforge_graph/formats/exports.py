"""The formats of `memoryforge export`. To add one, add a row to `EXPORT_FORMATS`."""

import json
from collections.abc import Callable
from typing import NamedTuple

from memoryforge_graph.biography.markdown import markdown
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.life.secrecy.hiding import without_secrets


class ExportFormat(NamedTuple):
    """How `--help` describes a format, and the function that gives a life's text in it."""

    description: str
    render: Callable[..., str]

    def to_text(self, life: Life, reveal: bool = False, **options: str) -> str:
        """No format is given what end users said, nor the person's secrets without `reveal`."""
        life = without_user_notes(life)
        return self.render(life if reveal else without_secrets(life), **options)


def _json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


# Every command loads this module, so these two writers are imported only when they are used.
def _mpi(life: Life) -> str:
    from memoryforge_graph.formats.mpi_export import to_mpi

    return _json(to_mpi(life))


def _card(life: Life, **options: str) -> str:
    from memoryforge_graph.formats.cards.export import to_card

    return _json(to_card(life, **options))


# The keys are the choices of `--format`.
EXPORT_FORMATS = {
    "mpi": ExportFormat("the paper's M_pi.json", _mpi),
    "card": ExportFormat("a character card", _card),
    "markdown": ExportFormat("an autobiography", markdown),
    "life": ExportFormat(
        "a life file to share, without end users' notes",
        lambda life: _json(life.model_dump(mode="json")),
    ),
}
