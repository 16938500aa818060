"""Old days become habits and periods, so that they can be let go."""

from typing import Annotated, Literal

from memoryforge_graph.life.lived_records import DAYS, ROUTINE
from memoryforge_graph.living.advance_time import habits_of
from memoryforge_graph.living.diary import MONTH
from memoryforge_graph.living.steps.reflection import after_chore, weightiest
from memoryforge_graph.living.steps.reply_checks import keeps_to_the_living, says_i
from memoryforge_graph.living.steps.residents import DayContext, Today
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.nodes.reply_checks import at_most
from memoryforge_graph.nodes.step_context import Update
from memoryforge_graph.text.prose_checks import near_duplicates

_DAYS_SHOWN, _A_YEARS_MEMORIES = 5, 8


class NewHabit(Reply):
    """An activity that recurred during the month, and a memory of it."""

    activity: str
    frequency: Literal["daily", "weekly"]
    memory: Annotated[str, sentences(1)]


class YearSummary(Reply):
    """A title and a memory for the year that has ended."""

    title: str
    memory: Annotated[str, sentences(3)]


def form_habit(today: Today, context: DayContext) -> Update:
    """What kept coming back in the month's doings, unless it is a habit already."""
    me, diary = context.town.residents[today.who], after_chore(today)
    seen = (*me.living.observations, *diary.observations)
    month = [m for m in seen if m.source == ROUTINE and (today.day - m.end).days < MONTH]
    days = context.rng.sample(month, min(len(month), _DAYS_SHOWN))
    reply = context.model.ask(
        context.render("new_habit", moment=me.moment, days=days),
        NewHabit,
        checks={"activity": [at_most(10)], "memory": [says_i(me), keeps_to_the_living(me)]},
    )
    if any(near_duplicates(reply.activity, habit.title) for habit in habits_of(me.life)):
        return today.noting(diary)
    start = max(month[0].start, me.life.periods[-1].start)
    fields = {"kind": "habit", "title": reply.activity, "frequency": reply.frequency}
    return today.noting(
        me.writes(diary, reply.memory, start=start, source=DAYS, importance=3, **fields)
    )


def close_year(today: Today, context: DayContext) -> Update:
    """Tell the year as a period. The next day begins another."""
    me, diary = context.town.residents[today.who], after_chore(today)
    period = me.life.periods[-1]
    year = [m for m in me.life.memories if m.period_id == period.id and not m.doubt]
    reply = context.model.ask(
        context.render("year_memory", moment=me.moment, year=weightiest(year, _A_YEARS_MEMORIES)),
        YearSummary,
        checks={"title": [at_most(8)], "memory": [says_i(me)]},
    )
    fields = {"kind": "period", "title": reply.title, "start": period.start}
    return today.noting(me.writes(diary, reply.memory, source=DAYS, importance=7, **fields))
