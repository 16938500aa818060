"""Check a life without a model. Errors are impossibilities; warnings are doubts about prose."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations

from memoryforge_graph.dates.brief_clues import read_clues
from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, YEAR, age_on
from memoryforge_graph.life.life import Life, cast_of, name_of
from memoryforge_graph.life.lookup.moment import strangers
from memoryforge_graph.life.lookup.periods import gaps
from memoryforge_graph.life.memory_edits import citations, every_memory
from memoryforge_graph.life.records import (
    NARRATOR,
    PROTAGONIST,
    Finding,
    Memory,
    Milestone,
    Period,
)
from memoryforge_graph.text import prose_checks

Faults = Iterator[tuple[str, str]]
_PARENT_AGES = {"mother": range(13, 56), "father": range(13, 86)}


def check(life: Life) -> list[Finding]:
    """Every error, then every warning, each with the id of the record at fault."""
    # The periods of an import are as its source had them, and recall does not rest on them.
    lenient = ("tiling", "outside-period") if life.origin == "imported" else ()
    return [
        Finding(
            severity="error" if code in _ERRORS and code not in lenient else "warning",
            code=code,
            record=record,
            message=message,
        )
        for code, faults in (_ERRORS | _WARNINGS).items()
        for record, message in faults(life)
    ]


def _tiling(life: Life) -> Faults:
    return gaps(life.periods, life.profile.birth_date or life.periods[0].start, life.as_of)


def _brief_age(life: Life) -> Faults:
    if not life.profile.birth_date or life.brief_age is None:
        return
    age = age_on(life.profile.birth_date, life.brief_date)
    if age != life.brief_age:
        yield "profile", f"is {age} on {life.brief_date}, but the brief's age is {life.brief_age}"


def _other_age(life: Life) -> Faults:
    """The age in the brief's digits may be someone else's, so this is only a doubt."""
    ages = read_clues(life.brief).ages
    if ages and life.brief_age is not None and not ages[0] <= life.brief_age <= ages[1]:
        yield "profile", f"is {life.brief_age}, but the brief seems to give the age {ages[0]}"


def _outside_period(life: Life) -> Faults:
    periods = {period.id: period for period in life.periods}
    for memory in life.memories:
        period = periods.get(memory.period_id)
        if not period:
            continue
        kept_up = (
            memory.kind == "habit" and life.brief_date <= period.end < memory.end <= life.as_of
        )
        end = period.end if kept_up else memory.end
        if not period.start <= memory.start <= end <= period.end:
            span = f"{period.id} runs from {period.start} to {period.end}"
            yield memory.id, f"runs from {memory.start} to {memory.end}, but {span}"


def _too_young(life: Life) -> Faults:
    if not life.profile.birth_date:
        return
    for memory in life.memories:
        age = age_on(life.profile.birth_date, memory.start)
        if memory.kind in ("habit", "event", "episode") and age < FIRST_MEMORY_AGE:
            yield memory.id, f"begins at age {age}; nothing is remembered before {FIRST_MEMORY_AGE}"


def _present(memory: Memory) -> list[str]:
    speakers = (turn.speaker_id for turn in memory.turns)
    ids = dict.fromkeys([*memory.people, *speakers])
    return [id for id in ids if id not in (NARRATOR, PROTAGONIST)]


def _not_alive(life: Life) -> Faults:
    # A period's people need only have lived in part of it; a habit's must live through it.
    spans = [
        (m.id, _present(m), *((m.end, m.start) if m.kind == "period" else (m.start, m.end)))
        for m in life.memories
    ]
    spans += [(m.id, list(m.people), m.date, m.date) for m in life.milestones]
    cast = {person.id: person for person in cast_of(life)}
    for record, present, born_by, alive_on in spans:
        for person in (cast[id] for id in present if id in cast):
            if person.birth_date > born_by:
                yield record, f"{person.name} is present before being born on {person.birth_date}"
            if person.death_date and person.death_date < alive_on:
                yield record, f"{person.name} is present after dying on {person.death_date}"


def _impossible_parents(life: Life) -> Faults:
    own, by_id = life.profile, {person.id: person for person in cast_of(life)}
    if not (own.name and own.birth_date):
        return
    for person in cast_of(life):
        if person.relation in ("son", "daughter"):
            age = age_on(own.birth_date, person.birth_date)
            if age < _PARENT_AGES["mother"].start:
                yield person.id, f"was born when {own.name} was {age}"
        parents = [
            (by_id[t.person_id], t.relation, person.name, person.birth_date)
            for t in person.ties
            if t.person_id in by_id
        ]
        for parent, role, child, born in [
            *parents,
            (person, person.relation, own.name, own.birth_date),
        ]:
            if role not in _PARENT_AGES:
                continue
            grace = YEAR * 0.8 * (role == "father")
            if parent.age_on(born) not in _PARENT_AGES[role]:
                yield parent.id, f"was {parent.age_on(born)} when {child} was born"
            elif parent.death_date and born - parent.death_date > grace:
                yield parent.id, f"died on {parent.death_date}, before {child} was born"


def _dangling(life: Life) -> Faults:
    people, periods = {p.id for p in life.people}, {p.id for p in life.periods}
    milestones, facts = {m.id for m in life.milestones}, {f.id for f in life.facts}
    memories = {memory.id for memory in every_memory(life)}
    links = [(record, [id], memories) for record, id in citations(life)]
    for memory in life.memories:
        links += [
            (memory.id, [memory.period_id], periods),
            (memory.id, _present(memory), people),
            (memory.id, [memory.milestone_id] if memory.milestone_id else [], milestones),
            (memory.id, [id for turn in memory.turns for id in turn.recalled], memories),
        ]
    for milestone in life.milestones:
        links.append((milestone.id, list(milestone.people), people))
        links.append((milestone.id, list(milestone.fact_ids), facts))
    for period in (period for period in life.periods if isinstance(period, Period)):
        links.append((period.id, list(period.milestone_ids), milestones))
        links.append((period.id, list(period.state.relationships if period.state else ()), people))
    links += [(p.id, [tie.person_id for tie in p.ties], people) for p in cast_of(life)]
    threads = {thread.id for thread in life.threads}
    told: list[Milestone | Memory] = [*life.milestones, *life.memories]
    links += [(record.id, list(record.thread_ids), threads) for record in told]
    links += [(record.id, list(record.causes), milestones) for record in told]
    links += [(span.id, [span.person_id], people) for span in life.spans if span.person_id]
    links += [(secret.id, list(secret.known_by), people) for secret in life.secrets]
    for record, ids, known in links:
        for id in dict.fromkeys(ids):
            if id not in known:
                yield record, f"refers to {id}, which does not exist"


def shared_ids(life: Life) -> Faults:
    """Each id that two records of one sort have."""
    groups = (life.facts, life.people, life.milestones, life.periods, every_memory(life))
    for group in (*groups, life.spans, life.threads, life.secrets, life.details):
        for id, count in Counter(record.id for record in group).items():
            if count > 1:
                yield id, f"is the id of {count} records"


def _withheld(life: Life) -> Faults:
    for fact in (fact for fact in life.facts if fact.withheld):
        yield fact.id, "was withheld from the model, as sexual content that may concern a minor"


def _knows_future(life: Life) -> Faults:
    for memory in (memory for memory in life.memories if not memory.source):  # Others may plan.
        unmet = strangers(cast_of(life), name_of(life), memory.end)
        text = " ".join([memory.text, *(turn.text for turn in memory.turns)])
        is_recent = life.brief_date - memory.end < YEAR  # Then a later year can only be a plan.
        later = None if is_recent else prose_checks.later_year(text, memory.end.year)
        for slip in (later, prose_checks.stranger(text, unmet)):
            if slip:
                yield memory.id, slip


def _repeats(life: Life) -> Faults:
    texts = [memory.text for memory in life.memories]
    for later, earlier in prose_checks.repeats(texts, life.language):
        yield life.memories[later].id, f"says nearly the same as {life.memories[earlier].id}"


def _doubted(life: Life) -> Faults:
    seen = life.living.observations if life.living else ()
    return ((memory.id, memory.doubt) for memory in (*life.memories, *seen) if memory.doubt)


def _namesakes(life: Life) -> Faults:
    for first, second in combinations(cast_of(life), 2):
        if first.name == second.name:
            yield second.id, f"has the same name as {first.id}"


_ERRORS: dict[str, Callable[[Life], Faults]] = {
    "tiling": _tiling,
    "brief-age": _brief_age,
    "outside-period": _outside_period,
    "too-young": _too_young,
    "not-alive": _not_alive,
    "impossible-parent": _impossible_parents,
    "dangling-id": _dangling,
    "shared-id": shared_ids,
}
_WARNINGS: dict[str, Callable[[Life], Faults]] = {
    "other-age": _other_age,
    "unreflected-fact": _withheld,
    "knows-future": _knows_future,
    "near-duplicate": _repeats,
    "shared-name": _namesakes,
    "doubted": _doubted,
}
