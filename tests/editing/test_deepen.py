import json
import sqlite3
import zlib
from collections import Counter
from contextlib import closing
from itertools import combinations

import pytest

from memoryforge_graph import Life, correct, deepen, remember
from memoryforge_graph.errors import BudgetError, InputError, MemoryForgeError
from memoryforge_graph.life.checks import check
from memoryforge_graph.text.prose_checks import near_duplicates
from tests.standin import StandInChat
from tests.standin.repeating import Repeating
from tests.support import LARGE, ROOT, about, at_fault, each_window, of_step, step_of, story

SAMPLES = ROOT / "tests/samples"
HAS = 42


@pytest.fixture
def file(out):
    """Robert, born in 1969, in format 1. His mother Martha died in 2007."""
    out.write_bytes((SAMPLES / "truck-driver.json").read_bytes())
    return out


def deepened(file, more, model=None, window=LARGE, **settings):
    life = deepen(file, HAS + more, model=model or StandInChat(), window=window, **settings)
    assert [finding for finding in check(life) if finding.severity == "error"] == []
    return life


def new_in(life):
    return [memory for memory in life.memories if memory.source == "deepen"]


def answering(step, verdict, times):
    """A stand-in whose first verdicts at `step` are this one. `given` has their requests."""

    def edit(request, reply):
        if step_of(request) != step or len(given) == times:
            return reply
        given.append(request)
        return json.dumps(dict.fromkeys(json.loads(reply), verdict))

    given = []
    return StandInChat(edit=edit), given


@pytest.mark.slow
@each_window
def test_a_format_1_life_grows_to_the_total_and_keeps_all_it_had(file, window):
    before, model, events = Life.load(file), StandInChat(), []
    life = deepened(file, 6, model, window, on_progress=events.append)
    assert (life, len(life.memories)) == (Life.load(file), HAS + 6)
    assert [m for m in life.memories if not m.source] == list(before.memories)
    assert (life.id, life.people, life.periods) == (before.id, before.people, before.periods)
    assert {event.memory for event in events if event.memory} == set(new_in(life))
    assert life.provenance.usage["deepening"].calls == len(model.seen)
    assert list(file.parent.glob("[!.]*")) == [file]


@pytest.mark.slow
def test_memories_go_to_years_that_have_none_each_on_its_own_subject(file):
    told = {m.start.year for m in Life.load(file).memories if m.kind != "period"}

    def as_suggested(request, reply):
        if step_of(request) != "outline_more":
            return reply
        undated = {"date": "0000", "with": []}
        return json.dumps(
            {id: one | undated if "date" in one else one for id, one in json.loads(reply).items()}
        )

    new = new_in(deepened(file, 12, StandInChat(edit=as_suggested)))
    years = Counter(memory.start.year for memory in new if memory.kind == "event")
    assert len(years.keys() - told) >= 8
    assert len({memory.topics[0] for memory in new}) == 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "fits"),
    [
        ("his mother", lambda m: m.end.year <= 2007 and len(m.people) == 1),
        ("fishing in the 1990s", lambda m: 1990 <= m.start.year <= m.end.year <= 1999),
        ("his 1957 Chevrolet", lambda m: m.start.year >= 1973),
    ],
)
def test_a_small_model_is_given_dates_that_suit_the_subject(file, subject, fits):
    model = StandInChat()
    assert all(map(fits, new_in(deepened(file, 4, model, None, about=subject))))
    assert all(about(request, subject) for request in of_step(model.seen, "outline_period"))


def test_a_large_model_dates_a_subject_anywhere_in_the_life(file):
    model = StandInChat()
    new = new_in(deepened(file, 10, model, about="Martha's piano"))
    assert len({memory.period_id for memory in new}) > 2
    assert about(of_step(model.seen, "outline_more")[0], "subject: Martha's piano")


@pytest.mark.slow
@each_window
def test_a_repeated_text_is_replaced(file, window):
    standin = Repeating(every=3)
    life = deepened(file, 12, standin.model, window, max_concurrency=1)
    assert standin.repeats >= 4
    assert len(new_in(life)) == 12
    assert not any(near_duplicates(a.text, b.text) for a, b in combinations(life.memories, 2))


def test_a_premise_is_compared_with_the_memory_that_it_retells_and_is_not_written(file):
    old = next(memory for memory in Life.load(file).memories if "dominoes" in memory.text)
    premise = "Sarah and I played dominoes on the floor."

    def edit(request, reply):
        is_first = len(of_step(model.seen, step_of(request))) == 1
        if is_first and step_of(request) == "outline_more":
            return json.dumps({k: v | {"premise": premise} for k, v in json.loads(reply).items()})
        return reply.replace("false", "true") if about(request, f": {premise}") else reply

    life = deepened(file, 1, model := StandInChat(edit=edit))
    assert about(of_step(model.seen, "find_retellings")[0], old.text)
    [written] = of_step(model.seen, "write_memories")
    assert not about(written, premise)
    assert len(new_in(life)) == 1


