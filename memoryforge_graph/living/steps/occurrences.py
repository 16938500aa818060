"""Occurrences come from the world, and become observations only as this person takes them."""

from collections.abc import Iterator
from datetime import time
from itertools import islice
from typing import Annotated

from pydantic import ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.records import Thread
from memoryforge_graph.living.diary import FORTNIGHT, WAKING, Occurrence, ThreadTurn
from memoryforge_graph.living.steps import threads, variety
from memoryforge_graph.living.steps.reply_checks import (
    keeps_to_the_living,
    leaves_the_example,
    says_i,
)
from memoryforge_graph.living.steps.residents import DayContext, Resident, Today, WorldSource
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import YES_OR_NO, number, sentences
from memoryforge_graph.nodes.reply_checks import at_most, differs_from
from memoryforge_graph.nodes.step_context import Update
from memoryforge_graph.text.words import encodable, fold

_A_DAY = {"quick": 1, "standard": 2, "rich": 3}
_MOST_FROM_A_SOURCE = 20
_RECENT, _LONGEST_OCCURRENCE = 3, 2000


class Reaction(Reply):
    """How the person takes an occurrence. `concerns_me` is asked only if the user supplied it."""

    concerns_me: bool = True
    memory: str
    feeling: str
    importance: Annotated[int, number(1, 10)]
    changes_my_plan: bool
    next_hour: str


def occur(today: Today, context: DayContext) -> Update:
    """The day's occurrences, from the user's source or else from the model."""
    me, town = context.town.residents[today.who], context.town
    if town.world:
        due = _from_source(town.world, me)
    else:
        hours = context.rng.sample(WAKING[:-1], _A_DAY[context.options.detail])
        thread = threads.thread_of_the_day(me)
        due = [_from_a_thread(thread, hours.pop(), today, me, context)] if thread else []
        due += _from_model(sorted(hours), today, me, context) if hours else []
    return today.noting(today.diary.but(due=tuple(sorted(due, key=lambda o: o.hour))))


def _from_source(world: WorldSource, me: Resident) -> list[Occurrence]:
    try:
        given = world(me.day, me.life) or ()
        items = list(islice([given] if isinstance(given, str | dict) else given, 1000))
        found = [Occurrence(**({"text": i} if isinstance(i, str) else i)) for i in items]
    except Exception as error:
        why = explain(error) if isinstance(error, ValidationError) else repr(error)
        raise InputError(f"The world source failed on {me.day}: {why}.") from error
    if len(found) > _MOST_FROM_A_SOURCE:
        raise InputError(f"The world source may give {_MOST_FROM_A_SOURCE} occurrences a day.")
    return [each.model_copy(update={"text": encodable(each.text)}) for each in found]


def _from_a_thread(
    thread: Thread, hour: int, today: Today, me: Resident, context: DayContext
) -> Occurrence:
    small = context.window.is_small
    prompt = context.render(
        "thread_turn",
        **threads.context_for(me, context),
        moment=me.moment,
        day=today.day,
        hour=today.diary.at(hour),
        thread=thread,
        so_far=threads.so_far(thread, threads.overview_for(me), 1 if small else 8),
    )
    text = context.model.write(
        prompt, [keeps_to_the_living(me)] if small else [], most=2 if small else 3
    )
    return ThreadTurn(text=text[:_LONGEST_OCCURRENCE], hour=hour, thread_id=thread.id)


def _from_model(
    hours: list[int], today: Today, me: Resident, context: DayContext
) -> list[Occurrence]:
    town, count = context.town, _A_DAY[context.options.detail]
    past = [memory.text for memory in me.lately(FORTNIGHT, today.diary)]
    slices = {
        "work": me.moment.stretch,
        "pastimes": [f.wording for f in me.draft.facts if f.kind == "hobby" and not f.withheld],
        "people": me.moment.people,
        "belief": me.standing.beliefs[-1:],
        "thread": me.standing.thread,
        "recent": past[-_RECENT:],
        "plan": True,
    }
    areas = (
        variety.area_for(me.living.days * count + n, me.moment.name) for n in range(len(hours))
    )
    wanted = {
        f"at_{hour}": (today.diary.at(hour), area if town.divergence else "")
        for hour, area in zip(hours, areas, strict=True)
    }
    cast = " ".join([me.name, *(person.name for person in me.moment.people)])
    prompt = context.render(
        "occurrence",
        moment=me.moment,
        day=today.day,
        known=variety.masked(slices, context.rng) if town.masking else slices,
        wanted=wanted,
        worn=variety.worn_words(past, cast) if town.divergence else [],
    )
    checks = [keeps_to_the_living(me), leaves_the_example(prompt)]
    checks += [differs_from(past, 0.4)] if town.divergence else []
    reply = context.model.ask_each(
        prompt, str, dict.fromkeys(wanted, sentences(1)), dict.fromkeys(wanted, checks)
    )
    return [Occurrence(text=reply[name], hour=hour.hour) for name, (hour, _) in wanted.items()]


def each_happening(today: Today, _: DayContext) -> Iterator[Today]:
    """One task for each resident to whom something is due at this hour."""
    due = (who for who, diary in today.diaries.items() if diary.due)
    return (today.only(who) for who in due if today.diaries[who].due[0].hour == today.hour)


def needs_minutes(today: Today, context: DayContext) -> bool:
    """Whether the hour at hand is still to be planned by the minute."""
    return not (context.quick or today.diary.at(today.hour).minutes) and _in_sight(today)


def observe(today: Today, context: DayContext) -> Update:
    """Take in the next occurrence, if it is in sight and of concern, and react at once."""
    me, hour = context.town.residents[today.who], today.diary.at(today.hour)
    occurrence, diary = today.diary.due[0], today.diary.but(due=today.diary.due[1:])
    if not _in_sight(today):
        return today.noting(diary)
    minute, doing = context.rng.choice(hour.minutes or [(0, hour.doing)])
    if isinstance(occurrence, ThreadTurn):
        return today.noting(
            threads.tell_turn(occurrence, time(today.hour, minute), me, diary, context)
        )
    found, diary = me.recalls(occurrence.text, 1 if context.quick else 2, today.hour, diary)
    # The model's own occurrences are made for this person. A source's may be anybody's.
    schemas = {"concerns_me": YES_OR_NO} if context.town.world else {}
    schemas["memory"] = sentences(2 if context.window.is_small else 5)
    prompt = context.render(
        "observation",
        moment=me.moment,
        doing=doing,
        recalled=found,
        happens=occurrence.text,
        filtered=bool(context.town.world),
        in_full=not context.window.is_small,
    )
    sound, own = keeps_to_the_living(me), leaves_the_example(prompt)
    reply = context.model.ask(
        prompt,
        Reaction,
        schemas,
        {"memory": [says_i(me), sound, own], "feeling": [at_most(4)]}
        | {"next_hour": [at_most(20), sound, own]},
    )
    if not reply.concerns_me:
        return today.noting(diary)
    diary = me.writes(
        diary,
        reply.memory,
        clock=time(today.hour, minute),
        source="world",
        importance=reply.importance,
        doubt=sound(reply.memory) and "may bring in someone whom the life does not have",
    )
    diary = me.absorbs(diary, "mood", reply.feeling, diary.written[-1:])
    if reply.changes_my_plan:
        diary = diary.replanned([today.hour + 1], doing=reply.next_hour, minutes=())
    return today.noting(diary)


def _in_sight(today: Today) -> bool:
    place = today.diary.due[0].place
    return not place or fold(place) == fold(today.diary.at(today.hour).place)
