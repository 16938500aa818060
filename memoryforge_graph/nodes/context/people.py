"""Decide who is in a life, name them, and have code date them."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Annotated

from langgraph.types import Overwrite

from memoryforge_graph.life.lookup.skeleton import own_spans, stretch_on
from memoryforge_graph.life.records import Gender, Person, Secret
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, one_of
from memoryforge_graph.nodes.context.plan_input import (
    DIED_SHAPE,
    SINCE_SHAPE,
    UNTIL_SHAPE,
    YEAR_SHAPE,
    PlanInput,
    TextOrNone,
    ask_to_complete_and_add,
)
from memoryforge_graph.nodes.reply_checks import at_most, is_chaste
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.planning.canon.records import Canon, Dates, PlannedPerson
from memoryforge_graph.planning.canon.times import BIRTH, NOW, day_in
from memoryforge_graph.planning.milestones import event_names_person
from memoryforge_graph.planning.people.cast import people_of, upbringing, whereabouts
from memoryforge_graph.planning.people.cast_dates import CastDates
from memoryforge_graph.planning.schedule import Schedule, time_of
from memoryforge_graph.planning.suggestions import (
    SEXES,
    Suggester,
    suggest_initials,
    suggest_tempers,
)
from memoryforge_graph.text.english.relations import Role
from memoryforge_graph.text.words import fold, full_name, split_name, stems

_GENDER = one_of(["female", "male", "nonbinary"])
_MOST_A_CALL = 26


class PersonReply(Reply):
    """What the model proposes for one person. `since` and `until` date the relationship."""

    name: str
    gender: Annotated[Gender, _GENDER]
    born: Annotated[str, YEAR_SHAPE]
    died: Annotated[str, DIED_SHAPE]
    since: Annotated[str, SINCE_SHAPE]
    until: Annotated[str, UNTIL_SHAPE]
    job: TextOrNone
    lives_in: TextOrNone
    same_home: bool
    child_of: TextOrNone
    trait: str


class _Relation(Reply):
    relation: str


class NewPersonReply(PersonReply, _Relation):
    """A person that the model invents. The field of the last base class is asked for first."""


class NameReply(Reply):
    """One person's trait (`nature`), and whichever of the other fields they lack."""

    first_name: str = ""
    surname: str = ""
    gender: Gender | None = None
    job: str = ""
    nature: str


def plan_cast(state: PlanInput, context: StepContext) -> Update:
    """The model chooses the people, with the seed's suggestions. A small one takes those."""
    canon, suggester = state.canon, Suggester(state, state.canon, context.rng)
    family = suggester.family(context.size)
    if not context.window.is_small:
        return {"cast": _chosen(family, state, context)}
    doubted = {fact.kind for fact in state.facts for f in state.faults if f.record == fact.id}
    declined = {"family": ("sibling", "child"), "marriage": ("partner",)}
    roles = {role for kind in doubted for role in declined.get(kind, ())}
    family = [person for person in family if person.role not in roles]
    return {"cast": [*canon.people, *family, *suggester.acquaintances(context.size)]}


def _chosen(
    suggested: Sequence[PlannedPerson], state: PlanInput, context: StepContext
) -> list[PlannedPerson]:
    people, count = state.canon.people, _MOST_A_CALL // 2
    given = keyed((person.role, person) for person in people[:count])
    town = state.profile.home

    def newcomers(replies: list[NewPersonReply]) -> list[PlannedPerson]:
        return [
            _described(PlannedPerson(relation=new.relation.lower()), new, town) for new in replies
        ]

    most = _MOST_A_CALL - len(given)
    replies, added = ask_to_complete_and_add(
        context,
        context.render(
            "plan_cast",
            **state.briefing(context),
            spans=KeepFirst(state.spans),
            given=given,
            others=KeepFirst(people[count:]),
            known=KeepFirst(state.shared_facts.people if state.shared_facts else ()),
            has_no=list(state.canon.has_no),
            suggested=suggested,
            acquaintances=context.size.acquaintances,
            most=most,
            initials=suggest_initials(state.reading.description, _MOST_A_CALL, context.rng),
            tempers=suggest_tempers(
                len(given) + len(suggested) + context.size.acquaintances, context.rng
            ),
        ),
        keys=given,
        completed=PersonReply,
        added=NewPersonReply,
        most_added=most,
        checks=[state.is_possible(newcomers), is_chaste],
    )
    described = ((person, _described(person, replies[key], town)) for key, person in given.items())
    cast = [new if state.possible(new) else new.but(wished=old.wished) for old, new in described]
    more = [p for p in newcomers(added) if state.possible(p) and _is_allowed(p, state)]
    return [*cast, *people[count:], *more]


