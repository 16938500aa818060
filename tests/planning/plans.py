"""Plan a life on the stand-in up to its people and spans, and say what is wrong with the result."""

import json
import re
from functools import cache
from itertools import combinations
from random import Random
from typing import get_args

from langgraph.checkpoint.memory import InMemorySaver

from memoryforge_graph import Options, build_graph
from memoryforge_graph.dates.calendar import ADULT, age_on
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.lookup.skeleton import own_spans
from memoryforge_graph.life.records import Status
from memoryforge_graph.text.english.relations import read_relation
from tests.standin import StandInChat
from tests.support import TODAY

SMALL, LARGE = 4096, 100_000
_NEWCOMERS = ("mother", "father", "wife", "ex-husband", "son", "older sister", "friend", "dog")


def planned(brief, window=SMALL, edit=None, seed=1):
    """The draft as it stands when its people and spans are accepted."""
    graph, thread = _graph(window, edit), {"configurable": {"thread_id": "plan"}}
    graph.checkpointer.delete_thread("plan")
    start = {"brief": brief, "seed": seed}
    graph.invoke(start, thread, interrupt_after=["accept_plan"], durability="exit")
    state = graph.get_state(thread).values
    return Draft(**{name: state[name] for name in Draft.model_fields if name in state})


@cache
def _graph(window, edit):
    options, model = Options(detail="quick", as_of=TODAY), StandInChat(edit=edit)
    return build_graph(options=options, checkpointer=InMemorySaver(), model=model, window=window)


def contrary(request, reply):
    """An `edit` that answers the planning steps with any values that their schemas allow."""
    if request.step not in ("open_fields", "plan_path", "plan_cast"):
        return reply
    rng, said = Random(reply), json.loads(reply)
    if request.step == "open_fields":
        return json.dumps(said | {"status": rng.choice(get_args(Status))})
    born = int(re.search(r"born on (\d+)-", request[-1]["content"])[1])

    def year(instead=None, since=born):
        return instead if instead and rng.random() < 0.5 else str(rng.randint(since, TODAY.year))

    def span():
        return {"from": year("birth"), "until": year("now"), "at": "none"}

    def person():
        life = {"born": year(since=born - 50), "died": year("alive"), "name": f"X{rng.random()}"}
        bond = {"since": year("birth"), "until": year("now"), "same_home": rng.random() < 0.3}
        rest = {"gender": rng.choice(["female", "male"]), "job": "none", "trait": "hums"}
        return life | bond | rest | {"lives_in": rng.choice(["none", "Oslo"]), "child_of": "none"}

    if request.step == "plan_path":
        kinds = rng.choices(["home", "job", "college", "custody", "condition"], k=rng.randint(0, 4))
        more = [span() | {"kind": kind, "what": f"another {kind}"} for kind in kinds]
        return json.dumps({key: span() for key in said} | {"more": more})
    relations = rng.choices(_NEWCOMERS, k=rng.randint(0, 4))
    more = [person() | {"relation": relation} for relation in relations]
    return json.dumps({key: person() for key in said} | {"more": more})


def faults(brief, plan):
    """What of the brief's records a draft or a life lacks, and what in it cannot be."""
    return [
        *_lacking(brief, plan),
        *_impossible_spans(brief, plan),
        *(f"{fault}: {p!r}" for p in plan.people for fault in _impossible_person(p, plan)),
        *_overlapping_marriages(plan),
    ]


def _within(day, when):
    return when is None or (day is not None and days_of(when)[0] <= day <= days_of(when)[1])


def _lacking(brief, plan):
    if not _within(plan.profile.birth_date, brief.birth_date):
        yield f"born on {plan.profile.birth_date}"
    holds = {"people": _is_person, "places": _is_home, "jobs": _is_job}
    records = [(kind, r) for kind in (*holds, "events") for r in getattr(brief, kind) or ()]
    for number, (kind, record) in enumerate(records, 1):
        id = f"record-{number}"
        if kind == "events":
            found = [fact for fact in plan.facts if fact.text == record.what]
            held = any(_within(fact.since, record.date) for fact in found)
        else:
            found = [r for r in (*plan.people, *plan.spans) if id in r.fact_ids]
            held = any(holds[kind](record, one) for one in found)
        if not held:
            yield f"lacks {record!r}: has {found}"
    names = {person.id: person.name for person in plan.people}
    secrets = {secret.what: {names[id] for id in secret.known_by} for secret in plan.secrets}
    for secret in brief.secrets or ():
        if secrets.get(secret.what) != set(secret.known_by):
            yield f"lacks {secret!r}"


