"""A model's reading of a text has looser times than records have. Those are held too."""

from datetime import date
from random import Random
from typing import get_args

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memoryforge_graph import Brief
from memoryforge_graph.dates.calendar import add_years, age_on, draw_day
from memoryforge_graph.life.records import Education, Status
from memoryforge_graph.planning.canon.limits import impossibility
from memoryforge_graph.planning.canon.records import Dates, PlannedPerson, PlannedSpan, SpanKind
from memoryforge_graph.planning.canon.times import BIRTH, NOW, PAST, is_dated, range_of
from tests.planning.dating import dated, named
from tests.planning.plans import faults
from tests.support import TODAY

_RELATIONS = (
    *("mother", "late father", "adoptive mother", "sister", "older brother", "twin", "aunt"),
    *("grandmother", "son", "stepson", "nephew", "ex-girlfriend", "former friend", "boss", "dog"),
)


def _dates(rng, first, birth, *names):
    """Any times for these days, or none."""

    def time(name):
        day = draw_day(first, TODAY, rng)
        ago, age = f"{age_on(day, TODAY)} years ago", f"age {max(age_on(birth, day), 0)}"
        words = {"start": [BIRTH], "born": []}.get(name, [NOW, PAST])
        loose = [str(day.year), str(day)[:7], f"{day.year // 10}0s", ago, age, "last year"]
        return rng.choice([*loose, *words * 2, *[None] * 8])

    return Dates(**{name: time(name) for name in names})


def _records(rng, birth):
    """Those that were read and those that were invented, as far as each alone is possible."""
    elder = add_years(birth, -40)
    for number in range(rng.randint(0, 12)):
        if rng.random() < 0.5:
            kind = rng.choice([*get_args(SpanKind), "home", "job"])
            record, days = PlannedSpan(kind=kind, what=f"n{number}"), (birth, birth, "start", "end")
        else:
            relation = rng.choice(_RELATIONS) if number else "wife"
            record = PlannedPerson(relation=relation, name=f"n{number}", gender="female")
            days = (rng.choice([elder, birth]), birth, *Dates.model_fields)
        if rng.random() < 0.6:
            words = {"words": f"n{number}", "fact_ids": (f"n{number}",)}
            record = record.but(stated=_dates(rng, *days), **words)
        wishing = record.but(wished=_dates(rng, *days))
        yield from [r for r in (wishing, record) if not impossibility(r, birth, TODAY)][:1]


def faults_of_a_reading(seed):
    rng = Random(seed)
    birth = draw_day(date(1920, 1, 1), add_years(TODAY, -3), rng)
    records = list(_records(rng, birth))
    people = [record for record in records if isinstance(record, PlannedPerson)]
    draft = dated(
        [record for record in records if record not in people],
        people,
        seed=seed,
        job_years=rng.choice([None, 8]),
        birth_date=birth,
        home=rng.choice(["Duluth", "Astoria"]),
        education=rng.choice(get_args(Education)),
        status=rng.choice(get_args(Status)) if age_on(birth, TODAY) > 15 else "student",
    )
    yield from faults(Brief("A person"), draft)
    held = {id for record in (*draft.people, *draft.spans) for id in record.fact_ids}
    yield from (
        f"lacks {record!r}" for record in records if record.words and record.words not in held
    )
    for plan in (person for person in people if person.words in held):
        person = named(draft, plan.name)
        for time, day in (
            (plan.stated.born, person.birth_date),
            (plan.stated.died, person.death_date),
        ):
            first, last = range_of(time, birth, TODAY) if is_dated(time) else (day, day)
            if (day and not first <= day <= last) or (is_dated(time) and not day):
                yield f"misdates {plan!r} as {person!r}"


@pytest.mark.slow
@settings(phases=[Phase.generate], max_examples=150)
@given(st.integers(0, 10**6))
def test_any_possible_records_give_a_possible_life(seed):
    assert list(faults_of_a_reading(seed)) == []
