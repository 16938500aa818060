"""Add what another life settles to the canon of the one being forged."""

from collections.abc import Sequence

from memoryforge_graph.dates.calendar import ADULT, DAY, YEAR
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import Person, Span
from memoryforge_graph.planning.canon.merging import named_alike
from memoryforge_graph.planning.canon.records import Canon, Dates, PlannedPerson, PlannedSpan
from memoryforge_graph.planning.canon.shared_facts import SharedFacts
from memoryforge_graph.planning.canon.times import BIRTH, NOW, is_dated
from memoryforge_graph.planning.path import origin_in
from memoryforge_graph.text.english.relations import Role, read_relation
from memoryforge_graph.text.words import stems

_TEACHERS = ("supervisor", "instructor")
_OTHER_LIFE = "the other life"


def with_shared_facts(canon: Canon, shared_facts: SharedFacts) -> Canon:
    """The other life has its people whole, and closes the roles of which it knows everyone."""
    _refuse_another_family(canon, shared_facts)
    roles = {person.role for person in shared_facts.people}
    closed: dict[Role, object] = {
        "parent": "parent" in roles,
        "sibling": roles & {"parent", "sibling"},
        "partner": "partner" in roles,
        "child": roles & {"partner", "child"},
    }
    return canon.but(
        people=tuple(
            p
            for p in canon.people
            if not any(_is_same_person(p, known) for known in shared_facts.people)
        ),
        spans=(
            *_homes(canon, shared_facts),
            *_shared_job(canon, shared_facts),
            *_other_people(canon, shared_facts),
        ),
        has_no={role: _OTHER_LIFE for role, is_closed in closed.items() if is_closed}
        | canon.has_no,
    )


def _is_same_person(person: PlannedPerson, known: Person) -> bool:
    if person.name:
        return person.answers_to(known.name) or person.answers_to(known.given_name)
    kin = read_relation(known.relation)
    return (
        bool(kin.path) and person.kin.path == kin.path and person.kin.gender in (None, kin.gender)
    )


def _refuse_another_family(canon: Canon, shared_facts: SharedFacts) -> None:
    roles = {person.role for person in shared_facts.people}
    false = [words for role, words in canon.has_no.items() if role in roles]
    for spouse in [person for person in shared_facts.people if day_of(person, "wedding")][-1:]:
        true = "divorced" if spouse.parted else "widowed" if spouse.death_date else "married"
        allowed = (None, true) if true == "married" else (None, true, "single")
        false += [str(canon.marital)] * (canon.marital not in allowed)
        false += [p.words for p in canon.people if p.role == "child" and "child" not in roles]
    if false:
        raise ImpossibleError(
            f'The brief says "{false[0]}", but the other life gives '
            f"{shared_facts.own.name} another "
            "family. Reword the brief, or correct that life first."
        )


def _homes(canon: Canon, shared_facts: SharedFacts) -> list[PlannedSpan]:
    """The brief's homes, around the towns in which the two lives are shared."""
    own, origin = canon.spans_of("home"), origin_in(canon.spans)
    met_in = PlannedSpan(kind="home", what=shared_facts.hometown, words=_OTHER_LIFE, exact=True)
    arrives = Dates(start=str(max(shared_facts.own.met - DAY, shared_facts.own.birth_date + DAY)))
    shared = [met_in.but(stated=arrives if origin else Dates(start=BIRTH))]
    if origin and named_alike(origin, met_in):
        shared, own = (
            [shared[0].but(stated=Dates(start=BIRTH))],
            [h for h in own if h is not origin],
        )
    later = [home for home in own if home is not origin]
    if shared_facts.moved and not later:
        shared.append(
            met_in.but(what=shared_facts.home, stated=Dates(start=str(shared_facts.moved)))
        )
    last_shared = max(
        [shared_facts.own.met, *(milestone.date for milestone in shared_facts.milestones)]
    )
    if shared_facts.together and shared_facts.together.end < shared_facts.as_of:
        last_shared = max(
            last_shared, min(shared_facts.together.end, shared_facts.own.last_day()) - YEAR + DAY
        )
    leaves = Dates(start=str(min(shared_facts.moved or last_shared + YEAR, shared_facts.as_of)))
    first = [home.but(stated=Dates(start=BIRTH)) for home in own if home is origin]
    return [*first, *shared, *(home.but(wished=leaves) for home in later)]


def _shared_job(canon: Canon, shared_facts: SharedFacts) -> list[PlannedSpan]:
    """The job at which the two met, if it has ended and the brief dates none of its own."""
    shared, own = shared_facts.together, shared_facts.own
    if not shared or shared.stage != "work" or own.age_on(own.met) < ADULT:
        return []
    end = min(shared.end, own.last_day())
    if end >= shared_facts.as_of or any(
        is_dated(job.stated.start) for job in canon.spans_of("job")
    ):
        return []
    what, dates = own.occupation or shared.occupation or "", Dates(start=str(own.met), end=str(end))
    job = PlannedSpan(kind="job", what=what, institution=shared.institution, stated=dates)
    return [job.but(words=_OTHER_LIFE, exact=True)]


def _other_people(canon: Canon, shared_facts: SharedFacts) -> list[PlannedSpan]:
    spans = [span for span in canon.spans if span.kind != "home"]
    jobs, job = canon.spans_of("job"), shared_facts.own.occupation
    if job and not jobs:
        return [*spans, PlannedSpan(kind="job", what=job, words=_OTHER_LIFE, exact=True)]
    present = [span for span in jobs if span.stated.end in (None, NOW)]
    if job and present and not any(stems(job) & stems(f"{s.what} {s.words}") for s in jobs):
        raise ImpossibleError(
            f'The brief says "{present[0].words}", but in the other life '
            f"{shared_facts.own.name} works as "
            f'{job}. Leave the job out, or add "former {job}".'
        )
    return spans


def with_shared_institution(spans: Sequence[Span], shared_facts: SharedFacts) -> list[Span]:
    """Classmates had one school, and colleagues one employer. A teacher worked at the school."""
    if not (shared := shared_facts.together):
        return list(spans)
    stage = "work" if shared_facts.own.relation in _TEACHERS else shared.stage

    homes = [span for span in spans if span.kind == "home" and span.what == shared.place]

    def is_there(span: Span) -> bool:
        day = max(span.start, shared.start)
        overlaps = day <= shared.end and span.holds_on(day)
        in_town = any(
            home.start <= (span.end or shared.end) and day <= (home.end or day) for home in homes
        )
        is_open = not (span.fact_ids and span.institution)
        same_kind = ("work" if span.kind == "job" else span.stage) == stage
        return overlaps and in_town and is_open and same_kind

    named = {"institution": shared.institution}
    return [span.model_copy(update=named) if is_there(span) else span for span in spans]
