from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from memoryforge_graph.dates.calendar import (
    DAY,
    add_years,
    age_on,
    birth_range,
    draw_day,
    first_of_month_after,
)

days = st.dates(date(1700, 1, 1), date(2200, 1, 1)) | st.sampled_from(
    [date(2000, 2, 29), date(2024, 2, 29), date(2023, 2, 28), date(2023, 3, 1)]
)
ages = st.integers(0, 120)


@given(days, ages)
def test_the_age_changes_exactly_on_the_birthday(birth, age):
    birthday = add_years(birth, age)
    assert (age_on(birth, birthday - DAY), age_on(birth, birthday)) == (age - 1, age)


@given(days, ages)
def test_the_birth_range_holds_all_and_only_births_of_that_age(today, age):
    first, last = birth_range(age, today)
    edges = (first - DAY, first, last, last + DAY)
    assert [age_on(day, today) for day in edges] == [age + 1, age, age, age - 1]


@given(days, st.integers(0, 5000), st.randoms())
def test_a_drawn_day_is_in_its_range(first, length, rng):
    assert first <= draw_day(first, first + DAY * length, rng) <= first + DAY * length


@given(days, st.integers(1, 12))
def test_the_next_first_of_a_month_is_less_than_a_year_away(day, month):
    found = first_of_month_after(day, month)
    assert (found.month, found.day) == (month, 1)
    assert 0 <= (found - day).days < 366


def test_a_leap_day_birthday_falls_on_1_march_in_other_years():
    assert add_years(date(2000, 2, 29), 1) == date(2001, 3, 1)
    assert add_years(date(2000, 2, 29), 4) == date(2004, 2, 29)
