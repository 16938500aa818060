"""The order of a life's partners, and which of them must have left before the next came."""

from collections.abc import Sequence
from datetime import date

from memoryforge_graph.planning.canon.records import PlannedPerson
from memoryforge_graph.planning.canon.times import NOW, PAST
from memoryforge_graph.planning.schedule import Rank, Schedule, is_planned, rank_of, time_of


def last_day_of(partner: PlannedPerson) -> str | None:
    """Which day ends the relationship: "end", "died", or None while it lasts."""
    return next((name for name in ("end", "died") if is_planned(partner, name)), None)


def order_partners(partners: Sequence[PlannedPerson], schedule: Schedule) -> list[PlannedPerson]:
    """Earliest first. One whom a later one replaces is given a parting."""
    partners = [
        _parted(partner) if _left_before_dying(partner, partners, schedule) else partner
        for partner in partners
    ]
    ordered = sorted(partners, key=lambda partner: _sort_key(partner, schedule))
    for at, partner in enumerate(ordered):
        lasts = not last_day_of(partner) and partner.stated.end != NOW
        if lasts and any(_replaces(later, partner) for later in ordered[at + 1 :]):
            ordered[at] = _parted(partner)
    return ordered


def _days(partner: PlannedPerson, name: str, schedule: Schedule) -> tuple[date, date] | None:
    return schedule.days_of(time_of(partner, name))


def _sort_key(partner: PlannedPerson, schedule: Schedule) -> tuple[bool, Rank]:
    """Without a date, one who has gone comes first, and one who has stayed comes last."""
    last = last_day_of(partner)
    undated = Rank(date.min.year if last else date.max.year)
    rank = rank_of(partner, last or "end", schedule.birth, schedule.as_of)
    return partner.stated.end == NOW, rank or undated


def _left_before_dying(
    partner: PlannedPerson, partners: Sequence[PlannedPerson], schedule: Schedule
) -> bool:
    """Whether someone else came later, while this one was still alive."""
    start, died = _days(partner, "start", schedule), _days(partner, "died", schedule)
    if not died or last_day_of(partner) != "died":
        return False
    for other in (other for other in partners if other is not partner):
        came, last = _days(other, "start", schedule), last_day_of(other)
        if not (came and came[1] < died[0] and _replaces(other, partner)):
            continue
        went = _days(other, last, schedule) if last else (date.max, date.max)
        if (start[0] <= came[0]) if start else (went and went[0] > died[1]):
            return True
    return False


def _parted(partner: PlannedPerson) -> PlannedPerson:
    return partner.but(wished=partner.wished.but(end=PAST))


def _replaces(later: PlannedPerson, earlier: PlannedPerson) -> bool:
    """No invention ends what the brief states, and only a wedding ends a marriage."""
    if earlier.words and not later.words:
        return False
    return later.kin.is_spouse or not earlier.kin.is_spouse
