"""All that is done with a life works on the planner's records, in a small window and a large."""

import json
from datetime import timedelta
from random import Random

import pytest

from memoryforge_graph import Brief, Life, Options, correct, create_persona_agent, forge, live
from memoryforge_graph.evaluation.quiz import items_of
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.text.words import names
from tests.runs.test_from_life import disagreements
from tests.standin import StandInChat
from tests.support import LARGE, MARA, TODAY, about, errors, forged, of_step

OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)


@pytest.fixture(scope="module", params=[None, LARGE], ids=["small", "large"])
def window(request):
    return request.param


@pytest.fixture(scope="module")
def mara(window):
    return forged(MARA, window=window)


@pytest.fixture
def file(mara, out):
    mara.save(out)
    return out


@pytest.fixture
def settings(window):
    return {"model": StandInChat(), "window": window}


def faults(life):
    return [finding for finding in check(life) if finding.severity == "error"]


def called(life, name):
    return next(person for person in life.people if person.given_name == name)


def test_a_life_is_sound_and_has_threads_causes_and_a_scene(mara):
    assert errors(mara) == []
    assert 3 <= len(mara.threads) <= 6
    dates = {milestone.id: milestone.date for milestone in mara.milestones}
    assert all(dates[id] <= m.date for m in mara.milestones for id in m.causes)
    assert any(memory.kind == "episode" for memory in mara.memories)


@pytest.mark.slow
def test_she_has_no_sister_removes_every_sister_and_each_trace(file, mara, settings):
    life = correct(file, "She has no sister", **settings).life
    gone = [person for person in mara.people if person.relation.endswith("sister")]
    assert {"Ingrid", "Signe"} <= {person.given_name for person in gone}
    assert [p.id for p in life.people] == [p.id for p in mara.people if p not in gone]
    text = life.model_dump_json()
    assert [p.name for p in gone if names(text, p.given_name) or f'"{p.id}"' in text] == []
    assert (faults(life), life.facts[-1].text) == ([], "She has no sister")
    assert life.secrets[0].known_by == (called(mara, "Ruth").id,)
    milestones = {milestone.id for milestone in life.milestones}
    assert {id for memory in life.memories for id in memory.causes} <= milestones
    assert "Her tug sank." in [milestone.summary for milestone in life.milestones]
    assert Life.load(file) == life


@pytest.mark.slow
def test_a_removal_takes_the_events_and_secrets_that_name_the_person(tmp_path):
    brief = Brief(
        people=[{"name": "Ann Lund", "relation": "sister"}],
        events=[{"what": "She and her sister Ann opened a cafe.", "date": 2015}],
        secrets=[{"what": "She hid the will from Ann."}],
    )
    forged(brief, out=tmp_path / "life.json")
    life = correct(tmp_path / "life.json", "She has no sister", model=StandInChat()).life
    assert not names(life.model_dump_json(), "Ann")


@pytest.mark.slow
def test_a_removal_by_name_leaves_the_other_sister(file, mara, settings):
    life = correct(file, "She never had a sister called Signe", **settings).life
    assert [p.name for p in mara.people if p.id not in {q.id for q in life.people}] == [
        "Signe Voss"
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fact", "field", "value"),
    [
        ("Ingrid died in 2005", "death_date", "2005"),
        ("Her father died in 1990", "death_date", "1990"),
        ("Signe is alive", "death_date", "None"),
        ("She divorced in 2003", "parted", "2003"),
        ("Teo was born in 2003", "birth_date", "2003"),
        ("Bosun died in 2026", "death_date", "2026"),
        ("Ruth is called Naomi", "name", "Naomi Adler"),
        ("Ruth works as a vet", "occupation", "vet"),
    ],
)
def test_a_correction_changes_the_person_meant(file, mara, settings, fact, field, value):
    life = correct(file, fact, **settings).life
    pairs = zip(mara.people, life.people, strict=True)
    [changed] = (new for old, new in pairs if getattr(old, field) != getattr(new, field))
    assert str(getattr(changed, field)).startswith(value)
    assert faults(life) == []
    assert all(milestone.summary and milestone.outcome for milestone in life.milestones)
    assert "Her tug sank." in [milestone.summary for milestone in life.milestones]