def _described(person: PlannedPerson, reply: PersonReply, town: str) -> PlannedPerson:
    """What the canon says of someone stays. `town` is the protagonist's."""
    elsewhere = person.home and not stems(person.home.split(",")[0]) & stems(town)
    since = None if reply.since == BIRTH or person.kin.by_birth else reply.since
    died = NOW if reply.died == "alive" else reply.died
    name = person.name or reply.name
    if not person.exact and split_name(reply.name)[0] == name:
        name = reply.name
    return person.but(
        name=name,
        gender=person.gender or person.kin.gender or reply.gender,
        wished=Dates(born=reply.born, died=died, start=since, end=reply.until),
        occupation=person.occupation or reply.job,
        home=person.home or reply.lives_in,
        lives_with=person.lives_with or (reply.same_home and not elsewhere),
        parent=person.parent or reply.child_of,
        trait=reply.trait.rstrip("."),
    )


def _is_allowed(person: PlannedPerson, state: PlanInput) -> bool:
    """Whether the canon leaves room for someone whom the model has added."""
    canon, known = state.canon, state.shared_facts.people if state.shared_facts else ()
    if person.role in (*canon.has_no, *canon.counted) or is_chaste(person.model_dump_json()):
        return False
    others: list[PlannedPerson | Person] = [*canon.people, *known]
    if any(other.answers_to(person.name or "") for other in others):
        return False
    ended = {person.wished.died, person.wished.end} != {NOW}
    if person.kin.is_spouse:
        return canon.marital != "single" and (ended or not canon.marital)
    return True


def name_people(state: PlanInput, context: StepContext) -> Update:
    """Give the next people a name and a trait, as far as they lack them."""
    cast = list(state.cast)
    waiting = _unfinished(state)[: context.window.items_a_call(45)]
    places = keyed(
        (cast[at].kin.word if cast[at].kin.role else cast[at].role, at) for at in waiting
    )
    people = {key: _with_gender(at, state, context) for key, at in places.items()}
    owners = dict.fromkeys(_given_names(state), "")
    prompt = context.render(
        "name_people",
        **state.briefing(context),
        people=people,
        born={key: time_of(person, "born") for key, person in people.items()},
        places={key: _met_in(person, state) for key, person in people.items()},
        taken=KeepLast(name.title() for name in owners),
    )
    schemas = {key: schema_of(NameReply, _fields(person)) for key, person in people.items()}

    def is_short(reply: NameReply) -> str | None:
        return at_most(14)(reply.model_dump(exclude_unset=True))

    checks = {key: [_unique_name(key, owners), is_short, is_chaste] for key in people}
    replies = context.model.ask_each(prompt, NameReply, schemas, checks)
    for key, at in places.items():
        reply, person = replies[key], people[key]
        surname = "" if person.role == "pet" else reply.surname or state.profile.family_name
        job = reply.job.removeprefix("retired ") or None
        cast[at] = person.but(
            name=person.name or full_name(reply.first_name.split()[0], surname),
            gender=person.gender or reply.gender,
            occupation=person.occupation or job,
            trait=reply.nature.rstrip("."),
        )
    return {"cast": cast}


def all_people_named(state: PlanInput, _: StepContext) -> bool:
    """Whether everyone has a name and a trait."""
    return not _unfinished(state)


def _unfinished(state: PlanInput) -> list[int]:
    return [at for at, person in enumerate(state.cast) if not person.trait]


def _with_gender(at: int, state: PlanInput, context: StepContext) -> PlannedPerson:
    """The seed picks the gender of someone without a name. For a name, the model does."""
    person = state.cast[at]
    gender = person.gender or person.kin.gender
    if not (gender or person.name):
        parents = [n for n, other in enumerate(state.cast) if other.role == "parent"]
        usual: dict[Role, Gender] = {
            "partner": "male" if state.profile.gender == "female" else "female",
            "parent": "male" if parents[:1] != [at] else "female",
        }
        gender = usual.get(person.role) or context.rng.choice(SEXES)
    return person.but(gender=gender)


