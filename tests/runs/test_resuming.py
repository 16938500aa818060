import json
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from filelock import FileLock

from memoryforge_graph import Life, MemoryForgeError, Options, forge
from memoryforge_graph.errors import InputError, ModelError
from tests.standin import StandInChat
from tests.support import SCIENTIST, forged, story


def failing_after(calls):
    def edit(_, reply):
        if len(model.seen) > calls:
            raise RuntimeError("The line went dead")
        return reply

    model = StandInChat(edit=edit)
    return model


@pytest.fixture
def unfinished(out):
    with pytest.raises(ModelError, match="went dead"):
        forged(model=failing_after(3), out=out)
    return out.with_name("life.json.unfinished")


@pytest.fixture(scope="module")
def unbroken():
    model = StandInChat()
    return forged(model=model), len(model.seen)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.05, 0.3, 0.42, 0.65, 0.9])
def test_a_stopped_run_continues_to_the_same_life_and_repeats_no_call(out, unbroken, share):
    life, calls = unbroken
    done, second = round(calls * share), StandInChat()
    with pytest.raises(ModelError):
        forge(
            SCIENTIST,
            model=failing_after(done),
            out=out,
            max_concurrency=1,
            options=Options(detail="quick", seed=1, as_of=life.as_of),
        )
    assert story(forged(model=second, out=out)) == story(life) == story(Life.load(out))
    assert len(second.seen) == calls - done
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.slow
def test_a_run_keeps_its_drawn_seed_and_its_date(out, monkeypatch):
    class Yesterday(date):
        today = staticmethod(lambda: date(2020, 1, 2))

    with monkeypatch.context() as patch:
        patch.setattr("memoryforge_graph.runs.run.date", Yesterday)
        patch.setattr("secrets.randbelow", lambda _: 4242)
        with pytest.raises(ModelError):
            forged(model=failing_after(1), out=out, seed=None, as_of=None)
    life = forged(out=out, seed=None, as_of=None)
    assert (life.provenance.seed, life.as_of) == (4242, date(2020, 1, 2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"brief": "a baker"}, "another brief.*scientist"),
        ({"seed": 2}, "seed 1"),
        ({"detail": "rich"}, "detail quick"),
    ],
)
def test_an_unfinished_run_is_not_continued_as_another(out, unfinished, change, message):
    before = unfinished.read_bytes()
    with pytest.raises(InputError, match=message):
        forged(out=out, **change)
    assert unfinished.read_bytes() == before


@pytest.mark.slow
def test_force_discards_another_run_but_continues_its_own(out, unfinished, unbroken):
    model = StandInChat()
    forged(model=model, out=out, force=True)
    assert len(model.seen) == unbroken[1] - 3
    with pytest.raises(ModelError):
        forged(model=failing_after(3), out=out, force=True)
    assert Life.load(out).brief == SCIENTIST
    assert forged("a baker", out=out, force=True).brief == Life.load(out).brief == "a baker"


def test_a_finished_life_is_not_overwritten(out):
    out.write_text("precious")
    with pytest.raises(InputError, match="--force"):
        forged(out=out)
    assert out.read_text() == "precious"


def test_a_run_of_another_graph_version_is_left_alone(out, unfinished):
    with closing(sqlite3.connect(unfinished)) as database, database:
        header = json.loads(database.execute("SELECT header FROM run").fetchone()[0])
        other = header | {"graph_version": 0, "release": "0.0.7"}
        database.execute("UPDATE run SET header = ?", [json.dumps(other)])
    before = unfinished.read_bytes()
    with pytest.raises(InputError, match=r"Finish it with 0\.0\.7"):
        forged(out=out, force=True)
    assert unfinished.read_bytes() == before


def test_a_damaged_checkpoint_is_named(out, unfinished):
    unfinished.write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(MemoryForgeError, match="damaged"):
        forged(out=out)


def test_a_run_that_paid_for_nothing_leaves_nothing(out):
    with pytest.raises(ModelError):
        forged(model=failing_after(0), out=out)
    assert list(out.parent.iterdir()) == []


def test_a_busy_or_unwritable_output_is_refused_before_any_call(out):
    model = StandInChat()
    with FileLock(f"{out}.lock"), pytest.raises(InputError, match="Another process"):
        forged(model=model, out=out)
    out.write_text("a file")
    with pytest.raises(InputError, match="Cannot write"):
        forged(model=model, out=out / "life.json")
    assert model.seen == []
