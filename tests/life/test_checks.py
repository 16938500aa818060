"""Each check is shown a sound life with one thing broken, and must name that record."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryforge_graph.dates.calendar import DAY, add_years
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.records import Detail, Fact, Tie
from memoryforge_graph.text.prose_checks import near_duplicates, repeats

WORDS = ["pier", "dog", "rain", "bread", "van", "hive", "coat", "bell", "lamp", "gate"]


def changed(life, group, id, /, **fields):
    records = [r.model_copy(update=fields) if r.id == id else r for r in getattr(life, group)]
    return life.model_copy(update={group: tuple(records)})


def found(life, severity="error"):
    return {(f.code, f.record) for f in check(life) if f.severity == severity}


def first(life, kind):
    return next(memory for memory in life.memories if memory.kind == kind)


def test_a_sound_life_has_no_findings(life):
    assert check(life) == []


@pytest.mark.parametrize(
    ("index", "edge", "shift"), [(0, "start", -1), (2, "start", -1), (-1, "end", 1)]
)
def test_periods_must_tile(life, index, edge, shift):
    period = life.periods[index]
    broken = changed(life, "periods", period.id, **{edge: getattr(period, edge) + DAY * shift})
    assert found(broken) == {("tiling", period.id)}


def test_the_age_must_be_the_briefs(life):
    later = life.model_copy(update={"brief_date": add_years(life.brief_date, 1)})
    assert found(later) == {("brief-age", "profile")}
    other = later.model_copy(update={"brief_age": 58})
    assert (found(other), found(other, "warning")) == (set(), {("other-age", "profile")})


def test_a_memory_must_lie_in_its_period(life):
    event = first(life, "event")
    broken = changed(life, "memories", event.id, period_id=life.periods[-1].id)
    assert found(broken) == {("outside-period", event.id)}


@pytest.mark.parametrize("kind", ["habit", "event", "episode"])
def test_nothing_is_remembered_before_three(life, kind):
    memory, day = first(life, kind), add_years(life.profile.birth_date, 3) - DAY
    broken = changed(life, "memories", memory.id, start=day, end=day, period_id="period-1")
    assert ("too-young", memory.id) in found(broken)


@pytest.mark.parametrize(("field", "shift"), [("birth_date", 1), ("death_date", -1)])
def test_those_present_must_be_alive(life, field, shift):
    episode = first(life, "episode")
    broken = changed(life, "people", episode.people[0], **{field: episode.start + DAY * shift})
    assert ("not-alive", episode.id) in found(broken)


@pytest.mark.parametrize(
    ("field", "years"), [("birth_date", -8), ("birth_date", -90), ("death_date", -2)]
)
@pytest.mark.parametrize("parent", ["mother", "father"])
def test_parents_must_be_possible(life, parent, field, years):
    broken = changed(life, "people", parent, **{field: add_years(life.profile.birth_date, years)})
    assert ("impossible-parent", parent) in found(broken)


def test_the_protagonist_must_be_a_possible_parent(life):
    born = add_years(life.profile.birth_date, 9)
    broken = changed(life, "people", id := life.people[-1].id, relation="daughter", birth_date=born)
    assert ("impossible-parent", id) in found(broken)


@pytest.mark.parametrize(
    ("group", "fields"),
    [
        ("memories", {"period_id": "gone"}),
        ("memories", {"people": ("gone",)}),
        ("memories", {"milestone_id": "gone"}),
        ("milestones", {"fact_ids": ("gone",)}),
        ("milestones", {"causes": ("gone",)}),
        ("milestones", {"thread_ids": ("gone",)}),
        ("memories", {"causes": ("gone",)}),
        ("memories", {"thread_ids": ("gone",)}),
        ("spans", {"person_id": "gone"}),
        ("periods", {"milestone_ids": ("gone",)}),
        ("people", {"ties": (Tie(person_id="gone", relation="friend"),)}),
    ],
)
def test_ids_must_lead_somewhere(life, group, fields):
    id = getattr(life, group)[0].id
    assert found(changed(life, group, id, **fields)) == {("dangling-id", id)}


def test_ids_must_be_unique(life):
    assert ("shared-id", "habit-2") in found(changed(life, "memories", "habit-1", id="habit-2"))


def test_a_withheld_fact_is_a_warning(life):
    facts = (*life.facts, Fact(id="kept-back", text="a fact", kind="other", withheld=True))
    assert found(life.model_copy(update={"facts": facts}), "warning") == {
        ("unreflected-fact", "kept-back")
    }


def test_a_detail_must_have_its_memory(life):
    detail = Detail(id="dog", text="My dog is Rex.", date=life.as_of, memory_id="gone")
    assert found(life.model_copy(update={"details": (detail,)})) == {("dangling-id", "dog")}


@pytest.mark.slow
@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join), max_size=25)
)
def test_the_search_for_repeats_finds_what_comparing_every_pair_does(texts):
    earliest = {}
    for first, second in combinations(range(len(texts)), 2):
        if near_duplicates(texts[first], texts[second]):
            earliest.setdefault(second, first)
    assert dict(repeats(texts)) == earliest


def test_knowing_the_future_is_a_warning(life):
    spouse = next(person for person in life.people if person.id == "spouse")
    for text in ("I left in 2020.", f"I played with {spouse.given_name}."):
        broken = changed(life, "memories", "habit-1", text=text)
        assert (found(broken, "warning"), found(broken)) == ({("knows-future", "habit-1")}, set())


def test_a_near_duplicate_is_a_warning(life):
    broken = changed(life, "memories", "habit-9", text=f"{first(life, 'habit').text} Truly.")
    assert found(broken, "warning") == {("near-duplicate", "habit-9")}
