"""What the seed suggests where the brief is silent. Left alone, a model gives everyone one sister.

The counts of siblings and children, and marital status, are weighted percentages from the General
Social Survey of 2016 (NORC), by age. The other rates are rough guesses.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import NamedTuple, get_args

from memoryforge_graph.dates.calendar import ADULT, DAY, YEAR, age_on
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Size
from memoryforge_graph.life.lookup.skeleton import own_spans
from memoryforge_graph.life.records import Gender, Marital, Person, Span, Stretch
from memoryforge_graph.planning.canon.records import Canon, Dates, PlannedPerson
from memoryforge_graph.planning.canon.times import NOW, is_dated
from memoryforge_graph.text.english.relations import Role, word_for


class _Rates(NamedTuple):
    siblings: tuple[int, ...]
    marital: tuple[int, ...]
    children_if_single: tuple[int, ...]
    children: tuple[int, ...]


# By the lowest age. Too few over 75 had never married to give rates of their own.
_RATES = {
    0: _Rates((10, 17, 23, 15, 11, 6, 18), (92, 6, 3, 0), (88, 7, 2, 2), (30, 43, 15, 4, 8)),
    25: _Rates(
        (4, 23, 28, 15, 10, 5, 14), (50, 41, 8, 0), (67, 15, 11, 3, 2, 2), (32, 26, 24, 11, 6, 2)
    ),
    35: _Rates(
        (5, 25, 21, 14, 11, 6, 18), (23, 56, 20, 1), (51, 16, 12, 8, 4, 9), (9, 15, 34, 26, 10, 7)
    ),
    45: _Rates(
        (3, 15, 20, 17, 12, 8, 24), (12, 61, 24, 3), (51, 17, 14, 8, 6, 4), (9, 16, 32, 25, 9, 8)
    ),
    60: _Rates(
        (3, 18, 18, 16, 12, 8, 25), (7, 60, 21, 12), (73, 16, 3, 3, 0, 6), (10, 16, 36, 22, 9, 8)
    ),
    75: _Rates(
        (5, 17, 16, 16, 9, 11, 26), (3, 50, 11, 36), (73, 16, 3, 3, 0, 6), (8, 9, 27, 21, 15, 21)
    ),
}
_EARLY_DEATH, _EARLIER_MARRIAGE = 0.08, 0.2
SEXES: tuple[Gender, Gender] = ("female", "male")
_GENERATION = 28
_ENDINGS = ("well", "badly", "unresolved", "at a price")
_TEMPERAMENTS = (
    ("outgoing", "reserved"),
    ("trusting", "combative"),
    ("orderly", "careless"),
    ("anxious", "unflappable"),
    ("curious", "set in their ways"),
)
_INITIALS = "ABCDEFGHJKLMNPRSTV"
_PARTS = (
    *("openly does harm", "is wronged", "has to choose", "is relied on", "needs help"),
    *("has a stroke of luck", "takes a risk", "fights for something", "changes", "hides something"),
)
_HARD_TIMES = ("money", "health", "work", "love", "family", "the law", "belief", "reputation")
_TROUBLES = {
    "person": (
        *("a promise that was broken", "a lie that still stands", "blame for an accident"),
        *("a thing borrowed and ruined", "an insult never taken back", "a secret told to others"),
        *("a prized thing sold without asking", "not turning up when it mattered"),
        *("a contest that neither will give up", "a favour that can never be repaid"),
    ),
    "own": (
        *("a mistake that was covered up", "a debt that keeps growing", "a rival who got ahead"),
        *("an injury that is kept hidden", "savings for a dream, spent on something else"),
        *("a chance turned down", "a rule broken for a good reason", "a test failed twice"),
    ),
}
_COMPANY = {
    **dict.fromkeys(("primary school", "childhood"), "childhood friend"),
    "secondary school": "school friend",
    "vocational training": "instructor",
    "university": "university friend",
    "graduate school": "supervisor",
    "work": "colleague",
    **dict.fromkeys(("out of work", "retirement", "custody"), "friend"),
}


class Suggester:
    """People for the roles that the canon leaves open, with wished dates."""

    def __init__(self, draft: Draft, canon: Canon, rng: Random) -> None:
        self._draft, self._canon, self._rng = draft, canon, rng
        self._birth, self._as_of = draft.profile.birth_date, draft.as_of
        self._age = age_on(self._birth, self._as_of)
        self._rates = _RATES[max(age for age in _RATES if age <= self._age)]
        drawn = rng.choices(get_args(Marital), self._rates.marital)[0]
        married = any(person.kin.is_spouse for person in canon.people)
        self._marital = canon.marital or ("married" if married else drawn)
        # Nobody marries or has children by suggestion once they are in custody.
        skeleton = draft.world.skeleton
        self._free_until = next((s.start for s in skeleton if s.stage == "custody"), self._as_of)

    def family(self, size: Size) -> list[PlannedPerson]:
        """Parents, elders, siblings, spouses and children."""
        people = list(self._parents())
        if not self._given("relative"):
            people += self._elders([*people, *self._given("parent")], size.elders)
        if self._is_open("sibling"):
            people += self._siblings()
        partners = list(self._partners()) if self._is_open("partner") else []
        has_rates = partners or self._given("partner") or self._marital == "single"
        if has_rates and self._is_open("child") and not self._is_raising_someone():
            people += self._children(partners)
        return [*people, *partners]

    def acquaintances(self, size: Size) -> Iterator[PlannedPerson]:
        """Someone from each of the longest stretches, and for an adult a friend of today."""
        stretches = [s for s in self._draft.world.skeleton if s.stage in _COMPANY]
        longest = sorted(stretches[:-1], key=lambda stretch: stretch.start - stretch.end)
        for stretch in sorted([*stretches[-1:], *longest][: size.acquaintances], key=_start):
            yield self._acquaintance(_COMPANY[stretch.stage], stretch.start, stretch.end)
        last = self._draft.world.skeleton[-1]
        if self._age >= 25 and last.stage != "custody" and not self._given("friend"):
            arrived = next(s.start for s in self._draft.world.skeleton if s.place == last.place)
            lately = self._as_of - YEAR * self._rng.uniform(5, 7)
            yield self._acquaintance("friend", max(arrived, lately), self._as_of)

    def _given(self, role: Role) -> list[PlannedPerson]:
        return [person for person in self._canon.people if person.role == role]

    def _is_open(self, role: Role) -> bool:
        return role not in self._canon.has_no and not self._given(role)

    def _is_raising_someone(self) -> bool:
        return any(p.lives_with and p.kin.path[-1:] == ("child",) for p in self._canon.people)

    def _day(self, age: float, spread: float = 0) -> date:
        return self._birth + YEAR * (age + self._rng.uniform(-spread, spread))

    def _count(self, weights: Sequence[int]) -> int:
        return self._rng.choices(range(len(weights)), weights)[0]

    def _person(self, relation: str, age: float, spread: float = 0, **dates: date) -> PlannedPerson:
        """Someone born when the protagonist was about `age`, who may have died since."""
        born, rng = self._day(age, spread), self._rng
        lives = rng.gauss(79 if born.year > 1890 else 68, 9)
        lives = rng.uniform(20, 60) if rng.random() < _EARLY_DEATH else min(lives, 99)
        died = max(born + YEAR * lives, self._day(7, 3), *(day + YEAR for day in dates.values()))
        wished = {name: str(day) for name, day in (dates | {"born": born}).items()}
        wished.setdefault("died", str(died) if died < self._as_of - DAY * 60 else NOW)
        person = PlannedPerson(relation=relation, wished=Dates(**wished))
        return person.but(gender=person.kin.gender or rng.choice(SEXES))

    def _parents(self) -> Iterator[PlannedPerson]:
        given = [person for person in self._given("parent") if person.kin.path == ("parent",)]
        missing = [sex for sex in SEXES if all((p.gender or p.kin.gender) != sex for p in given)]
        for sex in missing[: 2 - len(given)] if len(given) < 2 else ():
            if "parent" not in self._canon.has_no:
                yield self._person(word_for(("parent",), sex), -29 - 2 * (sex == "male"), 5)

    def _elders(self, parents: Sequence[PlannedPerson], count: int) -> Iterator[PlannedPerson]:
        """Some of the parents' own parents and siblings."""
        by_sex = {parent.gender or parent.kin.gender: parent for parent in parents}
        elders = [
            (f"{side} {word_for(('parent', step), sex)}", step, by_sex[of_parent])
            for side, of_parent in zip(("maternal", "paternal"), SEXES, strict=True)
            if of_parent in by_sex
            for step in ("parent", "sibling")
            for sex in SEXES
        ]
        # Brothers and sisters are years apart, from the parent and from each other.
        gaps = self._rng.sample((-6, -3, 3, 6), 4)
        for relation, step, parent in self._rng.sample(elders, min(count, len(elders))):
            age, spread = -float(_GENERATION), 3
            if is_dated(born := parent.wished.born):
                age, spread = (date.fromisoformat(str(born)) - self._day(0)) / YEAR, 0
            if step == "parent":
                yield self._person(relation, age - _GENERATION, 3)
            else:
                yield self._person(relation, age + gaps.pop(), spread)

    def _siblings(self) -> Iterator[PlannedPerson]:
        count = self._count(self._rates.siblings)
        older = self._rng.randint(0, min(count, 3))
        for place in (place for place in range(-older, count - older + 1) if place):
            word = word_for(("sibling",), self._rng.choice(SEXES))
            if place * 2.2 + 1 < self._age:
                yield self._person(
                    f"{'older' if place < 0 else 'younger'} {word}", place * 2.2, 0.5
                )

    def _partners(self) -> Iterator[PlannedPerson]:
        rng, last = self._rng, self._free_until - YEAR / 2
        wedding = min(self._day(self._draft.world.soft_rules.marriage_age + 1, 4), last - YEAR)
        if self._marital == "single" or wedding < self._day(ADULT + 1):
            return
        word = "husband" if self._draft.profile.gender == "female" else "wife"
        if last - wedding > YEAR * 16 and rng.random() < _EARLIER_MARRIAGE:
            end = wedding + YEAR * rng.uniform(2, 8)
            yield self._person(word, 0, 3, start=wedding, end=end)
            wedding = end + YEAR * rng.uniform(2, 5)
        ends = {"divorced": ("end", 0.2, 0.7), "widowed": ("died", 0.7, 0.98)}.get(self._marital)
        dates = {ends[0]: wedding + (last - wedding) * rng.uniform(*ends[1:])} if ends else {}
        spouse = self._person(word, 0, 3, start=wedding, **dates)
        yield spouse if ends else spouse.but(wished=spouse.wished.but(died=NOW))

    def _children(self, partners: Sequence[PlannedPerson]) -> Iterator[PlannedPerson]:
        rates = (
            self._rates.children_if_single if self._marital == "single" else self._rates.children
        )
        wed = [str(partner.wished.start) for partner in partners]
        age = age_on(self._birth, date.fromisoformat(wed[0])) + 1.0 if wed else 24.0
        for _ in range(self._count(rates)):
            age += self._rng.uniform(1.3, 3.5)
            if age < 42 and self._day(age + 0.2) < self._free_until:
                child = self._person(word_for(("child",), self._rng.choice(SEXES)), age)
                # The wedding of a spouse from the brief is not dated yet, and comes first.
                yield child if wed or not self._given("partner") else child.but(wished=Dates())

    def _acquaintance(self, relation: str, met: date, last: date) -> PlannedPerson:
        age = age_on(self._birth, met)
        born, spread = (0.0, 0.4) if age < 25 else (0.0, 5.0)
        if age >= 70:  # The old find younger company, which outlives their own generation.
            born = age - 55
        elif relation in ("instructor", "supervisor"):
            born, spread = -20, 5
        parted = {"end": last} if last < self._as_of else {}
        person = self._person(relation, born, spread, start=met, **parted)
        return person if parted else person.but(wished=person.wished.but(died=NOW))


