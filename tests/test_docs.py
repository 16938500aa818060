"""The generated pages are current, the Python in the docs runs, and what they name exists."""

import json
import re

import pytest
from langchain_openai import ChatOpenAI
from typer.testing import CliRunner

from memoryforge_graph import Life
from memoryforge_graph.cli.app import app
from memoryforge_graph.models.backend import Backend
from tests.support import ROOT

PACKAGE = ROOT / "memoryforge_graph"
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for pattern in ("README.md", "CONTRIBUTING.md", "examples/README.md", "docs/**/*.md")
    for page in sorted(ROOT.glob(pattern))
}
BLOCKS = {
    f"{page}-{number}": block
    for page, text in PAGES.items()
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", text, re.S))
}


def anchors(text):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", re.sub(r"```.*?```", "", text, flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_reachable(page, link):
    path, _, anchor = link.partition("#")
    target = (ROOT / page).parent / path if path else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target.read_text("utf-8")))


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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "generate"), [("life.schema.json", schema), ("cli.md", cli_reference)]
)
def test_a_generated_page_is_current(name, generate, request):
    page = ROOT / "docs" / name
    if request.config.getoption("--snapshot-update"):
        page.write_text(generate(), "utf-8")
    assert page.read_text("utf-8") == generate()


@pytest.mark.slow
@pytest.mark.parametrize("name", BLOCKS)
def test_an_example_runs_and_prints_something(name, monkeypatch, tmp_path, capsys, server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "memoryforge_graph.models.embedded.engine.open_embedded",
        lambda *_: Backend(ChatOpenAI(model="m", base_url=server.url, api_key="unused"), "m"),
    )
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    exec(BLOCKS[name], {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_anchor_exists(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", PAGES[page])
    assert [link for link in links if not is_reachable(page, link)] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_path_in_the_repository_exists(page):
    paths = re.findall(r"\b(?:memoryforge_graph|tests|docs)/[\w./-]*[\w/]", PAGES[page])
    modules = re.findall(r"\bbenchmarks\.([a-z_]+)", PAGES[page])
    assert [path for path in paths if not (ROOT / path).exists()] == []
    assert [name for name in modules if not any(ROOT.glob(f"benchmarks/{name}*"))] == []


def test_the_contributors_guide_names_every_folder_and_only_what_exists():
    text = PAGES["CONTRIBUTING.md"]
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", text))
    assert {p for p in paths if not (PACKAGE / p).exists() and not (ROOT / p).exists()} == set()
    assert {f"{init.parent.name}/" for init in PACKAGE.glob("*/__init__.py")} <= paths
    for name, path in re.findall(r"`(\w+)`\s+in\s+`([\w/]+\.py)`", text):
        assert re.search(rf"^(def |class )?{name}\b", (PACKAGE / path).read_text("utf-8"), re.M)


def test_every_page_that_the_source_names_exists():
    source = "\n".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    links = re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", source)
    assert [link for link in links if not is_reachable("README.md", link)] == []


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"docs/cli.md"}))
def test_every_command_has_the_flags_that_it_is_shown_with(page):
    helps = dict(re.findall(r"## (\w+)\n\n```(.*?)```", PAGES["docs/cli.md"], re.S))
    text = PAGES[page].replace("\\\n", " ")
    for command, arguments in re.findall(r"\bmemoryforge (\w+)([^`\n]*)", text):
        flags = set(re.findall(r"--[\w-]+", arguments))
        assert flags <= set(re.findall(r"--[\w-]+", helps[command])), command


def test_the_readme_quotes_a_memory_word_for_word():
    quote = " ".join(re.findall(r"^> (.*)", PAGES["README.md"], re.M))
    memories = Life.load("example:nurse").memories
    assert quote in [memory.text for memory in memories]
    assert f"{len(memories)} memories" in PAGES["README.md"]


@pytest.mark.parametrize("half", ["tuning", "unseen"])
def test_the_benchmarks_answers_are_memories_of_their_lives(half):
    lines = (ROOT / "benchmarks" / f"questions-{half}.jsonl").read_text("utf-8").splitlines()
    questions = list(map(json.loads, lines))
    lives = {item["life"] for item in questions}
    ids = {n: {m.id for m in Life.load(f"example:{n}").memories} for n in lives}
    assert sum(bool(item["answers"]) for item in questions) >= 60
    assert all(set(item["answers"]) <= ids[item["life"]] for item in questions)
