"""What any two people of a life are to each other, worked out from their relations and ties."""

from collections import defaultdict

from memoryforge_graph.dates.calendar import ADULT, DAY, YEAR, add_years
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import PROTAGONIST, Marriage, Person
from memoryforge_graph.text.english.relations import KIN_WORDS, Path, read_relation

_BACK = {"parent": "child", "child": "parent", "spouse": "spouse", "sibling": "sibling"}


def path_named(relation: str) -> Path:
    """The path that "older sister" or "ex-wife" names; empty for someone outside the family."""
    return read_relation(relation).path


def way_back(path: Path) -> Path:
    """The same path from its other end."""
    return tuple(_BACK[step] for step in reversed(path))


def everyone(draft: Draft) -> dict[str, Person]:
    """The cast by id, and the protagonist as one of it."""
    profile = draft.profile
    own = Person(
        id=PROTAGONIST,
        relation="",
        met=profile.birth_date,
        **profile.model_dump(include={"name", "given_name", "gender", "birth_date", "occupation"}),
    )
    return {person.id: person for person in (own, *draft.people)}


class Kinship:
    """The family tree of one life."""

    def __init__(self, draft: Draft) -> None:
        self._people = everyone(draft)
        self._steps: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for person in draft.people:
            self._join(PROTAGONIST, path_named(person.relation), person.id)
            for tie in person.ties:
                self._join(person.id, path_named(tie.relation), tie.person_id)
        # Siblings share their parents, and a parent's children are siblings.
        for id in self._people:
            for parent in self._reached(id, ("sibling", "parent")):
                self._join(id, ("parent",), parent)
        for id in self._people:
            for sibling in self._reached(id, ("parent", "child")):
                self._join(id, ("sibling",), sibling)

    def path(self, start: str, end: str) -> Path:
        """How `end` is related to `start`; empty if not, or too distantly."""
        found = next((path for path in KIN_WORDS if end in self._reached(start, path)), ())
        if not found and end == PROTAGONIST:  # Someone added by hand may have no ties.
            return way_back(path_named(self._people[start].relation))
        return found

    def marriage_along(self, start: str, path: Path, end: str) -> Marriage | None:
        """The marriage that a path passes through, if any."""
        near = start if path[:1] == ("spouse",) else end
        spouses = self._steps[near, "spouse"] if "spouse" in path else ()
        other = end if end in spouses else start if start in spouses else min(spouses, default=None)
        return self._marriage(near, other) if other else None

    def _marriage(self, *couple: str) -> Marriage:
        first, second = (self._people[id] for id in sorted(couple, key=PROTAGONIST.__eq__))
        if second.id == PROTAGONIST and (wedding := day_of(first, "wedding")):
            return Marriage(met=first.met, wedding=wedding, divorce=first.parted)
        for dated in (t.marriage for t in first.ties if t.person_id == second.id and t.marriage):
            return dated
        # The life gives no date. This one is not drawn, so that both spouses' lives get it.
        adult = add_years(max(first.birth_date, second.birth_date), ADULT)
        births = (self._people[id].birth_date for id in self._steps[first.id, "child"])
        wedding = max(min(births, default=first.met) - DAY * 550, adult + DAY)
        return Marriage(met=max(wedding - YEAR * 2, adult), wedding=wedding)

    def _join(self, start: str, path: Path, end: str) -> None:
        if len(path) == 1 and start != end and end in self._people:
            self._steps[start, path[0]].add(end)
            self._steps[end, _BACK[path[0]]].add(start)

    def _reached(self, start: str, path: Path) -> set[str]:
        reached = {start}
        for step in path:
            reached = {next_one for id in reached for next_one in self._steps[id, step]}
        return reached - {start}
