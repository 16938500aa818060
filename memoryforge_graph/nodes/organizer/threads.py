"""Have the model plot the threads of a life: the wants, troubles and bonds that run through it.

A thread's turning points become milestones in `choose_milestones.py`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Annotated

from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, add_years, age_on, draw_day
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.records import Milestone, Thread
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, sentences, several
from memoryforge_graph.nodes.context.plan_input import YEAR_SHAPE, PlanInput
from memoryforge_graph.nodes.reply_checks import is_chaste
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.milestones import (
    ThreadTurnDay,
    blank_milestone,
    event_milestones,
    occasions,
)
from memoryforge_graph.planning.suggestions import (
    Centre,
    suggest_centres,
    suggest_character,
    suggest_initials,
    suggest_stakes,
    suggest_troubles,
)
from memoryforge_graph.prompts.loader import Prompt
from memoryforge_graph.text.english.sexual_content import is_sexual

_MIN_THREADS, _MAX_THREADS = 3, 6
_MIN_PREMISES, _MAX_PREMISES = 3, 9
_TOKENS_PER_PREMISE = 40


class TurnReply(Reply):
    """One turning point of a thread."""

    date: Annotated[str, YEAR_SHAPE]
    headline: str


class ThreadReply(Reply):
    """One thread. Only a large model is asked for its `story` and its `turns`."""

    about: str
    story: str = ""
    turns: tuple[TurnReply, ...] = ()
    title: str


class ThreadsReply(Reply):
    """A large model decides how many threads there are."""

    threads: tuple[ThreadReply, ...]


def plan_threads(state: PlanInput, context: StepContext) -> Update:
    """Plan the threads. A large model dates their turning points; for a small one, code does."""
    centres = suggest_centres(state, context.size.threads, context.rng)
    turns_each = _turns_per_thread(state, context)
    prompt = _prompt(centres, turns_each, state, context)
    if context.window.is_small:
        threads = _as_threads(_ask_small_model(prompt, centres, context))
        turns = [
            turn
            for thread, centre in zip(threads, centres, strict=True)
            for turn in _evenly_spread_turns(thread, centre, turns_each, context.rng)
        ]
    else:
        replies = _ask_large_model(prompt, turns_each, context)
        threads = _as_threads(replies)
        turns = [
            turn
            for thread, reply in zip(threads, replies, strict=True)
            for turn in _dated_turns(thread, reply.turns, state, context.rng)
        ]
    return {"threads": threads, "thread_turns": turns, "announce": {"threads": threads}}


def _turns_per_thread(state: PlanInput, context: StepContext) -> int:
    """A large model gets twice as many, and someone under 35 fewer."""
    age, size = age_on(state.profile.birth_date, state.as_of), context.size
    total = size.turning_points * (1 if context.window.is_small else 2) * min(1, (age + 5) / 40)
    return max(1, round(total / size.threads))


def _by_reply_key(centres: Sequence[Centre]) -> dict[str, Centre]:
    return {f"thread_{n}": centre for n, centre in enumerate(centres, 1)}


def _prompt(
    centres: Sequence[Centre], turns_each: int, state: PlanInput, context: StepContext
) -> Prompt:
    small, rng = context.window.is_small, context.rng
    return context.render(
        "plan_threads",
        **state.briefing(context),
        **suggest_character(age_on(state.profile.birth_date, state.as_of), rng),
        centres=centres,
        troubles=suggest_troubles(centres, rng) if small else [],
        premises=[] if small else _pick_premises(centres, state, context),
        people=KeepFirst(() if small else state.people),
        spans=KeepFirst(s for s in state.spans if not s.person_id and (not small or s.fact_ids)),
        shared=KeepFirst(state.shared_facts.milestones if state.shared_facts and not small else ()),
        fixed=KeepFirst(() if small else _fixed_days(state)),
        turns_each=turns_each,
        in_full=not small,
    )


def _pick_premises(centres: Sequence[Centre], state: PlanInput, context: StepContext) -> list[str]:
    """The model proposes several premises for each thread, and one of the later ones is drawn."""
    room = context.window.items_a_call(_TOKENS_PER_PREMISE) // len(centres)
    count, by_key = min(_MAX_PREMISES, max(_MIN_PREMISES, room)), _by_reply_key(centres)
    prompt = context.render(
        "propose_threads",
        **state.briefing(context),
        people=KeepFirst(state.people),
        spans=KeepFirst(span for span in state.spans if not span.person_id),
        centres=by_key,
        stakes=suggest_stakes(len(centres), context.rng),
        initials=suggest_initials(state.reading.description, len(centres), context.rng),
        count=count,
    )
    schemas, checks = (
        dict.fromkeys(by_key, several(TEXT, count)),
        dict.fromkeys(by_key, (is_chaste,)),
    )
    proposals = context.model.ask_each(prompt, list[str], schemas, checks)
    return [context.rng.choice(proposals[key][count // 3 :]) for key in by_key]


def _fixed_days(state: PlanInput) -> list[Milestone]:
    """The days that are already dated, with which the turning points must agree."""
    events = (m for event in state.canon.events for m in event_milestones(event, state))
    met = (p for p in state.people if p.met > max(p.birth_date, state.profile.birth_date))
    days = [*events, *occasions(state), *(blank_milestone("first meeting", p.met, p) for p in met)]
    return sorted(days, key=lambda milestone: milestone.date)


def _ask_small_model(
    prompt: Prompt, centres: Sequence[Centre], context: StepContext
) -> list[ThreadReply]:
    schemas = dict.fromkeys(_by_reply_key(centres), schema_of(ThreadReply, {"about": sentences(1)}))
    checks = dict.fromkeys(schemas, (is_chaste,))
    return list(context.model.ask_each(prompt, ThreadReply, schemas, checks).values())


def _ask_large_model(prompt: Prompt, turns_each: int, context: StepContext) -> list[ThreadReply]:
    turns = several(schema_of(TurnReply), 1, turns_each + 1)
    thread = schema_of(ThreadReply, {"about": sentences(2), "story": sentences(5), "turns": turns})
    schemas = {"threads": several(thread, _MIN_THREADS, _MAX_THREADS)}
    return list(context.model.ask(prompt, ThreadsReply, schemas, {"threads": [is_chaste]}).threads)


def _as_threads(replies: Sequence[ThreadReply]) -> list[Thread]:
    return [
        Thread(id=f"thread-{n}", title=reply.title, about=reply.about, story=reply.story)
        for n, reply in enumerate(replies, 1)
    ]


def _dated_turns(
    thread: Thread, replies: Sequence[TurnReply], state: PlanInput, rng: Random
) -> Iterator[ThreadTurnDay]:
    """Draw a day within the time that the model gave. A time outside the life is moved into it."""
    birth, as_of = state.profile.birth_date, state.as_of
    first = min(add_years(birth, FIRST_MEMORY_AGE), as_of)
    for turn in (turn for turn in replies if not is_sexual(turn.headline)):
        with suppress(ValueError):  # The date does not exist.
            start, end = (min(max(day, first), as_of) for day in days_of(turn.date))
            yield ThreadTurnDay(
                thread_id=thread.id, date=draw_day(start, end, rng), title=turn.headline
            )


def _evenly_spread_turns(
    thread: Thread, centre: Centre, count: int, rng: Random
) -> Iterator[ThreadTurnDay]:
    step = (centre.until - centre.since) / count
    for index in range(count):
        day = draw_day(centre.since + step * index, centre.since + step * (index + 0.8), rng)
        yield ThreadTurnDay(thread_id=thread.id, date=day, people=centre.people)