def _given_names(state: PlanInput) -> list[str]:
    names = [state.profile.given_name, *(split_name(p.name)[0] for p in state.cast if p.name)]
    return [
        *map(fold, names),
        *(fold(p.given_name) for p in (state.shared_facts.people if state.shared_facts else ())),
    ]


def _met_in(person: PlannedPerson, state: PlanInput) -> str:
    time = time_of(person, "start") or BIRTH
    day = day_in(time, state.profile.birth_date, state.as_of, Random(0))
    return stretch_on(state.world.skeleton, day).place


def _fields(person: PlannedPerson) -> dict[str, Schema]:
    by_blood = person.kin.path and "spouse" not in person.kin.path and person.kin.word != "mother"
    wanted = {
        "first_name": not person.name,
        "surname": not (person.name or by_blood or person.role == "pet"),
        "gender": not person.gender,
        "job": not person.occupation and person.role in ("parent", "partner"),
    }
    return {name: _GENDER if name == "gender" else TEXT for name, asked in wanted.items() if asked}


def _unique_name(key: str, owners: dict[str, str]) -> Check:
    """Checks find people by given name, so no two may share one. The first to ask keeps it."""

    def check(reply: NameReply) -> str | None:
        name = reply.first_name
        if not name or owners.setdefault(fold(name), key) == key:
            return None
        # Told only that a name is taken, a small model offers it again.
        free = [letter for letter in "RNTPVHGF" if all(own[0] != fold(letter) for own in owners)]
        hint = f" beginning with {free[0]}" if free and name[0].isascii() else ""
        return f"is a different person, with a new name{hint}"

    return check


def date_people(state: PlanInput, context: StepContext) -> Update:
    """Code dates the people and the brief's events together, and gives the ids."""
    canon, birth, as_of = state.canon, state.profile.birth_date, state.as_of
    schedule = Schedule(birth, as_of, context.rng)
    moves = [home.start for home in own_spans(state.spans, "home")]
    bears_children = state.profile.gender == "female"
    dated, days = CastDates(state.cast, canon.events, schedule, bears_children, moves).settle()
    known = state.shared_facts.people if state.shared_facts else ()
    people = people_of(dated, known, birth, as_of, context.rng)
    people[len(known) :] = [_met_at_work(person, state) for person in people[len(known) :]]
    spans = [*state.spans, *whereabouts(dated, people[len(known) :], birth, as_of)]
    spans += upbringing(people, birth, as_of)
    since: dict[str, date] = {}
    for event, day in zip(canon.events, days, strict=True):
        if day:
            since |= dict.fromkeys(event.fact_ids, day)
            people = [_met_by(p, day) if event_names_person(event, p) else p for p in people]
    secrets = [
        Secret(
            id=f"secret-{number}",
            known_by=tuple(p.id for p in people if any(map(p.answers_to, secret.known_by))),
            **secret.model_dump(include={"what", "revealed_when", "fact_ids"}),
        )
        for number, secret in enumerate(canon.secrets, 1)
    ]
    for span in reversed(state.spans):
        since = dict.fromkeys(span.fact_ids, span.start) | since
    return {
        "people": Overwrite(sorted(people, key=lambda person: person.role != "parent")),
        "spans": Overwrite(spans),
        "secrets": Overwrite(secrets),
        "canon": _with_strangers_named(state, people),
        "facts": [fact.model_copy(update={"since": since.get(fact.id)}) for fact in state.facts],
    }


def _with_strangers_named(state: PlanInput, people: Sequence[Person]) -> Canon:
    """The canon, with a warning for each name in a record that nobody has."""
    canon, own = state.canon, (state.profile.name, state.profile.given_name)
    named = [*((e, e.people) for e in canon.events), *((s, s.known_by) for s in canon.secrets)]
    for told, names in named:
        for name in names:
            if name not in own and not any(person.answers_to(name) for person in people):
                canon = canon.not_using(told, f"nobody is called {name}. List them under people")
    return canon


def _met_at_work(person: Person, state: PlanInput) -> Person:
    """An invented colleague who is met in the year that a job begins is there on its first day."""
    if person.role != "colleague" or person.fact_ids:
        return person
    starts = (job.start for job in own_spans(state.spans, "job"))
    return _met_by(person, next((day for day in starts if day.year == person.met.year), person.met))


def _met_by(person: Person, day: date) -> Person:
    return person.model_copy(update={"met": max(min(person.met, day), person.birth_date)})
