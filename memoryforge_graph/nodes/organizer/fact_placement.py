"""Assign each fact of the brief to a thread, and date the facts that the brief leaves undated."""

from datetime import date
from random import Random

from memoryforge_graph.dates.calendar import (
    ADULT,
    DAY,
    FIRST_MEMORY_AGE,
    add_years,
    age_on,
    draw_day,
)
from memoryforge_graph.life.records import Fact
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import Schema, number
from memoryforge_graph.nodes.context.plan_input import PlanInput
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.canon.statements import STRUCTURAL
from memoryforge_graph.planning.milestones import event_names_person
from memoryforge_graph.text.english.sexual_content import is_sexual

_TOKENS_PER_FACT = 40
_MIN_AGE_BY_KIND = {"hobby": 6, "event": FIRST_MEMORY_AGE, "secret": 8}


class PlacementReply(Reply):
    """The number of a fact's thread and, if the fact is undated, the age at which it begins."""

    thread: int
    age: int = 0


def place_facts(state: PlanInput, context: StepContext) -> Update:
    """Place as many facts as fit in one call."""
    batch = _unplaced(state)[: context.window.items_a_call(_TOKENS_PER_FACT)]
    if not batch:
        return {}
    facts = {f"fact_{n}": fact for n, fact in enumerate(batch, 1)}
    ages = {key: _age_range(fact, state) for key, fact in facts.items() if _is_undated(fact)}
    in_full = not context.window.is_small
    replies = context.model.ask_each(
        context.render("place_facts", draft=state.draft(), facts=facts, ages=ages, in_full=in_full),
        PlacementReply,
        {key: _schema(len(state.threads), ages.get(key)) for key in facts},
        creative=False,
    )
    threads = []
    for position, thread in enumerate(state.threads, 1):
        ids = (fact.id for key, fact in facts.items() if replies[key].thread == position)
        threads.append(thread.model_copy(update={"fact_ids": (*thread.fact_ids, *ids)}))
    dated = [_starting_at(replies[key].age, facts[key], state, context.rng) for key in ages]
    return {"threads": threads, "facts": dated}


def all_facts_placed(state: PlanInput, _: StepContext) -> bool:
    """Whether every fact has its thread."""
    return not _unplaced(state)


def _unplaced(state: PlanInput) -> list[Fact]:
    placed = {id for thread in state.threads for id in thread.fact_ids}
    return [fact for fact in state.facts if not fact.withheld and fact.id not in placed]


def _is_undated(fact: Fact) -> bool:
    return not fact.since and fact.kind not in STRUCTURAL


def _age_range(fact: Fact, state: PlanInput) -> tuple[int, int]:
    age = age_on(state.profile.birth_date, state.as_of)
    return min(ADULT if is_sexual(fact.text) else _MIN_AGE_BY_KIND.get(fact.kind, 0), age), age


def _schema(thread_count: int, age_range: tuple[int, int] | None) -> Schema:
    age = {"age": number(*age_range)} if age_range else {}
    return schema_of(PlacementReply, {"thread": number(1, thread_count), **age})


def _starting_at(age: int, fact: Fact, state: PlanInput, rng: Random) -> Fact:
    """The fact, dated at that age. An event is moved to when its people are known and alive."""
    birth = state.profile.birth_date
    day = _draw_day_at(age, state, rng) if age else birth
    for event in (event for event in state.canon.events if fact.id in event.fact_ids):
        for person in (person for person in state.people if event_names_person(event, person)):
            day = min(max(day, person.met), person.death_date or state.as_of)
    earliest = add_years(birth, ADULT if is_sexual(fact.text) else 0)
    return fact.model_copy(update={"since": max(day, earliest)})


def _draw_day_at(age: int, state: PlanInput, rng: Random) -> date:
    birth = state.profile.birth_date
    last = min(add_years(birth, age + 1) - DAY, state.as_of)
    return draw_day(add_years(birth, age), last, rng)
