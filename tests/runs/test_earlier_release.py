"""What release 0.2.0 stored still works. The samples were made by it, so never make them again."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from memoryforge_graph import Life, Options, correct, forge, forge_many, live
from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import BudgetError, InputError
from memoryforge_graph.graphs.state import GRAPH_VERSION
from memoryforge_graph.life.checks import check
from tests.standin import StandInChat
from tests.support import ROOT, SCIENTIST, TODAY

SAMPLES = ROOT / "tests/samples"
FORGED = [
    *(SAMPLES / f"format-1{kind}.json" for kind in ("", "-lived", "-notes")),
    *(SAMPLES / f"{name}.json" for name in ("truck-driver", "nurse", "scientist")),
    *sorted(SAMPLES.glob("batch-0.2/lives/*.json")),
]
OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)
each_forged_life = pytest.mark.parametrize("sample", FORGED, ids=lambda path: path.stem)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def lost(stored, opened, place=""):
    """The places in `stored` that `opened` lacks, or has another value at. New keys are fine."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        for key, value in stored.items():
            inner = f"{place}.{key}"
            yield from lost(value, opened[key], inner) if key in opened else [inner]
    elif isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        for at, pair in enumerate(zip(stored, opened, strict=True)):
            yield from lost(*pair, f"{place}.{at}")
    elif stored != opened:
        yield place


def faults(life):
    return [finding for finding in check(life) if finding.severity == "error"]


def test_a_finished_batch_runs_again_with_no_call(tmp_path):
    batch, model = shutil.copytree(SAMPLES / "batch-0.2", tmp_path / "batch"), StandInChat()
    before = contents(batch / "lives")
    entries = forge_many(batch / "briefs.jsonl", batch / "lives", model=model, options=OPTIONS)
    assert ([entry.status for entry in entries], model.seen) == (["done", "done"], [])
    after = contents(batch / "lives")
    old, new = (
        list(map(json.loads, files.pop("manifest.jsonl").splitlines())) for files in (before, after)
    )
    assert (after, list(lost(old, new))) == (before, [])


@pytest.mark.parametrize(
    "sample", [*FORGED, SAMPLES / "format-1-imported.json"], ids=lambda path: path.stem
)
def test_a_file_of_format_1_opens_whole_and_stays_as_it_is(sample, out):
    out.write_bytes(content := sample.read_bytes())
    stored = json.loads(content)
    assert stored.pop("format_version") == 1
    assert list(lost(stored, Life.load(out).model_dump(mode="json"))) == []
    assert contents(out.parent) == {out.name: content}


@pytest.mark.slow
@each_forged_life
def test_it_can_be_corrected(sample, out):
    done = correct(shutil.copy(sample, out), "They never learned to dance", model=StandInChat())
    assert (faults(life := Life.load(out)), life.id) == ([], done.before.id)
    assert "They never learned to dance" in [fact.text for fact in life.facts]
    assert life.confided == done.before.confided


@pytest.mark.slow
@each_forged_life
def test_it_can_be_lived_on(sample, out):
    before = Life.load(shutil.copy(sample, out))
    live(out, 1, model=StandInChat(), detail="quick", seed=1)
    assert (faults(life := Life.load(out)), life.as_of) == ([], before.as_of + timedelta(1))
    assert {memory.id for memory in before.memories} <= {memory.id for memory in life.memories}
    assert life.confided == before.confided


@pytest.mark.slow
@each_forged_life
def test_someone_in_it_can_be_forged(sample):
    person = next(person for person in Life.load(sample).people if not person.death_date)
    options = Options(detail="quick", seed=1)
    life = forge(from_life=sample, person=person.id, model=StandInChat(), options=options)
    assert faults(life) == []
    assert (life.profile.name, life.profile.birth_date) == (person.name, person.birth_date)


@pytest.mark.parametrize("force", [False, True])
def test_an_unfinished_run_is_left_for_the_release_that_began_it(out, force, monkeypatch):
    monkeypatch.setattr("memoryforge_graph.runs.run.GRAPH_VERSION", max(GRAPH_VERSION, 3))
    with pytest.raises(BudgetError):
        forge(SCIENTIST, out=out, model=StandInChat(), options=OPTIONS, call_budget=1)
    with closing(sqlite3.connect(f"{out}.unfinished")) as database, database:
        header = json.loads(database.execute("SELECT header FROM run").fetchone()[0])
        earlier = header | {"graph_version": 2, "release": "0.2.0"}
        database.execute("UPDATE run SET header = ?", [json.dumps(earlier)])
    before, model = contents(out.parent), StandInChat()
    with pytest.raises(InputError, match=r"Finish it with 0\.2\.0"):
        forge(SCIENTIST, out=out, model=model, options=OPTIONS, force=force)
    assert (contents(out.parent), model.seen) == (before, [])
    assert VERSION != "0.2.0"
