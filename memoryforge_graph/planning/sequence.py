"""Date homes, or jobs: spans that as a rule follow one another."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from random import Random
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY, YEAR
from memoryforge_graph.planning.canon.records import PlannedSpan
from memoryforge_graph.planning.canon.times import BIRTH, NOW, is_dated
from memoryforge_graph.planning.date_constraints import ZERO, ConflictError
from memoryforge_graph.planning.schedule import Rank, Schedule, rank_of

# How far an invented span may be moved before it is dropped.
_MOST_MOVED = YEAR * 2
_FEWEST_DAYS = 30


class Dated(NamedTuple):
    """A planned span and its days. Without an `end`, it still holds."""

    plan: PlannedSpan
    start: date
    end: date | None

    def holds_on(self, day: date) -> bool:
        """Whether `day` falls within it."""
        return self.start <= day <= (self.end or date.max)


class Frame(NamedTuple):
    """A sequence usually runs from `first` to `last`. Only the brief starts it before `earliest`.

    It likes to change on the days of `changes`, and nothing undated falls within `custody`.
    """

    birth: date
    as_of: date
    earliest: date
    first: date
    last: date | None
    changes: Sequence[date] = ()
    custody: Sequence[Dated] = ()


def in_order(spans: Sequence[PlannedSpan], birth: date, as_of: date) -> list[PlannedSpan]:
    """Earliest first. One without a date stays behind the one that was listed before it."""
    keyed, rank = [], Rank(birth.year - 1)
    for span in spans:
        rank = rank_of(span, "end", birth, as_of) or rank
        keyed.append(((span.stated.start != BIRTH, span.stated.end == NOW, rank), span))
    return [span for _, span in sorted(keyed, key=lambda pair: pair[0])]


def date_sequence(spans: Sequence[PlannedSpan], frame: Frame, rng: Random) -> list[Dated]:
    """Each span with its days. An invented one for which the canon leaves no room is dropped."""
    return _Sequence(in_order(spans, frame.birth, frame.as_of), frame, rng).settle()


class _Sequence:
    """What the canon dates is placed first, then the rest of the canon, and last the inventions."""

    def __init__(self, spans: Sequence[PlannedSpan], frame: Frame, rng: Random) -> None:
        self._spans, self._frame = spans, frame
        self._schedule = Schedule(frame.birth, frame.as_of, rng)
        canon = [at for at, span in enumerate(spans) if span.words]
        self._kept = [at for at in canon if _is_anchored(spans[at])]
        for at in self._kept:
            self._add(at)
        for before, after in pairwise(self._kept):
            self._schedule.prefer(f"{before} end", f"{after} start", 1)
        for at in (at for at in canon if not _is_anchored(spans[at])):
            self._insert_anywhere(at)
        for at in (at for at, span in enumerate(spans) if not span.words):
            self._insert_near_its_wish(at)

    def settle(self) -> list[Dated]:
        schedule, kept = self._schedule, self._kept
        for before, after in pairwise(kept):
            if self._spans[before].kind == "home":  # A wish may leave a gap only between jobs.
                schedule.prefer(f"{before} end", f"{after} start", 1, 1)
        for at in kept:
            schedule.wish(str(at), self._spans[at].wished)
        for before, after in pairwise(kept):
            schedule.prefer(f"{before} end", f"{after} start", 1, 1)
        for at in kept[-1:]:
            schedule.prefer_within(f"{at} end", None, self._frame.last)
        for least in (_FEWEST_DAYS, 180, 700):
            for at in kept:
                schedule.prefer(f"{at} start", f"{at} end", least)
        for at in kept[:1]:
            schedule.prefer_within(f"{at} start", self._frame.first, None)
        return [self._settled(at, kept[place + 1 :]) for place, at in enumerate(kept)]

    def _add(self, at: int) -> None:
        schedule, frame = self._schedule, self._frame
        schedule.add(str(at), self._spans[at])
        schedule.prefer_within(f"{at} end", None, frame.as_of)
        if not schedule.prefer_within(f"{at} start", frame.earliest, None):
            schedule.prefer_within(f"{at} start", schedule.bounds(f"{at} start")[1] - YEAR, None)
        schedule.prefer_within(f"{at} start", None, frame.last)

    def _own_place(self, at: int) -> int:
        return sum(other < at for other in self._kept)

    def _insert_anywhere(self, at: int) -> None:
        """In the nearest place that has room, or else beside the others."""
        own, frame = self._own_place(at), self._frame
        places = sorted(range(len(self._kept) + 1), key=lambda place: abs(place - own))
        if not any(self._insert(at, place, frame.earliest, frame.as_of) for place in places):
            self._add(at)
            self._kept.insert(own, at)

    def _insert_near_its_wish(self, at: int) -> None:
        first, last = self._frame.earliest, self._frame.as_of
        if wish := self._schedule.shared_day(self._spans[at], "start"):
            first, last = max(first, wish - _MOST_MOVED), wish + _MOST_MOVED
        self._insert(at, self._own_place(at), first, last)

    def _insert(self, at: int, place: int, first: date, last: date) -> bool:
        """Put a span in this place, starting from `first` to `last`, and say whether it fitted."""
        schedule, before, after = self._schedule, self._kept[:place], self._kept[place:]
        if any(self._spans[other].stated.end == NOW for other in before):
            return False
        pairs = [*((other, at) for other in before), *((at, other) for other in after)]
        try:
            with schedule.all_or_nothing():
                self._add(at)
                schedule.require(ZERO, f"{at} start", first.toordinal(), last.toordinal())
                schedule.require(f"{at} start", f"{at} end", _FEWEST_DAYS)
                for earlier, later in pairs:
                    schedule.require(f"{earlier} end", f"{later} start", 1)
        except ConflictError:
            return False
        self._kept.insert(place, at)
        return True

    def _settled(self, at: int, later: Sequence[int]) -> Dated:
        schedule, frame, span = self._schedule, self._frame, self._spans[at]
        start = schedule.fix(f"{at} start", schedule.shared_day(span, "start") or frame.first)
        ends = later or frame.last or span.stated.end or is_dated(span.wished.end)
        if ends and span.stated.end != NOW:
            return Dated(span, start, schedule.fix(f"{at} end", self._last_day(at, start, later)))
        if later:  # The next one begins beside it.
            share = schedule.rng.uniform(0.2, 0.6)
            schedule.fix(f"{at} end", start + (frame.as_of - start) * share)
        return Dated(span, start, None)

    def _last_day(self, at: int, start: date, later: Sequence[int]) -> date:
        """The day on which a span would best end."""
        schedule, frame, rng = self._schedule, self._frame, self._schedule.rng
        next_start = schedule.shared_day(self._spans[later[0]], "start") if later else None
        own_end = schedule.shared_day(self._spans[at], "end")
        first, last = schedule.bounds(f"{at} end")
        if next_start and (first <= next_start - DAY <= last or not own_end):
            return next_start - DAY
        if own_end:
            return own_end - DAY
        if not later:
            return frame.last or frame.as_of - YEAR * rng.uniform(0.5, 3)
        last = min(last, frame.last or frame.as_of)
        start = self._release_after(start) or start
        usual = [day - DAY for day in frame.changes if start + YEAR < day <= last]
        share = rng.uniform(0.6, 1.3) / (len(later) + 1)
        day = rng.choice(usual) if usual else start + (last - start) * share
        return self._release_after(day + DAY) or day

    def _release_after(self, day: date) -> date | None:
        """The last day of the custody that `day` falls in, if it has one."""
        return next((span.end for span in self._frame.custody if span.holds_on(day)), None)


def _is_anchored(span: PlannedSpan) -> bool:
    return is_dated(span.stated.start) or is_dated(span.stated.end) or span.stated.end == NOW


def gaps_in(dated: Sequence[Dated], first: date, last: date) -> list[tuple[date, date]]:
    """The days from `first` to `last` that none of the spans holds."""
    gaps, day = [], first
    for span in sorted(dated, key=lambda span: span.start):
        gaps.append((day, min(span.start - DAY, last)))
        day = max(day, (span.end or last) + DAY)
    return [(start, end) for start, end in (*gaps, (day, last)) if start <= end]


def outside(span: Dated, others: Sequence[Dated], as_of: date) -> list[Dated]:
    """The parts of `span` that none of the `others` holds."""
    return [
        Dated(span.plan, start, span.end if end == as_of else end)
        for start, end in gaps_in(others, span.start, span.end or as_of)
    ]


def split_at(span: Dated, days: Sequence[date], as_of: date) -> list[Dated]:
    """`span` in parts, a new one beginning on each of these days that leaves half a year."""
    starts = [span.start]
    for day in sorted(days):
        if starts[-1] + YEAR / 2 < day < (span.end or as_of) - YEAR / 2:
            starts.append(day)
    ends = [*(day - DAY for day in starts[1:]), span.end]
    return [Dated(span.plan, *days) for days in zip(starts, ends, strict=True)]
