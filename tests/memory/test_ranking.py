import math
from datetime import date
from random import Random

import numpy as np
import pytest

from memoryforge_graph import MemoryForgeError
from memoryforge_graph.memory.index import salience
from memoryforge_graph.memory.question import read_question
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.text.words import stems
from tests.lives import BIRTH, MEMORIES, ids, memory, remembering
from tests.support import TODAY, JobIsWork, WordEmbeddings


@pytest.fixture(scope="module")
def recall(nora):
    return Recall(nora)


@pytest.fixture(scope="module")
def crowded():
    """Nora's memories, among 300 about work that an embedder of only that word puts nearer."""

    class OnlyWork(WordEmbeddings):
        def embed_query(self, text):
            return super().embed_query("work" if "work" in text else "rest")

    rng = Random(1)
    words = ["".join(rng.choices("bdfgklmnp", k=6)) for _ in range(900)]
    filler = [
        memory(f"event-{n + 10}", f"At work: {' '.join(words[n::300])}.", f"{2011 + n % 15}-01-01")
        for n in range(300)
    ]
    return Recall(remembering([*MEMORIES, *filler]), embeddings=OnlyWork("only work"))


def test_a_defining_childhood_memory_beats_last_months_trivia(recall):
    assert ids(recall.search("swimming")) == ["event-1", "event-4"]


def test_of_two_equal_memories_the_later_is_recalled():
    twins = [
        memory("event-1", "I lost a kite.", "1995-01-01"),
        memory("event-2", "A kite I lost!", "2025-01-01"),
    ]
    assert ids(Recall(remembering(twins)).search("kite")) == ["event-2"]


@pytest.mark.parametrize("name", ["Mullaghmore", "mullaghmore", "MULLAGHMORE's"])
def test_a_name_that_meaning_misses_still_hits(crowded, name):
    assert "event-1" in ids(crowded.search(f"Did you work near {name} pier?"))


def test_a_narrow_or_wide_filter_reaches_past_the_nearest(crowded):
    assert ids(crowded.search("work, driving", end=2009, start=2005, kind="event")) == ["event-2"]
    assert [hit.age >= 33 for hit in crowded.search("work", 20, min_age=33, kind="event")] == [
        True
    ] * 20
    assert len(crowded.search("work", 60)) == 60


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Tell me about your mum", "habit-1"),
        ("What happened when you were 19?", "event-2"),
        ("What did you do in 2015?", "event-3"),
        ("Any swimming lately?", "event-4"),
        ("And when you were nineteen, Nora?", "event-2"),
        ("What happened two years ago?", "episode-1"),
        ("bad \udcff byte in soda bread", "habit-1"),
    ],
)
def test_a_question_in_everyday_words_finds_its_memory(recall, query, first):
    assert ids(recall.search(query))[0] == first


def test_names_hit_without_their_accents_and_in_scripts_without_spaces(recall, nora):
    assert set(ids(recall.search("zoe"))) == {"event-3", "episode-1"}
    friend = nora.people[0].model_copy(update={"given_name": "伟"})
    told = [
        memory("event-1", "那天我和伟去了河边。", "2000-01-01"),
        MEMORIES[1].model_copy(update={"id": "other"}),
    ]
    assert ids(Recall(remembering(told, people=[friend])).search("伟是谁")) == ["event-1"]


def test_an_episode_is_found_by_what_was_said(recall):
    [hit] = recall.search("zeppelin")
    assert (hit.memory.id, hit.line) == ("episode-1", "Zoë: The zeppelin money is all spent.")


def test_results_hold_no_near_duplicates():
    texts = ["kite red hill", "kite red hill", "kite blue beach", "kite green park"]
    events = [memory(f"event-{n}", text, "2000-01-01") for n, text in enumerate(texts)]
    habit = memory("habit-1", "kite old field", "1999-01-01", "2000-01-01", importance=4)
    recall = Recall(remembering([*events, habit]))
    found = recall.search("kite", 10)
    assert len(found) == len({hit.memory.text for hit in found}) == 4
    assert [hit.score for hit in found] == sorted((hit.score for hit in found), reverse=True)


@pytest.mark.parametrize(
    "query", ["quantum chromodynamics", "?!", "Hi Nora!", "Nora", "What is the weather today?"]
)
def test_nothing_relevant_gives_nothing(recall, query):
    assert recall.search(query) == []


def test_an_embedder_that_puts_all_texts_close_still_tells_what_is_relevant(nora):
    class Close(WordEmbeddings):
        def embed_query(self, text):
            vector = super().embed_query(text)
            return [*vector, 3 * math.hypot(*vector)]  # Any two have a cosine of 0.9 or more.

    recall = Recall(nora, embeddings=Close("close"))
    assert recall.search("quantum chromodynamics") == []
    assert ids(recall.search("soda bread"))[0] == "habit-1"


