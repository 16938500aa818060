"""Write the memory that answers a question. It has no outline, so the writer dates it too."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, add_years, age_on
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.as_of import first_day_of
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.memory_edits import period_on
from memoryforge_graph.life.records import GAP, Detail, Memory
from memoryforge_graph.life.secrecy.traces import Trace
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import (
    TEXT,
    YES_OR_NO,
    Schema,
    matching,
    number,
    one_of,
    sentences,
    several,
    words,
)
from memoryforge_graph.nodes.reply_checks import is_chaste, memory_checks
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext
from memoryforge_graph.nodes.writer.screening import screen_question
from memoryforge_graph.prompts.identity import identity_variables

_MINOR_IMPORTANCE, _MOST_IMPORTANCE = 3, 7


class OpenQuestion(NamedTuple):
    """A question, and what the person knows on the day `today`, the most relevant first."""

    text: str
    life: Life
    today: date
    closed_secrets: Sequence[Trace]
    nearest: Sequence[Memory]
    others: Sequence[Memory]
    details: Sequence[Detail]


class Answer(NamedTuple):
    """A new memory and its details, or one of the `nearest` if that has the answer."""

    memory: Memory
    details: tuple[str, ...] = ()


class UnplannedReply(Reply):
    """`prompts/tools/write_unplanned.jinja` tells the model what each field means."""

    likely: str = ""
    told_in: int = 0
    is_fair: bool = True
    kind: Literal["event", "habit", "note"] = "note"
    # A small model gives an age and the text. A large one gives a date, and a list of one or none.
    when: str = ""
    memory: str | tuple[str, ...] = ""
    age: int | None = None
    details: tuple[str, ...] = ()
    asked_by: tuple[str, ...] = ()
    importance: int = _MINOR_IMPORTANCE


def write_unplanned(question: OpenQuestion, id: str, context: StepContext) -> Answer | None:
    """The answer, or None if the question is unfair or the reply stays doubtful."""
    life, today = question.life, question.today
    topic = question.text
    if context.window.is_small:
        earlier = next(iter(question.nearest), None)
        screened = screen_question(question.text, earlier, context)
        if earlier and screened.same:
            return Answer(earlier)
        if screened.likelihood != "common":
            return None
        topic = screened.subject  # The question is the asker's own sentence, and is not kept.
    prompt = context.render(
        "write_unplanned",
        **identity_variables(life, today, question.closed_secrets),
        small=context.window.is_small,
        language=life.language,
        question=question.text,
        cast=KeepFirst(person for person in cast_of(life) if person.met <= today),
        nearest=question.nearest,
        others=KeepFirst(question.others),
        details=KeepFirst(question.details),
    )
    schema = _schema_if_small(question) if context.window.is_small else _schema_if_large(question)
    reply: UnplannedReply = context.model.ask_each(
        prompt, UnplannedReply, {"answer": schema}, {"answer": [lambda r: _fault(r, question)]}
    )["answer"]
    if reply.told_in:
        return Answer(question.nearest[reply.told_in - 1])
    if not _is_new(reply) or _fault(reply, question):
        return None
    text, (start, end) = "".join(reply.memory), _days(reply, question)
    present = (p for p in cast_of(life) if p.is_named_in(text) and p.around_on(start))
    people = [person for person in present if person.around_on(end) and person.birth_date <= start]
    memory = Memory(
        id=id,
        kind=_kind(reply, question),
        text=text,
        start=start,
        end=end,
        period_id=period_on(life, start),
        people=tuple(person.id for person in people),
        importance=reply.importance,
        topics=tuple(dict.fromkeys([topic, *reply.asked_by])),
        source=GAP,
    )
    return Answer(memory, reply.details)


def _schema_if_large(question: OpenQuestion) -> Schema:
    fields = {
        "likely": sentences(2),
        "told_in": number(0, len(question.nearest)),
        "is_fair": YES_OR_NO,
        "kind": one_of(["event", "habit", "note"]),
        "when": matching(r"[0-9]{1,4}(-[0-9]{2}){0,2}"),
        "memory": several(words(15, 130), 0, 1),
        "details": several(TEXT, 0, 3),
        "asked_by": several(TEXT, 0, 4),
        "importance": number(1, _MOST_IMPORTANCE),
    }
    return schema_of(UnplannedReply, fields)


def _schema_if_small(question: OpenQuestion) -> Schema:
    fields = {"memory": sentences(3, 2)}
    if birth := question.life.profile.birth_date:
        age = age_on(birth, question.today)
        fields["age"] = number(min(FIRST_MEMORY_AGE, age), age)
    return schema_of(UnplannedReply, fields)


def _is_new(reply: UnplannedReply) -> bool:
    return bool(reply.memory and reply.is_fair and not reply.told_in)


def _fault(reply: UnplannedReply, question: OpenQuestion) -> str | None:
    if not _is_new(reply):
        return None
    life, (start, end) = question.life, _days(reply, question)
    if start > end:
        return f"must be dated from {_first_day(life)} to {question.today}, or be a note"
    moment = None if life.origin == "imported" else moment_of(draft_of(life), start, end)
    faults = (check("".join(reply.memory)) for check in (memory_checks(moment) if moment else ()))
    return is_chaste([question.text, reply]) or next(filter(None, faults), None)


def _kind(reply: UnplannedReply, question: OpenQuestion) -> Literal["event", "habit", "note"]:
    """A small model calls anything a note, so the age that it gives decides."""
    birth = question.life.profile.birth_date
    is_past = birth and reply.age is not None and reply.age < age_on(birth, question.today)
    return "event" if is_past else reply.kind


def _days(reply: UnplannedReply, question: OpenQuestion) -> tuple[date, date]:
    """The days that the reply names, within one period. If there are none, the end comes first."""
    life, today = question.life, question.today
    if _kind(reply, question) == "note":
        return today, today
    start, end = date.max, date.min
    if reply.age is not None and (birth := life.profile.birth_date):
        start, end = add_years(birth, reply.age), add_years(birth, reply.age + 1) - DAY
    with suppress(ValueError):
        start, end = days_of(reply.when)
    start, end = max(start, _first_day(life)), min(end, today)
    parts = [(max(start, period.start), min(end, period.end)) for period in life.periods]
    return max(parts, key=lambda part: part[1] - part[0])


def _first_day(life: Life) -> date:
    birth = life.profile.birth_date
    return add_years(birth, FIRST_MEMORY_AGE) if birth else first_day_of(life)
