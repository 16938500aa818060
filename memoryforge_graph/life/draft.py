"""A life while it is being made: everything but its memories."""

from collections.abc import Iterable
from datetime import date

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import (
    Fact,
    Milestone,
    Period,
    Person,
    Profile,
    Record,
    Secret,
    Span,
    Thread,
    World,
)


class Draft(Record):
    """The plan of a life: who, where, with whom and when."""

    as_of: date
    language: str
    profile: Profile
    facts: tuple[Fact, ...]
    world: World
    people: tuple[Person, ...] = ()
    spans: tuple[Span, ...] = ()
    threads: tuple[Thread, ...] = ()
    secrets: tuple[Secret, ...] = ()
    milestones: tuple[Milestone, ...] = ()
    periods: tuple[Period, ...] = ()

    def draft(self) -> "Draft":
        """The plan alone, without what a subclass adds."""
        return _plan_in(self)

    def statements(self, fact_ids: Iterable[str | None]) -> tuple[str, ...]:
        """The facts with these ids, as fully as they are known."""
        wanted = set(fact_ids)
        return tuple(fact.statement for fact in self.facts if fact.id in wanted)

    def wordings(self, fact_ids: Iterable[str | None]) -> tuple[str, ...]:
        """The facts with these ids, in the life's language."""
        wanted = set(fact_ids)
        return tuple(fact.wording for fact in self.facts if fact.id in wanted)


def draft_of(life: Life) -> Draft:
    """The plan of a forged life."""
    if life.origin == "imported":
        raise InputError("That needs a forged life. An imported one has no profile, cast or world.")
    return _plan_in(life)


def _plan_in(whole: Draft | Life) -> Draft:
    return Draft.model_construct(**{name: getattr(whole, name) for name in Draft.model_fields})
