"""Many lives at once."""

import json
from collections import Counter
from threading import Condition

import pytest

from memoryforge_graph import Brief, Life, Options, forge_many
from memoryforge_graph.errors import BudgetError, InputError, ModelError
from memoryforge_graph.population import requested_lives, workers
from memoryforge_graph.runs.driver import Driver
from memoryforge_graph.runs.unfinished import locked
from tests.support import TODAY, about, calls_of, story

BRIEFS = ["a child of 6", "a 5-year-old in Oslo", "a 4-year-old who loves owls"]
OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)


@pytest.fixture
def batch(server, tmp_path):
    def batch(briefs=BRIEFS, folder="people", **settings):
        usual = {"model": "openai:stand-in", "base_url": server.url, "options": OPTIONS}
        return forge_many(briefs, tmp_path / folder, **usual | settings)

    return batch


def manifest(folder):
    return list(map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines()))


def stories(folder):
    return {file.name: story(Life.load(file)) for file in folder.glob("*.json")}


@pytest.mark.slow
def test_each_life_is_one_file_and_one_line_with_its_cost(batch, server, tmp_path):
    entries = batch(prices=(1, 2))
    folder = tmp_path / "people"
    assert sorted(p.name for p in folder.iterdir()) == sorted(
        [*(e.file for e in entries), "manifest.jsonl"]
    )
    for brief, line in zip(BRIEFS, manifest(folder), strict=True):
        life, used = Life.load(folder / line["file"]), line["usage"]
        assert (life.brief, line["status"], line["error"]) == (brief, "done", None)
        assert used["calls"] == calls_of(life)
        assert line["cost"] == pytest.approx(
            (used["prompt_tokens"] + 2 * used["generated_tokens"]) / 1e6
        )
    assert sum(entry.usage.calls for entry in entries) == len(server.requests)


@pytest.mark.slow
def test_running_again_does_only_what_is_missing_whatever_the_order(batch, server, tmp_path):
    first = batch(BRIEFS[:2])
    before = stories(tmp_path / "people")
    (tmp_path / "people" / first[0].file).unlink()
    (tmp_path / "people/manifest.jsonl").write_text('{"row": "cut sho')
    server.requests.clear()
    new, kept, again = batch(BRIEFS[::-1])
    assert (kept.file, kept.usage, again.file) == (first[1].file, first[1].usage, first[0].file)
    assert len(server.requests) == new.usage.calls + again.usage.calls
    assert before.items() <= stories(tmp_path / "people").items()
    assert len(manifest(tmp_path / "people")) == 3


@pytest.mark.slow
def test_one_brief_gives_different_people_and_more_can_be_added(batch):
    two, three = batch(BRIEFS[:1], n=2), batch(BRIEFS[:1] * 3)
    assert [entry.person for entry in two] == [entry.person for entry in three[:2]]
    assert len({entry.person.name for entry in three}) == 3
    assert len({entry.person.birth_date for entry in three}) == 3


@pytest.mark.slow
def test_file_names_are_safe_and_distinct_in_any_letter_case():
    briefs = ["../../etc/passwd", "CON", "con", "日本" * 200, "-rf *", Brief("CON", age=5)]
    files = [wanted.file for wanted in requested_lives.requested_lives(briefs, 1, None, OPTIONS)]
    assert len({file.casefold() for file in files}) == len(briefs)
    for file in files:
        assert file.removesuffix(".json").replace("-", "").isalnum()
        assert file[0] != "-"
        assert len(file.encode()) < 230


@pytest.mark.slow
def test_a_bad_row_or_a_filtered_one_does_not_stop_the_others(batch, server):
    filtered = (400, {"error": {"message": "Blocked", "code": "content_filter"}})
    server.intercept = lambda body: about(body["messages"], "loves owls") and filtered
    entries = batch([" ", "a 900-year-old", *BRIEFS[1:]])
    assert [entry.status for entry in entries] == ["failed", "failed", "done", "failed"]
    for entry, cause in zip(
        entries, ["empty", "out of range", "None", "content filter"], strict=True
    ):
        assert cause in str(entry.error)
    server.intercept = None
    assert [entry.status for entry in batch(BRIEFS[1:])] == ["done", "done"]


