import json
from datetime import date
from itertools import product

import pytest

from memoryforge_graph import Life, correct, create_persona_agent
from memoryforge_graph.editing.stated_time import stated_days
from memoryforge_graph.errors import BudgetError, InputError
from memoryforge_graph.life.checks import check
from memoryforge_graph.nodes.mentions import mentioned
from memoryforge_graph.text.words import names
from tests.standin import StandInChat
from tests.support import ROOT, about, calls_of, of_step, step_of, story


@pytest.fixture
def file(out):
    """Robert, born in 1969. His brother Jesse is in three habits, an event and a scene."""
    out.write_bytes((ROOT / "tests/samples/truck-driver.json").read_bytes())
    return out


def corrected(file, fact, model=None, **settings):
    done = correct(file, fact, model=model or StandInChat(), **settings)
    assert [finding for finding in check(done.life) if finding.severity == "error"] == []
    return done


def by_id(records):
    return {record.id: record for record in records}


@pytest.mark.slow
def test_a_death_rewrites_only_what_the_person_was_in_afterwards(file):
    done = corrected(file, "His brother died in 1998")
    life, before = Life.load(file), done.before
    death = by_id(life.people)["sibling-1"].death_date
    later = {m.id for m in before.memories if "sibling-1" in m.people and m.end > death}
    [loss] = (memory for memory in life.memories if memory.start == death)
    assert (death.year, life.id, life.facts[-1].text) == (
        1998,
        before.id,
        "His brother died in 1998",
    )
    assert set(done.memories) == later | {loss.id} > {"episode-2", "event-7", "habit-20"}
    assert loss.people[0] == "sibling-1"
    assert [m for m in life.memories if m.id not in done.memories] == [
        m for m in before.memories if m.id not in done.memories
    ]
    for memory in (memory for memory in life.memories if memory.start > death):
        assert not names(memory.model_dump_json(), "Jesse")
    assert len(by_id(life.memories)["episode-2"].turns) == 10
    assert all("sibling-1" not in p.state.relationships for p in life.periods if p.end > death)
    assert life.provenance.usage["correction"].calls == calls_of(life) - calls_of(before) < 25
    assert list(file.parent.glob("[!.]*")) == [file]


@pytest.mark.slow
def test_a_second_word_on_a_death_replaces_the_first(file):
    corrected(file, "Jesse died in 2026")
    life = corrected(file, "Jesse died on 3 March 2026").life
    assert [m.date for m in life.milestones if m.type == "loss"] == [date(2026, 3, 3)]
    life = corrected(file, "Jesse is alive").life
    assert by_id(life.people)["sibling-1"].death_date is None
    assert [m for m in life.milestones if m.type == "loss"] == []
    assert [fact.text for fact in life.facts if "correction" in fact.kind] == ["Jesse is alive"]


def test_a_moved_death_takes_its_milestone_and_memory_along(file):
    life = corrected(file, "His mom died in 2015").life
    memory = by_id(life.memories)["event-7"]
    assert memory.start == by_id(life.people)["mother"].death_date
    assert (memory.start.year, memory.period_id) == (2015, "period-9")


def test_a_habit_ends_with_its_company_and_keeps_its_words(file):
    done = corrected(file, "His aunt died in 2011")
    was, now = (by_id(life.memories)["habit-14"] for life in (done.before, done.life))
    assert (now.text, now.end.year) == (was.text, 2011)


def test_an_earlier_divorce_takes_the_wife_out_of_later_years(file):
    life = corrected(file, "He divorced in 2001").life
    assert max(m.end.year for m in life.memories if "spouse" in m.people) == 2001
    assert [fact.since.year for fact in life.facts if fact.kind == "divorced"] == [2001]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fact", "old", "new"),
    [
        ("His mother is called Opal", "Martha", "Opal"),
        ("The firm was called Lone Star, not Texaco", "Texaco", "Lone Star"),
        ("He is called Wade", "Robert", "Wade"),
    ],
)
def test_a_new_name_costs_one_call_and_changes_no_other_word(file, fact, old, new):
    done = corrected(file, fact, model := StandInChat())
    assert [m.text for m in done.life.memories] == [
        m.text.replace(old, new) for m in done.before.memories
    ]
    assert not names(done.life.model_dump_json(exclude={"facts": True, "world": {"years"}}), old)
    assert len(model.seen) == 1


def test_someone_whom_the_life_lacks_is_added(file):
    life = corrected(file, "His sister died in 1998").life
    sister = life.people[-1]
    assert (sister.relation, sister.death_date.year, sister.name.split()[-1]) == (
        "sister",
        1998,
        "Smith",
    )
    assert [m.start for m in life.memories if sister.id in m.people] == [sister.death_date]


