"""The night's work: close the day, and reflect once enough has happened."""

from datetime import time
from itertools import groupby
from typing import Annotated

from memoryforge_graph.life.lived_records import ROUTINE
from memoryforge_graph.life.records import Memory
from memoryforge_graph.living.diary import FORTNIGHT, MONTH, WAKING, WEEK, YEAR, Diary, stamp
from memoryforge_graph.living.steps.reply_checks import says_i
from memoryforge_graph.living.steps.residents import DayContext, Today
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, sentences, several
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.nodes.step_context import Update

BEDTIME = time(WAKING[-1] + 1)
_EVIDENCE = 6
# After so many hours, recency is a thousandth, and no longer worth a place in the state.
_LONGEST_ECHO = 1400


class Insight(Reply):
    """A conclusion, and the numbers of the memories that it is drawn from."""

    because_of: list[int]
    insight: Annotated[str, sentences(1)]
    importance: Annotated[int, number(1, 10)]


def close_day(today: Today, context: DayContext) -> Update:
    """Note what was done, and which slower work falls due tonight."""
    me, diary = context.town.residents[today.who], today.diary
    runs = groupby(diary.plan, lambda hour: hour.doing.rstrip("."))
    done = "; ".join(f"{next(hours).hour}:00 {doing}" for doing, hours in runs)
    diary = me.writes(diary, done, clock=BEDTIME, source=ROUTINE, importance=1)
    summed = me.living.unreflected + sum(memory.importance or 0 for memory in diary.observations)
    days, reflects = me.living.days + 1, summed > context.town.reflect_at
    due = {
        "audit": days % FORTNIGHT == 0,
        "ponder": reflects and not context.quick,
        "reflect": reflects,
        "absorb": days % WEEK == 0,
        "decide": days % FORTNIGHT == 0,
        "bring_in_a_theme": days % FORTNIGHT == 0,
        "form_habit": days % MONTH == 0,
        "close_year": days % YEAR == 0,
    }
    now = stamp(today.day, BEDTIME)
    accessed = {id: hour for id, hour in diary.accessed.items() if now - hour < _LONGEST_ECHO}
    return today.noting(diary.but(chores=tuple(c for c in due if due[c]), accessed=accessed))


def next_chore(today: Today, _: DayContext) -> str:
    """The name of the next step of the night, or "sleep"."""
    return next(iter(today.diary.chores), "sleep")


def after_chore(today: Today) -> Diary:
    """The diary, with the step at hand struck off."""
    return today.diary.but(chores=today.diary.chores[1:])


def weightiest(memories: list[Memory], most: int) -> list[Memory]:
    """The most important, the later winning a tie, in their own order."""
    chosen = sorted(memories, key=lambda memory: memory.importance or 0)[-most:]
    return [memory for memory in memories if memory in chosen]


def ponder(today: Today, context: DayContext) -> Update:
    """The question that the last weeks raise."""
    me, diary = context.town.residents[today.who], after_chore(today)
    if not (recent := weightiest(me.lately(MONTH, diary), 2 * _EVIDENCE)):
        return today.noting(diary)
    question = context.model.write(
        context.render("ponder", moment=me.moment, recent=recent), most=1
    )
    return today.noting(diary.but(pondered=question))


def reflect(today: Today, context: DayContext) -> Update:
    """An insight, from what the question recalls, the day's weightiest and the last insight."""
    me, diary = context.town.residents[today.who], after_chore(today)
    if not (recent := weightiest(me.lately(MONTH, diary), 2)):
        return today.noting(diary)
    question = diary.pondered or recent[-1].text
    found, diary = me.recalls(question, _EVIDENCE - 2, BEDTIME.hour, diary)
    insights = [memory for memory in me.life.memories if memory.kind == "insight"][-3:]
    evidence = list({m.id: m for m in (*insights[-1:], *found, *recent)}.values())
    reply = context.model.ask(
        context.render("insight", moment=me.moment, evidence=evidence, question=diary.pondered),
        Insight,
        {"because_of": several(number(1, len(evidence)), 1, 3)},
        {"insight": [says_i(me), differs_from(memory.text for memory in (*insights, *evidence))]},
    )
    cited = tuple(evidence[at - 1].id for at in sorted(set(reply.because_of)))
    fields = {"kind": "insight", "source": "reflection", "importance": reply.importance}
    return today.noting(me.writes(diary, reply.insight, evidence=cited, **fields))
