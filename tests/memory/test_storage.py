import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from qdrant_client import QdrantClient, models

from memoryforge_graph import MemoryForgeError, create_memory_tool
from memoryforge_graph.memory.recall import Recall
from tests.lives import MEMORIES, ids, memory, remembering
from tests.support import ROOT, JobIsWork, WordEmbeddings

URL = os.environ.get("QDRANT_URL")
OTHER = [memory("event-1", "I sold soda bread in Lagos.", "2000-01-01")]


@pytest.fixture(
    params=["memory", "folder", pytest.param("strict", marks=pytest.mark.faults), "server"]
)
def shared(request, tmp_path):
    """The settings that put a life into a collection which others may share."""
    if request.param == "server" and not URL:
        pytest.skip("Set QDRANT_URL to test against a Qdrant server.")
    where = {"memory": {"location": ":memory:"}, "folder": {"path": str(tmp_path)}}
    if request.param == "strict":
        url = request.getfixturevalue("strict_qdrant").url
        where["strict"] = {"url": url, "check_compatibility": False}
    client = QdrantClient(**where.get(request.param, {"url": URL}))
    name = f"test-{uuid.uuid4()}"
    yield {"qdrant": client, "collection": name}
    client.delete_collection(name)
    client.close()


def texts(shared):
    points, _ = shared["qdrant"].scroll(shared["collection"], limit=1000)
    return sorted(point.payload["text"] for point in points)


def test_opening_a_life_again_embeds_nothing_and_an_edit_only_itself(nora):
    embedder = WordEmbeddings("counted")
    Recall(nora, embeddings=embedder).search("bees")
    assert len(embedder.embedded) > len(MEMORIES)
    embedder.embedded.clear()
    Recall(nora, embeddings=embedder).search("bees")
    Recall(remembering([*MEMORIES[2:], *OTHER]), embeddings=embedder)
    assert embedder.embedded == ["bees", OTHER[0].text]


def test_a_life_indexed_again_has_no_duplicates_and_shows_its_edit(nora, shared):
    Recall(nora, **shared)
    before = texts(shared)
    Recall(nora, until=10, **shared)
    assert texts(shared) == before
    edited = [m.model_copy(update={"text": m.text.replace("soda", "rye")}) for m in MEMORIES[:-1]]
    [hit] = Recall(remembering(edited), **shared).search("rye")
    assert hit.memory.text == "Maeve and I baked rye bread."
    assert texts(shared) == sorted(t.replace("soda", "rye") for t in before if "Tuesday" not in t)


def test_two_lives_in_a_collection_stay_apart_and_one_can_be_deleted(nora, shared):
    ours = Recall(nora, **shared)
    whole = texts(shared)
    theirs = Recall(remembering(OTHER, id="other"), **shared)
    assert [hit.memory for hit in theirs.search("soda bread, swimming")] == OTHER
    assert ours.search("Lagos") == []
    its = models.FieldCondition(key="life_id", match=models.MatchValue(value="other"))
    shared["qdrant"].delete(shared["collection"], models.Filter(must=[its]))
    assert texts(shared) == whole
    assert ids(ours.search("soda bread")) == ["habit-1"]


@pytest.mark.slow
@pytest.mark.parametrize("named", [True, False])
def test_another_embedders_vectors_are_never_searched(nora, shared, named):
    embedders = [WordEmbeddings(name) for name in ("one", "two")]
    for embedder in embedders * (not named):
        embedder.embed_query, embedder.model = WordEmbeddings(embedder.model).embed_query, None
    for recall in [Recall(nora, embeddings=embedder, **shared) for embedder in embedders]:
        [hit] = recall.search("soda bread")
        assert hit.score == pytest.approx(Recall(nora).search("soda bread")[0].score, abs=0.1)
    with pytest.raises(MemoryForgeError, match=r"another embedder.*64 dimensions"):
        Recall(nora, embeddings=WordEmbeddings("small", size=64), **shared)


