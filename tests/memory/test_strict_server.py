import shutil
from contextlib import closing
from itertools import cycle

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from memoryforge_graph import MemoryForgeError, forget
from memoryforge_graph.memory.points import matching
from memoryforge_graph.memory.recall import Recall
from tests.lives import ids, remembering
from tests.memory.strict_qdrant import Refused
from tests.support import ROOT

pytestmark = pytest.mark.faults
BUSY = "Rate limiting exceeded: Read rate limit exceeded"


def held(server):
    points, _ = server.store.scroll("memoryforge", limit=1000)
    return {(point.payload["life_id"], point.payload["memory_id"]) for point in points}


def refusing(*refusals):
    turns = cycle(refusals)

    def intercept(path):
        if refusal := next(turns):
            raise refusal

    return intercept


def test_the_mock_refuses_an_unindexed_filter_and_a_large_page(nora, strict_qdrant):
    Recall(nora, qdrant=strict_qdrant.url)
    strict_qdrant.limits["max_query_limit"] = 5
    with closing(QdrantClient(url=strict_qdrant.url, check_compatibility=False)) as client:
        with pytest.raises(UnexpectedResponse, match="Index required"):
            client.delete("memoryforge", matching({"memory_id": "habit-1"}))
        with pytest.raises(UnexpectedResponse, match="Limit exceeded 6 > 5"):
            client.scroll("memoryforge", limit=6)


def test_forget_erases_one_memory_of_one_life(nora, nora_file, strict_qdrant):
    for life in (nora, remembering(id="other")):
        Recall(life, qdrant=strict_qdrant.url)
    before = held(strict_qdrant)
    forget(nora_file, "habit-1", qdrant=strict_qdrant.url)
    assert before - held(strict_qdrant) == {(nora.id, "habit-1")}


@pytest.mark.parametrize(
    "limit", ["max_query_limit", "upsert_max_batchsize", "read_rate_limit", "write_rate_limit"]
)
def test_a_collections_limits_change_no_result(nora, nora_file, strict_qdrant, limit):
    strict_qdrant.limits[limit] = 7
    strict, free = Recall(nora, qdrant=strict_qdrant.url), Recall(nora)
    for filters in ({}, {"min_age": 5}):
        found = ids(strict.search("soda bread and bees", **filters))
        assert found == ids(free.search("soda bread and bees", **filters)) != []
    forget(nora_file, *(memory.id for memory in nora.memories[1:]), qdrant=strict_qdrant.url)
    assert held(strict_qdrant) == {(nora.id, nora.memories[0].id)}


def test_a_collection_of_release_0_2_is_searched_and_erased_without_indexes(
    strict_qdrant, tmp_path
):
    folder = shutil.copytree(ROOT / "tests/samples/qdrant-0.2", tmp_path / "qdrant")
    life = shutil.copy(ROOT / "tests/samples/format-1-imported.json", tmp_path)
    with closing(QdrantClient(path=str(folder))) as strict_qdrant.store:
        embedder = DeterministicFakeEmbedding(size=4)
        recall = Recall(life, embeddings=embedder, qdrant=strict_qdrant.url)
        assert "LP1_E001" in ids(recall.search("milking a goat"))
        before = held(strict_qdrant)
        forget(life, "LP1_E001", qdrant=strict_qdrant.url)
        assert before - held(strict_qdrant) == {(recall.life.id, "LP1_E001")}


def test_a_collection_that_its_owner_created_gets_its_indexes(nora, strict_qdrant):
    vectors = models.VectorParams(size=768, distance=models.Distance.COSINE)
    strict_qdrant.store.create_collection("memoryforge", vectors)
    assert ids(Recall(nora, qdrant=strict_qdrant.url).search("soda bread")) == ["habit-1"]


@pytest.mark.parametrize(
    ("status", "retry_after"),
    [(429, "0"), (429, None), (429, "Wed, 21 Oct 2026 07:28:00 GMT"), (503, None)],
)
def test_every_request_is_tried_again(nora, nora_file, strict_qdrant, status, retry_after):
    strict_qdrant.intercept = refusing(Refused(status, BUSY, retry_after), None)
    assert ids(Recall(nora, qdrant=strict_qdrant.url).search("soda bread")) == ["habit-1"]
    forget(nora_file, "habit-1", qdrant=strict_qdrant.url)
    assert (nora.id, "habit-1") not in held(strict_qdrant)


def test_the_wait_is_the_one_that_the_server_asks_for(nora, strict_qdrant, monkeypatch):
    monkeypatch.setattr("time.sleep", (waits := []).append)
    strict_qdrant.intercept = refusing(Refused(429, BUSY, "17"), *[None] * 99)
    Recall(nora, qdrant=strict_qdrant.url)
    assert waits == [17]


@pytest.mark.parametrize(
    ("refusal", "tries", "words"),
    [
        (Refused(429, BUSY, "0"), 8, "stayed busy.*Read rate limit"),
        (Refused(401, "Invalid API key"), 1, "Invalid API key. Check QDRANT_API_KEY"),
        (Refused(400, "Max points count limit of 9 reached!"), 1, r"limit of 9 reached!\.$"),
        (Refused(403, "Forbidden: No index. Help: Create one."), 1, r"Create one\.$"),
    ],
)
def test_a_refusal_names_its_cause_and_the_file_keeps_the_memory(
    nora_file, strict_qdrant, refusal, tries, words
):
    strict_qdrant.intercept, before = refusing(refusal), nora_file.read_bytes()
    with pytest.raises(MemoryForgeError, match=words):
        forget(nora_file, "habit-1", qdrant=strict_qdrant.url)
    assert (len(strict_qdrant.seen), nora_file.read_bytes()) == (tries, before)
