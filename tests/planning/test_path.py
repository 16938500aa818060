from datetime import date

import pytest

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.life.lookup.skeleton import own_spans
from memoryforge_graph.planning.path import origin_in
from tests.planning.dating import BORN, SEEDS, dated, invented_span, named, span
from tests.support import TODAY


def read(kind, what, **dates):
    """A span as a model read it in the text."""
    return span(kind, what, **dates).but(exact=False)


def towns(draft):
    return [home.what for home in own_spans(draft.spans, "home")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("job_years", [None, 8])
@pytest.mark.parametrize("end", ["2005", "now"])
def test_prison_leaves_no_home_job_or_school_outside(seed, job_years, end):
    spans = [
        read("custody", "prison", start="1992", end=end),
        read("job", "welder", end="past"),
        span("job", "cook", start="1989"),
        span("home", "Duluth", start="1970"),
    ]
    status = "not working" if end == "now" else "working"
    draft = dated(spans, seed=seed, job_years=job_years, status=status, education="doctorate")
    prison = named(draft, "prison")
    for other in own_spans(draft.spans, "home", "job", "school", "retirement"):
        assert (other.end or TODAY) < prison.start or other.start > (prison.end or TODAY)
    assert named(draft, "welder")
    assert named(draft, "cook").start.year == 1989


@pytest.mark.parametrize("seed", SEEDS)
def test_a_job_that_ends_in_the_year_of_an_arrest_ends_with_it(seed):
    spans = [span("job", "cook", start="1990", end="1995"), read("custody", "jail", start="1995")]
    draft = dated(spans, seed=seed, status="not working")
    assert named(draft, "cook").end + DAY == named(draft, "jail").start


def test_someone_born_in_custody_still_has_a_birthplace():
    draft = dated([read("custody", "camp", start="birth", end="now")], status="not working")
    assert draft.world.skeleton[0].place == "Duluth"


@pytest.mark.parametrize(
    "term",
    [
        {"start": "1995", "end": "1999"},
        {"start": "birth", "end": "1975"},
        {"start": "2020", "end": "now"},
    ],
    ids=["during a stated job", "in infancy", "while still at work"],
)
def test_an_invented_sentence_is_dropped_where_it_cannot_be(term):
    spans = [
        span("job", "cook", start="1990", end="2010"),
        invented_span("custody", "jail", **term),
    ]
    assert not named(dated(spans), "jail")


def test_an_invented_sentence_is_kept_where_the_brief_has_room():
    jail = invented_span("custody", "jail", start="1995", end="1999")
    assert named(dated([span("job", "cook", start="2001"), jail]), "jail").start.year == 1995


def test_no_job_or_college_is_invented_for_an_infant():
    spans = [invented_span(kind, kind, start="birth", end="1974") for kind in ("job", "college")]
    assert not any(named(dated(spans), kind) for kind in ("job", "college"))


def test_an_invented_home_does_not_follow_the_present_one():
    spans = [span("home", "Duluth", start="1970"), invented_span("home", "Oslo", start="2000")]
    assert towns(dated(spans)) == ["Duluth"]


def test_a_wish_does_not_change_the_order_of_stated_homes():
    spans = [
        span("home", "Duluth", end="1986"),
        span("home", "Iloilo", start="1986", end="1990"),
        span("home", "Leeds", {"start": "1972"}, end="2011"),
        span("home", "Astoria", start="2011"),
    ]
    assert towns(dated(spans, home="Astoria")) == ["Duluth", "Iloilo", "Leeds", "Astoria"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_home_that_ends_in_november_comes_before_one_of_that_year(seed):
    spans = [span("home", "Astoria", start="1990"), span("home", "Duluth", end="1990-11")]
    draft = dated(spans, seed=seed, home="Astoria")
    assert towns(draft) == ["Duluth", "Astoria"]
    assert named(draft, "Astoria").end is None


def test_an_undated_home_goes_where_there_is_room():
    spans = [
        span("home", "Duluth", end="1990-03-01"),
        span("home", "Leeds"),
        span("home", "Astoria", start="1990-03-02", end="2000"),
        span("home", "Oslo", start="2010"),
    ]
    assert towns(dated(spans, home="Oslo")) == ["Duluth", "Astoria", "Leeds", "Oslo"]


def test_the_first_home_is_found_in_any_order_and_by_the_year_of_birth():
    later, first = span("home", "Astoria", end="2010"), span("home", "Duluth", end="1992")
    assert origin_in([later, first], BORN) is first
    assert origin_in([later, span("home", "Oslo", start="1970")], BORN).what == "Oslo"


def test_the_model_cannot_end_the_job_of_someone_who_works():
    assert named(dated([span("job", "pilot", {"end": "2000"})]), "pilot").end is None


def test_jobs_may_overlap():
    spans = [span("job", "cook", start="1990", end="2010"), span("job", "vet", start="2000")]
    draft = dated(spans)
    assert all(named(draft, job).holds_on(date(2005, 1, 1)) for job in ("cook", "vet"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_course_that_ended_this_year_does_not_end_after_today(seed):
    draft = dated([read("college", "law", start="2026-03", end="2026")], seed=seed)
    assert named(draft, "law").end <= TODAY


@pytest.mark.parametrize("listed", [list, reversed])
@pytest.mark.parametrize(
    ("education", "courses"),
    [
        ("master", {"university": (1988, 1992), "graduate school": (1995, 1997)}),
        ("bachelor", {"university": (1988, 1992), "vocational training": (2005, 2006)}),
        ("bachelor", {"vocational training": (1988, 1990), "university": (2001, 2005)}),
        ("doctorate", {"university": (1988, 1992)}),
        ("doctorate", {"graduate school": (1992, 1996)}),
    ],
)
def test_a_college_has_the_level_that_its_dates_suggest(listed, education, courses):
    spans = [
        read("college", f"at {stage}", start=str(start), end=str(end))
        for stage, (start, end) in courses.items()
    ]
    draft = dated(list(listed(spans)), education=education)
    assert [named(draft, f"at {stage}").stage for stage in courses] == list(courses)
