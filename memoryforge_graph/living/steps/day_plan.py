"""Plan a day from its habits, then its hours, and the minutes of the hour at hand."""

from datetime import time
from itertools import accumulate
from typing import Annotated

from memoryforge_graph.living.advance_time import habits_of
from memoryforge_graph.living.diary import PARTS, Hour
from memoryforge_graph.living.news import Hearing
from memoryforge_graph.living.steps import threads
from memoryforge_graph.living.steps.reply_checks import keeps_to_the_living, leaves_the_example
from memoryforge_graph.living.steps.residents import DayContext, Today
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, number, one_of, several
from memoryforge_graph.nodes.reply_checks import at_most
from memoryforge_graph.nodes.step_context import Update

OWN_PLACES = ("home", "work or school", "elsewhere")
_CHANCES = {"daily": 1.0, "weekly": 1 / 7, "monthly": 1 / 30}
_MOST_HABITS = 3


class PartOfDay(Reply):
    """Where a morning, afternoon or evening is spent, and on what."""

    where: str
    doing: str


class Task(Reply):
    """One step of an hour, and how long it takes."""

    minutes: Annotated[int, number(5, 40)]
    doing: str


class HourPlan(Reply):
    """An hour, split into steps."""

    steps: Annotated[list[Task], several(schema_of(Task), 3, 4)]


def plan_day(today: Today, context: DayContext) -> Update:
    """A place and a doing for each part of the day. In a town, evenings are spent in company."""
    me, shared = context.town.residents[today.who], context.town.places
    habits = [
        habit.title or habit.text
        for habit in habits_of(me.life)
        if context.rng.random() < _CHANCES.get(habit.frequency or "", _CHANCES["monthly"])
    ]
    query = " ".join([*me.standing.matters, *habits]) or me.draft.profile.occupation
    found, diary = me.recalls(query, 1 if context.quick else 2, PARTS["morning"][0], today.diary)
    places = dict.fromkeys(PARTS, (*OWN_PLACES, *shared)) | {"evening": shared or OWN_PLACES}
    prompt = context.render(
        "day_plan",
        **threads.context_for(me, context),
        thread=threads.thread_of_the_day(me),
        moment=me.moment,
        day=today.day,
        mood=me.standing.mood,
        habits=habits[-_MOST_HABITS:],
        recalled=found,
        places=shared,
    )
    # A large model may name the dead and mean it, as in a visit to a grave.
    checks = [at_most(20), keeps_to_the_living(me)] if context.window.is_small else [at_most(40)]
    on_activity = [_on_activity(check) for check in (*checks, leaves_the_example(prompt))]
    reply = context.model.ask_each(
        prompt,
        PartOfDay,
        {part: schema_of(PartOfDay, {"where": one_of(places[part])}) for part in PARTS},
        dict.fromkeys(PARTS, on_activity),
    )
    plan = (
        Hour(hour=hour, place=reply[part].where, doing=reply[part].doing)
        for part, hours in PARTS.items()
        for hour in hours
    )
    return today.noting(diary.but(plan=tuple(plan)))


def _on_activity(check: Check) -> Check:
    return lambda part: check(part.doing)


def plan_hours(today: Today, context: DayContext) -> Update:
    """A doing for each hour."""
    me, diary = context.town.residents[today.who], today.diary
    parts = {part: (diary.at(hours[0]), len(hours)) for part, hours in PARTS.items()}
    reply = context.model.ask_each(
        context.render("hours", moment=me.moment, stretches=parts),
        list[str],
        {part: several(TEXT, len(hours)) for part, hours in PARTS.items()},
        {part: [keeps_to_the_living(me)] for part in PARTS},
    )
    for part, hours in PARTS.items():
        for hour, doing in zip(hours, reply[part], strict=True):
            diary = diary.replanned([hour], doing=doing)
    return today.noting(diary)


def keep_promises(today: Today, context: DayContext) -> Update:
    """The host comes to the intention on the first morning. Whoever means to go plans to."""
    intention, diary = context.town.intention, today.diary
    if not intention:
        return {}
    heard = today.news.get(today.who)
    if today.who == intention.host and not heard:
        heard = Hearing(source=None, day=today.day, hour=8, words=intention.what, will_go=True)
        text = f"{intention.what} ({intention.place}, {intention.day} {intention.hour}:00)"
        me = context.town.residents[today.who]
        diary = me.writes(diary, text, clock=time(8), source="intention", importance=7)
    if heard and heard.will_go and today.day == intention.day:
        diary = diary.replanned(intention.hours, place=intention.place, doing=intention.what)
    return today.noting(diary) | {"news": {today.who: heard} if heard else {}}


def plan_minutes(today: Today, context: DayContext) -> Update:
    """The steps of the hour in which something is about to happen, stretched to fill it."""
    me, hour = context.town.residents[today.who], today.diary.at(today.hour)
    prompt = context.render("minutes", moment=me.moment, hour=hour)
    checks = {"steps": [leaves_the_example(prompt)]}
    steps = context.model.ask(prompt, HourPlan, checks=checks).steps
    *begins, total = accumulate((step.minutes for step in steps), initial=0)
    minutes = tuple((60 * at // total, s.doing) for at, s in zip(begins, steps, strict=True))
    return today.noting(today.diary.replanned([today.hour], minutes=minutes))


def in_detail(_: Today, context: DayContext) -> bool:
    """Whether the model refines the plan. At quick detail, each part simply fills its hours."""
    return not context.quick
