"""Who shares a moment of the life with the protagonist."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.life.records import Person, Stretch
from memoryforge_graph.life.skeleton import stretch_on

SPEAKING_AGE = 5
# "daily" is the classmate or colleague of the time; "family" leaves out those who live far away.
Circle = Literal["daily", "friends", "family", "any family"]
_LIVING_WITH_PARENTS = ("early childhood", "childhood", "primary school", "secondary school")


class Company:
    """Picks who shares a moment: someone near at the time, and not always the same one."""

    def __init__(self, people: Sequence[Person], skeleton: Sequence[Stretch], rng: Random) -> None:
        self._people, self._skeleton, self._rng = people, skeleton, rng
        self._uses = dict.fromkeys((person.id for person in people), 0)

    def pick(self, day: date, *circles: Circle) -> list[Person]:
        """One person from the first circle that has any."""
        for circle in circles:
            near = [person for person in self._people if self._fits(person, day, circle)]
            if near:
                chosen = min(near, key=lambda person: self._uses[person.id] + self._rng.random())
                self._uses[chosen.id] += 1 if _is_close(chosen) else 3
                return [chosen]
        return []

    def _fits(self, person: Person, day: date, circle: Circle) -> bool:
        if not person.around_on(day) or not SPEAKING_AGE <= person.age_on(day) < 95:
            return False
        stretch = stretch_on(self._skeleton, day)
        if person.id.startswith("acquaintance"):
            if circle == "daily":
                return person.met == stretch.start
            return circle == "friends" and "friend" in person.relation
        moved_away = (
            stretch.place != self._skeleton[0].place and stretch.stage not in _LIVING_WITH_PARENTS
        )
        came_along = person.id.startswith(("spouse", "child"))
        return circle == "any family" or (circle == "family" and (came_along or not moved_away))


def lives_with(person: Person, stretch: Stretch, day: date) -> bool:
    """Whether `person` is of the protagonist's own household, and so is never visited."""
    if stretch.stage in _LIVING_WITH_PARENTS:
        return person.id.startswith(("mother", "father", "sibling"))
    return person.id == "spouse" or (person.id.startswith("child") and person.age_on(day) < 18)


def _is_close(person: Person) -> bool:
    return person.id.startswith(("mother", "father", "spouse", "child", "acquaintance"))
