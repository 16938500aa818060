from datetime import date
from random import Random

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.dates.brief_clues import Clues, read_clues
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.planning.birth_date import clues_of, draw_dates
from tests.support import TODAY


@pytest.mark.parametrize(
    ("brief", "ages"),
    [
        ("A 57-year-old divorced truck driver", (57, 57)),
        ("a shy, bookish 11 year old", (11, 11)),
        ("Maria, a 35\u2011year\u2011old scientist", (35, 35)),
        ("Maria Lopez, 42, teaches piano", (42, 42)),
        ("A baker, aged 61", (61, 61)),
        ("28yo barista", (28, 28)),
        ("A child of 11", (11, 11)),
        ("someone of 87", (87, 87)),
        ("A genealogist from Boston who is 78 years old", (78, 78)),
        ("A mid-50s factory owner", (54, 56)),
        ("A seasoned chef in her 50s", (50, 59)),
        ("A judge in his late sixties", (67, 69)),
        ("一位40岁的老师", (40, 40)),
        ("A 6-month-old baby", (0, 0)),
        ("The mother of a 2-year-old", None),
        ("A mother of 3", None),
        ("A nurse raising her 2-year-old", None),
        ("An innkeeper with a 200-year-old house", None),
        ("A man whose son is 2 years old", None),
        ("A teacher of children aged 2", None),
        ("A woman who moved to Rome in her twenties", None),
        ("A fan of 80s music", None),
        ("A single mother raising two kids, aged 2 and 5", None),
        ("一个2岁孩子的妈妈", None),
        ("A 5-year-old's mother", None),
        ("A woman who emigrated aged 12", None),
        ("A widow, married aged 19, now 80 years old", (80, 80)),
        ("A late 80s hair metal fan", None),
    ],
)
def test_only_the_protagonists_own_age_is_read(brief, ages):
    assert read_clues(brief).ages == ages


@pytest.mark.parametrize(
    ("brief", "clues"),
    [
        ("A plumber born in 1948", Clues(birth_year=1948)),
        ("A plumber born in Cork in 1948", Clues(birth_year=1948)),
        ("1948年出生的工人", Clues(birth_year=1948)),
        ("born on 29 February 1964", Clues(None, 1964, 2, 29)),
        ("born February 29th, 1964", Clues(None, 1964, 2, 29)),
        ("born 1964-02-29", Clues(None, 1964, 2, 29)),
        ("A vet whose birthday is on 29 February", Clues(None, None, 2, 29)),
        ("A vet whose son was born in 1990", Clues()),
        ("A father of twins born in 2022", Clues()),
        ("A mother of a boy born in 2020", Clues()),
        ("A nurse; her daughter's birthday is 3 May 2020", Clues()),
        ("A teacher who studied in 1970s Paris", Clues()),
        ("A singer in 1920s Berlin", Clues(era=(1920, 1929))),
        ("A singer in late 1920s Berlin", Clues(era=(1927, 1929))),
        ("A singer who grew up in 1970s Leeds", Clues()),
        ("A mechanic interested in 1950s cars", Clues()),
    ],
)
def test_births_and_eras_are_read(brief, clues):
    assert read_clues(brief) == clues


def dates(brief, as_of=None, seed=0):
    return draw_dates(clues_of(brief), as_of, TODAY, 40, Random(seed))


@pytest.mark.parametrize("seed", range(5))
def test_an_era_sets_today_unless_a_date_is_given(seed):
    brief = Brief("A 30-year-old singer in 1920s Berlin")
    birth, as_of = dates(brief, seed=seed)
    assert 1920 <= as_of.year <= 1929
    assert age_on(birth, as_of) == 30
    assert dates(brief, date(1950, 1, 1), seed)[1] == date(1950, 1, 1)


def test_a_birthday_without_a_year_finds_a_leap_year():
    birth, _ = dates(Brief("A vet in her 40s whose birthday is on 29 February"))
    assert birth in (date(1980, 2, 29), date(1984, 2, 29))


@pytest.mark.parametrize(
    ("brief", "cause"),
    [
        (Brief("A 2-year-old"), "out of range"),
        (Brief("A 121-year-old"), "out of range"),
        (Brief("A baker", age=-1), "out of range"),
        (Brief("A 30-year-old born in 1948"), "does not give an age of 30"),
        (Brief("A baker", age=30, birth_date=date(1950, 1, 1)), "does not give an age of 30"),
        (Brief("A baker", birth_date=date(2030, 1, 1)), "does not give an age of 3 to 120"),
        (Brief("A baker born on 31 February 1960"), "1960-02-31"),
        (Brief("A 30-year-old baker", age=40), "contradicts"),
        (Brief("A baker born in 1948", birth_date=date(1950, 1, 1)), "contradicts"),
    ],
)
def test_impossible_dates_are_refused_with_their_cause(brief, cause):
    with pytest.raises(InputError, match=cause):
        dates(brief)