def test_a_memory_that_fails_the_audit_is_replaced_with_its_details(file):
    model, failed = answering("find_contradictions", at_fault("He had no dog."), times=1)
    life = deepened(file, 3, model)
    assert len(new_in(life)) == 3
    assert not any(about(failed[0], memory.text) for memory in new_in(life))


@pytest.mark.slow
def test_a_model_with_nothing_new_stops_the_run(file):
    model, _ = answering("find_retellings", True, times=99)
    with pytest.raises(MemoryForgeError, match=r"has 42 memories.*The last 28 were dropped"):
        deepened(file, 20, model)
    assert list(file.parent.glob("[!.]*")) == [file]


@pytest.mark.slow
@each_window
def test_a_stopped_run_keeps_its_rounds_and_pays_for_nothing_twice(file, tmp_path, window):
    (whole := tmp_path / "whole.json").write_bytes(file.read_bytes())
    unbroken = deepened(whole, 18, at_once := StandInChat(), window)
    model, calls = StandInChat(), len(at_once.seen)
    with pytest.raises(BudgetError):
        deepened(file, 18, model, window, call_budget=calls - 2)
    assert HAS < len(Life.load(file).memories) < HAS + 18
    with pytest.raises(InputError, match="unfinished run"):
        deepened(file, 18, model, window, about="dogs")
    life = deepened(file, 18, model, window)
    assert story(life) == story(unbroken)
    assert len(model.seen) == life.provenance.usage["deepening"].calls == calls


@pytest.mark.slow
def test_notes_reach_no_prompt_or_checkpoint_and_edits_meanwhile_are_kept(file):
    remember(file, "My dog is called Zanzibar.", user="ann", on_conflict="allow")

    def edit(request, reply):
        if step_of(request) == "write_memories" and not checkpoints:
            remember(file, "I bought a kite.", on_conflict="allow")
            remember(file, "I play the Zither.", user="bo", on_conflict="allow")
            checkpoints.extend(_checkpoint_contents(file))
        return reply

    checkpoints = []
    life = deepened(file, 16, model := StandInChat(edit=edit), max_concurrency=1)
    assert (len(life.memories), len(new_in(life))) == (HAS + 16, 15)
    assert {user: len(notes) for user, notes in life.confided.items()} == {"ann": 1, "bo": 1}
    assert not any(about(r, "Zanzibar") or about(r, "Zither") for r in model.seen)
    assert any(b"Robert" in blob for blob in checkpoints)
    assert not any(b"Zanzibar" in blob for blob in checkpoints)


def _checkpoint_contents(file):
    with closing(sqlite3.connect(f"{file}.unfinished")) as database:
        query = "SELECT checkpoint FROM checkpoints UNION ALL SELECT value FROM writes"
        return [zlib.decompress(blob) for (blob,) in database.execute(query)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format-1-lived", "format-1-notes", "format-2"])
def test_other_stored_lives_grow(out, name):
    before = Life.load(SAMPLES / f"{name}.json")
    before.save(out)
    life = deepen(out, len(before.memories) + 14, model=StandInChat(), window=LARGE)
    assert [f for f in check(life) if f.severity == "error"] == []
    assert max(memory.end for memory in new_in(life)) <= life.brief_date
    assert (life.confided, life.living) == (before.confided, before.living)


@pytest.mark.slow
def test_a_deepened_life_can_be_corrected(file):
    deepened(file, 8, window=None, about="his brother")
    life = correct(file, "His brother died in 1980", model=StandInChat()).life
    assert [finding for finding in check(life) if finding.severity == "error"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"memories": 0}, "from 1 to 10,000"),
        ({"memories": 10_001}, "from 1 to 10,000"),
        ({"memories": "50"}, "from 1 to 10,000"),
        ({"seed": "x"}, "Wrong options. seed"),
        ({"about": ["dogs", "cats"]}, "one subject, as text"),
        ({"about": " ? "}, "subject is empty"),
        ({"about": "x" * 301}, "at most 300"),
        ({"about": "his sex life"}, "cannot be sexual"),
        ({"file": "example:cook"}, "example"),
        ({"file": SAMPLES / "format-1-imported.json"}, "needs a forged life"),
    ],
)
def test_a_wrong_request_is_refused_before_any_call(file, arguments, cause):
    model, before = StandInChat(), file.read_bytes()
    with pytest.raises(InputError, match=cause):
        deepen(**{"file": file, "memories": 50, "model": model} | arguments)
    assert (model.seen, file.read_bytes()) == ([], before)


@pytest.mark.slow
def test_the_command_grows_a_life_once(file, run, server):
    command = ("deepen", file, "--memories", 45, "--model", "openai:x", "--base-url", server.url)
    code, out, err = run(*command)
    assert (code, out) == (0, f"{file} has 45 memories, and had 42.")
    assert new_in(Life.load(file))[0].text[:20] in err
    server.requests.clear()
    assert "has 45 memories already" in run(*command)[1]
    assert not server.requests
