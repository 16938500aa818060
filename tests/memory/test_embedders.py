from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from memoryforge_graph.errors import ModelError
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.embedding import ENGLISH, MULTILINGUAL, default_embeddings
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.memory.vectors import Vectors
from tests.lives import ids, memory, remembering
from tests.support import WordEmbeddings

GERMAN = [
    memory("event-1", "Mit meinem Opa habe ich am See Hechte geangelt.", "1995-06-01"),
    memory("event-2", "Ich bin durch die Mathematikprüfung gefallen.", "2003-05-01"),
    memory("habit-1", "Jeden Sonntag backten wir Apfelkuchen.", "1996-01-01", "2000-01-01"),
    memory("event-3", "Unser Auto blieb bei Lübeck im Schnee stecken.", "2012-01-09"),
]


@pytest.fixture(autouse=True)
def _real_choice(monkeypatch):
    monkeypatch.setattr(embedding, "default_embeddings", default_embeddings)
    embedding._multilingual.cache_clear()
    yield
    embedding._multilingual.cache_clear()


def test_the_language_chooses_the_embedder(monkeypatch):
    monkeypatch.setattr(embedding, "_load", str)
    chosen = [default_embeddings(language) for language in ("English", "en-GB", "Deutsch")]
    assert chosen == [ENGLISH, ENGLISH, MULTILINGUAL]


def test_a_query_does_not_wait_while_another_thread_embeds_passages():
    begun, may_end = Event(), Event()

    class Held(WordEmbeddings):
        def embed_documents(self, texts):
            begun.set()
            may_end.wait()
            return super().embed_documents(texts)

    vectors = Vectors(Held(), keep=False)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(vectors.of_passages, ["We went fishing."])
        try:
            assert begun.wait(30)
            assert len(pool.submit(vectors.of_fixed_queries, ["Any pets?"]).result(30)) == 1
        finally:
            may_end.set()


def test_without_the_multilingual_embedder_the_english_one_serves_and_says_so(monkeypatch, caplog):
    def load(name):
        if name == MULTILINGUAL:
            raise ModelError(f"Could not fetch {name}.")
        return name

    monkeypatch.setattr(embedding, "_load", load)
    assert default_embeddings("German") == ENGLISH
    assert f"Could not fetch {MULTILINGUAL}. Using the English embedder" in caplog.text


@pytest.mark.downloads
def test_english_memories_are_found_by_meaning(nora):
    recall = Recall(nora)
    assert ids(recall.search("your wedding day"))[0] == "event-3"
    assert ids(recall.search("Did you get your licence easily?"))[0] == "event-2"
    assert recall.search("How does a jet engine work?") == []


@pytest.mark.downloads
def test_german_memories_are_found_by_meaning():
    if default_embeddings("German").model_name != MULTILINGUAL:
        pytest.skip(f"{MULTILINGUAL} could not be downloaded.")
    recall = Recall(remembering(GERMAN, language="German"))
    assert ids(recall.search("Warst du je fischen?"))[0] == "event-1"
    assert ids(recall.search("Hattest du schlechte Noten in der Schule?"))[0] == "event-2"
    assert ids(recall.search("Welchen Nachtisch gab es bei euch?"))[0] == "habit-1"
    assert ids(recall.search("eine Panne im Winter"))[0] == "event-3"
    assert recall.search("Wer war der erste römische Kaiser?") == []
