"""The generated pages are current, and the Python in the docs runs."""

import json
import re
import shutil

import pytest
from langchain_openai import ChatOpenAI
from typer.testing import CliRunner

from memoryforge_graph import Life
from memoryforge_graph.cli.app import app
from memoryforge_graph.models.backend import Backend
from tests.support import ROOT

BLOCKS = {
    f"{page.name}-{number}": block
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, block in enumerate(
        re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
    )
}


def schema():
    return json.dumps(Life.model_json_schema(), indent=2) + "\n"


def cli_reference():
    page = "# Command line\n\nExit 0 is success, 1 a failed run or check, 2 wrong usage or input, "
    page += "and 130 Ctrl-C.\nResults go to standard output and progress to standard error.\n"
    overview = CliRunner().invoke(app, ["--help"], prog_name="memoryforge", terminal_width=100)
    page += f"\n```\n{overview.output}```\n"
    for command in (command.name for command in app.registered_commands):
        shown = CliRunner().invoke(
            app, [command, "--help"], prog_name="memoryforge", terminal_width=100
        )
        page += f"\n## {command}\n\n```\n{shown.output}```\n"
    return page


@pytest.mark.parametrize(
    ("name", "generate"), [("life.schema.json", schema), ("cli.md", cli_reference)]
)
def test_a_generated_page_is_current(name, generate, request):
    page = ROOT / "docs" / name
    if request.config.getoption("--snapshot-update"):
        page.write_text(generate(), "utf-8")
    assert page.read_text("utf-8") == generate()


@pytest.mark.parametrize("name", BLOCKS)
def test_an_example_runs_and_prints_something(name, monkeypatch, tmp_path, capsys, server):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setattr(
        "memoryforge_graph.models.embedded.engine.open_embedded",
        lambda *_: Backend(ChatOpenAI(model="m", base_url=server.url, api_key="unused"), "m"),
    )
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    exec(BLOCKS[name], {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("half", ["tuning", "unseen"])
def test_the_benchmarks_answers_are_memories_of_their_lives(half):
    lines = (ROOT / "benchmarks" / f"questions-{half}.jsonl").read_text("utf-8").splitlines()
    questions = list(map(json.loads, lines))
    lives = {item["life"] for item in questions}
    ids = {n: {m.id for m in Life.load(ROOT / f"tests/samples/{n}.json").memories} for n in lives}
    assert sum(bool(item["answers"]) for item in questions) >= 60
    assert all(set(item["answers"]) <= ids[item["life"]] for item in questions)