@pytest.mark.slow
def test_a_relative_is_recognised_in_another_language(file):
    def translate(request, reply):
        reading = ("read_correction", "newcomer")
        german = {"about": "someone else", "gives": "death", "relation": "brother"}
        return json.dumps(json.loads(reply) | german) if step_of(request) in reading else reply

    done = corrected(file, "Sein Bruder starb 2026", StandInChat(edit=translate))
    assert "sibling-1" in done.people
    assert len(done.life.people) == len(done.before.people)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("His mom and Jesse", ["mother", "sibling-1"]),
        ("His big brother's real name", ["sibling-1"]),
        ("His school friend", ["acquaintance-2"]),
        ("Robert's wife", ["spouse"]),
        ("His mother-in-law, his younger brother and his step father", []),
        ("Jesse's wife and his mother's dog", []),
    ],
)
def test_only_those_whom_a_sentence_can_mean_are_offered(file, text, ids):
    assert [person.id for person in mentioned(text, Life.load(file).people)] == ids


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fact", "year"),
    [
        ("Javier died in 1998, not 2005", 1998),
        ("Javier died not in 2005 but in 1998", 1998),
        ("Linda died when she was 50", 2021),
    ],
)
def test_the_death_of_someone_from_the_past_is_dated_and_remembered(file, fact, year):
    done = corrected(file, fact)
    assert [m.start.year for m in done.life.memories if m.id in done.memories] == [year]


@pytest.mark.slow
def test_a_new_name_reaches_earlier_corrections(file):
    corrected(file, "Jesse works as a vet")
    life = corrected(file, "Jesse is called Wade").life
    assert [fact.text for fact in life.facts[-2:]] == [
        "Wade works as a vet",
        "Jesse is called Wade",
    ]


@pytest.mark.slow
def test_a_dated_event_gets_one_memory_however_often_it_is_said(file):
    for added in (1, 0):
        done = corrected(file, "He won a chili contest in June 2004")
        assert len(done.memories) == len(done.milestones) == added


@pytest.mark.slow
@pytest.mark.parametrize("mended", [True, False])
def test_a_contradicted_memory_is_told_again_under_the_fact(file, mended):
    def doubt(request, reply):
        wrong = "take Max for a walk" if mended else "New (1975-"
        return '{"contradicts": true}' if about(request, wrong) else reply

    done = corrected(file, "He never took Max for a walk", model := StandInChat(edit=doubt))
    assert "habit-3" in done.memories
    assert not mended or done.memories == ("habit-3",)
    assert any(about(r, "He never took") for r in of_step(model.seen, "write_memory"))
    assert any(finding.code == "contradiction" for finding in done.life.warnings) != mended
    create_persona_agent(file, model).invoke({"messages": "Hi"})
    assert about(model.seen[-1], "Also true of you: He never took Max for a walk.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fact", "cause"),
    [
        (" ", "is empty"),
        ("x" * 301, "at most 300"),
        ("His brother died", "Say when"),
        ("His brother died in 2090", "in the future"),
        ("His brother died on 2001-02-30", "not a date"),
        ("His mother died in 1950", "before Robert Smith was born"),
        ("His wife died in 1991", "after dying"),
        ("His colleague died in 2020", "could be Ricky .* or Rachel"),
        ("The firm was called Lone Star", "name that it replaces"),
        ("The firm was called Lone Star, not Exxon", "name that it replaces"),
        ("His brother is called Robert", "given name of Robert Smith"),
        ("Jesse, born in 1968, died in 1998", "more than one year"),
        ("Jesse died when he was 30", "whose age"),
        ("Jesse was born in 1975", "cannot be the older brother"),
        ("His grandfather is alive", "would live to 117"),
        ("He works as a baker", "Forge the life again"),
        ("He won a contest in 1960", "before Robert Smith was born"),
        ("He died in 2020", "Forge the life again"),
        ("Jesse married in 1999", "no wedding of Jesse Smith's"),
    ],
)
def test_what_cannot_be_true_is_refused_and_leaves_no_trace(file, fact, cause):
    before = file.read_bytes()
    with pytest.raises(InputError, match=cause):
        correct(file, fact, model=StandInChat())
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


@pytest.mark.slow
def test_a_stopped_correction_leaves_the_life_alone_and_continues(file):
    before, model, copy = file.read_bytes(), StandInChat(), file.with_name("copy.json")
    whole = corrected(file, "Jesse died in 1998", out=copy).life
    with pytest.raises(BudgetError):
        correct(file, "Jesse died in 1998", model=model, call_budget=9)
    assert file.read_bytes() == before
    with pytest.raises(InputError, match="another correction"):
        correct(file, "Jesse died in 1999", model=model)
    life = corrected(file, "Jesse died in 1998", model).life
    assert (story(life), life.provenance) == (story(whole), whole.provenance)
    assert life.id != whole.id
    assert len(model.seen) == life.provenance.usage["correction"].calls


@pytest.mark.faults
@pytest.mark.parametrize(("index", "year"), list(product(range(0, 13), (1980, 2011))))
def test_any_death_gives_a_sound_life_or_a_refusal(file, index, year):
    before = Life.load(file)
    person = before.people[index]
    try:
        life = corrected(file, f"{person.given_name} died in {year}").life
    except InputError:
        assert Life.load(file) == before
    else:
        assert by_id(life.people)[person.id].death_date.year == year


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("in 1998", "1998-01-01", "1998-12-31"),
        ("in Feb. 1996", "1996-02-01", "1996-02-29"),
        ("on the 3rd of March, 1998", "1998-03-03", "1998-03-03"),
        ("on March 3, 1998", "1998-03-03", "1998-03-03"),
        ("1998-03-03", "1998-03-03", "1998-03-03"),
        ("in the early 1990s", "1990-01-01", "1993-12-31"),
        ("when she was 7", "1987-05-01", "1988-04-30"),
    ],
)
def test_a_time_is_read_as_people_write_it(text, first, last):
    assert stated_days(text, date(1980, 5, 1)) == tuple(map(date.fromisoformat, (first, last)))
