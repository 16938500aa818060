import sys

import pytest

from memoryforge_graph.cli.app import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command line in an empty folder: its exit code, output and progress."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["memoryforge", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *(" ".join(text.split()) for text in capsys.readouterr())

    return run
