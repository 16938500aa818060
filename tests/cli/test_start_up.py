"""What every command loads before it begins."""

import subprocess
import sys

SLOW_TO_IMPORT = {
    "filelock",
    "jinja2",
    "langchain_core",
    "numpy",
    "qdrant_client",
    "snowballstemmer",
}


def test_the_command_line_starts_without_the_slow_libraries():
    code = "import sys, memoryforge_graph.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert SLOW_TO_IMPORT.intersection(loaded) == set()
