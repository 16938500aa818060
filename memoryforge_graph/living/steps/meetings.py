"""Residents whose plans put them in one place talk, and each remembers their own side."""

from collections.abc import Iterator
from datetime import time
from itertools import combinations
from random import Random
from typing import Annotated

from pydantic import Field

from memoryforge_graph.living.diary import WAKING
from memoryforge_graph.living.news import Hearing, Intention, Line, Talk
from memoryforge_graph.living.steps.reply_checks import (
    keeps_to_the_living,
    leaves_the_example,
    says_i,
)
from memoryforge_graph.living.steps.residents import DayContext, Today
from memoryforge_graph.models.parsing import spoken_in
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import YES_OR_NO, number, sentences
from memoryforge_graph.nodes.reply_checks import differs_from
from memoryforge_graph.nodes.step_context import Update
from memoryforge_graph.text.words import keywords

_LINES = {"quick": 4, "standard": 6, "rich": 8}
_TALKS_A_DAY = {"quick": 2, "standard": 3, "rich": 4}
_NIGHT = WAKING[-1] + 1


class Meeting(Today):
    """A talk under way. `who` began it."""

    lines: tuple[Line, ...] = ()
    remembered: dict[str, str] = Field(default_factory=dict)

    def sides(self, turn: int) -> tuple[str, str]:
        """Whose turn it is, and the other one."""
        [other] = self.diaries.keys() - {self.who}
        return (other, self.who) if turn % 2 else (self.who, other)

    def as_heard_by(self, who: str) -> list[tuple[bool, str]]:
        """Each line, after whether it was their own."""
        return [(line.who == who, line.text) for line in self.lines]


class Speech(Reply):
    """One line of a conversation."""

    says: Annotated[str, sentences(2)]


class TalkMemory(Reply):
    """What one side remembers. `will_go` is asked only of someone who has just been invited."""

    memory: Annotated[str, sentences(2)]
    importance: Annotated[int, number(1, 10)]
    will_go: bool = False


def clock(today: Today, context: DayContext) -> Update:
    """Move on to the next hour in which something happens or two people can meet."""
    due = {occurrence.hour for diary in today.diaries.values() for occurrence in diary.due}
    busy = (h for h in WAKING if h >= today.hour and (h in due or any(_pairs(today, h, context))))
    return {"hour": next(busy, _NIGHT)}


def is_night(today: Today, _: DayContext) -> bool:
    """Whether the waking hours are over."""
    return today.hour == _NIGHT


def each_meeting(today: Today, context: DayContext) -> Iterator[Today]:
    """One task a pair."""
    return (today.only(*pair) for pair in _pairs(today, today.hour, context))


def _pairs(today: Today, hour: int, context: DayContext) -> Iterator[tuple[str, str]]:
    free = [
        who
        for who, diary in sorted(today.diaries.items())
        if diary.at(hour).place in context.town.places and hour not in diary.met.values()
        if len(diary.met) < _TALKS_A_DAY[context.options.detail]
    ]
    Random(f"{today.day} {hour}").shuffle(free)
    taken: set[str] = set()
    for first, second in combinations(free, 2):
        ours, theirs = today.diaries[first], today.diaries[second]
        together = ours.at(hour).place == theirs.at(hour).place
        if together and second not in ours.met and taken.isdisjoint((first, second)):
            taken |= {first, second}
            yield first, second


def speak(talk: Meeting, context: DayContext) -> Update:
    """One line. The prompt holds the speaker's own memories, and nothing of the other's."""
    who, other = talk.sides(len(talk.lines))
    me, you = context.town.residents[who], context.town.residents[other]
    heard = talk.lines[-1].text if talk.lines else talk.diaries[who].at(talk.hour).doing
    found, diary = me.recalls(f"{you.name} {heard}", 1, talk.hour, talk.diaries[who])
    news = _to_pass_on(talk, who, other, context.town.intention)

    def tells(text: str) -> str | None:
        return f'must mention "{keywords(news.what)}"' if news and not news.is_in(text) else None

    def own(text: str) -> str | None:
        theirs = text.startswith((f"{you.name}:", f"{you.moment.name}:")) and you.name != me.name
        return f"must be your words, not {you.name}'s" if theirs else None

    prompt = context.render(
        "town_line",
        moment=me.moment,
        other=you.name,
        place=diary.at(talk.hour).place,
        recalled=[*found, *diary.observations[-1:]],
        lines=talk.as_heard_by(who),
        news=news,
        host=news and news.host != who and context.town.residents[news.host].name,
    )
    fresh = differs_from((line.text for line in talk.lines), 0.5)
    checks = [own, tells, keeps_to_the_living(me), leaves_the_example(prompt), fresh]
    reply = context.model.ask(prompt, Speech, checks={"says": checks})
    text = spoken_in(reply.says, me.name, me.moment.name)
    return {"lines": [*talk.lines, Line(who=who, text=text)], "diaries": {who: diary}}


def _to_pass_on(talk: Meeting, who: str, other: str, news: Intention | None) -> Intention | None:
    """Those who mean to go tell those who have not heard, until it is over."""
    if not news or (talk.day, talk.hour) > (news.day, news.hours[-1]) or other in talk.news:
        return None
    told = any(line.who == who and news.is_in(line.text) for line in talk.lines)
    return news if who in talk.news and talk.news[who].will_go and not told else None


def goes_on(talk: Meeting, context: DayContext) -> bool:
    """Whether another line is due."""
    return len(talk.lines) < _LINES[context.options.detail]


def remember_talk(talk: Meeting, context: DayContext) -> Update:
    """One side's memory. News passes only by a line that someone who knew it has spoken."""
    who, other = talk.sides(len(talk.remembered))
    me, you, news = (
        context.town.residents[who],
        context.town.residents[other],
        context.town.intention,
    )
    could_learn = news and other in talk.news and who not in talk.news
    said = (line.text for line in talk.lines if line.who == other)
    words = next((text for text in said if news and could_learn and news.is_in(text)), None)
    diary = talk.diaries[who]
    place = diary.at(talk.hour).place
    prompt = context.render(
        "town_memory",
        moment=me.moment,
        other=you.name,
        place=place,
        lines=talk.as_heard_by(who),
        news=words and news,
    )
    reply = context.model.ask(
        prompt,
        TalkMemory,
        {"will_go": YES_OR_NO} if words else {},
        {"memory": [says_i(me), leaves_the_example(prompt)]},
    )
    diary = me.writes(
        diary.but(met=diary.met | {other: talk.hour}),
        reply.memory,
        title=you.name,
        setting=place,
        clock=time(talk.hour, 30),
        source=f"talk with {you.moment.name}",
        importance=reply.importance,
    )
    update: Update = {"remembered": (remembered := talk.remembered | {who: reply.memory})}
    if words and news:
        going = reply.will_go
        heard = Hearing(source=other, day=talk.day, hour=talk.hour, words=words, will_go=going)
        update["news"] = {who: heard}
        if going and talk.day == news.day:
            left = (hour for hour in news.hours if hour > talk.hour)
            diary = diary.replanned(left, place=news.place, doing=news.what, minutes=())
    if len(remembered) == 2:
        id = f"{talk.hour:02} {talk.who}"
        done = Talk(id=id, hour=talk.hour, place=place, lines=talk.lines, remembered=remembered)
        update["talks"] = [done]
    return update | {"diaries": {who: diary}}


def both_remember(talk: Meeting, _: DayContext) -> bool:
    """Whether each side has its memory."""
    return len(talk.remembered) == 2