def test_a_bad_key_stops_them_all(batch, server, tmp_path):
    server.intercept = lambda _: (401, {"error": {"message": "No"}})
    with pytest.raises(ModelError, match="rejected the key"):
        batch(n=10, max_concurrency=2)
    assert len(server.requests) <= 3
    assert Counter(line["status"] for line in manifest(tmp_path / "people")) == {"waiting": 30}


def test_a_model_that_cannot_be_opened_stops_them_all(batch):
    with pytest.raises(InputError, match="Cannot use the model"):
        batch(model="nonsense", base_url=None)


@pytest.mark.slow
def test_a_budget_is_the_batchs_and_no_call_is_paid_twice(batch, server, tmp_path):
    total = sum(entry.usage.calls for entry in batch(folder="unbroken"))
    server.requests.clear()
    for budget in (1, 1, total // 2, total - 1):
        with pytest.raises(BudgetError, match=f"call budget of {budget} "):
            batch(call_budget=budget)
        lines = manifest(tmp_path / "people")
        assert len(server.requests) == sum(line["usage"]["calls"] for line in lines) == budget
        assert "failed" not in {line["status"] for line in lines}
    batch(call_budget=total)
    assert len(server.requests) == total
    assert stories(tmp_path / "people") == stories(tmp_path / "unbroken")


def test_a_token_budget_stops_the_batch_too(batch, tmp_path):
    with pytest.raises(BudgetError, match="token budget of 3,000"):
        batch(token_budget=3000, max_concurrency=1)
    assert not list((tmp_path / "people").glob("*.json"))


@pytest.mark.slow
def test_lives_run_side_by_side_under_one_limit(batch, server):
    changed, now, most = Condition(), 0, 0

    def count(_):
        nonlocal now, most
        with changed:
            now += 1
            most = max(most, now)
            changed.notify_all()
            # The first step has no fan-out, so two calls at once are two lives.
            assert changed.wait_for(lambda: most >= 2, timeout=20)
            changed.wait(0.01)
            now -= 1

    server.intercept = count
    batch(max_concurrency=2)
    assert most == 2


@pytest.mark.slow
def test_lives_that_wait_for_a_slot_do_not_each_hold_a_thread_for_every_slot(batch, monkeypatch):
    limits, run = [], Driver.drive

    def drive(driver, graph, *rest):
        limits.append(driver._config["max_concurrency"])
        return run(driver, graph, *rest)

    monkeypatch.setattr(workers, "_THREADS_A_SLOT", 1)
    monkeypatch.setattr(Driver, "drive", drive)
    batch(BRIEFS[:2], max_concurrency=8)
    assert set(limits) == {4}


@pytest.mark.slow
def test_other_options_do_not_discard_an_unfinished_life_unless_forced(batch):
    with pytest.raises(BudgetError):
        batch(BRIEFS[:1], call_budget=2)
    other = OPTIONS.model_copy(update={"seed": 2})
    assert "other options (seed" in batch(BRIEFS[:1], options=other)[0].error
    assert batch(BRIEFS[:1], options=other, force=True)[0].status == "done"


def test_a_file_in_a_lifes_place_is_never_replaced(batch, tmp_path):
    [wanted] = requested_lives.requested_lives(BRIEFS[:1], 1, None, OPTIONS)
    (tmp_path / "people").mkdir()
    (tmp_path / "people" / wanted.file).write_text("my notes")
    assert "Delete it" in batch(BRIEFS[:1])[0].error
    assert (tmp_path / "people" / wanted.file).read_text() == "my notes"


def test_a_second_batch_in_the_folder_is_refused(batch, tmp_path):
    with locked(tmp_path / "people/manifest.jsonl"), pytest.raises(InputError, match="Another"):
        batch()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": 0}, "n must be"),
        ({"n": 500_000}, "at most 1,000,000"),
        ({"briefs": []}, "no briefs"),
        ({"scheduler": "tcp://127.0.0.1:1", "call_budget": 5}, "needs --checkpoints"),
        ({"processes": 0}, "whole number above 0"),
        ({"processes": 2, "scheduler": "tcp://127.0.0.1:1"}, "Give only one"),
        ({"processes": 2, "model": "local", "base_url": None}, "uses every core"),
        ({"checkpoints": "runs.db"}, "begins with postgresql://"),
    ],
)
def test_a_wrong_batch_is_refused_before_any_call(batch, server, settings, cause):
    with pytest.raises(InputError, match=cause):
        batch(**settings)
    assert not server.requests
