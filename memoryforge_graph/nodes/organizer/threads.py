"""Have the model find the threads of a life, and give each fact of the brief its place in one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from random import Random
from typing import Any

from memoryforge_graph.dates.calendar import (
    ADULT,
    DAY,
    FIRST_MEMORY_AGE,
    add_years,
    age_on,
    draw_day,
)
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.records import Fact, Milestone, Thread
from memoryforge_graph.models.schemas import TEXT, Schema, number, record, sentences, several
from memoryforge_graph.nodes.context.plan_input import YEAR_SHAPE, PlanInput
from memoryforge_graph.nodes.reply_checks import is_chaste
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.statements import STRUCTURAL
from memoryforge_graph.planning.milestones import Turn, is_at, occasions, of_event, undescribed
from memoryforge_graph.planning.suggestions import (
    Centre,
    suggest_centres,
    suggest_character,
    suggest_initials,
    suggest_stakes,
    suggest_troubles,
)
from memoryforge_graph.text.sexual_content import is_sexual

_FEWEST_THREADS, _MOST_THREADS = 3, 6
_MOST_PREMISES = 9
# The youngest age at which each kind of fact can begin.
_YOUNGEST = {"hobby": 6, "event": FIRST_MEMORY_AGE, "secret": 8}


def plan_threads(state: PlanInput, context: StepContext) -> Update:
    """A large model plots each thread's turns. For a small one, the seed dates them."""
    small, size, rng = context.window.is_small, context.size, context.rng
    age = age_on(state.profile.birth_date, state.as_of)
    centres = suggest_centres(state, size.threads, rng)
    turns = size.turning_points * (1 if small else 2) * min(1, (age + 5) / 40)
    turns_each = max(1, round(turns / size.threads))
    shape: dict[str, Schema] = {"about": sentences(1 if small else 2)}
    if not small:
        turn = record({"date": YEAR_SHAPE, "headline": TEXT})
        shape |= {"story": sentences(5), "turns": several(turn, 1, turns_each + 1)}
    shape["title"] = TEXT
    keys = [f"thread_{n}" for n in range(1, len(centres) + 1)]
    listed = several(record(shape), _FEWEST_THREADS, _MOST_THREADS)
    fields = dict.fromkeys(keys, record(shape)) if small else {"threads": listed}
    reply = context.model.ask_json(
        context.render(
            "plan_threads",
            **state.briefing(context),
            **suggest_character(age, rng),
            centres=centres,
            troubles=suggest_troubles(centres, rng) if small else [],
            premises=[]
            if small
            else _premises(dict(zip(keys, centres, strict=True)), state, context),
            people=KeepFirst(() if small else state.people),
            spans=KeepFirst(
                s for s in state.spans if not s.person_id and (not small or s.fact_ids)
            ),
            shared=KeepFirst(
                state.shared_facts.milestones if state.shared_facts and not small else ()
            ),
            fixed=KeepFirst(() if small else _fixed_days(state)),
            turns_each=turns_each,
            in_full=not small,
        ),
        fields,
        {key: [is_chaste] for key in fields},
    )
    said = [reply[key] for key in keys] if small else reply["threads"]
    threads = [
        Thread(id=f"thread-{n}", title=one["title"], about=one["about"], story=one.get("story", ""))
        for n, one in enumerate(said, 1)
    ]
    planned = [
        turn
        for at, (thread, one) in enumerate(zip(threads, said, strict=True))
        for turn in (
            _drawn_turns(thread, centres[at], turns_each, state, rng)
            if small
            else _dated_turns(thread, one["turns"], state, rng)
        )
    ]
    return {"threads": threads, "thread_turns": planned, "announce": {"threads": threads}}


