"""The notebooks hold real outputs, and still run."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import ROOT

NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_committed_with_the_outputs_of_one_clean_run(name):
    cells = nbformat.read(ROOT / "notebooks" / name, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    kinds = {output.output_type for cell in code for output in cell.outputs}
    assert kinds
    assert "error" not in kinds


@pytest.mark.notebooks
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_on_the_stand_in(name, server, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORYFORGE_MODEL", "openai:stand-in")
    monkeypatch.setenv("MEMORYFORGE_BASE_URL", server.url)
    (tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(ROOT / "notebooks" / name, 4)
    folder = {"metadata": {"path": str(tmp_path / "notebooks")}}
    NotebookClient(notebook, timeout=120, resources=folder).execute()
    assert notebook.cells[-1].outputs
    assert bool(server.requests) == (name != "1-the-graph.ipynb")