@pytest.mark.slow
def test_eight_threads_open_and_search_one_collection(nora, shared):
    def work(number):
        told = [memory("event-1", f"I flew kite {number}.", "2000-01-01")]
        return Recall(remembering(told, id=str(number)), **shared).search("kite")[0].memory.text

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == [f"I flew kite {n}." for n in range(16)]
    assert len(texts(shared)) == 16


@pytest.mark.slow
def test_a_tool_built_in_one_thread_answers_in_eight(nora):
    tool, queries = create_memory_tool(nora), ["soda bread", "zeppelin", "driving", "bees"] * 50
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(tool.invoke, queries))
    assert answers == list(map(tool.invoke, queries[:4])) * 50
    assert len(set(answers)) == 4


def test_one_model_at_two_sizes_shares_no_cached_vector(nora):
    for size in (96, 48):
        embedder = WordEmbeddings("shortened", size)
        assert Recall(nora, embeddings=embedder).search("bees")
        assert len(embedder.embedded) > len(MEMORIES)


@pytest.mark.faults
def test_two_processes_open_one_life_at_once(nora_file, tmp_path):
    command = [sys.executable, "-m", "tests.cli.launch", "recall", nora_file, "soda bread"]
    env = os.environ | {"MEMORYFORGE_CACHE": str(tmp_path / "new cache")}
    runs = [subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE) for _ in range(2)]
    assert all([b"baked soda bread" in run.communicate()[0] for run in runs])  # noqa: C419


def test_a_folder_opens_twice_in_a_process_and_explains_another_holder(nora, tmp_path):
    first, second = (Recall(nora, qdrant=folder) for folder in (tmp_path / "a", f"{tmp_path}/a"))
    assert first.search("bees") == second.search("bees") != []
    holder = QdrantClient(path=str(tmp_path / "b"))
    with pytest.raises(MemoryForgeError, match="Processes can share a server"):
        Recall(nora, qdrant=tmp_path / "b")
    holder.close()


def test_a_server_that_is_down_is_named_without_its_password(nora, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(MemoryForgeError, match=r"Qdrant at http://\*\*\*@127.0.0.1"):
        Recall(nora, qdrant=f"http://me:secret@127.0.0.1:{server.server_port}")
    with pytest.raises(MemoryForgeError, match="not a valid Qdrant URL"):
        Recall(nora, qdrant="http://127.0.0.1:63x3")
    with pytest.raises(MemoryForgeError, match="must begin with http"):
        Recall(nora, qdrant=f"127.0.0.1:{server.server_port}")


def test_a_damaged_vector_cache_is_named(nora, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORYFORGE_CACHE", str(tmp_path))
    (tmp_path / "vectors").mkdir()
    (tmp_path / "vectors/vectors.sqlite").write_text("not a database, but long enough to be read")
    with pytest.raises(MemoryForgeError, match=r"vectors\.sqlite.*safe to delete"):
        Recall(nora)


def test_nearer_points_of_another_life_do_not_crowd_out_a_match(shared):
    settings = shared | {"embeddings": JobIsWork()}
    Recall(
        remembering([memory(f"event-{n}", "Work.", "2020-01-01") for n in range(40)], id="x"),
        **settings,
    )
    ours = remembering([memory("event-1", "My first work was dull.", "2003-01-01")])
    assert ids(Recall(ours, **settings).search("job")) == ["event-1"]


def test_a_collection_of_release_0_2_is_searched_without_being_rebuilt(tmp_path):
    folder = shutil.copytree(ROOT / "tests/samples/qdrant-0.2", tmp_path / "qdrant")
    with closing(QdrantClient(path=str(folder))) as client:
        before, _ = client.scroll("memoryforge", limit=100)
        client.upsert = client.upload_points = client.delete = None  # Any write would raise.
        life, embedder = (
            ROOT / "tests/samples/format-1-imported.json",
            DeterministicFakeEmbedding(size=4),
        )
        recall = Recall(life, embeddings=embedder, qdrant=client)
        assert "LP1_E001" in ids(recall.search("milking a goat"))
        assert len(before) >= len(recall.life.memories)
        assert client.scroll("memoryforge", limit=100)[0] == before
