import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import snowballstemmer

from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.text.stemming import stem, stemmer_for
from memoryforge_graph.text.words import stems
from tests.lives import ids, memory, remembering
from tests.support import WordEmbeddings


@pytest.mark.parametrize(
    ("language", "stemmer"),
    [
        ("German", "german"),
        ("Deutsch", "german"),
        ("pt-BR", "portuguese"),
        ("Brazilian Portuguese", "portuguese"),
        ("UK English", "english"),
        ("es_AR", "spanish"),
        ("zh-ID", "english"),
        ("", "english"),
    ],
)
def test_a_language_is_known_by_name_or_tag(language, stemmer):
    assert stemmer_for(language) == stemmer


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("English", "she studies", "studied"),
        ("English", "swimming", "swims"),
        ("German", "Häuser", "Haus"),
        ("Spanish", "cantábamos", "cantar"),
        ("Russian", "собаками", "собаку"),
        ("Hindi", "किताबें", "किताब"),
    ],
)
def test_forms_of_a_word_share_one_stem(language, first, second):
    assert len(stems(first, language)) == 1
    assert stems(first, language) == stems(second, language)


def test_words_that_only_begin_alike_have_different_stems():
    assert len(stems("interview interest internet")) == 3


def test_threads_get_the_stems_that_one_thread_gets():
    words = [f"{a}{b}tionalizations" for a in "bcdfghklmnprst" for b in "aeiouy"] * 5
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(stem.__wrapped__, words))
    finally:
        sys.setswitchinterval(interval)
    assert found == snowballstemmer.stemmer("english").stemWords(words)


def test_importing_a_life_does_not_load_snowball():
    code = "import sys, memoryforge_graph.life.checks; sys.exit('snowballstemmer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_recall_stems_in_the_language_of_the_life():
    memories = [
        memory("event-1", "Wir strichen zwei Häuser.", "2000-01-01"),
        memory("event-2", "Ich lernte schwimmen.", "2001-01-01"),
    ]

    def found(language):
        life = remembering(memories, language=language)
        return ids(Recall(life, embeddings=WordEmbeddings()).search("Haus"))

    assert (found("German"), found("English")) == (["event-1"], [])
