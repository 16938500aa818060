import json
import multiprocessing
import os
import signal
from datetime import date

import pytest
from qdrant_client import QdrantClient

from memoryforge_graph import (
    Life,
    MemoryForgeError,
    MemoryRetriever,
    correct,
    forget,
    remember,
    revise,
)
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.lived_records import Absorption, Living
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.cache_folder import cache_folder
from memoryforge_graph.models.store.cache_file import CacheFile
from memoryforge_graph.models.store.reply_store import StoredReply
from tests.lives import MEMORIES, ids, memory, remembering
from tests.standin import StandInChat
from tests.support import ROOT, TODAY, WordEmbeddings, step_of

CAT = "I adopted a ginger cat called Miso."


def stored(file, text=CAT, **more):
    return remember(file, text, on_conflict="allow", **more)


def denying(words):
    """A model that finds a claim to go against the line with these words."""

    def edit(request, reply):
        if step_of(request) == "nearest_fact":
            lines = request[-1]["content"].splitlines()
            return json.dumps({"line": next(n for n, x in enumerate(lines, 1) if words in x)})
        return '{"contradicts": true}' if step_of(request) == "conflict" else reply

    return StandInChat(edit=edit)


def test_a_new_memory_has_a_date_a_source_and_an_importance(nora_file):
    rates = StandInChat(edit=lambda r, x: '{"importance": 7}' if step_of(r) == "importance" else x)
    new = remember(nora_file, CAT, model=rates)
    life = Life.load(nora_file)
    assert (new.start, new.source, new.importance, new.doubt) == (TODAY, "author", 7, None)
    assert new in life.memories
    assert [f for f in check(life) if f.severity == "error"] == []


def test_a_memory_written_is_recalled_in_the_next_call(nora_file):
    retriever = MemoryRetriever(life=nora_file)
    assert retriever.invoke("ginger cat") == []
    stored(nora_file)
    assert CAT in retriever.invoke("ginger cat")[0].page_content


def test_a_past_date_puts_it_in_its_period_with_its_people(nora_file):
    new = stored(nora_file, "Maeve knitted me a scarf.", date="1999-02")
    assert (new.start, new.end) == (date(1999, 2, 1), date(1999, 2, 28))
    assert (new.period_id, new.people) == ("period-1", ("mother",))


