"""Where people live, and so who can share a moment of the life with the protagonist."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.dates.calendar import ADULT, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.records import Person
from memoryforge_graph.text.english.relations import CLOSE_FAMILY, read_relation
from memoryforge_graph.text.words import fold

SPEAKING_AGE = 5
# "daily" is a classmate or colleague of the time. Only "any family" has those who live far away.
Circle = Literal["daily", "friends", "family", "any family"]


def lives_with(person: Person, draft: Draft, day: date) -> bool:
    """Whether `person` is of the protagonist's household: by a span, or else as is usual."""
    if not person.around_on(day) or stretch_on(draft.world.skeleton, day).stage == "custody":
        return False
    spans = [span for span in draft.spans if span.person_id == person.id and span.holds_on(day)]
    if any(span.kind == "household" for span in spans):
        return True
    minor = age_on(draft.profile.birth_date, day) < ADULT
    usual = {
        "parent": minor and "birth" not in read_relation(person.relation).qualifiers,
        "sibling": minor and person.age_on(day) < ADULT,
        "partner": (day_of(person, "wedding") or date.max) <= day,
        "child": person.age_on(day) < ADULT and not _left_with_other_parent(person, draft, day),
        "pet": True,
    }
    return not spans and usual.get(person.role, False)


def _left_with_other_parent(child: Person, draft: Draft, day: date) -> bool:
    mothers = {tie.person_id for tie in child.ties if tie.relation == "mother"}
    return any(p.id in mothers and p.parted and p.parted < day for p in draft.people)


def home_of(person: Person, draft: Draft, day: date) -> str:
    """Where `person` lives: by a span, or else where the two last shared a home, or met."""
    skeleton = draft.world.skeleton
    if lives_with(person, draft, day):
        return stretch_on(skeleton, day).place
    for span in draft.spans:
        # A relative is met at birth, wherever they live, so the meeting says nothing of their town.
        is_a_guide = span.holds_on(day) or person.role == "relative"
        if (span.person_id, span.kind) == (person.id, "home") and is_a_guide:
            return span.what
    shared = (
        s for s in reversed(skeleton) if s.start <= day and lives_with(person, draft, s.start)
    )
    return next(shared, stretch_on(skeleton, person.met)).place


def is_near(person: Person, draft: Draft, day: date) -> bool:
    """Whether `person` is still in the protagonist's life, and lives in the same town."""
    if not person.around_on(day):
        return False
    places = home_of(person, draft, day), stretch_on(draft.world.skeleton, day).place
    return len({fold(place).split(",")[0] for place in places}) == 1


def closest(draft: Draft, day: date) -> list[Person]:
    """Those met and alive on `day`: the near before the far, and close family first."""
    alive = [p for p in draft.people if p.met <= day <= (p.death_date or date.max)]
    return sorted(
        alive,
        key=lambda p: (
            not p.around_on(day),
            not is_near(p, draft, day),
            p.role not in CLOSE_FAMILY,
        ),
    )


class Company:
    """Picks who shares a moment: someone near at the time, and not always the same one."""

    def __init__(self, draft: Draft, rng: Random, people: Sequence[Person] | None = None) -> None:
        self._draft, self._rng = draft, rng
        self._people = draft.people if people is None else people
        self._uses: Counter[str] = Counter()

    def pick(self, day: date, *circles: Circle) -> list[Person]:
        """One person from the first circle that has any."""
        for circle in circles:
            near = [person for person in self._people if self._fits(person, day, circle)]
            if near:
                chosen = min(near, key=lambda person: self._uses[person.id] + self._rng.random())
                self._uses[chosen.id] += 3 if chosen.role == "relative" else 1
                return [chosen]
        return []

    def _fits(self, person: Person, day: date, circle: Circle) -> bool:
        if not person.around_on(day) or not can_speak(person, day):
            return False
        kin = person.role in (*CLOSE_FAMILY, "relative")
        stretch = stretch_on(self._draft.world.skeleton, day)
        if circle == "daily":
            of_the_time = person.role == "colleague" or stretch.start <= person.met
            return of_the_time and not kin and is_near(person, self._draft, day)
        if circle == "any family":
            return kin
        fits = kin if circle == "family" else person.role in ("friend", "other")
        return fits and stretch.stage != "custody" and is_near(person, self._draft, day)


def can_speak(person: Person, day: date) -> bool:
    """Whether `person` could hold a conversation that day."""
    return person.role != "pet" and person.age_on(day) >= SPEAKING_AGE and person.death_date != day
