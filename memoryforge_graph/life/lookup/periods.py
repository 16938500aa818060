"""Where periods and eras may begin, and whether a plan of periods holds together."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise

from memoryforge_graph.dates.calendar import DAY, YEAR, age_on
from memoryforge_graph.life.imported_records import BarePeriod
from memoryforge_graph.life.records import Milestone, Period, Stretch


def period_count(age: int, at_35: int) -> int:
    """Periods for a life of `age`: in step with age until 35, and far more slowly after."""
    share = age / 35 if age < 35 else 1 + (age - 35) / 100
    return max(1, round(at_35 * share))


def possible_starts(
    skeleton: Sequence[Stretch], milestones: Sequence[Milestone], count: int
) -> list[list[date]]:
    """For each of `count` periods, oldest first, the days on which it may begin.

    Periods follow the skeleton, with short stretches joined. Where a long stretch
    must be divided, the planner has a choice: the middle, or a milestone near it.
    Any choice leaves room for all the other periods.
    """
    as_of = skeleton[-1].end
    fixed = [stretch.start for stretch in skeleton]
    edges = [*fixed, as_of]
    while len(edges) > 2:
        lengths = [last - first for first, last in pairwise(edges)]
        joined = {at: lengths[at - 1] + lengths[at] for at in range(1, len(lengths))}
        too_short = [at for at in joined if min(lengths[at - 1 : at + 1]) < YEAR]
        at = min(too_short or joined, key=joined.__getitem__)
        if not (too_short or len(lengths) > count or _is_lopsided(lengths, joined[at], count)):
            break
        del edges[at]
    while len(edges) - 1 < count:
        spans = list(pairwise(edges))
        first, last = max(spans[1:] or spans, key=lambda span: span[1] - span[0])
        if last - first < YEAR * 2:
            break
        edges = sorted([*edges, (first + (last - first) // 2).replace(day=1)])

    def choices(index: int) -> list[date]:
        day = edges[index]
        if day in fixed:
            return [day]
        reach = min(day - edges[index - 1], edges[index + 1] - day) * 0.4
        near = {milestone.date for milestone in milestones if abs(milestone.date - day) < reach}
        return sorted({day, *near})

    return [choices(index) for index in range(len(edges) - 1)]


def _is_lopsided(lengths: Sequence[timedelta], joined: timedelta, count: int) -> bool:
    """Whether the long stretches need more periods, if none is to be twice as long as `joined`."""
    return sum(math.ceil(length / (2 * joined)) for length in lengths) > count


def within(skeleton: Sequence[Stretch], start: date, end: date) -> list[Stretch]:
    """The skeleton, cut down to a span."""
    return [
        stretch.model_copy(
            update={"start": max(stretch.start, start), "end": min(stretch.end, end)}
        )
        for stretch in skeleton
        if stretch.start <= end and start <= stretch.end
    ]


def eras(skeleton: Sequence[Stretch], longest: int) -> list[range]:
    """Runs of calendar years that ended in one place, none much longer than `longest`."""
    birth, as_of = skeleton[0].start, skeleton[-1].end
    moves = {now.start.year for before, now in pairwise(skeleton) if now.place != before.place}
    runs = []
    for first, stop in pairwise(sorted({birth.year, *moves, as_of.year + 1})):
        parts = max(1, round((stop - first) / longest))
        cuts = [first + (stop - first) * part // parts for part in range(parts + 1)]
        runs += [range(*pair) for pair in pairwise(cuts)]
    return runs


def year_end(year: int, birth: date, as_of: date) -> tuple[date, int]:
    """The life's last day in `year`, and the age on it."""
    day = min(date(year, 12, 31), as_of)
    return day, age_on(birth, day)


def gaps(
    periods: Sequence[Period | BarePeriod], birth: date, as_of: date
) -> Iterator[tuple[str, str]]:
    """Each period that breaks the tiling of `birth` to `as_of`, with the reason."""
    expected = birth
    for period in periods:
        if period.start != expected:
            yield period.id, f"starts on {period.start}, but should start on {expected}"
        if period.end < period.start:
            yield period.id, f"ends on {period.end}, before it starts"
        expected = min(period.end, date.max - DAY) + DAY
    if not periods:
        yield "periods", "there are none"
    elif periods[-1].end != as_of:
        yield periods[-1].id, f"ends on {periods[-1].end}, but the life runs to {as_of}"
