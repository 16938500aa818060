"""A plan as the graph's state has it, with the questions that a brief's claims ask of it."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import lives_with
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.lookup.skeleton import own_spans, stretch_on
from memoryforge_graph.life.records import Finding, Milestone, Person, Span


class Plan(Draft):
    """`warnings` are the judge's, and those of the canon."""

    warnings: tuple[Finding, ...] = ()

    @property
    def birth(self) -> date:
        return self.profile.birth_date

    def age(self, day: date | None = None) -> int:
        return age_on(self.birth, day or self.as_of)

    def having(self, role: str) -> list[Person]:
        return [person for person in self.people if person.role == role]

    def called(self, pattern: str) -> list[Person]:
        """Those whose relation and name match."""
        return [p for p in self.people if re.search(pattern, f"{p.relation} {p.name}", re.I)]

    def one(self, pattern: str) -> Person:
        """The only such person, or `ValueError`."""
        [person] = self.called(pattern)
        return person

    def at_home(self, person: Person) -> bool:
        return lives_with(person, self, self.as_of)

    def years_of(self, occasion: str) -> list[int]:
        """The year of each "wedding" or "divorce"."""
        return [day.year for person in self.people if (day := day_of(person, occasion))]

    def spans_of(self, kind: str, pattern: str = "") -> list[Span]:
        spans = own_spans(self.spans, kind)
        return [s for s in spans if re.search(pattern, f"{s.what} {s.institution}", re.I)]

    def lives_in(self, pattern: str, day: date | None = None) -> bool:
        place = stretch_on(self.world.skeleton, day or self.as_of).place
        return bool(re.search(pattern, place, re.I))

    def on(self, day: str) -> list[Milestone]:
        return [milestone for milestone in self.milestones if str(milestone.date) == day]


class Case(NamedTuple):
    """A brief, and by name what must hold. A refusal that matches `may_refuse` obeys it too."""

    name: str
    brief: str
    claims: dict[str, Callable[[Plan], object]]
    may_refuse: str | None = None

    def broken_by(self, plan: Plan) -> list[str]:
        """The claims that do not hold. One about someone who is not there does not."""
        broken = []
        for name, claim in self.claims.items():
            try:
                holds = claim(plan)
            except (ValueError, IndexError, AttributeError, TypeError):
                holds = False
            broken += [] if holds else [name]
        return broken


def genders(people: list[Person]) -> list[str]:
    return sorted(person.gender for person in people)
