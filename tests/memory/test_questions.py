"""Questions as people put them: by time, by any of a person's names, and after a long scene."""

from datetime import date

import pytest

from memoryforge_graph import Life, MemoryForgeError
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.embedding import default_embeddings
from memoryforge_graph.memory.question import read_question
from memoryforge_graph.memory.recall import Recall
from tests.lives import BIRTH, ids, memory, remembering
from tests.support import ROOT, TODAY

SCENE = "*The rain hammers the diner's windows.* The waitress, Mrs. Lee, refills two cups. " * 21
NOTES = {
    "heron": ("I saw a heron.", "2026-12-22"),
    "porch": ("I painted the porch.", "2026-07-20"),
    "gloves": ("I lost my gloves.", "2026-12-17"),
    "cake": ("I iced a bun.", "2026-12-25"),
    "boots": ("I bought new boots.", "2026-12-24"),
}


@pytest.fixture(scope="module")
def driver_life():
    life = Life.load(ROOT / "tests/samples/truck-driver.json")
    notes = [memory(f"note-{id}", text, day) for id, (text, day) in NOTES.items()]
    return life.model_copy(update={"memories": (*life.memories, *notes)})


@pytest.fixture(scope="module")
def driver(driver_life):
    return Recall(driver_life)


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("three days ago", "heron"),
        ("What did you do last Tuesday?", "heron"),
        ("What happened last summer?", "porch"),
        ("And last July?", "porch"),
        ("What did you do in July?", "porch"),
        ("What did you do today?", "cake"),
        ("on December 17", "gloves"),
        ("on the 17th of December, 2026", "gloves"),
        ("What did you do yesterday?", "boots"),
    ],
)
def test_a_recent_day_finds_its_note_first(driver, query, note):
    assert ids(driver.search(query))[0] == f"note-{note}"


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("Did you fish when you were twelve?", "1981-02-21", "1982-02-20"),
        ("Who died before 2000?", "1969-02-21", "1999-12-31"),
        ("Any fishing after you turned fifty?", "2019-02-21", "2026-12-25"),
        ("music since 2020", "2020-01-01", "2026-12-25"),
    ],
)
def test_a_time_gives_only_memories_of_that_time(driver, query, first, last):
    found = [hit.memory for hit in driver.search(query, 10)]
    assert found
    assert all(str(m.end) >= first and str(m.start) <= last for m in found)


def test_the_speakers_own_yesterday_is_no_filter(driver):
    assert "event-4" in ids(driver.search("I broke my cane pole yesterday and I am sad."))


@pytest.mark.parametrize(
    "query",
    [
        "I got married in 2015. What was your wedding like?",
        "Yesterday was rough. What was your wedding like?",
        "I grew up in Ohio. What was your divorce like?",
        "How did your sons grow up?",
        "Did you ever drive 2000 miles?",
        "a" * 2000,
        "\u6211" * 2000,
    ],
    ids=lambda query: query[:20],
)
def test_what_is_not_the_persons_own_time_is_no_filter(query):
    assert read_question(query, BIRTH, TODAY).span is None


def test_a_time_without_the_person_named_is_no_filter(driver):
    assert "Ethan" in driver.search("Tell me about Ethan as a teenager")[0].memory.text


@pytest.mark.parametrize(
    "end",
    [
        "I heard about your wedding. What was it like?",
        "How are you? What was the wedding like?",
        "Share a memory of your wedding.",
    ],
)
def test_the_request_after_a_long_scene_is_found_however_it_is_put(driver, end):
    assert ids(driver.search(SCENE + end))[0] == "event-5"


def test_a_memory_that_names_the_time_counts_as_of_it():
    told = [
        memory("event-1", "I still have the kite from 1999.", "2020-01-01"),
        memory("event-2", "We moved house.", "1999-01-01"),
        memory("event-3", "I flew a kite.", "2021-01-01"),
    ]
    assert set(ids(Recall(remembering(told)).search("the kite in 1999"))) == {"event-1", "event-2"}


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("last winter", "2025-12-01", "2026-02-28"),
        ("last summer", "2025-06-01", "2025-08-31"),
        ("this summer", "2026-06-01", "2026-08-31"),
        ("on December 17", "2025-12-17", "2025-12-17"),
        ("the day before yesterday", "2026-06-13", "2026-06-13"),
        ("two weeks ago", "2026-05-29", "2026-06-04"),
        ("before you were 10", "1986-03-10", "1996-03-09"),
        ("after 1990 but before 2000", "1991-01-01", "1999-12-31"),
        ("before the summer of 1990", "1986-03-10", "1989-12-31"),
        ("as a twelve-year-old", "1998-03-10", "1999-03-09"),
        ("between the ages of 10 and 15", "1996-03-10", "2002-03-09"),
        ("I was born in 1999. What were you doing then?", "1999-01-01", "1999-12-31"),
        ("after 2020", "2021-01-01", "2026-06-15"),
    ],
)
def test_the_days_that_a_question_names(query, first, last):
    assert read_question(query, BIRTH, TODAY).span == tuple(map(date.fromisoformat, (first, last)))


@pytest.mark.parametrize("query", ["on February 30", "999 years ago", "on 0 May", "before 1986"])
def test_an_impossible_day_is_no_error(nora, query):
    assert "event-1" in ids(Recall(nora).search(f"swimming {query}"))


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Ortega", "Javier"),
        ("Mrs. McDonald", "Linda"),
        ("mrs mcdonald", "Linda"),
        ("Grandma Evelyn", "Evelyn"),
        ("Jesse Smith", "Jesse"),
        ("Uncle Jesse", "Jesse"),
    ],
)
def test_a_person_is_found_by_any_of_their_names(driver, words, name):
    assert name in driver.search(f"Tell me about {words}")[0].memory.text
    found = driver.search("", 20, person=words)
    assert found
    assert all(name in f"{hit.memory.text} {hit.company}" for hit in found)


def test_a_relation_may_be_typed_without_its_hyphen(driver):
    assert ids(driver.search("", person="ex wife")) == ids(driver.search("", person="Linda"))


@pytest.mark.parametrize("name", ["Uncle Bob", "Linda Ronstadt", "Mrs. Smith"])
def test_a_stranger_is_refused_as_a_filter(driver, name):
    with pytest.raises(MemoryForgeError, match="Nobody in this life"):
        driver.search("", person=name)


@pytest.mark.parametrize("question", ["What was your wedding like?", "Tell me about the zoo."])
@pytest.mark.parametrize(
    "layout", ["{scene}{question}", "{question} {scene}", "{scene}\n{question}\n{scene}"]
)
def test_a_question_in_a_long_scene_is_answered_as_if_alone(driver, layout, question):
    alone = ids(driver.search(question))
    assert alone
    assert ids(driver.search(layout.format(scene=SCENE, question=question))) == alone


def test_a_question_that_refers_back_keeps_what_led_up_to_it(driver):
    message = f"{SCENE}My wedding cake cracked. Has that ever happened to you?"
    assert ids(driver.search(message))[0] == "event-5"


@pytest.mark.downloads
def test_one_word_finds_its_memory(driver_life, monkeypatch):
    monkeypatch.setattr(embedding, "default_embeddings", default_embeddings)
    recall = Recall(driver_life)
    assert "wedding" in recall.search("nuptials")[0].memory.text
    assert ids(recall.search("breakup"))[0] == "event-8"
    hobby = recall.search("hobbies")[0].memory.text
    assert "fish" in hobby or "music" in hobby
    assert recall.search("penguins") == []