def _start(stretch: Stretch) -> date:
    return stretch.start


def suggest_initials(description: str, count: int, rng: Random) -> list[str]:
    """Letters for names to begin with, unless the brief is in another script.

    Left alone, a model offers every seed the same few names, towns and stories.
    """
    latin = sum(map(str.isascii, description)) > len(description) / 2
    return rng.sample(_INITIALS, min(count, len(_INITIALS))) if latin else []


def suggest_tempers(count: int, rng: Random) -> list[str]:
    """For each of so many people, one end of one of the five usual scales."""
    return [rng.choice(rng.choice(_TEMPERAMENTS)) for _ in range(count)]


def suggest_changes(age: int, rng: Random) -> dict[str, int]:
    """How often someone of this age might have changed town, and line of work."""
    decades = range(max(0, min(age, 60) - 10) // 10 + 1)
    return {
        "moves": sum(rng.random() < 0.4 for _ in decades),
        "changes_of_trade": sum(rng.random() < 0.3 for _ in decades[1:]),
    }


class Centre(NamedTuple):
    """What a thread might turn on: a `person`, or else a `span`, from `since` to `until`."""

    person: Person | None
    span: Span | None
    since: date
    until: date
    ending: str

    @property
    def people(self) -> tuple[str, ...]:
        """The person's id, if there is one."""
        return (self.person.id,) if self.person else ()


def suggest_centres(draft: Draft, count: int, rng: Random) -> list[Centre]:
    """Some of this life's own people and spans, those of the brief more often, with endings."""
    first, as_of = min(draft.profile.birth_date + YEAR * 6, draft.as_of), draft.as_of
    options = [
        Centre(p, None, max(p.met, first, p.birth_date + YEAR * 5), min(p.last_day(), as_of), "")
        for p in draft.people
        if p.role != "pet"
    ]
    spans = own_spans(draft.spans, "job", "custody", "condition")
    options += [Centre(None, s, max(s.start, first), s.end or as_of, "") for s in spans]

    def weight(centre: Centre) -> float:
        stated = any(record and record.fact_ids for record in (centre.person, centre.span))
        return (1 + 2 * stated) * min((centre.until - centre.since) / YEAR, 12)

    lasting = [centre for centre in options if weight(centre) > 0]
    ranked = sorted(lasting, key=lambda centre: -(rng.random() ** (1 / weight(centre))))[:count]
    ranked += [Centre(None, None, first, as_of, "")] * (count - len(ranked))
    endings = rng.sample(_ENDINGS * 2, count)
    return [centre._replace(ending=end) for centre, end in zip(ranked, endings, strict=True)]


def suggest_troubles(centres: Sequence[Centre], rng: Random) -> list[str]:
    """What is wrong in each thread. Without one, a small model only describes the person."""
    left = {kind: rng.sample(troubles, len(troubles)) for kind, troubles in _TROUBLES.items()}
    return [left["person" if centre.person else "own"].pop() for centre in centres]


def suggest_stakes(count: int, rng: Random) -> list[tuple[str, str]]:
    """For each thread, what is at stake and the protagonist's part in it."""
    return list(zip(rng.sample(_HARD_TIMES, count), rng.sample(_PARTS, count), strict=True))


def suggest_character(age: int, rng: Random) -> dict[str, object]:
    """A temperament, by two of the five usual scales, and a hard time or two with their ages."""
    count = 1 + (age >= 30 and rng.random() < 0.6)
    ages = sorted(rng.randint(min(8, age), age) for _ in range(count))
    return {
        "temperament": [rng.choice(poles) for poles in rng.sample(_TEMPERAMENTS, 2)],
        "hard_times": list(zip(rng.sample(_HARD_TIMES, count), ages, strict=True)),
    }
