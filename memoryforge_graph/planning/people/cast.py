"""Turn dated plans of people into the life's records of them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from memoryforge_graph.dates.calendar import ADULT, YEAR, add_years
from memoryforge_graph.life.records import EarlierRelation, Person, Span, Tie
from memoryforge_graph.planning.people.implied_dates import DatedPerson, parent_of
from memoryforge_graph.text.english.relations import word_for
from memoryforge_graph.text.words import split_name

_NEUTRAL_WORDS = ("parent", "spouse", "child", "sibling", "grandparent", "grandchild")
_ID_PREFIXES = {"friend": "acquaintance", "colleague": "acquaintance", "other": "acquaintance"}
_FITTING_AGES = {"female": range(15, 53), "male": range(15, 76), "nonbinary": range(15, 53)}
# How long after growing up someone at home is taken never to have left.
_STAYING_ON = YEAR * 7


def people_of(
    dated: Sequence[DatedPerson], known: Sequence[Person], birth: date, as_of: date, rng: Random
) -> list[Person]:
    """The `known` people and the dated ones, in that order. An id is only a label."""
    people = list(known)
    for one in dated:
        people.append(_person(one, _free_id(one, people), birth, as_of, rng))
    made = people[len(known) :]
    return [
        *known,
        *(
            person.model_copy(update={"ties": tuple(_ties(at, dated, made, people))})
            for at, person in enumerate(made)
        ),
    ]


def _free_id(one: DatedPerson, people: Sequence[Person]) -> str:
    kin, taken = one.plan.kin, {person.id for person in people}
    label = word_for(kin.path, one.plan.gender or "nonbinary") if kin.path else ""
    label = "spouse" if kin.is_spouse else label
    if label in ("mother", "father", "spouse") and label not in taken:
        return label
    prefix = _ID_PREFIXES.get(one.plan.role, one.plan.role)
    numbered = (f"{prefix}-{number}" for number in range(1, len(people) + 2))
    return next(id for id in numbered if id not in taken)


def _met(one: DatedPerson, birth: date, as_of: date, rng: Random) -> date:
    """When the relationship began, or the courtship before a wedding."""
    both_born = max(one.born, birth)
    if one.plan.kin.is_spouse and one.start:
        adults = min(add_years(both_born, ADULT), one.start)
        return max(min(one.start - YEAR * rng.uniform(1, 3), one.first_event or as_of), adults)
    if one.start or one.plan.role not in ("friend", "colleague", "other"):
        return one.start or both_born
    last = max(min(one.end or as_of, one.died or as_of), both_born)
    met = both_born + (last - both_born) * rng.uniform(0.45, 0.8)
    return max(min(met, one.first_event or as_of), both_born)


def _person(one: DatedPerson, id: str, birth: date, as_of: date, rng: Random) -> Person:
    plan, relation, earlier = one.plan, _relation(one, birth), []
    met = _met(one, birth, as_of, rng)
    if plan.role == "partner" and one.first_event and one.born <= one.first_event < met:
        # They may have been children then.
        earlier.append(EarlierRelation(relation="friend", before=met))
        met = one.first_event
    if plan.kin.is_spouse and one.start:
        earlier.append(EarlierRelation(relation="partner", before=one.start))
    if plan.role == "partner" and one.end:
        # "Partner" before a date is how a wedding is recorded.
        was = "unmarried partner" if relation == "partner" else relation
        earlier.append(EarlierRelation(relation=was, before=one.end))
        relation = f"ex-{relation}"
    assert plan.name
    assert plan.gender
    return Person(
        id=id,
        name=plan.name,
        given_name=split_name(plan.name)[0],
        relation=relation,
        role=plan.role,
        gender=plan.gender,
        birth_date=one.born,
        death_date=one.died,
        met=met,
        parted=one.end,
        earlier_relations=tuple(earlier),
        **plan.model_dump(include={"occupation", "trait", "fact_ids"}),
    )


def _relation(one: DatedPerson, birth: date) -> str:
    """The relation while it lasted. The dates say the rest."""
    plan, kin = one.plan, one.plan.kin
    spent = "late|ex|former" if plan.role == "partner" else "late"
    words = re.sub(rf"(?i)^(?:(?:{spent})[- ])+", "", plan.relation)
    if plan.exact:
        return words
    words = re.sub(r"^(?:maternal|paternal) ", "", words)
    if kin.word in _NEUTRAL_WORDS:
        words = words.replace(kin.word, word_for(kin.path, plan.gender or "nonbinary"))
    if kin.path == ("sibling",) and kin.qualifiers <= {"older", "younger", "late"}:
        order = "older" if one.born < birth else "younger"
        return f"{'twin' if one.born == birth else order} {words.rpartition(' ')[2]}"
    return words


def _ties(
    at: int, dated: Sequence[DatedPerson], made: Sequence[Person], people: Sequence[Person]
) -> Iterator[Tie]:
    plan, person = dated[at].plan, made[at]
    kin, plans = plan.kin, [one.plan for one in dated]
    raised_by = [p for p, one in zip(made, plans, strict=True) if one.kin.path == ("parent",)]
    parents = [made[other] for other in [parent_of(plan, plans)] if other is not None]
    if kin.path == ("sibling",) and not kin.qualifiers & {"half", "adoptive", "foster"}:
        parents = raised_by[:2]
    elif kin.path == ("child",) and kin.by_birth and not parents:
        partners = (other for other in people if other.role == "partner")
        parents = [other for other in partners if other.around_on(person.birth_date)][-1:]
    for parent in parents:
        if _could_be_parent(parent, person):
            yield Tie(person_id=parent.id, relation=word_for(("parent",), parent.gender))
    if person in raised_by and len(raised_by) == sum(p.role == "parent" for p in people) == 2:
        other = raised_by[raised_by[0] is person]
        yield Tie(person_id=other.id, relation=word_for(("spouse",), other.gender))
    sides = {"female": "maternal", "male": "paternal", "nonbinary": ""}
    for parent in (p for p in raised_by[:2] if sides[p.gender] in kin.qualifiers):
        if kin.path == ("parent", "sibling"):
            yield Tie(person_id=parent.id, relation=word_for(("sibling",), parent.gender))
        elif kin.path == ("parent", "parent") and _could_be_parent(person, parent):
            yield Tie(person_id=parent.id, relation=word_for(("child",), parent.gender))


def _could_be_parent(parent: Person, child: Person) -> bool:
    alive = (parent.death_date or date.max) >= child.birth_date
    return alive and parent.age_on(child.birth_date) in _FITTING_AGES[parent.gender]


def whereabouts(
    dated: Sequence[DatedPerson], made: Sequence[Person], birth: date, as_of: date
) -> Iterator[Span]:
    """Who lives with the protagonist today, or has a home of their own.

    A plan says where someone lives, but not since when. Unless other dates tell, a span claims
    only the last year.
    """
    plans = [one.plan for one in dated]
    for one, person in zip(dated, made, strict=True):
        if one.plan.lives_with and person.around_on(as_of):
            parent = parent_of(one.plan, plans)
            orphaned = None if parent is None or person.role == "child" else dated[parent].died
            start = person.met if _never_left(person, birth, as_of) else orphaned or one.start
            start = max(start or as_of - YEAR, person.met)
            yield _span_of(person, "household", "at home", start, None)
        elif one.plan.home and person.role != "pet" and person.met <= (one.died or as_of):
            start = _own_home_since(person, birth, as_of)
            yield _span_of(person, "home", one.plan.home, start, one.died)


def upbringing(people: Sequence[Person], birth: date, as_of: date) -> Iterator[Span]:
    """A child with no parent left lives with elder relatives: the brief's, if it has any."""
    deaths = [person.death_date or date.max for person in people if person.role == "parent"]
    start, grown = max(deaths, default=birth), add_years(birth, ADULT)
    elders = (
        [
            person
            for person in people
            if person.role == "relative"
            and person.around_on(start)
            and person.age_on(start) >= ADULT
        ]
        if start < grown
        else []
    )
    for person in [elder for elder in elders if elder.fact_ids] or elders[:1]:
        end = min(grown, person.death_date or grown)
        span = _span_of(person, "household", "at home", start, end if end <= as_of else None)
        yield span.model_copy(update={"id": f"upbringing-by-{person.id}"})


def _never_left(person: Person, birth: date, as_of: date) -> bool:
    """Whether someone who is at home today has been there since the two met."""
    if person.role in ("parent", "sibling", "child"):
        return as_of - _lives_apart_from(person, birth) < _STAYING_ON
    return person.role == "pet" or as_of < add_years(birth, ADULT)


def _own_home_since(person: Person, birth: date, as_of: date) -> date:
    """The last town of someone who died in the household does not take them out of it earlier."""
    apart, last = _lives_apart_from(person, birth), person.death_date or as_of
    if apart <= last:
        return max(apart, last - YEAR)
    return person.death_date or max(person.met, last - YEAR)


def _lives_apart_from(person: Person, birth: date) -> date:
    """Partners part, and a parent and child once the child is grown. Others never shared a home."""
    if person.role == "partner":
        return person.parted or date.max
    if person.role not in ("parent", "sibling", "child"):
        return person.met
    born = {"parent": birth, "child": person.birth_date}
    return max(add_years(born.get(person.role, min(born.values())), ADULT), person.met)


def _span_of(person: Person, kind: str, what: str, start: date, end: date | None) -> Span:
    id = f"{kind}-of-{person.id}"
    return Span(id=id, kind=kind, what=what, start=start, end=end, person_id=person.id)
