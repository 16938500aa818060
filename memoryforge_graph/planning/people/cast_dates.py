"""Date the people of a life, and the events at which the brief has them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import combinations, pairwise, product

from memoryforge_graph.dates.calendar import ADULT, YEAR, age_on
from memoryforge_graph.planning.birth_date import MAX_AGE
from memoryforge_graph.planning.canon.limits import Birth, Limits
from memoryforge_graph.planning.canon.records import Dates, PlannedEvent, PlannedPerson
from memoryforge_graph.planning.canon.times import BIRTH, NOW, years
from memoryforge_graph.planning.date_constraints import ConflictError
from memoryforge_graph.planning.people.implied_dates import (
    _OLDEST,
    DatedPerson,
    dies,
    family_change_field,
    generations_above,
    is_of_first_family,
    is_older_sibling,
    met_with_a_parent,
    oldest_age,
    parent_of,
    relationship_ends,
    with_implied_dates,
)
from memoryforge_graph.planning.people.partners import last_day_of, order_partners
from memoryforge_graph.planning.schedule import Schedule, time_of

_YOUNG_PARENT, _GENERATION = 16, 28
_BETWEEN_BIRTHS = 330
_ORDER_OF_DATING = ("parent", "sibling", "partner", "child")


class CastDates:
    """One timeline for everyone, so that no birth, wedding or death rules out another.

    What is stated comes first, then what nature does, then the wishes, and last what is usual.
    `moves` are the days on which the protagonist changed homes.
    """

    def __init__(
        self,
        people: Sequence[PlannedPerson],
        events: Sequence[PlannedEvent],
        schedule: Schedule,
        bears_children: bool,
        moves: Sequence[date] = (),
    ) -> None:
        self._moves = moves
        self._schedule, self._events, self._bears = schedule, events, bears_children
        self._age = age_on(schedule.birth, schedule.as_of)
        readings = (
            filter(self._fits, (with_implied_dates(person, schedule), person)) for person in people
        )
        people = [person for fitting in readings if (person := next(fitting, None))]
        partners = order_partners(
            [person for person in people if person.role == "partner"], schedule
        )
        self._people = [*(person for person in people if person.role != "partner"), *partners]
        self._left_out: set[int] = set()

    def settle(self) -> tuple[list[DatedPerson], list[date | None]]:
        """The people, and the day of each event that the brief dates.

        Someone invented is left out if the canon has no room for them.
        """
        schedule = self._schedule
        self._require_what_is_stated()
        self._prefer_what_nature_does()
        places = [at for at in range(len(self._people)) if at not in self._left_out]
        self._prefer_joining_together(places)
        for at in places:
            schedule.wish(str(at), self._people[at].wished)
        self._prefer_what_is_usual()
        order = [*_ORDER_OF_DATING, *(person.role for person in self._people)]
        by_role = sorted(places, key=lambda at: order.index(self._people[at].role))
        dated = {at: self._settled(at) for at in by_role}
        days: list[date | None] = [None] * len(self._events)
        for number, event in enumerate(self._events):
            if time_of(event, "start"):
                days[number] = schedule.settle(f"event {number}", "start", event, schedule.as_of)
        for number, at in self._presences():
            if at in dated and (day := days[number]):
                dated[at] = dated[at]._replace(first_event=min(day, dated[at].first_event or day))
        cast = [dated[at] for at in places]
        return [met_with_a_parent(one, cast) for one in cast], days

    def _fits(self, person: PlannedPerson) -> bool:
        birth = self._schedule.birth
        try:
            Limits(Birth(birth, birth), self._schedule.as_of).add("them", person)
        except ConflictError:
            return False
        return True

    def _presences(self) -> Iterator[tuple[int, int]]:
        """The number of each event, with the place of each person who is at it."""
        for number, event in enumerate(self._events):
            for at, person in enumerate(self._people):
                if any(map(person.answers_to, event.people)):
                    yield number, at

    def _indexes_with_role(self, role: str) -> list[int]:
        places = (at for at, person in enumerate(self._people) if person.role == role)
        return [at for at in places if at not in self._left_out]

    def _require_what_is_stated(self) -> None:
        schedule, people, events = self._schedule, self._people, self._events
        for at, person in enumerate(people):
            schedule.add(str(at), person)
        for number, event in enumerate(events):
            schedule.add(f"event {number}", event)
        for number, at in self._presences():
            with suppress(ConflictError):  # Someone invented may answer to the name too.
                schedule.add_presence(f"event {number}", events[number], str(at), people[at])

    def _prefer_what_nature_does(self) -> None:
        for at in range(len(self._people)):
            self._order_own_days(at)
        for number, at in self._presences():
            self._prefer_present(f"event {number} start", at)
        self._prefer_one_partner_at_a_time()
        for number, at in self._presences():
            self._prefer_met_by(f"event {number} start", at)
        for at in range(len(self._people)):
            self._prefer_natural_birth(at)
        for at in range(len(self._people)):
            self._prefer_natural_death(at)
        self._prefer_twins()

    def _prefer_twins(self) -> None:
        """Those who are called twins, and children of the same parents who share a year."""
        schedule, people = self._schedule, self._people
        for role in ("sibling", "child"):
            kin = {at: people[at].kin for at in self._indexes_with_role(role)}
            full = [at for at in kin if kin[at].by_birth and "half" not in kin[at].qualifiers]
            for first, second in combinations(full, 2):
                one, other = time_of(people[first], "born"), time_of(people[second], "born")
                nested = schedule.narrowed(one, other) == other
                nested = nested or schedule.narrowed(other, one) == one
                parents = {parent_of(people[at], people) for at in (first, second)} - {None}
                if nested and schedule.coincide(one, other) and len(parents) < 2:
                    schedule.prefer(f"{first} born", f"{second} born", 0, 0)
        twins = [
            at for at in self._indexes_with_role("child") if "twin" in people[at].kin.qualifiers
        ]
        # An even number of twins are pairs. An odd number were born together.
        for first, second in list(pairwise(twins))[:: 1 if len(twins) % 2 else 2]:
            schedule.prefer(f"{first} born", f"{second} born", 0, 0)

    def _order_own_days(self, at: int) -> None:
        """A wished meeting and parting fall within both lives. If they cannot, they are dropped."""
        schedule, person = self._schedule, self._people[at]
        born, died, start, end = (f"{at} {name}" for name in Dates.model_fields)
        if dies(person):
            schedule.prefer_within(died, None, schedule.as_of)
        if not (time_of(person, "start") or relationship_ends(person)):
            return
        try:
            with schedule.all_or_nothing():
                for earlier, later in ((BIRTH, start), (born, start), (start, end), (end, died)):
                    schedule.require(earlier, later, 0)
                schedule.prefer_within(end, None, schedule.as_of)
        except ConflictError:
            self._people[at] = person.but(wished=person.wished.but(start=None, end=None))

    def _prefer_present(self, day: str, at: int) -> None:
        prefer, person = self._schedule.prefer, self._people[at]
        prefer(day, f"{at} died", 0)
        if relationship_ends(person):
            prefer(day, f"{at} end", 0)

    def _prefer_met_by(self, day: str, at: int) -> None:
        person = self._people[at]
        if time_of(person, "start") or person.role == "partner":
            courtship = years(2) if person.kin.is_spouse else 0
            self._schedule.prefer(f"{at} start", day, -courtship)

    def _prefer_one_partner_at_a_time(self) -> None:
        """The canon's partners first. An invented spouse who would make a bigamist is left out."""
        people, partners = self._people, self._indexes_with_role("partner")

        def follows(first: int, second: int) -> bool:
            last = last_day_of(people[first])
            return bool(last) and self._schedule.prefer(f"{first} {last}", f"{second} start", 1)

        pairs = [
            (pair, [at for at in pair if not people[at].words])
            for pair in combinations(partners, 2)
        ]
        for (first, second), invented in sorted(pairs, key=lambda pair: len(pair[1])):
            married = people[first].kin.is_spouse and people[second].kin.is_spouse
            # The model may invent an affair.
            if self._left_out & {first, second} or (invented and not married):
                continue
            if not (follows(first, second) or follows(second, first)):
                self._left_out.update(invented[-1:])

    def _prefer_joining_together(self, places: Sequence[int]) -> None:
        """Those who join one family in the same year do so on one day, which is that of a move."""
        schedule, people = self._schedule, self._people
        changes = [(at, name) for at in places if (name := family_change_field(people[at]))]
        for (first, ours), (second, theirs) in combinations(changes, 2):
            one, other = people[first], people[second]
            if (
                is_of_first_family(one) == is_of_first_family(other)
                and {one.role, other.role} != {"partner"}
                and schedule.coincide(time_of(one, ours), time_of(other, theirs))
            ):
                schedule.prefer(f"{first} {ours}", f"{second} {theirs}", 0, 0)
        for (at, name), move in product(changes, self._moves):
            if people[at].role == "parent" and schedule.coincide(
                time_of(people[at], name), str(move)
            ):
                schedule.prefer_within(f"{at} {name}", move, move)

    def _prefer_natural_birth(self, at: int) -> None:
        prefer, people = self._schedule.prefer, self._people
        person, kin, born = people[at], people[at].kin, f"{at} born"
        parents = [other for other in [parent_of(person, people)] if other is not None]
        full_sibling = kin.role == "sibling" and kin.by_birth and "half" not in kin.qualifiers
        if full_sibling:
            parents = [
                other for other in self._indexes_with_role("parent") if people[other].kin.by_birth
            ]
        for parent in parents:
            oldest = 46 if people[parent].gender == "female" else 70
            prefer(f"{parent} born", born, years(_YOUNG_PARENT), years(oldest))
            prefer(born, f"{parent} died", 0)
        if set(kin.path) == {"parent"}:
            prefer(born, BIRTH, years(_YOUNG_PARENT * len(kin.path)))
        elif set(kin.path) == {"child"}:
            prefer(BIRTH, born, years(_YOUNG_PARENT * len(kin.path)))
        if kin.role == "child" and kin.by_birth and self._bears:
            prefer(BIRTH, born, None, years(47))
        older = is_older_sibling(person)
        if full_sibling and older is None and (day := self._schedule.shared_day(person, "born")):
            older = day < self._schedule.birth
        if kin.role == "sibling" and older is not None:
            first, second = (born, BIRTH) if older else (BIRTH, born)
            prefer(first, second, _BETWEEN_BIRTHS)

    def _prefer_natural_death(self, at: int) -> None:
        schedule, person = self._schedule, self._people[at]
        oldest = oldest_age(person)
        schedule.prefer(f"{at} born", f"{at} died", None, years(oldest))
        if dies(person):
            schedule.prefer(BIRTH, f"{at} died", 0)
            return
        # Unless the brief says so, the grandmother of someone old need not be alive.
        could_live = self._age + generations_above(person) * (_GENERATION - 6) < _OLDEST - 4
        if person.stated.died == NOW or (person.words and could_live):
            for age in (MAX_AGE, oldest if person.role == "pet" else oldest - 4):
                schedule.prefer_within(f"{at} born", schedule.as_of - YEAR * age, None)

    def _prefer_what_is_usual(self) -> None:
        schedule, people = self._schedule, self._people
        for role in ("sibling", "child"):
            for first, second in pairwise(self._indexes_with_role(role)):
                older = is_older_sibling(people[first])
                if older == is_older_sibling(people[second]):
                    earlier, later = (second, first) if older else (first, second)
                    schedule.prefer(f"{earlier} born", f"{later} born", 500)
        self._prefer_lasting_partners()
        self._prefer_children_in_wedlock()
        for at, person in enumerate(people):
            if person.lives_with and generations_above(person) < 0:
                schedule.prefer_within(f"{at} born", schedule.as_of - YEAR * (ADULT - 1), None)

    def _prefer_lasting_partners(self) -> None:
        prefer, partners = self._schedule.prefer, self._indexes_with_role("partner")
        ends = {at: last for at in partners if (last := last_day_of(self._people[at]))}
        for at, other in pairwise(partners):
            if at in ends:
                prefer(f"{at} {ends[at]}", f"{other} start", 1)
        for least in (180, years(3)):
            for at, last in ends.items():
                prefer(f"{at} start", f"{at} {last}", least)
        for at in partners:
            prefer(BIRTH, f"{at} start", years(20))
            if ends.get(at) == "died":
                prefer(f"{at} start", f"{at} died", years(20))

    def _prefer_children_in_wedlock(self) -> None:
        prefer, people = self._schedule.prefer, self._people
        spouses = [at for at in self._indexes_with_role("partner") if people[at].kin.is_spouse]
        for at in (at for at in self._indexes_with_role("child") if people[at].kin.by_birth):
            prefer(BIRTH, f"{at} born", years(ADULT))
            for spouse in spouses[:1]:
                prefer(f"{spouse} start", f"{at} born", 300)
                prefer(f"{at} born", f"{spouse} {last_day_of(people[spouse]) or 'died'}", 0)

    def _settled(self, at: int) -> DatedPerson:
        schedule, person, rng = self._schedule, self._people[at], self._schedule.rng
        as_of, key, start, end = schedule.as_of, str(at), None, None
        born = schedule.settle(key, "born", person, self._usual_birth(person))
        if person.role == "parent" and (day := schedule.shared_day(person, "start")):
            schedule.prefer_within(f"{key} start", None, as_of)
            schedule.fix(f"{key} start", day)  # The day that a home of the same time gets.
        if person.role == "partner" or time_of(person, "start"):
            start = schedule.settle(key, "start", person, schedule.at_age(22, 31))
        since = start or max(born, schedule.birth)
        if relationship_ends(person):
            usual = since + min(as_of - since, YEAR * 25) * rng.uniform(0.3, 0.8)
            end = schedule.settle(key, "end", person, usual)
        oldest = oldest_age(person)
        too_old = age_on(born, as_of) > (MAX_AGE if person.stated.died == NOW else oldest)
        if not (dies(person) or too_old):
            return DatedPerson(person, born, None, start, end)
        schedule.prefer_within(f"{key} died", since, None)
        of_old_age = born + YEAR * oldest * rng.uniform(0.62, 0.85)
        died = schedule.settle(
            key, "died", person, min(of_old_age, as_of - YEAR * rng.uniform(1, 8))
        )
        return DatedPerson(person, born, died, start, end)

    def _usual_birth(self, person: PlannedPerson) -> date:
        schedule, rng, at_age = self._schedule, self._schedule.rng, self._schedule.at_age
        if person.role == "pet":
            if came := schedule.shared_day(person, "start"):
                return came - YEAR * rng.uniform(0.2, 1)
            last = schedule.shared_day(person, "died") or schedule.shared_day(person, "end")
            return (last or schedule.as_of) - YEAR * rng.uniform(1, 9)
        if person.role == "sibling":
            older = is_older_sibling(person)
            older = rng.random() < 0.5 if older is None else older
            return at_age(-4, -1.3) if older else at_age(1.3, 4)
        if generation := generations_above(person):
            return at_age(-generation * _GENERATION - 4, -generation * _GENERATION + 4)
        return at_age(-3, 3) if self._age > ADULT else at_age(-0.5, 0.5)
