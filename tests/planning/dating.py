"""Call the dating code without a graph, for a woman born on `BORN`."""

from datetime import date
from random import Random

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.skeleton import skeleton_of
from memoryforge_graph.life.records import HardRules, Profile, SoftRules, World
from memoryforge_graph.planning.canon.records import Dates, PlannedPerson, PlannedSpan
from memoryforge_graph.planning.path import Path, with_profile
from memoryforge_graph.planning.people.cast import people_of, whereabouts
from memoryforge_graph.planning.people.cast_dates import CastDates
from memoryforge_graph.planning.schedule import Schedule
from tests.support import TODAY

BORN = date(1970, 3, 9)
SEEDS = range(6)
_PROFILE = Profile(
    name="Mara Voss",
    given_name="Mara",
    family_name="Voss",
    gender="female",
    birth_date=BORN,
    hometown="Duluth",
    home="Duluth",
    native_language="English",
    education="secondary school",
    status="working",
    occupation="pilot",
    speciality="tugs",
    values="thrift",
    voice="dry",
)
_WORLD = World(
    invented=False,
    hard_rules=HardRules(
        school_age=6,
        school_start_month=9,
        primary_years=6,
        graduation_age=18,
        degree_years=4,
        working_age=16,
    ),
    soft_rules=SoftRules(marriage_age=26, retirement_age=65),
    skeleton=(),
)


def stated(what, wished=None, **dates):
    """The fields of a record of the brief, with the dates that a model wishes for it."""
    fields = {"words": what, "exact": True, "fact_ids": [what], "stated": Dates(**dates)}
    return fields | {"wished": Dates(**wished or {})}


def span(kind, what, wished=None, **dates):
    return PlannedSpan(kind=kind, what=what, **stated(what, wished, **dates))


def invented_span(kind, what, **dates):
    return PlannedSpan(kind=kind, what=what, wished=Dates(**dates))


def person(relation, name, wished=None, **dates):
    fields = stated(name, wished, **dates)
    return PlannedPerson(relation=relation, name=name, gender="female", **fields)


def invented_person(relation, name, **dates):
    return PlannedPerson(relation=relation, name=name, gender="female", wished=Dates(**dates))


def dated(spans=(), people=(), events=(), *, seed=1, job_years=None, **profile):
    """A draft with these records dated."""
    own, rng = _PROFILE.model_copy(update=profile), Random(seed)
    birth = own.birth_date
    canon = with_profile([span for span in spans if span.words], own, TODAY)
    planned = [*canon, *(span for span in spans if not span.words)]
    path = Path(own, _WORLD, TODAY, rng, job_years).spans(planned)
    moves = [span.start for span in path if span.kind == "home"]
    cast, _ = CastDates(people, events, Schedule(birth, TODAY, rng), True, moves).settle()
    made = people_of(cast, (), birth, TODAY, rng)
    return Draft(
        as_of=TODAY,
        language="English",
        profile=own,
        facts=(),
        world=_WORLD.model_copy(update={"skeleton": skeleton_of(path, birth, TODAY)}),
        people=made,
        spans=[*path, *whereabouts(cast, made, birth, TODAY)],
    )


def named(draft, name):
    """The person of this name, or else the first span of it. None if there is neither."""
    people = (person for person in draft.people if person.name == name)
    return next(people, None) or next((span for span in draft.spans if span.what == name), None)
