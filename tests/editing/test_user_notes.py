"""What an end user said stays in the life's own file, so that `forget` can reach all of it."""

import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest

from memoryforge_graph import Life, correct, forget, live, remember, revise
from memoryforge_graph.errors import BudgetError, StoreError
from memoryforge_graph.formats.exports import EXPORT_FORMATS
from memoryforge_graph.life.checks import check
from tests.standin import StandInChat
from tests.support import ROOT, step_of

FACT = "His brother died in 1998"
PRIVATE = (b"Pixel", b"ann@example.org")
ANN = {"user": "ann@example.org", "on_conflict": "allow"}


@pytest.fixture
def file(out):
    """The driver, with a note of Ann's and its earlier version."""
    out.write_bytes((ROOT / "tests/samples/truck-driver.json").read_bytes())
    revise(out, remember(out, "Pixel limps.", **ANN).id, "Pixel bit Jesse.", **ANN)
    return out


def contents(file):
    """Its bytes, and those of every compressed value if it is a database."""
    yield file.read_bytes()
    if file.suffix == ".unfinished":
        with closing(sqlite3.connect(file)) as database:
            for table in ("checkpoints", "writes"):
                for value in (v for row in database.execute(f"SELECT * FROM {table}") for v in row):
                    with suppress(zlib.error, TypeError):
                        yield zlib.decompress(value)


def holders(folder, words=PRIVATE):
    files = [file for file in folder.rglob("*") if file.is_file() and "-" not in file.suffix]
    return {f.name for f in files if any(word in data for data in contents(f) for word in words)}


def editing_once(edit):
    waiting = [edit]

    def reply(request, text):
        if step_of(request) == "write_memory" and waiting:
            waiting.pop()()
        return text

    return StandInChat(edit=reply)


def test_no_export_or_page_has_them(file, run):
    for format in EXPORT_FORMATS:
        assert run("export", file, "--format", format, "-o", format)[0] == 0
    assert run("show", file, "--html", "page.html")[0] == 0
    assert holders(Path()) == {file.name}
    assert Life.load("life").memories == Life.load(file).memories


@pytest.mark.slow
def test_no_copy_and_no_prompt_has_them(file):
    model = StandInChat()
    correct(file, FACT, model=model, out=file.with_name("corrected.json"))
    live(file, 1, model=model, detail="quick", out=file.with_name("lived.json"))
    assert holders(file.parent) == {file.name}
    assert "Pixel" not in str(model.seen)


@pytest.mark.slow
def test_a_stopped_correction_has_none_and_continues_once_they_are_forgotten(file, caplog):
    with pytest.raises(BudgetError):
        correct(file, FACT, model=(model := StandInChat()), call_budget=9)
    assert f"{file.name}.unfinished" in holders(file.parent, [b"truck"])
    assert holders(file.parent) == {file.name}
    forget(file, user=ANN["user"])
    life = correct(file, FACT, model=model).life
    assert (holders(file.parent), "may hold" in caplog.text) == (set(), False)
    assert len(model.seen) == life.provenance.usage["correction"].calls


def test_no_reply_about_them_is_cached(file):
    cache, model = file.with_name("cache.db"), StandInChat()
    remember(file, "Pixel is well again.", user=ANN["user"], model=model, cache=cache)
    with closing(sqlite3.connect(cache)) as database:
        assert database.execute("SELECT * FROM full_llm_cache").fetchall() == []
        remember(file, "I bought a kite.", model=model, cache=cache)
        assert database.execute("SELECT * FROM full_llm_cache").fetchall() != []


@pytest.mark.slow
def test_a_note_taken_during_a_correction_is_kept_and_costs_no_call(file):
    correct(file, FACT, model=(undisturbed := StandInChat()), out=file.with_name("copy.json"))
    model = editing_once(lambda: remember(file, "Bob sails.", user="bob", on_conflict="allow"))
    life = correct(file, FACT, model=model).life
    assert life == Life.load(file)
    assert [told[0].text for told in life.confided.values()] == ["Pixel bit Jesse.", "Bob sails."]
    assert [old.memory.text for old in life.superseded if old.user] == ["Pixel limps."]
    assert (life.facts[-1].text, len(model.seen)) == (FACT, len(undisturbed.seen))


@pytest.mark.slow
@pytest.mark.parametrize("when", ["running", "stopped", "copying"])
def test_a_correction_is_applied_to_the_file_as_it_then_is(file, when):
    def edit():
        remember(file, "I bought a kite.", on_conflict="allow")
        remember(file, "Jesse and I went bowling.", date=2020, on_conflict="allow")
        forget(file, "event-7")

    correct(file, FACT, model=(undisturbed := StandInChat()), out=file.with_name("first.json"))
    model = StandInChat() if when == "stopped" else editing_once(edit)
    if when == "stopped":
        with pytest.raises(BudgetError):
            correct(file, FACT, model=model, call_budget=9)
        edit()
    target = file.with_name("copy.json") if when == "copying" else file
    done, life = correct(file, FACT, model=model, out=target), Life.load(target)
    texts = [memory.text for memory in life.memories]
    assert ("I bought a kite." in texts, "Jesse and I went bowling." in texts) == (True, False)
    assert "event-7" not in {memory.id for memory in (*life.memories, *done.before.memories)}
    assert [finding for finding in check(life) if finding.severity == "error"] == []
    assert len(model.seen) == life.provenance.usage["correction"].calls
    assert len(model.seen) < 1.5 * len(undisturbed.seen)


@pytest.mark.slow
def test_a_file_that_never_rests_is_kept_and_so_are_the_calls(file, monkeypatch):
    monkeypatch.setattr("memoryforge_graph.editing.correct._ROUNDS", 1)
    model = editing_once(lambda: remember(file, "I bought a kite.", on_conflict="allow"))
    with pytest.raises(StoreError, match="Run again to continue"):
        correct(file, FACT, model=model)
    life = correct(file, FACT, model=model).life
    assert len(model.seen) == life.provenance.usage["correction"].calls


@pytest.mark.slow
def test_a_note_loses_its_link_to_someone_who_never_was(file):
    life = correct(file, "He has no brother", model=StandInChat()).life
    [note] = life.confided[ANN["user"]]
    assert (note.text, note.people) == ("Pixel bit Jesse.", ())