def test_a_life_without_memories_recalls_nothing():
    assert Recall(remembering([])).search("bees") == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"kind": "Habit"}, {"habit-1", "habit-2"}),
        ({"person": "my Mom"}, {"habit-1"}),
        ({"person": "mullaghmore"}, {"event-1"}),
        ({"person": "Zoe Adler", "kind": "event"}, {"event-3"}),
        ({"person": "wife"}, {"event-3", "episode-1"}),
        ({"min_age": 8, "max_age": 8}, {"period-1", "event-1"}),
        ({"max_age": 0}, {"period-1"}),
        ({"start": "2005-05", "end": 2005, "kind": "event"}, {"event-2"}),
        ({"start": date(2005, 5, 6), "end": "2015-09-11", "kind": "event"}, set()),
    ],
)
@pytest.mark.parametrize("query", ["", "What do you remember?"])
def test_a_filter_keeps_exactly_its_memories(recall, query, filters, expected):
    assert set(ids(recall.search(query, 10, **filters))) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"kind": "dream"}, "Use period, habit"),
        ({"person": "Bob"}, r"Maeve \(mother\)"),
        ({"start": "03/04/2005"}, "not a date"),
        ({"end": "2005-13"}, "not a date"),
        ({"min_age": 30, "max_age": 20}, "no time"),
        ({"min_age": 1999}, "from 0 to 150"),
        ({"until": 20}, "no filter 'until'"),
        ({"k": 0}, "at least 1"),
        ({"query": " "}, "empty"),
    ],
)
def test_a_wrong_filter_names_the_cause(recall, arguments, cause):
    with pytest.raises(MemoryForgeError, match=cause):
        recall.search(**{"query": "bees"} | arguments)


@pytest.mark.parametrize("until", [20, "20", "2006-03-10", date(2006, 3, 10)])
def test_until_hides_everything_later(nora, until):
    recall = Recall(nora, until=until)
    found = {hit.memory.id: hit for hit in recall.search("", 10, min_age=0)}
    assert found.keys() == {"event-1", "habit-1", "event-2"}
    assert found["habit-1"].record()["end"] == "2006-03-10"
    assert found["habit-1"].when == "1996 to today, age 9-20"
    assert recall.search("Zoë bees zeppelin") == recall.search("", start=2007) == []
    with pytest.raises(MemoryForgeError, match="No memory"):
        recall.open("episode-1")
    with pytest.raises(MemoryForgeError, match=r"Its people: Maeve \(mother\)\.$"):
        recall.search("", person="wife")


def test_until_stops_at_today_and_cannot_precede_the_birth(nora):
    assert Recall(nora, until=2999).today == Recall(nora, until=999).today == TODAY
    with pytest.raises(MemoryForgeError, match="before Nora Quinn was born"):
        Recall(nora, until=1950)


@pytest.mark.parametrize(
    ("query", "years"),
    [
        ("in your late twenties", (2013, 2016)),
        ("in the '90s", (1990, 1999)),
        ("in the early 2000s", (2000, 2003)),
        ("between 1999 and 2003", (1999, 2003)),
        ("as a little girl", (1986, 1999)),
        ("as a teenager", (1999, 2006)),
        ("at age 30", (2016, 2017)),
        ("at twenty-one", (2007, 2008)),
        ("last year", (2025, 2025)),
        ("what are you doing these days?", (2025, 2026)),
        ("when you were one of them", None),
        ("do you get up at 6, at seven, or at 18:30?", None),
        ("it cost $2000", None),
        ("the battle of 1066", None),
        ("do you have a kid?", None),
    ],
)
def test_the_time_that_a_question_names(query, years):
    span = read_question(query, BIRTH, TODAY).span
    assert (span and (span[0].year, span[1].year)) == years


def test_the_words_of_asking_are_no_topic():
    assert read_question("What's your memory of Cork?", BIRTH, TODAY).topics == (stems("Cork"),)


def test_hidden_memories_do_not_crowd_out_one_that_matches_by_meaning_alone():
    early = [
        memory(f"event-{n}", f"I saw {'abcdefghij'[n % 10] * 3}.", "2000-01-01") for n in range(100)
    ]
    later = [memory(f"event-late-{n}", "Work.", "2020-01-01") for n in range(100)]
    job = memory("event-job", "My first work was dull.", "2003-01-01")
    recall = Recall(remembering([*early, *later, job]), embeddings=JobIsWork(), until=20)
    assert ids(recall.search("job")) == ["event-job"]


def test_a_name_that_is_also_a_word_needs_its_capital(nora):
    will = nora.people[0].model_copy(update={"given_name": "Will"})
    told = [memory("event-1", "Will and I rowed a leaky boat round seven islands.", "2000-01-01")]
    recall = Recall(remembering([*told, *MEMORIES[2:]], people=[will]))
    assert "event-1" in ids(recall.search("Who is Will?"))
    assert recall.search("Will zebras, giraffes, lions, hippos, rhinos or emus migrate soon?") == []


def test_salience_ranks_the_example_of_generative_agents():
    # Recency, importance and relevance of a party's plan, an invitation, breakfast and a leaf.
    parts = np.array([(0.6, 0.9, 0.9), (0.5, 0.8, 0.95), (0.9, 0.1, 0.1), (0.8, 0.1, 0.0)])
    assert salience(*parts.T) == pytest.approx([2.40, 2.25, 1.10, 0.90])


def test_in_a_lived_day_what_came_to_mind_lately_comes_back_first():
    twins = [
        memory(f"event-{n}", f"I sold {x}.", "2020-01-01") for n, x in enumerate(["wax", "jam"])
    ]
    recall = Recall(remembering(twins))
    for idle, first in (([1, 900], "event-0"), ([900, 1], "event-1")):
        assert recall.nearest("sold", 1, np.array(idle, float))[0].id == first
