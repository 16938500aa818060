import json
from datetime import date, timedelta

import pytest

from memoryforge_graph import Brief, Options, PausedForReview, forge
from memoryforge_graph.errors import BudgetError, InputError
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.planning.edits.checks import plan_faults
from memoryforge_graph.planning.edits.plan_file import plan_of, with_plan
from memoryforge_graph.planning.edits.revision import revised
from tests.standin import StandInChat
from tests.support import (
    TODAY,
    TRUCKER,
    about,
    calls_of,
    each_window,
    errors,
    of_step,
    served,
    story,
)


def one(plan, part, **wanted):
    return next(record for record in plan[part] if wanted.items() <= record.items())


@pytest.mark.slow
def test_a_run_pauses_after_its_plan_and_an_untouched_plan_changes_nothing(server, out, unbroken):
    with pytest.raises(PausedForReview) as pause:
        served(server, out=out, review=True)
    plan = json.loads(pause.value.path.read_text("utf-8"))
    assert list(plan) == [
        "format_version",
        "profile",
        "people",
        "milestones",
        "periods",
        "skeleton",
        "spans",
        "threads",
    ]
    assert of_step(server.requests, "outline_period") == []
    del plan["format_version"]  # As an earlier release wrote it.
    pause.value.path.write_bytes(
        json.dumps(plan, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert story(served(server, out=out)) == story(unbroken)
    assert len(server.requests) == calls_of(unbroken)
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.slow
def test_faulty_edits_are_named_and_kept_until_they_are_mended(server, out):
    with pytest.raises(PausedForReview) as pause:
        served(server, out=out, review=True)
    file, calls = pause.value.path, len(server.requests)
    good = file.read_text("utf-8")
    for text, cause in [
        (good[:-9], r"plan\.json is not valid JSON.*line"),
        (good.replace('"format_version": 1', '"format_version": 2'), "Upgrade memoryforge-graph"),
        (good.replace('"voice"', '"vioce"'), r"profile\.vioce"),
        (good.replace('"id": "mother"', '"id": "mum"'), "refers to mother, which does not exist"),
    ]:
        file.write_text(text, "utf-8")
        with pytest.raises(InputError, match=cause):
            served(server, out=out, review=True)
        assert (file.read_text("utf-8"), len(server.requests)) == (text, calls)
    plan = json.loads(good)
    plan["periods"][0]["title"] = "Mended"
    file.write_text(json.dumps(plan))
    assert served(server, out=out, review=True).memories[0].title == "Mended"


@pytest.mark.slow
@each_window
def test_edits_are_obeyed(window):
    """The function is as it was written for the plan of release 0.2.0."""
    model, seen = StandInChat(), {}

    def edit(plan):
        seen.update(calls=len(model.seen), mother=one(plan, "people", id="mother")["name"])
        surname = plan["profile"]["name"].split()[-1]
        seen["father"] = one(plan, "people", id="father")["name"].replace(surname, "Brandt")
        plan["profile"] |= {"name": "Wade Brandt", "voice": "drawling"}
        one(plan, "people", id="mother")["name"] = "Opal Reyes"
        one(plan, "milestones", type="divorce")["summary"] = "They part over a bass boat."
        cousin = {
            "name": "Lu Dow",
            "relation": "cousin",
            "gender": "male",
            "birth_date": "1960-01-01",
        }
        plan["people"].append(cousin | {"id": "lu"})
        plan["milestones"].append(
            {"date": "1990-05-05", "summary": "Lu wins a pig.", "people": ["lu"]}
        )
        plan["periods"][-1]["theme"] = "making peace"

    options = Options(detail="quick", seed=1, as_of=TODAY)
    life = forge(TRUCKER, model=model, options=options, review=edit, window=window)
    later = model.seen[seen["calls"] :]
    assert errors(life) == []
    assert (life.profile.given_name, life.people[1].name) == ("Wade", seen["father"])
    assert window or seen["father"].endswith(" Brandt")
    assert seen["mother"].split()[0] not in f"{life.model_dump_json()} {later}"
    for words in (
        "Opal" if window else "You are Wade",
        "drawling",
        ": making peace",
        " Lu wins a pig.",
    ):
        assert any(about(request, words) for request in later), words
    [divorce] = (milestone for milestone in life.milestones if milestone.type == "divorce")
    assert (divorce.summary, bool(divorce.outcome)) == ("They part over a bass boat.", True)
    written = of_step(later, "write_memories" if window else "write_memory")
    assert any(about(request, divorce.summary) for request in written)
    [pig] = (memory for memory in life.memories if memory.start == date(1990, 5, 5))
    assert (pig.kind, pig.people) == ("event", ("lu",))


@pytest.mark.slow
def test_a_plan_that_could_no_longer_be_obeyed_is_not_on_offer(server, out):
    with pytest.raises(PausedForReview) as pause:
        served(server, out=out, review=True)
    with pytest.raises(BudgetError):
        served(server, out=out, review=True, call_budget=len(server.requests) + 2)
    assert not pause.value.path.exists()
    served(server, out=out, review=True)
    with pytest.raises(BudgetError):
        served(server, out=out, force=True, call_budget=25)
    with pytest.raises(InputError, match="past its plan"):
        served(server, out=out, force=True, review=True)


def test_a_review_needs_somewhere_to_keep_its_plan(server, out):
    with pytest.raises(InputError, match="beside `out`"):
        served(server, review=True)
    out.with_name("life.json.plan.json").write_text("{}")
    with pytest.raises(InputError, match="another run's plan"):
        served(server, out=out, review=True)
    assert server.requests == []


@pytest.fixture
def edited(life):
    """The trucker's plan after an edit, and the faults found in it."""

    def apply(edit, brief=TRUCKER):
        old = draft_of(life)
        edit(plan := plan_of(old))
        new = revised(old, with_plan(old, plan))
        faults = plan_faults(old, new, Brief(brief) if isinstance(brief, str) else brief)
        return new, " ".join(f"{record} {message}" for record, message in faults)

    return apply


@pytest.mark.parametrize(
    ("part", "key", "field"), [("people", "id", "parted"), ("milestones", "type", "date")]
)
def test_a_divorce_moves_with_its_milestone_and_the_other_way(life, edited, part, key, field):
    day = next(p.parted for p in life.people if p.id == "spouse") - timedelta(days=40)
    wanted = {key: "spouse" if part == "people" else "divorce"}
    new, faults = edited(lambda plan: one(plan, part, **wanted).update({field: str(day)}))
    [spouse] = (person for person in new.people if person.id == "spouse")
    assert (faults, spouse.parted, spouse.relation_on(day)) == ("", day, spouse.relation)
    assert [m.date for m in new.milestones if m.type == "divorce"] == [day]


def test_a_fact_begins_on_the_day_to_which_its_milestone_is_moved(life, edited):
    was = next(milestone for milestone in life.milestones if milestone.type == "new pastime")
    day = was.date - timedelta(days=40)
    new, faults = edited(lambda plan: one(plan, "milestones", id=was.id).update(date=str(day)))
    assert (faults, [fact.since for fact in new.facts if fact.id in was.fact_ids]) == ("", [day])


def test_a_new_birthday_or_town_reaches_all_that_rests_on_it(life, edited):
    birth = life.profile.birth_date + timedelta(days=1)
    changes = {"birth_date": str(birth), "hometown": "Waco, Texas", "home": "Waco, Texas"}
    new, faults = edited(lambda plan: plan["profile"].update(changes))
    assert faults == ""
    assert new.periods[0].start == new.world.skeleton[0].start == new.people[0].met == birth
    assert ({s.place for s in new.world.skeleton}, new.world.years) == ({"Waco, Texas"}, ())


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda p: p["profile"].update(occupation="baker"), 'the brief says "truck driver"'),
        (lambda p: p["profile"].update(home="Waco, Texas"), "home does not agree"),
        (lambda p: p["profile"].update(status="retired"), "status does not agree"),
        (lambda p: p["profile"].update(name=" "), "has no name"),
        (
            lambda p: p["milestones"].remove(one(p, "milestones", type="new pastime")),
            "keep its milestone",
        ),
        (lambda p: one(p, "milestones", type="divorce").update(people=[]), "first of its people"),
        (
            lambda p: p["milestones"].append({"date": "1900-01-01", "summary": "x"}),
            "outside the life",
        ),
        (lambda p: p["milestones"].append({"date": "2000-01-01"}), "needs a summary"),
        (lambda p: p["milestones"][0].update(importance=11), "from 1 to 10"),
        (lambda p: p["people"][2].update(name=p["people"][0]["name"]), "given name of mother"),
        (lambda p: p["people"][2].update(death_date="1700-01-01"), "dies on 1700"),
        (lambda p: p["skeleton"][-1].update(place="Paris"), "home does not agree"),
        (
            lambda p: one(p, "milestones", type="first job").update(date="1978-01-01"),
            "skeleton has",
        ),
        (lambda p: p["periods"][0].update(theme="erotic dreams"), "is sexual"),
        (lambda p: p["people"][2].update(id="self"), "choose another"),
        (lambda p: p["skeleton"].pop(1), "gap or an overlap"),
    ],
)
def test_an_edit_that_the_life_cannot_be_built_on_is_named(edited, edit, fault):
    assert fault in edited(edit)[1]


def test_a_field_that_the_brief_pins_cannot_be_edited(life, edited):
    pinned = Brief(TRUCKER, name=life.profile.name)
    assert "the brief pins" in edited(lambda plan: plan["profile"].update(name="Al Bo"), pinned)[1]