@pytest.mark.slow
def test_a_corrected_date_takes_the_place_of_the_briefs(file, mara, settings):
    life = correct(file, "Her father died in 1990", **settings).life
    [gone] = {fact.text for fact in mara.facts} - {fact.text for fact in life.facts}
    assert "1986-11-02" in gone


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "relation"),
    [("Ruth", "wife"), ("Colin", "ex-wife"), ("Teo", "mother"), ("Henrik", "daughter")],
)
def test_someone_is_forged_out_of_it_and_agrees(mara, settings, name, relation):
    life = forge(from_life=mara, person=name, options=Options(detail="quick", seed=2), **settings)
    assert (errors(life), disagreements(mara, life)) == ([], [])
    assert called(life, "Mara").relation == relation
    assert (life.secrets, bool(life.threads)) == ((), True)


@pytest.mark.slow
def test_days_are_lived_and_keep_the_plan(file, mara, settings):
    live(file, 1, detail="quick", seed=1, **settings)
    life = Life.load(file)
    assert (faults(life), life.as_of) == ([], mara.as_of + timedelta(1))
    assert (life.spans, life.threads, life.secrets) == (mara.spans, mara.threads, mara.secrets)
    assert about(of_step(settings["model"].seen, "day_plan")[0], "bar pilot")


@pytest.mark.parametrize(
    ("until", "known", "unknown"),
    [(None, ["Ruth", "Colin", "Teo", "bar pilot"], []), (28, ["Colin"], ["Ruth", "bar pilot"])],
)
def test_the_persona_knows_the_people_and_path_of_its_day(mara, until, known, unknown):
    create_persona_agent(mara, model := StandInChat(), until=until).invoke({"messages": "Hello."})
    assert [words for words in known + unknown if about(model.seen[-1], words)] == known


def test_the_quiz_asks_about_each_marriage_and_the_first_job(mara):
    truths = {item.topic: item.truth for item in items_of(draft_of(mara), mara.brief, Random(0))}
    wanted = {"year to marry Colin": "1999", "year to marry Ruth": "2015", "wife's name": "Ruth"}
    assert wanted.items() <= truths.items()
    first = next(span for span in mara.spans if span.kind == "job")
    assert truths["year to start your first job"] == str(first.start.year)


@pytest.mark.slow
def test_an_interview_is_held_and_marked(file, run, server):
    served = ("--model", "openai:stand-in", "--base-url", server.url)
    code, table, _ = run("eval", "interview", file, "--questions", 2, "-o", "marks", *served)
    assert (code, "memory" in table, "flatcard" in table) == (0, True, True)


@pytest.mark.slow
def test_a_review_may_edit_spans_and_threads(settings):
    def edit(plan):
        next(s for s in plan["spans"] if s["what"] == "tug captain")["institution"] = "Foss"
        plan["threads"][0]["title"] = "The log"
        dropped.append(plan["threads"].pop()["id"])

    dropped = []
    life = forge(MARA, options=OPTIONS, review=edit, **settings)
    assert (errors(life), life.threads[0].title) == ([], "The log")
    assert {s.institution for s in life.world.skeleton if s.role == "tug captain"} == {"Foss"}
    assert dropped[0] not in life.model_dump_json()


@pytest.mark.slow
def test_a_review_that_returns_only_the_parts_of_release_0_2_keeps_the_rest(mara, settings):
    def edit(plan):
        parts = ("profile", "people", "milestones", "periods", "skeleton")
        plan = json.loads(json.dumps({part: plan[part] for part in parts}))
        plan["milestones"][-1] |= {"thing": "a brass key", "turning_point": "The lock gave."}
        next(s for s in plan["skeleton"] if s["role"] == "bar pilot")["institution"] = "Foss"
        return plan

    life = forge(MARA, options=OPTIONS, review=edit, **settings)
    assert (errors(life), life.threads, life.secrets) == ([], mara.threads, mara.secrets)
    assert life.milestones[-1].thing == "a brass key"
    assert [span.what for span in life.spans if span.institution == "Foss"] == ["bar pilot"]
