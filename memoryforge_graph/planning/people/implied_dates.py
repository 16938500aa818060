"""What a planned person's relation says about their dates."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from memoryforge_graph.planning.canon.records import Dates, PlannedPerson
from memoryforge_graph.planning.canon.times import BIRTH, NOW, PAST, is_dated
from memoryforge_graph.planning.schedule import Schedule, is_planned, time_of

_OLDEST, _OLDEST_PET = 104, 19
_BONDS = frozenset({"adoptive", "foster", "birth"})


class DatedPerson(NamedTuple):
    """`start` is when the relationship began, if that was not at a birth; `end` is a parting.

    `first_event` is the day of the earliest event at which the brief has them.
    """

    plan: PlannedPerson
    born: date
    died: date | None
    start: date | None
    end: date | None
    first_event: date | None = None


def parent_of(person: PlannedPerson, people: Sequence[PlannedPerson]) -> int | None:
    """Which of the people is this one's parent. An only sibling is a nephew's."""
    others = [(at, other) for at, other in enumerate(people) if other is not person]
    if name := person.parent:
        found = [at for at, p in others if p.answers_to(name) or p.kin.word in name.lower().split()]
    else:
        siblings = [at for at, p in others if p.role == "sibling" and p.words]
        found = siblings if person.kin.path == ("sibling", "child") and len(siblings) == 1 else []
    return next(iter(found), None)


def family_change_field(person: PlannedPerson) -> str | None:
    """Which day joins someone to the family, or takes a parent from it: "start", "end" or None."""
    if not person.kin.path or (person.kin.by_birth and person.role != "parent"):
        return None
    if time_of(person, "start") not in (None, BIRTH):
        return "start"
    return "end" if person.role == "parent" and time_of(person, "end") else None


def is_of_first_family(person: PlannedPerson) -> bool:
    """Whether they are kin through the protagonist's parents, and not a spouse or child."""
    return person.kin.path[:1] in (("parent",), ("sibling",))


def met_with_a_parent(one: DatedPerson, cast: Sequence[DatedPerson]) -> DatedPerson:
    """The kin of a parent who came later are met then, unless they have a date of their own."""
    if one.start or one.plan.role == "parent" or not is_of_first_family(one.plan):
        return one
    came = [parent.start or date.min for parent in _parents_linking(one.plan, cast)]
    day = min(came, default=date.min)
    last = min(filter(None, (one.end, one.died, one.first_event)), default=date.max)
    return one._replace(start=day) if one.born < day <= last else one


def _parents_linking(person: PlannedPerson, cast: Sequence[DatedPerson]) -> list[DatedPerson]:
    """The protagonist's parents through whom someone may be kin."""
    kin, own = person.kin, parent_of(person, [one.plan for one in cast])
    parents = [one for one in cast if one.plan.role == "parent"]
    if own is not None and cast[own] in parents:
        return [cast[own]]
    if kin.path[:2] == ("parent", "spouse"):
        return [one for one in parents if one.plan.kin.path == kin.path[:2]]
    if bond := kin.qualifiers & _BONDS:
        return [one for one in parents if one.plan.kin.qualifiers & bond]
    if kin.by_birth:
        return []
    raising = (one for one in parents if "birth" not in one.plan.kin.qualifiers)
    return [one for one in raising if one.plan.kin.path == ("parent",)]


def is_older_sibling(sibling: PlannedPerson) -> bool | None:
    """None if the relation does not say."""
    if sibling.kin.qualifiers & {"older", "eldest", "oldest"}:
        return True
    return False if sibling.kin.qualifiers & {"younger", "youngest"} else None


def generations_above(person: PlannedPerson) -> int:
    """How many generations above the protagonist someone is."""
    return person.kin.path.count("parent") - person.kin.path.count("child")


def oldest_age(person: PlannedPerson) -> int:
    return _OLDEST_PET if person.role == "pet" else _OLDEST


def dies(person: PlannedPerson) -> bool:
    return is_planned(person, "died")


def relationship_ends(person: PlannedPerson) -> bool:
    return is_planned(person, "end")


def with_implied_dates(person: PlannedPerson, schedule: Schedule) -> PlannedPerson:
    """With "late" and "ex" as dates, and without a parting that is only a death."""
    words = person.kin.qualifiers

    def plain(dates: Dates) -> Dates:
        if "ex" in words:
            return dates
        if person.role == "partner" and dates.died == PAST and is_dated(dates.end):
            return dates.but(died=dates.end, end=None)
        vague = dates.end == PAST and bool(person.kin.path) and person.role != "partner"
        if _ends_by_death(dates, schedule):
            return dates.but(died=schedule.narrowed(dates.died, dates.end), end=None)
        return dates.but(end=None) if vague else dates

    stated = person.stated
    for word, name in (("late", "died"), ("ex", "end")):
        if word in words and not is_dated(getattr(stated, name)):
            stated = stated.but(**{name: PAST})
    stated, wished = plain(stated), plain(person.wished)
    if person.words and (person.lives_with or person.role == "partner" or stated.end == NOW):
        # The brief has said how this one stands today.
        kept = {name for name in ("died", "end") if getattr(stated, name) == PAST}
        wished = wished.but(**dict.fromkeys({"died", "end"} - kept))
    return person.but(stated=stated, wished=wished)


def _ends_by_death(dates: Dates, schedule: Schedule) -> bool:
    """Whether there is a death, and nothing says that the relationship ended before it."""
    if dates.died in (None, NOW) or dates.end in (None, NOW):
        return False
    died, end = schedule.days_of(dates.died), schedule.days_of(dates.end)
    return not end or bool(died and died[0] <= end[1])
