from datetime import date
from random import Random

import pytest

from memoryforge_graph.dates.calendar import ADULT, YEAR, add_years
from memoryforge_graph.life.lookup.company import Company, home_of, lives_with
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.planning.canon.records import PlannedEvent
from tests.planning.dating import BORN, SEEDS, dated, invented_person, named, person, span, stated
from tests.support import TODAY

each_seed = pytest.mark.parametrize("seed", SEEDS)


def cast(*people, **settings):
    draft = dated(people=people, **settings)
    return [named(draft, one.name) for one in people]


@each_seed
def test_a_second_wedding_ends_the_first_marriage(seed):
    wives = (
        person("wife", "Bea", start="2010"),
        person("wife", "Ann", {"start": "2020"}, start="1995"),
    )
    bea, ann = cast(*wives, seed=seed)
    assert ann.parted < day_of(bea, "wedding")
    assert not bea.parted


def test_a_wife_who_outlived_the_next_wedding_was_divorced():
    ann, bea = cast(person("wife", "Ann", died="2018"), person("wife", "Bea", start="2010"))
    assert ann.parted < day_of(bea, "wedding") < ann.death_date


def test_a_lover_does_not_end_a_marriage():
    ann, _ = cast(person("wife", "Ann", start="1995"), person("lover", "Bea"))
    assert ann.around_on(TODAY)


def test_an_invented_spouse_does_not_replace_the_briefs():
    newcomer = invented_person("wife", "Bea", start="2010", end="now")
    ann, bea = cast(person("wife", "Ann", start="1995"), newcomer)
    assert ann.around_on(TODAY)
    assert not bea


@each_seed
def test_a_parting_is_never_after_today(seed):
    [ex] = cast(person("ex-wife", "Ann", start="2025-11"), seed=seed)
    assert ex.parted <= TODAY


@each_seed
def test_a_wished_parting_falls_within_the_others_life(seed):
    sister = person("sister", "Ann", {"end": "2016"}, died="2012")
    cat = person("cat", "Tib", {"end": "1999"}, born="2022")
    grandmother = person("grandmother", "Ida", {"end": "1999"}, died="1950")
    ann, tib, ida = cast(sister, cat, grandmother, seed=seed)
    assert ann.parted <= ann.death_date
    assert tib.birth_date <= tib.met <= tib.parted
    assert not ida.parted


def test_an_invented_dog_does_not_live_for_forty_years():
    [dog] = cast(invented_person("dog", "Rex", born="1976", died="2016"))
    assert dog.age_on(dog.death_date) < 20


@each_seed
def test_the_elders_of_someone_old_are_not_made_young_to_keep_them_alive(seed):
    birth = date(1936, 1, 1)
    [grandmother] = cast(person("grandmother", "Ida"), seed=seed, birth_date=birth)
    assert grandmother.age_on(birth) >= 32
    assert grandmother.death_date


def test_a_spouse_at_an_event_of_childhood_was_then_a_friend():
    event = PlannedEvent(people=["Ann"], **stated("A flood", start="1980-05-01"))
    [ann] = cast(person("wife", "Ann", start="1995"), events=[event])
    assert ann.met == date(1980, 5, 1)
    assert ann.relation_on(add_years(BORN, ADULT - 1)) == "friend"
    assert day_of(ann, "wedding").year == 1995


def test_two_pairs_of_twins_have_two_birthdays():
    twins = cast(*(person("twin daughter", name) for name in ("Ann", "Bea", "Cat", "Dot")))
    first, second, third, fourth = (twin.birth_date for twin in twins)
    assert first == second != third == fourth


@each_seed
def test_a_sister_is_not_wished_into_the_year_of_ones_own_birth(seed):
    [ann] = cast(person("sister", "Ann", {"born": "1970"}), seed=seed)
    assert abs((ann.birth_date - BORN).days) > 300


def test_a_mother_who_lives_elsewhere_is_not_daily_company():
    mother = person("mother", "Ida", born="1945").but(home="Iloilo")
    draft = dated(people=[mother, person("wife", "Ann", start="1995")])
    company = Company(draft, Random(1))
    picked = [p.name for _ in range(6) for p in company.pick(TODAY, "daily", "friends", "family")]
    assert set(picked) == {"Ann"}
    assert home_of(named(draft, "Ida"), draft, TODAY) == "Iloilo"
    assert [p.name for p in company.pick(TODAY, "any family")] == ["Ida"]
    assert [p.name for p in company.pick(add_years(BORN, 8), "family")] == ["Ida"]


def test_a_mother_who_died_early_keeps_her_stated_home():
    draft = dated(people=[person("mother", "Ida", died="1980").but(home="Iloilo")])
    assert named(draft, "Iloilo").end == named(draft, "Ida").death_date


@pytest.mark.parametrize("relation", ["sister", "mother", "friend"])
def test_a_present_town_is_not_claimed_for_earlier_years(relation):
    draft = dated(people=[person(relation, "Ann").but(home="Houston")])
    assert named(draft, "Houston").start == TODAY - YEAR
    assert home_of(named(draft, "Ann"), draft, date(2010, 1, 1)) == "Duluth"


def test_a_grandmother_abroad_was_not_next_door_in_childhood():
    draft = dated(people=[person("grandmother", "Luz").but(home="Iloilo")])
    assert home_of(named(draft, "Luz"), draft, draft.profile.birth_date + YEAR * 8) == "Iloilo"


