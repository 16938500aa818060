from datetime import date, datetime

import pytest

from memoryforge_graph.dates.partial import day_range, days_of, partial_dates_in
from memoryforge_graph.errors import InputError


@pytest.mark.parametrize("parse", [days_of, day_range])
@pytest.mark.parametrize(
    ("when", "first", "last"),
    [
        (1999, "1999-01-01", "1999-12-31"),
        ("950", "0950-01-01", "0950-12-31"),
        (" 2000-2 ", "2000-02-01", "2000-02-29"),
        ("1999/06/08", "1999-06-08", "1999-06-08"),
        ("1999.6.8 10:30", "1999-06-08", "1999-06-08"),
        (datetime(1999, 6, 8, 10), "1999-06-08", "1999-06-08"),
    ],
)
def test_a_partial_date_covers_all_its_days(parse, when, first, last):
    assert parse(when) == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize("when", ["", "June", 35, 1999.1, "1999-00", "1999-02-30", "1999-06-00"])
def test_what_is_no_date_is_refused(when):
    with pytest.raises(ValueError, match=r"date|month|day"):
        days_of(when)
    with pytest.raises(InputError, match="Write 1999, 1999-06 or 1999-06-08"):
        day_range(when)


def test_a_user_may_give_a_timestamp_with_a_zone():
    assert day_range("1999-06-08T10:00+02:00") == (date(1999, 6, 8),) * 2


def test_partial_dates_are_found_in_text():
    assert partial_dates_in("From 1999-06 to 2001/2/3, no. 123456") == ["1999-06", "2001/2/3"]
