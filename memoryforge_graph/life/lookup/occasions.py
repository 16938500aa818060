"""Milestones whose date is also a date of one person's record, and keeping the two alike."""

from datetime import date

from memoryforge_graph.dates.calendar import YEAR
from memoryforge_graph.life.records import Person

LOSSES = ("loss", "loss of parent", "loss of spouse")
OCCASIONS = (*LOSSES, "birth of child", "wedding", "divorce")


def day_of(person: Person, type: str) -> date | None:
    """When that person's record says that a milestone of this type fell."""
    if type == "wedding":
        return next((r.before for r in person.earlier_relations if r.relation == "partner"), None)
    if type == "divorce":
        return day_of(person, "wedding") and person.parted
    return person.birth_date if type == "birth of child" else person.death_date


def redated(person: Person, type: str, day: date) -> Person:
    """The person with that date changed, and with those that depend on it."""
    if type in LOSSES:
        return person.model_copy(update={"death_date": day})
    if type == "birth of child":
        met = day if person.met == person.birth_date else max(person.met, day)
        return person.model_copy(update={"birth_date": day, "met": met})
    earlier = tuple(
        past.model_copy(update={"before": day})
        if (past.relation == "partner") == (type == "wedding")
        else past
        for past in person.earlier_relations
    )
    more = {"parted": day} if type == "divorce" else {"met": min(person.met, day - YEAR)}
    return person.model_copy(update={"earlier_relations": earlier, **more})
