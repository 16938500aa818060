"""A reader's words for the kinds of record, whose own names are the planner's."""

from memoryforge_graph.life.lookup.occasions import LOSSES, day_of
from memoryforge_graph.life.records import Memory, Milestone, Person

_MILESTONES = dict.fromkeys(LOSSES, "A death") | {
    "arrest": "Arrested",
    "birth of child": "A child is born",
    "career change": "A new job",
    "divorce": "Divorced",
    "first job": "First job",
    "friendship": "A friendship",
    "higher education": "Began to study",
    "leaving school": "Left school",
    "move": "Moved",
    "new pastime": "A new pastime",
    "parting": "A parting",
    "recovery": "Recovered",
    "release": "Released",
    "retirement": "Retired",
    "roots": "Childhood",
    "turning point": "Turning point",
    "wedding": "Married",
}
_KINDS = {"period": "These years", "episode": "Scene", "insight": "Reflection", "note": "Note"}
_HABITS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}


def milestone_label(milestone: Milestone) -> str:
    """Such as "Married". It is empty for a type that tells a reader nothing."""
    return _MILESTONES.get(milestone.type, "")


def kind_label(memory: Memory) -> str:
    """Such as "Every week" or "Scene"."""
    if memory.kind == "habit":
        return f"Every {unit}" if (unit := _HABITS.get(memory.frequency or "")) else "Habit"
    return _KINDS.get(memory.kind, "Event")


def years_of(person: Person, with_meeting: bool = False) -> str:
    """Such as "born 1970, married 1999, divorced 2005"."""
    days = {
        "born": person.birth_date,
        "met": with_meeting and person.met,
        "married": day_of(person, "wedding"),
        "divorced": day_of(person, "divorce"),
        "died": person.death_date,
    }
    return ", ".join(f"{label} {day.year}" for label, day in days.items() if day)
