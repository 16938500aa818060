"""What was true at one time of a life. A prompt sees a moment, and so cannot know the future."""

from collections.abc import Sequence
from datetime import date

from memoryforge_graph.dates.calendar import YEAR, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import OCCASIONS, day_of
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.records import (
    CORRECTION,
    Gender,
    Milestone,
    Person,
    Record,
    State,
    Stretch,
    Year,
)
from memoryforge_graph.text.english.relations import Role

_HEADLINES = (*OCCASIONS, "move", "new pastime")


class Presence(Record):
    """Someone as the protagonist knew them then."""

    id: str
    name: str
    relation: str
    role: Role
    gender: Gender
    age: int
    occupation: str | None
    trait: str
    called: str | None = None


class Moment(Record):
    """The protagonist's situation from `start` to `end`, as it stood on one day of that span.

    It is `current` if it runs up to today, and `is_recent` if it ends within the last year.
    """

    name: str
    given_name: str
    gender: Gender
    voice: str
    storytelling: str | None = None
    language: str
    invented: bool
    birth_date: date
    start: date
    end: date
    current: bool
    is_recent: bool = False
    year: int
    age: int
    stretch: Stretch
    background: Year | None
    identity: tuple[str, ...]
    truths: tuple[str, ...]
    marital: str | None
    children: int
    people: tuple[Presence, ...]
    strangers: tuple[str, ...]
    elsewhere: tuple[str, ...]


class LifeChange(Record):
    """A milestone as a headline. Given the whole incident, a model makes it the whole period."""

    type: str
    date: date
    other: str
    fact: str


def life_changes(draft: Draft, start: date, end: date) -> tuple[LifeChange, ...]:
    """The changes of family, home and pastime in a span."""
    by_id = {person.id: person for person in draft.people}

    def other(milestone: Milestone) -> str:
        if not milestone.people:
            return ""
        person = by_id[milestone.people[0]]
        unmarried = milestone.type not in ("wedding", "divorce")
        return f"{person.relation} {person.given_name}" if unmarried else person.given_name

    return tuple(
        LifeChange(
            type=m.type, date=m.date, other=other(m), fact="".join(draft.wordings(m.fact_ids))
        )
        for m in draft.milestones
        if start <= m.date <= end and m.type in _HEADLINES
    )


def moment_of(
    draft: Draft, start: date, end: date, people: Sequence[str] = (), seen_from: date | None = None
) -> Moment:
    """The moment from `start` to `end`, with those people, by default as at its middle."""
    day = seen_from or start + (end - start) // 2
    profile, by_id = draft.profile, {person.id: person for person in draft.people}
    known = [person for person in draft.people if person.met <= day]
    present = " ".join([profile.name, *(by_id[id].name for id in people)])
    return Moment(
        name=profile.name,
        given_name=profile.given_name,
        gender=profile.gender,
        voice=profile.voice,
        storytelling=profile.storytelling,
        language=draft.language,
        invented=draft.world.invented,
        birth_date=profile.birth_date,
        start=start,
        end=end,
        current=start < end == draft.as_of,
        is_recent=draft.as_of - end < YEAR,
        year=day.year,
        age=age_on(profile.birth_date, day),
        stretch=stretch_on(draft.world.skeleton, day),
        background=next((year for year in draft.world.years if year.year == day.year), None),
        identity=tuple(
            fact.wording
            for fact in draft.facts
            if fact.kind == "identity" and not fact.withheld and fact.since and fact.since <= day
        ),
        truths=tuple(fact.text for fact in draft.facts if fact.kind == CORRECTION),
        marital=_marital(draft.people, day),
        children=sum(person.role == "child" for person in known),
        people=tuple(_presence(by_id[id], day) for id in people),
        strangers=strangers(draft.people, profile.name, end),
        elsewhere=tuple(p.given_name for p in known if p.given_name not in present),
    )


def strangers(people: Sequence[Person], own_name: str, day: date) -> tuple[str, ...]:
    """The given and full names that belong only to people not yet met on `day`."""
    known = " ".join([own_name, *(person.name for person in people if person.met <= day)])
    unmet = [p for p in people if p.met > day and p.given_name not in known]
    return tuple(dict.fromkeys(name for p in unmet for name in (p.given_name, p.name)))


def state_on(draft: Draft, day: date, outlook: str) -> State:
    """Home, occupation and relationships on `day`."""
    stretch = stretch_on(draft.world.skeleton, day)
    return State(
        home=stretch.place,
        occupation=", ".join(filter(None, [stretch.role or stretch.stage, stretch.institution])),
        relationships={p.id: p.relation_on(day) for p in draft.people if p.around_on(day)},
        outlook=outlook,
    )


def _presence(person: Person, day: date) -> Presence:
    age = max(0, person.age_on(min(day, person.death_date or day)))
    return Presence(
        id=person.id,
        name=person.given_name,
        relation=person.relation_on(day),
        role=person.role,
        gender=person.gender,
        age=age,
        occupation=person.occupation if 22 <= age < 66 else None,
        trait=person.trait if age >= 5 else "",
        called=person.called,
    )


def _marital(people: Sequence[Person], day: date) -> str | None:
    weddings = {wed: p for p in people if (wed := day_of(p, "wedding")) and wed <= day}
    if not weddings:
        return None
    spouse = weddings[max(weddings)]
    if spouse.parted and spouse.parted <= day:
        return "divorced"
    return "widowed" if spouse.death_date and spouse.death_date < day else "married"