def _is_person(record, person):
    kin = read_relation(record.relation)
    return (
        record.name in (None, person.name)
        and (record.gender or kin.gender) in (None, person.gender)
        and read_relation(person.relation).word == kin.word
        and _within(person.birth_date, record.birth_date)
        and _within(person.death_date, record.death_date)
        and _within(_wedding(person) or _since(person), record.start)
        and _within(person.parted or person.death_date, record.end)
        and ("late" not in kin.qualifiers or person.death_date)
        and ("ex" not in kin.qualifiers or person.parted)
    )


def _has_dates(record, span):
    return _within(span.start, record.start) and _within(span.end, record.end)


def _is_home(record, span):
    return span.what == record.place and _has_dates(record, span)


def _is_job(record, span):
    named = span.what == record.job and record.employer in (None, span.institution)
    return named and _has_dates(record, span)


def _impossible_spans(brief, plan):
    birth = plan.profile.birth_date
    for span in plan.spans:
        if not birth <= span.start <= (span.end or plan.as_of) <= plan.as_of:
            yield f"outside the life: {span!r}"
    for job in own_spans(plan.spans, "job"):
        if age_on(birth, job.start) < 5 and (brief.birth_date or not job.fact_ids):
            yield f"an infant's job: {job!r}"
    homes = own_spans(plan.spans, "home")
    if not any(home.holds_on(birth) for home in homes):
        yield f"no first home: {homes}"
    if not any(span.holds_on(plan.as_of) for span in own_spans(plan.spans, "home", "custody")):
        yield f"no present home: {homes}"
    for first, second in combinations(own_spans(plan.spans, "home", "custody"), 2):
        excused = (first.fact_ids and second.fact_ids) or birth in (first.end, second.end)
        if first.holds_on(second.start) and not excused:
            yield f"two homes: {first!r} and {second!r}"


def _impossible_person(person, plan):
    birth, last = plan.profile.birth_date, person.death_date or plan.as_of
    kin, wedding = read_relation(person.relation), day_of(person, "wedding")
    if not person.birth_date <= last <= plan.as_of:
        yield "dies out of order"
    if not max(person.birth_date, birth) <= person.met <= (person.parted or plan.as_of):
        yield "is met out of order"
    if (person.parted or person.birth_date) > last or (wedding or birth) > max(last, birth):
        yield "weds or parts after dying"
    if person.age_on(last) > (120 if person.role != "pet" or person.fact_ids else 30):
        yield "lives too long"
    if person.role == "partner" and age_on(max(birth, person.birth_date), _since(person)) < ADULT:
        yield "is a minor's partner"
    if kin.by_birth and kin.role == "parent" and not 13 <= person.age_on(birth) <= 85:
        yield "cannot be a parent"
    if kin.by_birth and kin.role == "child" and age_on(birth, person.birth_date) < 13:
        yield "cannot be a child"
    if kin.role == "sibling" and "twin" in kin.qualifiers and person.birth_date != birth:
        yield "is no twin"
    if ("younger" if person.birth_date < birth else "older") in kin.qualifiers:
        yield "is born in the wrong order"


def _overlapping_marriages(plan):
    spouses = sorted(filter(_wedding, plan.people), key=_wedding)
    for first, second in combinations(spouses, 2):
        if _wedding(second) < first.last_day():
            yield f"two spouses: {first!r} and {second!r}"


def _wedding(person):
    return day_of(person, "wedding")


def _since(person):
    """When the two became more than friends, or else met."""
    return next((r.before for r in person.earlier_relations if r.relation == "friend"), person.met)
