"""Records of a structured brief that cannot be used as they stand."""

import json
from datetime import date

import pytest

from memoryforge_graph import Brief, Options
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_file import read_brief_file
from memoryforge_graph.life.lookup.company import lives_with
from tests.standin import StandInChat
from tests.support import about, each_window, editing, forged, step_of


def unused(life):
    return " ".join(w.message for w in life.warnings if w.code == "brief-unused")


@pytest.mark.slow
@each_window
def test_a_sexual_event_that_is_dated_in_childhood_is_withheld(window):
    events = [{"what": "A visit to a brothel.", "date": 1992}]
    model = StandInChat()
    life = forged(Brief("A cook", birth_date="1980", events=events), model=model, window=window)
    assert [fact.withheld for fact in life.facts if "brothel" in fact.text] == [True]
    assert not any(about(request, "brothel") for request in model.seen)


@pytest.mark.slow
@pytest.mark.parametrize(("born", "kept"), [(2012, False), (None, False), (2001, True)])
def test_only_an_adult_keeps_a_sexual_occupation(born, kept):
    people = [{"name": "Zoe", "relation": "daughter", "birth_date": born, "occupation": "escort"}]
    life = forged(Brief("A cook", age=55, people=people))
    assert ("escort" in [person.occupation for person in life.people]) == kept
    assert ("Zoe" in unused(life)) != kept


def test_a_sexual_tone_is_refused():
    with pytest.raises(InputError, match="tone cannot be sexual"):
        Options(tone="erotic")


@pytest.mark.slow
def test_the_month_of_a_record_is_not_taken_for_a_childs_age():
    jobs = [{"job": "sexual health nurse", "start": "2012-11"}]
    life = forged(Brief("A cook", birth_date="1980", jobs=jobs))
    assert "sexual health nurse" in [span.what for span in life.spans]


@pytest.mark.slow
@each_window
@pytest.mark.parametrize(("verdict", "warned"), [("contradicts", True), ("lacks", False)])
def test_the_judge_says_whether_the_people_go_against_an_event(window, verdict, warned):
    def edit(request, reply):
        if step_of(request) != "judge_claims" or not about(request, ": Her father died."):
            return reply
        said = json.loads(reply)
        return json.dumps(said | {"claim_1": said["claim_1"] | {"verdict": verdict}})

    brief = Brief("Who", age=50, events=[{"what": "Her father died.", "date": 2000}])
    life = forged(brief, model=StandInChat(edit=edit), window=window)
    assert any("Her father died." in warning.message for warning in life.warnings) == warned


@pytest.mark.slow
@each_window
def test_fields_hold_beside_records_of_the_same_name(window):
    brief = Brief(
        age=50,
        occupation="pilot",
        hometown="Oslo",
        jobs=[{"job": "pilot", "start": 2000, "end": 2005}],
        places=[{"place": "Oslo", "start": 2010}],
    )
    life = forged(brief, window=window)
    assert (life.profile.hometown, life.profile.occupation) == ("Oslo", "pilot")


@pytest.mark.slow
def test_a_name_that_nobody_has_is_warned_of():
    brief = Brief(
        people=[{"name": "Ruth Adler", "relation": "wife"}],
        events=[{"what": "The tug sank.", "people": ["Ann Lee"]}],
        secrets=[{"what": "She lied.", "known_by": ["Ruth", "Bob Stone"]}],
    )
    warned = unused(forged(brief))
    assert [name in warned for name in ("Ann Lee", "Bob Stone", "Ruth")] == [True, True, False]


@pytest.mark.slow
def test_an_only_child_that_gives_way_to_a_record_is_warned_of():
    brief = Brief("A cook, an only child", people=[{"name": "Ann", "relation": "sister"}])
    assert "only child" in unused(forged(brief, model=editing("weigh_clash", impossible=False)))


def test_a_file_as_people_type_it_is_the_same_as_a_clean_one(tmp_path):
    (file := tmp_path / "brief.yaml").write_text(
        "gender: Female\njobs: [{job: pilot, end: Present}]\n"
        "secrets:\n- She lied\n- what: She stole\n  known_by: Ruth Adler, Tom\n"
    )
    secrets = [{"what": "She lied"}, {"what": "She stole", "known_by": ["Ruth Adler", "Tom"]}]
    assert read_brief_file(file) == Brief(gender="female", jobs=[{"job": "pilot"}], secrets=secrets)


def test_an_occupation_is_brief_enough():
    assert Brief(name="Ida Lund", occupation="pilot").text == "Ida Lund"


@pytest.mark.slow
@each_window
def test_an_orphan_lives_with_the_briefs_grandmother(window):
    people = [
        {"relation": "mother", "death_date": 2006},
        {"relation": "father", "death_date": 2006},
        {"name": "Luz Reina", "relation": "grandmother", "death_date": 2024},
    ]
    life = forged(Brief(birth_date="2000", people=people), window=window)
    [luz] = [person for person in life.people if person.given_name == "Luz"]
    at_home = [lives_with(luz, life, date(year, 6, 1)) for year in (2004, 2008, 2022)]
    assert at_home == [False, True, False]
