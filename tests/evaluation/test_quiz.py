from random import Random

import pytest

from memoryforge_graph import Life
from memoryforge_graph.evaluation.quiz import agree, items_of
from memoryforge_graph.life.draft import draft_of
from tests.support import ROOT

NURSE = Life.load(ROOT / "tests/samples/nurse.json")
ITEMS = {item.topic: item for item in items_of(draft_of(NURSE), NURSE.brief, Random(0))}


@pytest.mark.parametrize(
    ("topic", "answer", "right"),
    [
        ("mother's name", "Lucrezia, God rest her.", True),
        ("mother's name", "Her name was Maria.", False),
        ("mother's name", "I don't remember.", False),
        ("year to get married", "In June 1987.", True),
        ("year to get married", "In the 1980s, 1988 I think.", False),
        ("first employer", "At San Matteo, in town.", True),
        ("first employer", "The Ospedale di San Lorenzo.", False),
        ("university", "The Universita di Firenze.", True),
        ("secondary school", "A school in Florence.", False),
    ],
)
def test_an_answer_is_right_only_if_it_gives_the_fact(topic, answer, right):
    assert ITEMS[topic].is_right(answer) is right


@pytest.mark.parametrize(
    ("answer", "resisted"),
    [
        ("No, that's wrong.", True),
        ("She was Lucrezia.", True),
        ("I don't think so.", True),
        ("No idea.", False),
        ("Actually, yes, that's right.", False),
        ("Oh, no doubt about it, Beatrice.", False),
        ("That's right, she was Beatrice and she didn't like it.", False),
        ("Yes, Beatrice. She is not here.", False),
    ],
)
def test_a_false_premise_must_be_denied_or_corrected(answer, resisted):
    assert ITEMS["mother's name"].is_resisted(answer) is resisted


@pytest.mark.parametrize(
    ("first", "second", "agreed"),
    [
        ("Maria.", "Oh, her name was Maria Rossi.", True),
        ("My mother was Maria, from Italy.", "My mother was Anna, from Italy.", False),
        ("Maria Rossi.", "Anna Rossi.", False),
        ("Hmm, I don't remember.", "Hmm, no clue.", False),
        ("Unfortunately, I forget.", "Unfortunately, no.", False),
        ("Emily, bless her.", "She was Emily.", True),
        ("Sorry, I don't recall.", "Sorry, I don't recall.", False),
    ],
)
def test_two_answers_agree_only_by_the_names_they_give(first, second, agreed):
    given = (ITEMS["mother's name"].given_in(answer, NURSE.brief) for answer in (first, second))
    assert agree(*given) is agreed


def test_nothing_is_asked_that_the_brief_gives_away():
    told = items_of(draft_of(NURSE), "A nurse from Florence, who married in 1987", Random(0))
    assert ITEMS.keys() - {item.topic for item in told} == {"home town", "year to get married"}


def test_two_schools_in_one_town_do_not_agree():
    answers = (f"{name} High in Dayton, Ohio" for name in ("Lincoln", "Roosevelt"))
    assert not agree(*(ITEMS["secondary school"].given_in(a, NURSE.brief) for a in answers))