def _premises(centres: dict[str, Centre], state: PlanInput, context: StepContext) -> list[str]:
    """The model offers several for each thread, and the seed picks one of the later ones."""
    count = min(_MOST_PREMISES, max(3, context.window.items_a_call(40) // len(centres)))
    prompt = context.render(
        "propose_threads",
        **state.briefing(context),
        people=KeepFirst(state.people),
        spans=KeepFirst(span for span in state.spans if not span.person_id),
        centres=centres,
        stakes=suggest_stakes(len(centres), context.rng),
        initials=suggest_initials(state.reading.description, len(centres), context.rng),
        count=count,
    )
    checks = {key: [is_chaste] for key in centres}
    reply = context.model.ask_json(prompt, dict.fromkeys(centres, several(TEXT, count)), checks)
    return [context.rng.choice(reply[key][count // 3 :]) for key in centres]


def _day_at(age: int, state: PlanInput, rng: Random) -> date:
    birth = state.profile.birth_date
    last = min(add_years(birth, age + 1) - DAY, state.as_of)
    return draw_day(add_years(birth, age), last, rng)


def _dated_turns(
    thread: Thread, said: Sequence[dict[str, Any]], state: PlanInput, rng: Random
) -> Iterator[Turn]:
    """Each turn within the time that the model gives. One outside the life is moved into it."""
    birth, as_of = state.profile.birth_date, state.as_of
    first = min(add_years(birth, FIRST_MEMORY_AGE), as_of)
    for turn in (turn for turn in said if not is_sexual(turn["headline"])):
        with suppress(ValueError):  # No calendar has the day.
            start, end = (min(max(day, first), as_of) for day in days_of(turn["date"]))
            yield Turn(thread_id=thread.id, date=draw_day(start, end, rng), title=turn["headline"])


def _fixed_days(state: PlanInput) -> list[Milestone]:
    """The days that code has dated, with which the turns must agree."""
    events = (m for event in state.canon.events for m in of_event(event, state))
    met = (p for p in state.people if p.met > max(p.birth_date, state.profile.birth_date))
    days = [*events, *occasions(state), *(undescribed("first meeting", p.met, p) for p in met)]
    return sorted(days, key=lambda milestone: milestone.date)


def _drawn_turns(
    thread: Thread, centre: Centre, count: int, state: PlanInput, rng: Random
) -> Iterator[Turn]:
    step = (centre.until - centre.since) / count
    for index in range(count):
        day = draw_day(centre.since + step * index, centre.since + step * (index + 0.8), rng)
        yield Turn(thread_id=thread.id, date=day, people=centre.people)


def _unplaced(state: PlanInput) -> list[Fact]:
    placed = {id for thread in state.threads for id in thread.fact_ids}
    return [fact for fact in state.facts if not fact.withheld and fact.id not in placed]


def place_facts(state: PlanInput, context: StepContext) -> Update:
    """The thread of each of the next facts and, if nothing dates it, the age at which it begins."""
    facts = {
        f"fact_{n}": f for n, f in enumerate(_unplaced(state)[: context.window.items_a_call(40)], 1)
    }
    if not facts:
        return {}
    ages = {key: _ages_for(fact, state) for key, fact in facts.items() if _is_undated(fact)}
    threads = {"thread": number(1, len(state.threads))}
    reply = context.model.ask_json(
        context.render(
            "place_facts",
            draft=state.draft(),
            facts=facts,
            ages=ages,
            in_full=not context.window.is_small,
        ),
        {
            key: record(threads | ({"age": number(*ages[key])} if key in ages else {}))
            for key in facts
        },
        creative=False,
    )
    placed = [
        thread.model_copy(update={"fact_ids": (*thread.fact_ids, *ids)})
        for at, thread in enumerate(state.threads, 1)
        for ids in [[fact.id for key, fact in facts.items() if reply[key]["thread"] == at]]
    ]
    dated = [
        facts[key].model_copy(
            update={"since": _since(facts[key], reply[key]["age"], state, context.rng)}
        )
        for key in ages
    ]
    return {"threads": placed, "facts": dated}


def all_facts_placed(state: PlanInput, _: StepContext) -> bool:
    """Whether every fact has its thread."""
    return not _unplaced(state)


def _is_undated(fact: Fact) -> bool:
    return not fact.since and fact.kind not in STRUCTURAL


def _ages_for(fact: Fact, state: PlanInput) -> tuple[int, int]:
    age = age_on(state.profile.birth_date, state.as_of)
    return min(ADULT if is_sexual(fact.text) else _YOUNGEST.get(fact.kind, 0), age), age


def _since(fact: Fact, age: int, state: PlanInput, rng: Random) -> date:
    """An event falls while those who were at it are alive and known."""
    day = _day_at(age, state, rng) if age else state.profile.birth_date
    for event in (event for event in state.canon.events if fact.id in event.fact_ids):
        for person in (person for person in state.people if is_at(event, person)):
            day = min(max(day, person.met), person.death_date or state.as_of)
    return max(day, add_years(state.profile.birth_date, ADULT if is_sexual(fact.text) else 0))
