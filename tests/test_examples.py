"""`example:NAME` can be read wherever a life is read, and can never be changed."""

from pathlib import Path

import pytest

from memoryforge_graph import Life, MemoryForgeError, PersonaMiddleware, create_memory_tool
from memoryforge_graph.examples import FOLDER, example_names
from tests.support import ROOT

QUICK = "example:truck-driver-quick"


@pytest.fixture(autouse=True)
def _nothing_is_written_in_the_package():
    def files():
        return {f.name: f.stat().st_mtime_ns for f in FOLDER.iterdir() if f.name != "__pycache__"}

    before = files()
    yield
    assert files() == before


@pytest.fixture
def model(server):
    return "--model", "openai:stand-in", "--base-url", server.url


def test_each_example_is_linked_from_the_examples_folder():
    links = sorted(ROOT.glob("examples/*.json"))
    assert [link.resolve() for link in links] == sorted(FOLDER.glob("*.json")) != []


def test_python_reads_an_example_by_name():
    assert Life.load(QUICK) == Life.load(FOLDER / "truck-driver-quick.json")
    assert "fish" in str(create_memory_tool(QUICK).invoke({"query": "fishing"})).lower()


@pytest.mark.parametrize("name", ["example:nobody", "example:", "example:../examples/cook"])
def test_an_unknown_name_lists_the_names(run, name):
    code, _, error = run("check", name)
    assert code == 2
    assert ", ".join(example_names()) in error


def test_a_real_file_named_like_an_example_comes_first(run, nora):
    Path("example:cook").touch()
    nora.save("example:cook")
    assert Life.load("example:cook") == nora


def test_commands_read_an_example(run):
    assert f"{QUICK}: errors: 0" in run("check", QUICK)[1]
    Path("page.html").touch()
    assert run("show", QUICK, "--html", "page.html")[0] == 0
    assert "fish" in run("recall", QUICK, "fishing")[1].lower()
    assert run("forge", "--from", QUICK, "--person", "mother", "--dry-run")[0] == 0


def test_a_run_can_write_its_result_to_a_copy(run, model):
    assert run("live", QUICK, "--days", 1, "--detail", "quick", "-o", "on.json", *model)[0] == 0
    assert Life.load("on.json").copy_of == Life.load(QUICK).id


@pytest.mark.slow
@pytest.mark.parametrize("file", [QUICK, ROOT / "examples/truck-driver-quick.json"])
@pytest.mark.parametrize(
    "command",
    [
        "remember FILE Hello.",
        "revise FILE m1 Hello.",
        "forget FILE m1",
        "correct FILE Married.",
        "live FILE --days 1",
        "town FILE example:cook --days 1 -o town --in-place",
        "chat FILE --remember",
        "forge someone -o FILE --force",
        "export example:cook --format card -o FILE --force",
    ],
)
def test_a_change_is_refused_before_any_call(run, model, server, command, file):
    words = [file if word == "FILE" else word for word in command.split()]
    code, _, error = run(*words, *(() if words[0] in ("forget", "export") else model))
    assert code == 2
    assert f"`memoryforge export {QUICK} --format life -o truck-driver-quick.json`" in error
    assert not server.requests
    assert not list(Path().iterdir())


def test_python_cannot_change_an_example_either(nora):
    with pytest.raises(MemoryForgeError, match="cannot be changed"):
        PersonaMiddleware(QUICK, remember=True)
    with pytest.raises(MemoryForgeError, match="inside the package"):
        nora.save(FOLDER / "nora.json")


def test_a_copy_is_the_same_life_and_can_be_changed(run):
    assert run("export", QUICK, "--format", "life", "-o", "mine.json")[0] == 0
    assert Life.load("mine.json") == Life.load(QUICK)
    assert run("remember", "mine.json", "I got a cat.", "--on-conflict", "allow")[0] == 0
    assert "already exists" in run("export", QUICK, "--format", "life", "-o", "mine.json")[2]
