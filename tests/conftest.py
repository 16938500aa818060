import shutil
import sys

import pytest
from hypothesis import settings

from memoryforge_graph.cli.app import main
from memoryforge_graph.memory import embedding
from memoryforge_graph.models.backend import Backend
from tests.lives import remembering
from tests.standin import Server, StandInChat
from tests.standin.steps import noting_steps
from tests.support import TRUCKER, WordEmbeddings, forged, served

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedding, "default_embeddings", lambda *_: WordEmbeddings())
        patch.setenv("MEMORYFORGE_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("MEMORYFORGE_MODEL", "MEMORYFORGE_BASE_URL", "OPENAI_API_KEY"):
            patch.delenv(name, raising=False)
        patch.setattr("memoryforge_graph.models.retries._FIRST_BACKOFF", 0.001)
        patch.setattr(Backend, "send", noting_steps(Backend.send))
        patch.setenv("LANGSMITH_TRACING", "false")
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def trucker_run(_offline):
    """A standard life, and every request that made it."""
    model = StandInChat()
    return forged(TRUCKER, model=model, detail="standard"), model.seen


@pytest.fixture
def life(trucker_run):
    return trucker_run[0]


@pytest.fixture(scope="session")
def nora():
    return remembering()


@pytest.fixture
def nora_file(nora, tmp_path):
    nora.save(tmp_path / "nora.json")
    return tmp_path / "nora.json"


@pytest.fixture(scope="session")
def unbroken(_offline):
    """The quick scientist, as an undisturbed run over HTTP gives her."""
    with Server() as running:
        return served(running)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "life.json"


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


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
