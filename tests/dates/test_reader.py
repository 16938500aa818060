from contextlib import suppress
from datetime import date
from typing import get_args

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memoryforge_graph.dates.brief_clues import read_clues
from memoryforge_graph.dates.reader import Kind, find_times, first_time
from memoryforge_graph.editing.stated_time import stated_days
from memoryforge_graph.memory.question import read_question
from memoryforge_graph.planning.canon.times import range_of

BIRTH, TODAY = date(1980, 5, 1), date(2026, 3, 10)


def days(first, last):
    return date.fromisoformat(first), date.fromisoformat(last)


@pytest.mark.parametrize(
    ("text", "kind", "first", "last"),
    [
        ("on the 8th of June 1999", "date", "1999-06-08", "1999-06-08"),
        ("Sept. 3, 2001", "date", "2001-09-03", "2001-09-03"),
        ("in 2000-02", "date", "2000-02-01", "2000-02-29"),
        ("$2000 in 1999", "year", "1999-01-01", "1999-12-31"),
        ("the mid-1990s", "decade", "1994-01-01", "1996-12-31"),
        ("the late eighties", "short decade", "1987-01-01", "1989-12-31"),
        ("3 years ago", "years ago", "2022-03-11", "2023-03-10"),
        ("a month ago", "months ago", "2026-01-08", "2026-02-07"),
        ("last year", "last year", "2025-01-01", "2025-12-31"),
        ("at the age of 4", "age", "1984-05-01", "1985-04-30"),
        ("adopted at 4", "likely age", "1984-05-01", "1985-04-30"),
        ("as a teenager", "life stage", "1993-05-01", "2000-04-30"),
    ],
)
def test_each_kind_of_time_has_its_days(text, kind, first, last):
    assert first_time(text, kind).days(TODAY, BIRTH) == days(first, last)


def test_mid_thirties_is_34_to_36_in_a_brief_a_query_and_a_correction():
    expected = days("2014-05-01", "2017-04-30")
    assert read_clues("A nurse in her mid-thirties").ages == (34, 36)
    assert read_question("What about your mid-thirties?", BIRTH, TODAY).span == expected
    assert stated_days("She moved in her mid-thirties.", BIRTH) == expected


@pytest.mark.parametrize("text", ["She married 1999.", "They decided 1999 was the year."])
def test_a_word_that_begins_like_a_month_is_no_month(text):
    assert stated_days(text, BIRTH) == days("1999-01-01", "1999-12-31")


def test_a_plan_may_name_a_decade_before_the_year_1000():
    assert range_of("950s", BIRTH, TODAY) == days("0950-01-01", "0959-12-31")


WORDS = ["the", "my", "mid", "m\u0131d", "90s", "0000", "9999-02-30", "apr\u0131l", "may", "999"]
WORDS += ["years ago", "months ago", "age", "at", "0", "\uff12\uff10\uff12\uff10"]


@pytest.mark.slow
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
@example("my m\u0131d 90s apr\u0131l 0000")
def test_any_text_gives_days_in_order_or_a_value_error(text):
    for time in find_times(text, *get_args(Kind)):
        with suppress(ValueError):
            first, last = time.days(TODAY, BIRTH)
            assert first <= last
