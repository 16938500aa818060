"""Which milestones can be played as scenes."""

from collections.abc import Sequence
from datetime import date

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, add_years
from memoryforge_graph.life.lookup.company import can_speak
from memoryforge_graph.life.records import Milestone, Person

# The type of a milestone that the brief gives as an event.
AUTHORS_EVENT = "event"


def speakers(milestone: Milestone, people: Sequence[Person]) -> list[Person]:
    """Those present at a milestone who could hold a conversation there."""
    return [p for p in people if p.id in milestone.people and can_speak(p, milestone.date)]


def can_be_staged(milestone: Milestone, people: Sequence[Person], window: date) -> bool:
    """An author's event can at any age. One shared with another life cannot: words would differ."""
    in_time = milestone.date >= window or milestone.type == AUTHORS_EVENT
    return in_time and not milestone.same_as and bool(speakers(milestone, people))


def episode_window(birth: date, as_of: date, years: int) -> date:
    """The first day on which an episode may fall."""
    start = add_years(as_of, -min(years, as_of.year - birth.year)) + DAY
    return min(max(start, add_years(birth, FIRST_MEMORY_AGE)), as_of)
