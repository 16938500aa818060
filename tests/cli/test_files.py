"""The commands for populations and for other tools' files."""

import json
import shutil
from pathlib import Path

import pytest
from qdrant_client import QdrantClient

from memoryforge_graph import Life
from memoryforge_graph.memory.clients import _close_folders
from tests.formats.test_cards import SECOND
from tests.support import ROOT

TABLE = "Title\nbrief;age\na child;6.0\na [red]child[/red];five\n"


@pytest.fixture
def model(server):
    return ["--model", "openai:stand-in", "--base-url", server.url, "--detail", "quick"]


def test_a_dry_run_shows_the_rows_and_the_cost_and_writes_nothing(run):
    Path("a.csv").write_text(TABLE)
    code, out, err = run("batch", "a.csv", "-o", "people", "-n", 3, "--dry-run")
    assert (code, Path("people").exists()) == (2, False)
    assert out.startswith("row 3: a child | age: 6 Stage Calls")
    assert "row 4: Its age is 'five'" in err
    assert "3 lives" in err


@pytest.mark.slow
def test_a_batch_reports_its_spread_and_exits_1_for_a_failed_row(run, model):
    Path("a.csv").write_text(TABLE)
    code, out, err = run("batch", "a.csv", "-o", "people", "-n", 2, *model)
    assert (code, Path(out).name) == (1, "manifest.jsonl")
    assert "Full names 2 of 2" in err
    assert "2 done, 1 failed" in err
    assert run("check", "people")[0] == 0


def test_a_population_is_indexed_once_however_often_it_is_loaded(run, nora):
    Path("people").mkdir()
    for id in ("a", "b"):
        nora.model_copy(update={"id": id}).save(f"people/{id}.json")
    assert run("index", "people", "--qdrant", "store")[:2] == (
        0,
        "Indexed 18 memories of 2 lives in memoryforge.",
    )
    shutil.copy("people/a.json", "people/c.json")
    code, _, err = run("index", "people", "--qdrant", "store")
    assert code == 1
    assert "c.json has the id of" in err
    _close_folders()
    client = QdrantClient(path="store")
    points = [point.payload for point in client.scroll("memoryforge", limit=999)[0]]
    client.close()
    assert len({(point["life_id"], point["memory_id"]) for point in points}) == 18
    assert len({(p["life_id"], p["memory_id"], p["text"]) for p in points}) == len(points)


def test_an_import_can_be_shown_checked_recalled_and_exported(run):
    code, _, err = run("import", ROOT / "tests/samples/M_pi.json", "-o", "life.json")
    assert code == 0
    assert "lacks a name, a birth date" in err
    assert "I grew up among goats" in run("show", "life.json")[1]
    assert "fjord" in run("recall", "life.json", "row the fjord")[1]
    assert run("check", "life.json")[0] == run("show", "life.json", "--html", "a.html")[0] == 0
    for format in ("mpi", "card", "markdown"):
        assert run("export", "life.json", "--format", format, "-o", format)[0] == 0
    for file in ("a.html", "mpi", "card", "markdown"):
        assert "among goats in Tromsø" in (text := Path(file).read_text("utf-8"))
        assert "None" not in text


def test_an_export_replaces_no_file_unasked_and_never_its_life(run, nora_file):
    Path("a.md").write_text("mine")
    export = ("export", nora_file, "--format", "markdown", "-o")
    assert (run(*export, "a.md")[0], Path("a.md").read_text()) == (2, "mine")
    assert (run(*export, "a.md", "--force")[0], run(*export, nora_file, "--force")[0]) == (0, 2)


@pytest.mark.slow
def test_a_card_needs_no_brief_and_is_never_replaced(run, model):
    Path("card.json").write_text(json.dumps(SECOND))
    code, out, _ = run("forge", "--card", "card.json", *model)
    assert (code, Life.load(out).profile.name) == (0, "Ilka Venn")
    assert run("forge", "--card", "card.json", "-o", "card.json", "--force", *model)[0] == 2
    assert "The brief is empty" in run("forge")[2]


@pytest.mark.slow
def test_check_reports_where_a_cast_disagrees(run, model):
    source = ROOT / "tests/samples/truck-driver.json"
    assert (
        run("forge", "a vet", "--from", source, "--person", "sibling-1", "-o", "a.json", *model)[0]
        == 0
    )
    assert run("check", source, "a.json")[0] == 0
    Path("a.json").write_text(Path("a.json").read_text().replace("Robert Smith", "Bob Smith"))
    code, out, _ = run("check", source, "a.json")
    assert code == 1
    assert "but Robert Smith in" in out
