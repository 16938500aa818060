"""Who is in a life, and when: births, meetings, weddings and deaths. The model names them."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from random import Random
from typing import Any

from pydantic import Field

from memoryforge_graph.life.calendar import DAY, YEAR, add_years, age_on, draw_day
from memoryforge_graph.life.records import (
    EarlierRelation,
    Gender,
    Marital,
    Person,
    Record,
    Stretch,
    Tie,
)

ADULT = 18
YOUNGEST_PARENT = 15
_GENDERS: tuple[Gender, Gender] = ("female", "male")
_OF_SEX = {
    "sibling": {"female": "sister", "male": "brother"},
    "child": {"female": "daughter", "male": "son"},
    "spouse": {"female": "wife", "male": "husband"},
}
# Id, relation, gender, whose generation, years older than that person, tie to them.
_ELDERS: tuple[tuple[str, str, Gender, str, tuple[int, int], str], ...] = (
    ("grandmother", "grandmother", "female", "mother", (20, 28), "daughter"),
    ("grandfather", "grandfather", "male", "father", (21, 28), "son"),
    ("aunt", "aunt", "female", "mother", (-6, -1), "sister"),
    ("uncle", "uncle", "male", "father", (-6, -1), "brother"),
    ("neighbour", "family's neighbour", "female", "mother", (3, 20), "neighbour"),
    ("family-friend", "family friend", "male", "father", (-3, 5), "friend"),
    ("grandmother-2", "grandmother", "female", "father", (20, 27), "son"),
)
_COMPANY = {
    "primary school": "childhood friend",
    "childhood": "childhood friend",
    "secondary school": "school friend",
    "vocational training": "instructor",
    "university": "university friend",
    "graduate school": "supervisor",
    "work": "colleague",
    "out of work": "friend",
    "retirement": "friend",
}


class Family(Record):
    """The shape of a family. Its dates are wishes, which give way to what is possible."""

    marital: Marital
    spouse_gender: Gender
    children: int
    children_pinned: bool = False
    youngest_child_age: int | None = None
    siblings: tuple[Gender, ...] = ()
    wedding: date | None = None
    marriage_end: date | None = None
    deaths: dict[str, date] = Field(default_factory=dict)


def _unnamed(id: str, relation: str, gender: Gender, born: date, met: date, **more: Any) -> Person:
    return Person(
        id=id, name="", given_name="", relation=relation, gender=gender, birth_date=born, met=met,
        **more,
    )  # fmt: skip


def _years(rng: Random, low: float, high: float) -> timedelta:
    return DAY * round(365.25 * rng.uniform(low, high))


def _death(born: date, not_before: date, as_of: date, rng: Random) -> date | None:
    expectancy = 79 if born.year > 1890 else 68
    day = max(born + DAY * round(365.25 * min(rng.gauss(expectancy, 8), 99)), not_before)
    return day if day < as_of - DAY * 60 else None


def plan_elders(birth: date, as_of: date, family: Family, count: int, rng: Random) -> list[Person]:
    """Parents, and others who were teenagers or adults at the birth."""
    born = {"mother": birth - _years(rng, 25, 33)}
    born["father"] = born["mother"] - _years(rng, -1, 4)
    people = []
    for parent, other, gender, tie in (
        ("mother", "father", _GENDERS[0], "husband"),
        ("father", "mother", _GENDERS[1], "wife"),
    ):
        death = family.deaths.get(parent) or _death(
            born[parent], birth + _years(rng, 22, 30), as_of, rng
        )
        ties = (Tie(person_id=other, relation=tie),)
        people.append(
            _unnamed(parent, parent, gender, born[parent], birth, death_date=death, ties=ties)
        )
    for id, relation, gender, parent, older, tie in _ELDERS[: count - 2]:
        day = born[parent] - _years(rng, *older)
        death = _death(day, birth + _years(rng, 11, 16), as_of, rng)
        ties = (Tie(person_id=parent, relation=tie),)
        people.append(_unnamed(id, relation, gender, day, birth, death_date=death, ties=ties))
    return people


def plan_kin(birth: date, as_of: date, family: Family, rng: Random) -> list[Person]:
    """Siblings, a spouse and children."""
    spouse = _spouse(birth, as_of, family, rng)
    children = _children(birth, as_of, family, spouse, rng)
    return [*_siblings(birth, as_of, family, rng), *([spouse] if spouse else []), *children]


def _siblings(birth: date, as_of: date, family: Family, rng: Random) -> Iterator[Person]:
    latest = min([as_of, *family.deaths.values()])
    older, younger = birth, birth
    ties = tuple(Tie(person_id=parent, relation=parent) for parent in ("mother", "father"))
    for number, gender in enumerate(family.siblings, 1):
        gap = _years(rng, 1.2, 2.6)
        if younger + gap <= latest and (rng.random() < 0.5 or birth - older > YEAR * 3):
            born = younger = younger + gap
        else:
            born = older = older - min(gap, DAY * 400)
        relation = f"{'older' if born < birth else 'younger'} {_OF_SEX['sibling'][gender]}"
        death = _death(born, birth + YEAR * 60, as_of, rng)
        yield _unnamed(
            f"sibling-{number}", relation, gender, born, max(born, birth), death_date=death,
            ties=ties,
        )  # fmt: skip


def _spouse(birth: date, as_of: date, family: Family, rng: Random) -> Person | None:
    adult = add_years(birth, ADULT)
    if family.marital == "single" or as_of - adult < DAY * 30:
        return None
    end = None
    latest = as_of - min(DAY * 200, (as_of - adult) // 4)
    if family.marital != "married":
        first = (family.wedding or adult) + YEAR * (8 if family.marital == "divorced" else 25)
        end = min(
            max(family.marriage_end or draw_day(first, latest, rng), adult + DAY * 14), latest
        )
        latest = end - min(YEAR * 3, (end - adult) // 2)
    # Someone very old who is still married wed late, to someone young enough to be alive.
    oldest = date.min if end else as_of - YEAR * 98
    wedding = min(max(family.wedding or latest, adult + DAY, oldest + YEAR * 22), latest)
    met = max(wedding - _years(rng, 1.5, 3), adult)
    born = min(max(birth + _years(rng, -3, 3), oldest), add_years(met, -ADULT) - DAY)

    title = _OF_SEX["spouse"][family.spouse_gender]
    earlier = [EarlierRelation(relation="partner", before=wedding)]
    more: dict[str, date | None] = {"death_date": end}
    if end and family.marital == "divorced":
        earlier.append(EarlierRelation(relation=title, before=end))
        title, more = (
            f"ex-{title}",
            {"parted": end, "death_date": _death(born, end + YEAR, as_of, rng)},
        )
    return _unnamed(
        "spouse", title, family.spouse_gender, born, met, earlier_relations=earlier, **more
    )


def _children(
    birth: date, as_of: date, family: Family, spouse: Person | None, rng: Random
) -> Iterator[Person]:
    earliest = add_years(birth, YOUNGEST_PARENT if family.children_pinned else 20)
    latest = min(as_of - DAY * 30, add_years(birth, 42))
    wedding = spouse.earlier_relations[0].before if spouse else None
    if spouse and wedding and not family.children_pinned:
        earliest, latest = wedding + YEAR, min(latest, spouse.last_day() - YEAR)
    elif spouse:
        latest = max(min(latest, spouse.last_day()), earliest)
    gap = _years(rng, 2, 3.2)
    wish = (wedding or add_years(birth, 23)) + _years(rng, 1.2, 3) + gap * (family.children - 1)
    youngest = min(wish, latest)
    if family.youngest_child_age is not None:
        youngest = add_years(as_of, -family.youngest_child_age) - _years(rng, 0.05, 0.9)
    if family.children_pinned:
        youngest = max(youngest, earliest)
        gap = min(gap, (youngest - earliest) // max(1, family.children - 1))
    births = [youngest - gap * older for older in reversed(range(family.children))]
    for number, born in enumerate((day for day in births if earliest <= day <= as_of), 1):
        gender = rng.choice(_GENDERS)
        ties = []
        if spouse and spouse.around_on(born) and spouse.age_on(born) < 50:
            parent = "mother" if spouse.gender == "female" else "father"
            ties.append(Tie(person_id=spouse.id, relation=parent))
        yield _unnamed(f"child-{number}", _OF_SEX["child"][gender], gender, born, born, ties=ties)


def plan_acquaintances(
    birth: date, skeleton: Sequence[Stretch], count: int, rng: Random
) -> list[Person]:
    """Someone from each of `count` stretches, and for an adult a friend of the present years."""
    as_of = skeleton[-1].end
    stretches = [stretch for stretch in skeleton if stretch.stage in _COMPANY]
    longest = sorted(stretches[:-1], key=lambda stretch: stretch.start - stretch.end)
    chosen = sorted([*stretches[-1:], *longest][:count], key=lambda stretch: stretch.start)
    plans = [(_COMPANY[stretch.stage], stretch.start, stretch.end) for stretch in chosen]
    if age_on(birth, as_of) >= 25:
        arrived = next(s.start for s in skeleton if s.place == skeleton[-1].place)
        plans.append(("friend", max(arrived, as_of - _years(rng, 7, 12), birth + YEAR * 18), as_of))

    people = []
    for number, (relation, met, last) in enumerate(plans, 1):
        age, older = age_on(birth, met), (-0.4, 0.4)
        if age >= 70:  # The old find younger company, which outlives their own generation.
            older = (45 - age, 65 - age)
        elif relation in ("instructor", "supervisor"):
            older = (15, 25)
        elif relation in ("colleague", "friend"):
            older = (-6 * (age > 30), 6)
        born = birth - _years(rng, *older)
        last = min(last, born + YEAR * 90)
        people.append(
            _unnamed(
                f"acquaintance-{number}",
                relation,
                rng.choice(_GENDERS),
                born,
                met,
                parted=last if last < as_of else None,
                death_date=_death(born, last + YEAR, as_of, rng),
            )
        )
    return people