@pytest.mark.parametrize(("relation", "born"), [("daughter", "2014"), ("wife", "1971")])
def test_the_town_that_the_model_gives_is_kept_for_close_family(relation, born):
    draft = dated(people=[invented_person(relation, "Ann", born=born).but(home="Oslo")])
    assert home_of(named(draft, "Ann"), draft, TODAY) == "Oslo"


def test_a_late_wifes_last_town_does_not_part_the_household():
    wife = person("wife", "Ann", start="1995", died="2010").but(home="Duluth")
    draft = dated(people=[wife])
    assert lives_with(named(draft, "Ann"), draft, date(2009, 12, 31))


@pytest.mark.parametrize("age", [9, 20])
@pytest.mark.parametrize("relation", ["mother", "younger sister", "dog"])
def test_the_household_of_someone_young_dates_from_when_they_met(age, relation):
    people = [person(relation, "Ann").but(lives_with=True)]
    draft = dated(people=people, birth_date=add_years(TODAY, -age), status="student")
    assert named(draft, "at home").start == named(draft, "Ann").met


def test_a_nephew_comes_home_when_his_mother_dies():
    nephew = person("nephew", "Bo", born="2012").but(lives_with=True)
    draft = dated(people=[person("sister", "Ann", died="2018"), nephew])
    assert named(draft, "at home").start == named(draft, "Ann").death_date


@pytest.mark.parametrize(
    "wife",
    [
        person("wife", "Ann", start="1995", end="2010", died="2010"),
        person("wife", "Ann", start="1995", end="2010", died="2010-05-03"),
        person("wife", "Ann", start="1995", end="2010", died="past"),
        person("late wife", "Ann", start="1995", end="2010"),
        invented_person("wife", "Ann", start="1995", end="2011", died="2010"),
    ],
)
def test_a_marriage_that_ends_with_a_death_has_no_divorce(wife):
    [ann] = cast(wife)
    assert (ann.relation, ann.parted, ann.death_date.year) == ("wife", None, 2010)


@pytest.mark.parametrize(("relation", "died"), [("wife", "2015"), ("ex-wife", "2010")])
def test_a_divorce_before_a_death_stays(relation, died):
    [ann] = cast(person(relation, "Ann", start="1995", end="2010", died=died))
    assert day_of(ann, "divorce").year == 2010


@each_seed
@pytest.mark.parametrize("wish", [None, "1974", "1975-01"])
def test_an_adoption_and_its_move_fall_on_one_day(seed, wish):
    family = [
        person("adoptive mother", "Ann", {"start": "1974"}, start="age 4"),
        person("adoptive father", "Bob", {"start": "1975"}, start="age 4"),
        invented_person("adoptive sister", "Cat", born="1966"),
        invented_person("grandmother", "Dot", born="1920", died="2001"),
    ]
    others = [person("birth mother", "Eun", end="age 4"), person("twin sister", "Fay")]
    homes = [span("home", "Ohio", {"start": wish}, start="age 4")]
    draft = dated(homes, [*family, *others], seed=seed, home="Ohio")
    days = {named(draft, one.name).met for one in family}
    assert days == {named(draft, "Ohio").start} == {named(draft, "Eun").parted}
    assert named(draft, "Fay").met == BORN


def test_a_stepsister_comes_with_the_stepmother_and_an_aunt_does_not():
    _, stepmother, stepsister, aunt = cast(
        person("father", "Bob"),
        person("stepmother", "Ann", start="1980"),
        person("stepsister", "Cat", born="1968"),
        person("aunt", "Dot"),
    )
    assert (stepsister.met, aunt.met) == (stepmother.met, BORN)


@each_seed
def test_children_who_are_adopted_in_one_year_come_together(seed):
    ann, bea, cat = cast(
        person("adopted daughter", "Ann", born="2000", start="2005"),
        person("adopted daughter", "Bea", born="2002", start="2005"),
        person("adopted daughter", "Cat", born="2004", start="2006"),
        seed=seed,
    )
    assert ann.met == bea.met < cat.met


@each_seed
@pytest.mark.parametrize(("relation", "year"), [("daughter", 2001), ("sister", 1975)])
def test_two_of_one_family_who_are_born_in_one_year_are_twins(seed, relation, year):
    ann, bea, cat = cast(
        person(relation, "Ann", born=str(year)),
        person(relation, "Bea", born=str(year + 2)),
        invented_person(relation, "Cat", born=str(year)),
        seed=seed,
    )
    assert ann.birth_date == cat.birth_date != bea.birth_date


def test_a_stepdaughter_is_no_twin_of_a_daughter_of_her_year():
    ann, bea = cast(*(person(word, word, born="2001") for word in ("daughter", "stepdaughter")))
    assert ann.birth_date != bea.birth_date


def test_a_second_wife_at_an_early_event_does_not_marry_during_the_first_marriage():
    event = PlannedEvent(people=["Bea"], **stated("A flood", start="1996"))
    wives = person("wife", "Ann", start="1990", end="2010"), person("wife", "Bea", died="2020")
    ann, bea = cast(*wives, events=[event])
    assert bea.met.year == 1996
    assert ann.parted < day_of(bea, "wedding")