def test_a_repeated_call_stores_nothing_twice(nora_file):
    assert stored(nora_file) == stored(nora_file, CAT.upper())
    assert len(Life.load(nora_file).memories) == len(MEMORIES) + 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " ... "}, "empty"),
        ({"text": "x" * 2001}, "at most 2,000"),
        ({"date": "1970"}, "outside this life"),
        ({"date": "2027-01-01"}, "outside this life"),
        ({"importance": 11}, "from 1 to 10"),
        ({"user": ""}, "id is empty"),
        ({"text": "I had sex.", "date": "1999"}, "before the age of 18"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(nora_file, arguments, cause):
    before = nora_file.read_bytes()
    with pytest.raises(MemoryForgeError, match=cause):
        stored(nora_file, **arguments)
    assert nora_file.read_bytes() == before


def test_a_life_without_a_file_cannot_change(nora):
    with pytest.raises(MemoryForgeError, match="frozen"):
        stored(nora)


@pytest.mark.parametrize(
    ("claim", "words", "reason"),
    [
        ("Maeve phoned me today.", "died in 2020", 'pinned fact "My mother Maeve died in 2020"'),
        ("I passed my driving test first time.", "driving test", "memory event-2"),
    ],
)
def test_a_contradiction_is_refused_or_flagged(nora_file, claim, words, reason):
    with pytest.raises(MemoryForgeError, match=reason):
        remember(nora_file, claim, model=denying(words))
    assert Life.load(nora_file).memories == MEMORIES

    new = remember(nora_file, claim, on_conflict="flag", model=denying(words))
    assert reason in new.doubt
    assert ("doubted", new.id) in [(f.code, f.record) for f in check(Life.load(nora_file))]


def test_revising_keeps_the_old_record_and_recalls_only_the_new(nora_file):
    new = revise(nora_file, "event-2", "I failed my driving test once.", on_conflict="allow")
    life = Life.load(nora_file)
    [old] = life.superseded
    assert (old.memory, old.on) == (MEMORIES[3], TODAY)
    assert (new.replaces, new.start, new.importance) == ("event-2", old.memory.start, 5)
    assert ids(Recall(life).search("driving test")) == [new.id]


def test_forgetting_clears_the_file_the_index_and_the_caches(nora_file, tmp_path):
    client, cache, embedder = QdrantClient(":memory:"), tmp_path / "c.db", WordEmbeddings("forget")
    first = stored(nora_file, 'Zoë calls the cat "Miso".')
    CacheFile(cache).add(StoredReply("key model", {"memory": first.text}))
    new = revise(nora_file, first.id, "Miso is a tabby.", model=StandInChat(), cache=cache)
    Recall(nora_file, qdrant=client, embeddings=embedder)

    def traces():
        points, _ = client.scroll("memoryforge", limit=1000)
        return [b"Miso" in f.read_bytes() for f in (nora_file, cache)] + ["Miso" in str(points)]

    assert traces() == [True] * 3
    erased = forget(nora_file, new.id, qdrant=client, cache=cache)
    assert {m.id for m in erased} == {first.id, new.id}
    assert traces() == [False] * 3
    assert not any(b"Miso" in f.read_bytes() for f in cache_folder("vectors").rglob("*.*"))

    embedder.embedded.clear()
    stored(nora_file, new.text)
    Recall(nora_file, embeddings=embedder)
    assert embedder.embedded == [new.text]


def test_forgetting_takes_what_rests_on_it_alone(out):
    def insight(id, *evidence):
        return memory(id, f"I see {id}.", "2026-06-01", evidence=evidence)

    insights = [
        insight("insight-1", "event-1"),
        insight("insight-2", "insight-1"),
        insight("insight-3", "event-1", "event-2"),
    ]
    belief = Absorption(date=TODAY, aspect="belief", to="The sea is cruel.", evidence=["event-1"])
    remembering([*MEMORIES, *insights], living=Living(absorptions=[belief])).save(out)
    assert [m.id for m in forget(out, "event-1")] == ["event-1", "insight-1", "insight-2"]
    life = Life.load(out)
    assert life.memories[-1].evidence == ("event-2",)
    assert life.living.absorptions == ()


def test_an_unknown_id_forgets_nothing(nora_file):
    with pytest.raises(MemoryForgeError, match="event-99"):
        forget(nora_file, "event-1", "event-99")
    assert Life.load(nora_file).memories == MEMORIES


def test_what_a_user_said_is_recalled_with_that_user_alone(nora_file):
    client = QdrantClient(":memory:")
    secret = stored(nora_file, "They told me of their ginger cat.", user="ann")

    def found(user, **filters):
        return ids(Recall(nora_file, user=user, qdrant=client).search("ginger cat", **filters))

    assert found("ann") == [secret.id]
    assert found("bob") == found(None) == found("bob", kind="note") == []
    assert "ginger" not in str(client.scroll("memoryforge", limit=1000))
    for attempt in (
        lambda: Recall(nora_file, user="bob").open(secret.id),
        lambda: revise(nora_file, secret.id, "Mine now.", user="bob", on_conflict="allow"),
        lambda: forget(nora_file, secret.id, user="bob"),
    ):
        with pytest.raises(MemoryForgeError, match="has the id"):
            attempt()
    assert forget(nora_file, user="ann") == (secret,)
    assert "ann" not in Life.load(nora_file).confided


def test_a_users_news_replaces_their_own_older_word(nora_file):
    old = stored(nora_file, "They told me that they live in Ghent.", user="ann")
    moved = "They told me that they live in Porto."
    new = remember(nora_file, moved, user="ann", model=denying("Ghent"))
    assert new.replaces == old.id
    assert Life.load(nora_file).confided == {"ann": (new,)}


def _write_ten(file, name):
    for number in range(10):
        stored(file, f"I met {name} number {number}.")


def _die_in_mid_write(file):
    os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
    stored(file)


def _in_processes(*jobs):
    spawn = multiprocessing.get_context("spawn").Process
    processes = [spawn(target=job, args=arguments) for job, *arguments in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


@pytest.mark.faults
def test_two_processes_lose_nothing(nora_file):
    assert _in_processes((_write_ten, nora_file, "Al"), (_write_ten, nora_file, "Bo")) == [0, 0]
    assert len(Life.load(nora_file).memories) == len(MEMORIES) + 20


@pytest.mark.faults
def test_a_kill_in_mid_write_leaves_a_whole_file_and_no_lock(nora_file):
    assert _in_processes((_die_in_mid_write, nora_file)) == [-signal.SIGKILL]
    assert Life.load(nora_file).memories == MEMORIES
    new = stored(nora_file)
    forget(nora_file, new.id)
    assert not any(b"Miso" in file.read_bytes() for file in nora_file.parent.iterdir())


def test_revising_to_the_words_of_another_memory_still_supersedes(nora_file):
    cat, _ = stored(nora_file), stored(nora_file, "I have a dog.")
    revise(nora_file, cat.id, "I have a dog.", on_conflict="allow")
    assert [old.memory for old in Life.load(nora_file).superseded] == [cat]


def test_an_event_cannot_be_moved_into_infancy(nora_file):
    with pytest.raises(MemoryForgeError, match="before the age of 3"):
        revise(nora_file, "event-1", "I swam.", date="1987", on_conflict="allow")


def test_a_user_may_be_a_number(nora_file):
    assert (stored(nora_file, user=42),) == forget(nora_file, user=42)


@pytest.mark.slow
def test_a_correction_does_not_reuse_a_superseded_id(out):
    Life.load(ROOT / "tests/samples/truck-driver.json").save(out)
    for event in [m for m in Life.load(out).memories if m.kind == "event"]:
        revise(out, event.id, f"It went otherwise in {event.id}.", on_conflict="allow")
    life = correct(out, "His brother died in 1998", model=StandInChat()).life
    assert [f for f in check(life) if f.severity == "error"] == []


@pytest.mark.parametrize("name", ["typo.db", "no/folder.db", "notes.txt", "."])
def test_forgetting_with_a_wrong_cache_erases_nothing(nora_file, tmp_path, name):
    (tmp_path / "notes.txt").write_text("These are not a database.")
    client, before = QdrantClient(":memory:"), nora_file.read_bytes()
    Recall(nora_file, qdrant=client)
    points = client.count("memoryforge").count
    with pytest.raises(ValueError, match="cache"):
        forget(nora_file, "event-2", qdrant=client, cache=tmp_path / name)
    assert (nora_file.read_bytes(), client.count("memoryforge").count) == (before, points)
    assert not [*tmp_path.glob("typo*"), *tmp_path.glob("no")]
