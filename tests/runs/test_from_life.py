"""Forging someone out of another life, and finding where two lives disagree."""

from datetime import timedelta

import pytest

from memoryforge_graph import Brief, Life, Options, correct, create_persona_agent, forge
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.shared_checks import Agreement
from memoryforge_graph.planning.canon.from_life import shared_facts_for
from tests.standin import StandInChat
from tests.support import ROOT, about, errors

ROBERT = Life.load(ROOT / "tests/samples/truck-driver.json")
EXAMPLES = [
    *(Life.load(ROOT / f"tests/samples/{name}.json") for name in ("nurse", "scientist")),
    *(ROBERT, Life.load(ROOT / "examples/cook.json")),
]


def spun_off(person, source=ROBERT, brief=None, **settings):
    settings = {"model": StandInChat(), "options": Options(detail="quick", seed=2)} | settings
    return forge(brief, from_life=source, person=person, **settings)


def disagreements(*lives):
    agreement = Agreement()
    return [f.message for n, life in enumerate(lives) for f in agreement.hear(life, f"life {n}")]


def person_in(life, id):
    return next(person for person in life.people if person.id == id)


def edited(life, part, id, **changes):
    records = (r.model_copy(update=changes) if r.id == id else r for r in getattr(life, part))
    return life.model_copy(update={part: tuple(records)})


@pytest.fixture(scope="module")
def linda():
    return spun_off("spouse")


def test_a_spouse_has_her_name_dates_marriage_and_children(linda):
    there, robert = person_in(ROBERT, "spouse"), person_in(linda, "spouse")
    assert (linda.profile.name, linda.profile.birth_date) == (there.name, there.birth_date)
    assert (robert.name, robert.relation) == (ROBERT.profile.name, "ex-husband")
    assert (robert.met, robert.parted, linda.as_of) == (there.met, there.parted, ROBERT.as_of)
    assert robert.earlier_relations[0] == there.earlier_relations[0]
    relations = {person.name: person.relation for person in linda.people}
    assert relations[person_in(ROBERT, "mother").name] == "mother-in-law"

    def children(life):
        return [(p.name, p.birth_date) for p in life.people if p.role == "child"]

    assert children(linda) == children(ROBERT)


def test_shared_events_keep_their_day_and_story_and_are_remembered(linda):
    theirs = [
        (m.type, m.date, m.place, m.outcome) for m in ROBERT.milestones if "spouse" in m.people
    ]
    ours = [m for m in linda.milestones if m.same_as and m.type != "shared"]
    assert ours
    assert {(m.type, m.date, m.place, m.outcome) for m in ours} <= set(theirs)
    assert {day for _, day, _, _ in theirs} <= {m.date for m in linda.milestones if m.same_as}
    kinds = {memory.milestone_id: memory.kind for memory in linda.memories}
    assert {kinds[m.id] for m in linda.milestones if m.same_as} == {"event"}
    assert [m.type for m in linda.milestones].count("divorce") == 1


@pytest.mark.parametrize(
    ("person", "relation"),
    [("mother", "son"), ("sibling-1", "younger brother"), ("grandmother", "grandson")],
)
def test_a_relative_sees_the_protagonist_from_their_side(person, relation):
    known = {p.name: p.relation for p in shared_facts_for(ROBERT, person).people}
    assert known[ROBERT.profile.name] == relation


@pytest.mark.slow
def test_a_dead_persons_life_ends_the_day_before(linda):
    mother = spun_off("Martha")
    assert mother.as_of == person_in(ROBERT, "mother").death_date - timedelta(1)
    assert (errors(mother), disagreements(ROBERT, mother, linda)) == ([], [])


@pytest.mark.slow
def test_a_colleague_has_the_same_employer():
    known = next(person for person in ROBERT.people if person.relation == "colleague")
    theirs = stretch_on(ROBERT.world.skeleton, known.met)
    ours = spun_off(known.id, brief="a driver in Boston").world.skeleton
    assert (theirs.institution, ours[-1].place) not in {(s.institution, s.place) for s in ours}
    assert (theirs.institution, theirs.place) in {(s.institution, s.place) for s in ours}


@pytest.mark.corpus
@pytest.mark.parametrize("source", EXAMPLES, ids=lambda life: life.profile.given_name)
def test_a_whole_cast_is_sound_and_agrees(source):
    grown = (p for p in source.people if p.age_on(source.as_of) >= 3)
    cast = [spun_off(person.id, source) for person in grown]
    assert [errors(life) for life in cast if errors(life)] == []
    assert disagreements(source, *cast) == []


@pytest.mark.slow
def test_a_wedding_keeps_its_date_through_a_third_persons_life():
    mother = spun_off("mother")
    assert (
        disagreements(ROBERT, mother, spun_off("Linda", mother), spun_off("Robert", mother)) == []
    )


@pytest.mark.slow
def test_a_life_out_of_a_life_out_of_a_life_agrees_with_the_first(linda):
    again = spun_off("spouse", linda)
    assert (again.profile.name, disagreements(ROBERT, linda, again)) == (ROBERT.profile.name, [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"name": "Bob Smith"},
            "the name of Bob Smith is Bob Smith here, but Robert Smith in life 0",
        ),
        ({"birth_date": ROBERT.as_of}, "the birth date of Robert Smith"),
        ({"death_date": ROBERT.as_of}, "the death date of Robert Smith"),
        ({"relation": "brother"}, "is sibling here, but spouse in life 0"),
        ({"parted": None}, "the divorce of"),
    ],
)
def test_an_edit_to_a_shared_person_is_a_disagreement(linda, changes, message):
    [found] = disagreements(ROBERT, edited(linda, "people", "spouse", **changes))
    assert message in found


def test_a_corrected_copy_is_still_compared_with_the_cast(linda, tmp_path, out):
    ROBERT.save(out)
    copy = correct(out, "He divorced in 2012", model=StandInChat(), out=tmp_path / "copy.json").life
    found = " ".join(disagreements(copy, linda))
    assert "the divorce of" in found
    assert 'the date of "' in found


def test_namesakes_in_a_population_are_not_compared(life):
    assert (
        disagreements(
            life, edited(life, "people", "mother", name="A B").model_copy(update={"id": "2"})
        )
        == []
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"person": "Zed"}, r"spouse \(Linda"),
        ({"person": None}, "--from and --person"),
        ({"brief": "a 20-year-old cook"}, "does not give an age of 20"),
        ({"brief": "a chef"}, "works as registered nurse"),
        ({"brief": "a widowed cook"}, "another family"),
        ({"brief": Brief("a cook", name="Ann Lee")}, "settles the name"),
    ],
)
def test_a_brief_cannot_overrule_the_other_life(arguments, cause):
    with pytest.raises(InputError, match=cause):
        spun_off(**{"person": "spouse"} | arguments)


@pytest.mark.slow
def test_a_setting_passes_to_the_cast_to_corrections_and_to_the_persona(tmp_path, out):
    (lore := tmp_path / "lore.txt").write_text("Salt is money.")
    spun_off("spouse", setting=lore, out=out)
    spun_off("spouse", out, model=(cast := StandInChat()))
    correct(out, "She won a prize in June 2004", model=(corrector := StandInChat()))
    assert about(cast.seen[-1], "Salt is money.")
    assert any(about(request, "Salt is money.") for request in corrector.seen)
    create_persona_agent(out, model=(actor := StandInChat())).invoke({"messages": "Hello."})
    assert about(actor.seen[-1], "Your world: Salt is money.")
