"""Share out a life's habits, events and episodes among its periods, as dated slots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random
from typing import Literal

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, YEAR, add_years, years_between
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Size
from memoryforge_graph.life.lookup.company import Circle, Company, is_near
from memoryforge_graph.life.lookup.periods import within
from memoryforge_graph.life.records import PASTIMES, Milestone, Period, Person, Record, Stretch
from memoryforge_graph.planning.staging import can_be_staged
from memoryforge_graph.planning.subjects import SMALL_DAY, Subject
from memoryforge_graph.text.english.sexual_content import is_sexual

FREE_TIME = "free time"
_MOST_HABITS, _PERIOD_IMPORTANCE = 4, 5


class Slot(Record):
    """A memory to be written. The outline of its period fills in `seed` and what follows.

    `details` are the lasting facts that the outline settles together with the `premise`.
    """

    id: str
    kind: Literal["period", "habit", "event", "episode"]
    period_id: str
    start: date
    end: date
    people: tuple[str, ...]
    importance: int
    topic: str = ""
    topics: tuple[str, ...] = ()
    thread_ids: tuple[str, ...] = ()
    fact_id: str | None = None
    milestone_id: str | None = None
    premise: str = ""
    setting: str | None = None
    frequency: str | None = None
    title: str = ""
    details: tuple[str, ...] = ()


def apportion(total: int, weights: Sequence[float], most: int) -> list[int]:
    """Split `total` by weight, with one for each before any has two, and `most` at the most."""
    shares = [0] * len(weights)
    for _ in range(total):
        open_ = [index for index, weight in enumerate(weights) if weight and shares[index] < most]
        if open_:
            shares[max(open_, key=lambda i: (not shares[i], weights[i] / (shares[i] + 0.5)))] += 1
    return shares


def habit_count(periods: int, size: Size) -> int:
    """Habits for a life of so many periods. A long life gets fewer in each."""
    share = periods / size.periods
    return round(size.habits * (share if share < 1 else (1 + share) / 2))


def staged_milestones(draft: Draft, size: Size, window: date) -> list[Milestone]:
    """The weightiest milestones since `window` that can be played as scenes."""
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    stageable = [
        m for m in draft.milestones if can_be_staged(m, draft.people, window) and m.date >= first
    ]
    return sorted(stageable, key=lambda m: (m.importance, m.date))[::-1][: size.episodes]


def plan_slots(
    draft: Draft, size: Size, window: date, subjects: Sequence[Subject], rng: Random
) -> list[Slot]:
    """Every memory of the life. Busier and harder periods get more habits."""
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    periods, staged = draft.periods, staged_milestones(draft, size, window)
    weights = [
        (1 + period.pressure_level + len(period.milestone_ids))
        * min(1, max(0.01, years_between(max(period.start, first + YEAR), period.end)) / 5)
        * (period.end >= first)
        for period in periods
    ]
    habits = apportion(habit_count(len(periods), size), weights, _MOST_HABITS)
    filler = _Filler(draft, first, rng)
    slots = []
    for period, count in zip(periods, habits, strict=True):
        for milestone in draft.milestones:
            if milestone.id in period.milestone_ids and milestone.date >= first:
                topics = tuple(s.topic for s in subjects if s.milestone_id == milestone.id)
                slot = milestone_slot(milestone, period, milestone in staged)
                slots.append(slot.model_copy(update={"topics": topics}))
        if period.end >= first:
            new = (s for s in subjects if not s.milestone_id and s.day >= first)
            slots += [filler.event(period, s) for s in new if period.start <= s.day <= period.end]
            slots += filler.habits(period, count)

    numbers: Counter[str] = Counter()
    numbered = []
    for slot in sorted(slots, key=lambda slot: slot.start):
        numbers[slot.kind] += 1
        numbered.append(slot.model_copy(update={"id": f"{slot.kind}-{numbers[slot.kind]}"}))
    return [*map(period_slot, periods), *numbered]


def milestone_slot(milestone: Milestone, period: Period, staged: bool) -> Slot:
    """The slot, still without an id, in which a milestone is told or, if `staged`, played."""
    return Slot(
        id="",
        kind="episode" if staged else "event",
        period_id=period.id,
        start=milestone.date,
        end=milestone.date,
        people=milestone.people,
        importance=milestone.importance,
        milestone_id=milestone.id,
        thread_ids=milestone.thread_ids,
        premise=milestone.summary,
        title=milestone.name,
    )


def period_slot(period: Period) -> Slot:
    """The slot in which a period is told as a whole."""
    return Slot(
        id=f"memory-of-{period.id}",
        kind="period",
        period_id=period.id,
        start=period.start,
        end=period.end,
        people=(),
        importance=_PERIOD_IMPORTANCE + period.pressure_level,
        premise=period.theme,
        title=period.title,
    )


class _Filler:
    """Deals out days and company, so that neighbouring memories differ."""

    def __init__(self, draft: Draft, first: date, rng: Random) -> None:
        self._draft, self._first, self._rng = draft, first, rng
        self._company = Company(draft, rng)
        self._used: set[str] = set()

    def event(self, period: Period, subject: Subject) -> Slot:
        day, topic = subject.day, subject.topic
        people = self._company.pick(day, *subject.circles)
        slot = self._slot("event", period, day, day, people, topic, subject.importance)
        return slot.model_copy(update={"topics": () if topic == SMALL_DAY else (topic,)})

    def habits(self, period: Period, count: int) -> Iterator[Slot]:
        stretches = within(self._draft.world.skeleton, max(period.start, self._first), period.end)
        present = period.end == self._draft.as_of
        main = stretches[-1] if present else max(stretches, key=lambda s: s.end - s.start)
        day = main.end if present else main.start + (main.end - main.start) * 0.6
        busy = main.stage not in ("early childhood", "childhood", "retirement", "out of work")
        job = f"{main.stage} {main.institution}"

        seen: list[Person] = []
        visited = False

        def someone_new(*circles: Circle) -> list[Person]:
            people = [p for p in self._company.pick(day, *circles) if p not in seen]
            seen.extend(people)
            return people

        for _ in range(count):
            pastimes = [
                fact
                for fact in self._draft.facts
                if fact.kind in PASTIMES and fact.since and fact.since <= day
                if f"{fact.id} {present}" not in self._used and not is_sexual(fact.text)
                if present or period.start - fact.since > YEAR * 5
            ]
            if busy and job not in self._used and not (present and count == len(pastimes)):
                self._used.add(job)
                topic: str = main.stage if main.stage in ("work", "custody") else "school"
                yield self._habit(period, main, someone_new("daily"), day, topic, 5)
            elif pastimes:
                fact = pastimes[0]
                self._used.add(f"{fact.id} {present}")
                span = main.model_copy(update={"start": max(main.start, fact.since or main.start)})
                people = someone_new("friends", "family")
                slot = self._habit(period, span, people, day, "pastime", 6)
                yield slot.model_copy(update={"fact_id": fact.id})
            elif people := someone_new("family", "friends", "daily"):
                yield self._habit(period, main, people, day, FREE_TIME, 3)
            elif not visited and (kin := someone_new("any family")):
                visited = True
                topic = (
                    FREE_TIME if is_near(kin[0], self._draft, day) else "keeping in touch from afar"
                )
                yield self._habit(period, main, kin, day, topic, 4)
            else:
                yield self._habit(period, main, [], day, FREE_TIME, 3)

    def _habit(
        self,
        period: Period,
        span: Stretch,
        people: list[Person],
        day: date,
        topic: str,
        weight: int,
    ) -> Slot:
        """A habit around `day`, for as long as its company stays the same."""
        start, end = span.start, span.end
        for person in people:
            start = max(start, person.met, add_years(person.birth_date, 5), day - YEAR * 6)
            end = min(end, person.last_day())
            for change in (earlier.before for earlier in person.earlier_relations):
                start, end = (
                    (max(start, change), end) if change <= day else (start, min(end, change - DAY))
                )
        return self._slot("habit", period, min(start, end), end, people, topic, weight)

    @staticmethod
    def _slot(
        kind: Literal["habit", "event"],
        period: Period,
        start: date,
        end: date,
        people: list[Person],
        topic: str,
        importance: int,
    ) -> Slot:
        return Slot(
            id="",
            kind=kind,
            period_id=period.id,
            start=start,
            end=end,
            people=tuple(person.id for person in people),
            importance=importance,
            topic=topic,
        )
