"""Decide who is in a life, name them, and have code date them."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Any

from langgraph.types import Overwrite

from memoryforge_graph.life.lookup.skeleton import own_spans, stretch_on
from memoryforge_graph.life.records import Gender, Person, Secret
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, Schema, one_of, record, several
from memoryforge_graph.nodes.context.plan_input import (
    DIED_SHAPE,
    SINCE_SHAPE,
    UNTIL_SHAPE,
    YEAR_SHAPE,
    PlanInput,
    unless_nothing,
)
from memoryforge_graph.nodes.reply_checks import at_most, is_chaste
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.planning.canon.records import Canon, Dates, PlannedPerson
from memoryforge_graph.planning.canon.times import BIRTH, NOW, day_in
from memoryforge_graph.planning.cast import people_of, upbringing, whereabouts
from memoryforge_graph.planning.cast_dates import CastDates
from memoryforge_graph.planning.milestones import is_at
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
_PERSON = {
    "name": TEXT,
    "gender": _GENDER,
    "born": YEAR_SHAPE,
    "died": DIED_SHAPE,
    "since": SINCE_SHAPE,
    "until": UNTIL_SHAPE,
    "job": TEXT,
    "lives_in": TEXT,
    "same_home": YES_OR_NO,
    "child_of": TEXT,
    "trait": TEXT,
}
_NEWCOMER = {"relation": TEXT, **_PERSON}
_MOST_A_CALL = 26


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

    def newcomers(answer: list[dict[str, Any]]) -> list[PlannedPerson]:
        named = ((PlannedPerson(relation=said["relation"].lower()), said) for said in answer)
        return [_described(person, said, town) for person, said in named]

    most = _MOST_A_CALL - len(given)
    reply = context.model.ask_json(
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
        {key: record(_PERSON) for key in given} | {"more": several(record(_NEWCOMER), 0, most)},
        {"more": [state.is_possible(newcomers), is_chaste]},
    )
    described = ((person, _described(person, reply[key], town)) for key, person in given.items())
    cast = [new if state.possible(new) else new.but(wished=old.wished) for old, new in described]
    more = [p for p in newcomers(reply["more"]) if state.possible(p) and _is_allowed(p, state)]
    return [*cast, *people[count:], *more]


def _described(person: PlannedPerson, said: dict[str, Any], town: str) -> PlannedPerson:
    """What the canon says of someone stays. `town` is the protagonist's."""
    elsewhere = person.home and not stems(person.home.split(",")[0]) & stems(town)
    since = None if said["since"] == BIRTH or person.kin.by_birth else said["since"]
    died = NOW if said["died"] == "alive" else said["died"]
    name = person.name or said["name"]
    if not person.exact and split_name(said["name"])[0] == name:
        name = said["name"]
    return person.but(
        name=name,
        gender=person.gender or person.kin.gender or said["gender"],
        wished=Dates(born=said["born"], died=died, start=since, end=said["until"]),
        occupation=person.occupation or unless_nothing(said["job"]),
        home=person.home or unless_nothing(said["lives_in"]),
        lives_with=person.lives_with or (said["same_home"] and not elsewhere),
        parent=person.parent or unless_nothing(said["child_of"]),
        trait=said["trait"].rstrip("."),
    )


def _is_allowed(person: PlannedPerson, state: PlanInput) -> bool:
    """Whether the canon leaves room for someone whom the model has added."""
    canon, known = state.canon, state.shared_facts.people if state.shared_facts else ()
    if person.role in canon.has_no or is_chaste(person.model_dump_json()):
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
    fields = {key: record(_fields(person)) for key, person in people.items()}
    checks = {key: [_unique_name(key, owners), at_most(14), is_chaste] for key in people}
    reply = context.model.ask_json(prompt, fields, checks)
    for key, at in places.items():
        said, person = reply[key], people[key]
        surname = "" if person.role == "pet" else said.get("surname", state.profile.family_name)
        job = said.get("job", "").removeprefix("retired ") or None
        cast[at] = person.but(
            name=person.name or full_name(said["first_name"].split()[0], surname),
            gender=person.gender or said["gender"],
            occupation=person.occupation or job,
            trait=said["nature"].rstrip("."),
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
        "nature": True,
    }
    return {name: _GENDER if name == "gender" else TEXT for name, asked in wanted.items() if asked}


def _unique_name(key: str, owners: dict[str, str]) -> Check:
    """Checks find people by given name, so no two may share one. The first to ask keeps it."""

    def check(answer: dict[str, Any]) -> str | None:
        name = answer.get("first_name")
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
            people = [_met_by(p, day) if is_at(event, p) else p for p in people]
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
