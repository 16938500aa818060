"""The store of replies. The samples were written by release 0.2.0, so never make them again."""

import json
import shutil
from pathlib import Path

import pytest

from memoryforge_graph import remember
from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.cache_file import CacheFile
from memoryforge_graph.models.store.records_file import RecordsFile
from memoryforge_graph.models.store.reply_store import ReplyStore
from tests.evaluation import checkouts
from tests.standin import StandInChat
from tests.support import ROOT

SAMPLES = ROOT / "tests/samples/replies-0.2"


def answering(text):
    return lambda: ({"text": text}, Usage(calls=1))


def refusing():
    raise UnusableError("No reply was valid.")


@pytest.mark.parametrize("storage", [CacheFile, RecordsFile])
def test_a_reply_is_reused_by_a_later_store_unless_it_is_invalid(storage, tmp_path):
    def reply(text, **settings):
        store = ReplyStore(storage(tmp_path / "replies"))
        return store.get_or_call("key a model", answering(text), **settings).value()["text"]

    assert [reply("first"), reply("second")] == ["first", "first"]
    assert [reply("third", is_valid=lambda _: False), reply("fourth")] == ["third", "third"]


@pytest.mark.parametrize(("storage", "later"), [(CacheFile, {"text": "a"}), (RecordsFile, None)])
def test_records_keep_an_unusable_reply_and_a_cache_tries_again(storage, later, tmp_path):
    with pytest.raises(UnusableError, match="No reply was valid"):
        ReplyStore(storage(tmp_path / "replies")).get_or_call("key model", refusing).value()
    again = ReplyStore(storage(tmp_path / "replies")).get_or_call("key model", answering("a"))
    assert again.reply == later


def test_a_cache_of_release_0_2_still_saves_its_calls(out, tmp_path):
    def calls(**settings):
        shutil.copy(SAMPLES.parent / "format-1.json", out)
        remember(out, "I bought a green kettle.", model=(model := StandInChat()), **settings)
        return len(model.seen)

    assert calls(cache=shutil.copy(SAMPLES / "cache.db", tmp_path)) < calls()


@pytest.mark.slow
def test_records_of_release_0_2_still_save_their_calls(run, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", server.url)  # --base-url is part of a record's key.
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    Path("out").mkdir()
    records = Path(shutil.copy(SAMPLES / "records.jsonl", "out"))
    flags = (
        "--model",
        "openai:stand-in",
        "--turns",
        2,
        "--personas",
        1,
        "--conditions",
        "flatcard",
    )
    data = checkouts.arena(tmp_path / "arena")
    # A reply is reused only for the prompt that it answered, and the persona's has changed.
    (prompts := tmp_path / "prompts").mkdir()
    shutil.copy(SAMPLES.parent / "prompts-0.2/persona.jinja", prompts)
    flags += ("--prompts", prompts)
    assert run("eval", "simulatorarena", "-o", "out", "--data", data, *flags)[0] == 0
    assert (server.requests, records.read_bytes()) == ([], (SAMPLES / records.name).read_bytes())


def test_records_have_a_version_and_a_newer_one_is_refused(tmp_path):
    (path := tmp_path / "records.jsonl").write_text('{"key": "cut sho')
    ReplyStore(RecordsFile(path)).get_or_call("key", answering("a"))
    record = json.loads(path.read_text().splitlines()[1])
    assert record["format_version"] == 1
    path.write_text(json.dumps(record | {"format_version": 2}))
    with pytest.raises(InputError, match="has format version 2"):
        RecordsFile(path)
