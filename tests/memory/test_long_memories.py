"""Long memories, their parts and neighbours, rerankers, and a life that grows while it is open."""

import pytest
from langchain_core.documents import BaseDocumentCompressor, Document
from qdrant_client import QdrantClient

from memoryforge_graph import MemoryForgeError, MemoryRetriever, forget, remember
from memoryforge_graph.memory.ranking import segment
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text.words import rough_tokens
from memoryforge_graph.tools.persona_prompt import PersonaPrompt
from tests.lives import MEMORIES, ids, memory, remembering
from tests.support import JobIsWork, WordEmbeddings

FILLER = " ".join(
    f"Then came the {'bdfgklmnpr'[n % 10] * 3}{'stvwz'[n % 5]} hours." for n in range(60)
)
LONG = memory(
    "event-9", f"{FILLER} My work was gutting herring. {FILLER}", "2001-01-01",
    hindsight="It taught me patience.",
)  # fmt: skip


@pytest.mark.parametrize("most_points", [10_000, 5])
def test_a_long_memory_is_found_by_the_meaning_of_one_sentence(monkeypatch, most_points):
    monkeypatch.setattr(segment, "_MOST_POINTS_IN_MEMORY", most_points)
    [hit] = Recall(remembering([*MEMORIES[1:4], LONG]), embeddings=JobIsWork()).search("job")
    assert (hit.memory.id, hit.matched.text) == ("event-9", "My work was gutting herring.")


def test_within_a_budget_the_part_that_matched_is_shown():
    recall = Recall(remembering([LONG]))
    bare = PersonaPrompt(recall, Prompts())("Hello")
    budget = rough_tokens(bare.system + bare.user) + 150
    shown = PersonaPrompt(recall, Prompts(), token_budget=budget)("herring").user
    assert "gutting herring" in shown
    assert shown.count("...") == 2


def test_hindsight_finds_a_memory_unless_until_hides_it():
    life = remembering([*MEMORIES, LONG])
    assert ids(Recall(life).search("patience")) == ["event-9"]
    assert Recall(life, until=30).search("patience") == []


def test_an_answer_is_found_by_the_question_before_it():
    talk = ["Ann: Nice weather.", "Ann: Which instrument did you learn?", "Bo: The oboe, badly."]
    told = [memory(f"event-{n}", text, "2020-01-01") for n, text in enumerate(talk)]
    told.append(memory("event-9", "Bo: The bassoon, well.", "2021-01-01"))
    found = ids(Recall(remembering(told)).search("instrument"))
    assert "event-2" in found
    assert "event-9" not in found


def test_a_thread_lends_weight_to_its_other_memories():
    told = [
        memory("event-1", "The kite tore.", "2000-01-01", thread_ids=["thread-1"]),
        memory("event-2", "A red kite, frayed string.", "2001-01-01", thread_ids=["thread-1"]),
        memory("event-3", "A blue kite, snapped spar.", "2002-01-01"),
    ]
    with_threads = {h.memory.id: h.score for h in Recall(remembering(told)).search("kite tore")}
    told = [one.model_copy(update={"thread_ids": ()}) for one in told]
    without = {h.memory.id: h.score for h in Recall(remembering(told)).search("kite tore")}
    assert with_threads["event-2"] > without.get("event-2", 0)
    assert with_threads.get("event-3") == without.get("event-3")


class PrefersTuesdays:
    def score(self, text_pairs):
        return [10.0 * ("Tuesday" in text) - 5 for _, text in text_pairs]


class KeepsTuesdays(BaseDocumentCompressor):
    def compress_documents(self, documents, query, callbacks=None):
        return [Document(d.page_content) for d in documents if "Tuesday" in d.page_content]


@pytest.mark.parametrize(
    ("reranker", "expected"),
    [
        (None, ["event-1", "event-4"]),
        (PrefersTuesdays(), ["event-4", "event-1"]),
        (KeepsTuesdays(), ["event-4"]),
    ],
)
def test_a_reranker_changes_the_order_and_a_compressor_may_drop(nora, reranker, expected):
    retriever = MemoryRetriever(life=nora, k=2, reranker=reranker)
    assert [document.id for document in retriever.invoke("swimming")] == expected
    assert retriever.invoke("quantum chromodynamics") == []


def test_what_is_no_reranker_is_refused(nora):
    with pytest.raises(MemoryForgeError, match="compressor or cross-encoder, not str"):
        MemoryRetriever(life=nora, reranker="cross-encoder/ms-marco-MiniLM-L6-v2")


def test_an_added_memory_is_indexed_alone_and_a_forgotten_one_leaves_the_collection(nora_file):
    client = QdrantClient(":memory:")
    retriever = MemoryRetriever(life=nora_file, qdrant=client)
    main, points = retriever._recall()._indexed.segments[0], client.count("memoryforge").count
    new = remember(nora_file, "I won a zither.", on_conflict="allow")
    assert [document.id for document in retriever.invoke("zither")] == [new.id]
    assert retriever._recall()._indexed.segments[0] is main
    assert client.count("memoryforge").count == points + 1
    forget(nora_file, new.id)
    assert retriever.invoke("zither") == []
    assert client.count("memoryforge").count == points


@pytest.mark.slow
def test_a_users_note_is_in_neither_the_collection_nor_the_disk_cache(nora_file):
    remember(nora_file, "Ann told me of her ocelot.", user="ann", on_conflict="allow")
    client = QdrantClient(":memory:")
    for _ in range(2):
        embedder = WordEmbeddings()
        recall = Recall(nora_file, user="ann", qdrant=client, embeddings=embedder)
        assert recall.search("ocelot")
        assert "Ann told me of her ocelot." in embedder.embedded
    assert "ocelot" not in str(client.scroll("memoryforge", limit=100)[0])


@pytest.mark.parametrize("query", ["swimming", "herring", "the zeppelin", "quantum chromodynamics"])
def test_without_qdrant_the_same_memories_are_found(query):
    life = remembering([*MEMORIES, LONG])
    assert ids(Recall(life, qdrant=False).search(query)) == ids(Recall(life).search(query))
