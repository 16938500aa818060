"""Add what a model read to the canon, without listing anyone or anything twice."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from memoryforge_graph.planning.canon.records import (
    Canon,
    Dates,
    Planned,
    PlannedPerson,
    PlannedSpan,
)
from memoryforge_graph.planning.canon.times import BIRTH, NOW, is_dated
from memoryforge_graph.text.words import fold, stems

P = TypeVar("P", bound=Planned)


def with_people(canon: Canon, people: Sequence[PlannedPerson]) -> Canon:
    """Someone who is known by that name, or without one by that relation, is known already."""

    def same(old: PlannedPerson, new: PlannedPerson) -> bool:
        if old.name and new.name:
            alike = old.role == new.role or "other" in (old.role, new.role)
            return alike and (old.answers_to(new.name) or new.answers_to(old.name))
        return old.kin.word == new.kin.word and (old.exact or old.has_ended == new.has_ended)

    return canon.but(people=_merged(canon.people, people, same))


def with_spans(canon: Canon, spans: Sequence[PlannedSpan]) -> Canon:
    """A record has the last word on the present home and job, and on where the life began."""

    def same(old: PlannedSpan, new: PlannedSpan) -> bool:
        if old.kind != new.kind:
            return False
        if not old.exact:
            starts = {old.stated.start, new.stated.start} - {None}
            return fold(old.what) == fold(new.what) and len(starts) < 2
        present = new.stated.end == NOW and old.stated.end in (None, NOW) and old is last[old.kind]
        return present or old.stated.start == new.stated.start == BIRTH or named_alike(old, new)

    last = {span.kind: span for span in canon.spans if span.exact and span.stated.start != BIRTH}
    last = {span.kind: last.get(span.kind, span) for span in canon.spans}
    return canon.but(spans=_merged(canon.spans, spans, same))


def named_alike(first: PlannedSpan, second: PlannedSpan) -> bool:
    """Whether the name of one holds all of the other's, as "Waco, Texas" does "Texas"."""
    ours, theirs = stems(first.what), stems(second.what)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _merged(old: Sequence[P], new: Sequence[P], same: Callable[[P, P], bool]) -> tuple[P, ...]:
    """Each old record takes in one new one at most, so that "three sons" stay three."""
    records, free = list(old), list(range(len(old)))
    for record in new:
        if (at := next((at for at in free if same(old[at], record)), None)) is None:
            records.append(record)
        else:
            free.remove(at)
            records[at] = _completed(old[at], record)
    return tuple(records)


def _completed(old: P, new: P) -> P:
    fact_ids = tuple(dict.fromkeys((*old.fact_ids, *new.fact_ids)))
    if old.exact:
        return old.but(fact_ids=fact_ids, wished=new.stated)
    dates = {
        name: time if is_dated(time) else getattr(new.stated, name) or time
        for name, time in old.stated
    }
    blanks = {name: value for name, value in new if not getattr(old, name)}
    return old.but(**blanks | {"stated": Dates(**dates), "fact_ids": fact_ids})
