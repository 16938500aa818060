"""Date a life's path: its homes, schools, jobs, time in custody and conditions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from memoryforge_graph.dates.calendar import ADULT, DAY, YEAR, add_years, age_on, draw_day
from memoryforge_graph.life.records import Profile, Span, World
from memoryforge_graph.planning.canon.merging import named_alike
from memoryforge_graph.planning.canon.records import Dates, PlannedSpan, SpanKind
from memoryforge_graph.planning.canon.times import BIRTH, NOW, is_dated
from memoryforge_graph.planning.schedule import Schedule, is_planned, time_of
from memoryforge_graph.planning.schooling import date_schools
from memoryforge_graph.planning.sequence import (
    Dated,
    Frame,
    date_sequence,
    gaps_in,
    in_order,
    outside,
    split_at,
)
from memoryforge_graph.text.words import fold

_MOST_EMPLOYERS = 4
# Only the brief can put someone younger to work, or in custody.
_YOUNGEST_WORKER = _YOUNGEST_PRISONER = 10


def origin_in(spans: Sequence[PlannedSpan], birth: date | None = None) -> PlannedSpan | None:
    """The home in which the life begins, if the brief gives it."""
    homes = _of_kind(spans, "home")
    for home in homes:
        start = home.stated.start
        if start == BIRTH or (home.exact and start and str(birth).startswith(start)):
            return home
    first = homes[0] if homes else None
    if first and _year_and_start(first):  # Records may be listed in any order.
        first = min(filter(_year_and_start, homes), key=_year_and_start)
    return first if first and not first.stated.start and first.stated.end != NOW else None


def _year_and_start(home: PlannedSpan) -> tuple[str, ...]:
    """Sorts records, whose dates are in ISO form. It is empty for any other home."""
    time = home.stated.start or home.stated.end
    return (time[:4], home.stated.start or "") if home.exact and time and time != NOW else ()


def present_in(
    spans: Sequence[PlannedSpan], kind: SpanKind, birth: date, as_of: date
) -> PlannedSpan | None:
    """The home or job of today, if the brief gives it."""
    last = in_order(_of_kind(spans, kind), birth, as_of)[-1:]
    return next((span for span in last if span.stated.end in (None, NOW)), None)


def with_profile(spans: Sequence[PlannedSpan], profile: Profile, as_of: date) -> list[PlannedSpan]:
    """The canon's spans, and the first home, present home and job that the profile adds."""
    return [
        *_homes_with_profile(_of_kind(spans, "home"), profile, as_of),
        *_jobs_with_profile(_of_kind(spans, "job"), profile, as_of),
        *(span for span in spans if span.kind not in ("home", "job")),
    ]


def _homes_with_profile(
    homes: Sequence[PlannedSpan], profile: Profile, as_of: date
) -> Iterator[PlannedSpan]:
    origin = origin_in(homes, profile.birth_date)
    present = present_in(homes, "home", profile.birth_date, as_of)
    moved = _town(profile.home) != _town(profile.hometown)
    if not origin:
        never_left = present and len(homes) == 1 and not moved
        # If the brief dates the arrival in the hometown, the life began somewhere else.
        if not never_left or (present and present.stated.start):
            town = "" if never_left else profile.hometown
            yield PlannedSpan(kind="home", what=town, stated=Dates(start=BIRTH))
    for home in homes:
        if home.exact:
            stated = home.stated.but(start=BIRTH) if home is origin else home.stated
            yield home.but(stated=stated.but(end=NOW) if home is present else stated)
        elif home is origin:  # "From Texas" does not say that they never left.
            end = None if home.stated.end == NOW else home.stated.end
            yield home.but(what=profile.hometown, stated=Dates(start=BIRTH, end=end))
        else:
            yield home.but(what=profile.home) if home is present else home
    if moved and (not present or (present is origin and not present.exact)):
        yield PlannedSpan(kind="home", what=profile.home)


def _jobs_with_profile(
    jobs: Sequence[PlannedSpan], profile: Profile, as_of: date
) -> Iterator[PlannedSpan]:
    present = present_in(jobs, "job", profile.birth_date, as_of)
    works, idle = profile.status == "working", profile.status in ("retired", "not working")
    for job in jobs:
        if job is present and (works or (job.exact and job.stated.start)):
            yield job.but(stated=job.stated.but(end=NOW))
        elif job is present and idle and not job.stated.start:
            yield job.but(stated=Dates())
        else:
            yield job
    usual = PlannedSpan(kind="job", what=profile.occupation)
    listed = present or any(named_alike(job, usual) for job in jobs)
    if not listed and (works or (idle and not jobs)):
        yield usual


def _town(place: str) -> str:
    return fold(place).split(",")[0]


def _of_kind(spans: Sequence[PlannedSpan], *kinds: SpanKind) -> list[PlannedSpan]:
    return [span for span in spans if span.kind in kinds]


class Path:
    """Turns planned spans into dated ones. A span whose `what` is empty is still to be named.

    With `job_years`, idle years get a job, and a long job is divided among employers.
    """

    def __init__(
        self, profile: Profile, world: World, as_of: date, rng: Random, job_years: int | None
    ) -> None:
        self._profile, self._world, self._as_of, self._rng = profile, world, as_of, rng
        self._birth, self._job_years = profile.birth_date, job_years

    def spans(self, planned: Sequence[PlannedSpan]) -> tuple[Span, ...]:
        """Every span of the protagonist's own, earliest first."""
        custody = self._custody(_of_kind(planned, "custody"))
        free = self._spans_ignoring_custody(planned, custody)
        while ruled_out := [term for term in custody if self._is_ruled_out(term, free)]:
            custody.remove(ruled_out[0])
            free = self._spans_ignoring_custody(planned, custody)
        parts = [part for span in free for part in self._outside_custody(span, custody)]
        conditions = [
            self._date_one_span(span, self._birth) for span in _of_kind(planned, "condition")
        ]
        jobs = [span for span in free if span.plan.kind == "job"]
        retirement = () if _free_until(custody) else self._retirement(jobs)
        return tuple(_numbered([*map(_span, [*parts, *custody, *conditions]), *retirement]))

    def _custody(self, planned: Sequence[PlannedSpan]) -> list[Dated]:
        """The brief's terms, and each invented one that leaves childhood and the others whole."""
        earliest, terms = add_years(self._birth, _YOUNGEST_PRISONER), list[Dated]()
        for span in sorted(planned, key=lambda span: not span.words):
            term = self._date_one_span(span, earliest if span.words else self._birth)
            if span.words or (term.start >= earliest and self._is_clear_of(term, terms)):
                terms.append(term)
        return terms

    def _spans_ignoring_custody(
        self, planned: Sequence[PlannedSpan], custody: Sequence[Dated]
    ) -> list[Dated]:
        """The homes, schools and jobs, before the time in custody is cut out of them."""
        as_of, rules = self._as_of, self._world.hard_rules
        studies = _of_kind(planned, "school", "college")
        schools = date_schools(studies, self._profile, rules, as_of, self._rng)
        homes = self._homes(_of_kind(planned, "home"), schools, custody)
        moves = [home.start for home in homes]
        jobs = self._jobs(_of_kind(planned, "job"), schools, moves, custody)
        stated_jobs = [job for job in jobs if is_dated(job.plan.stated.start)]
        attended = [school for school in schools if school.plan.what]
        # A school that only the rules supply changes with each move, and a college yields to work.
        for school in (school for school in schools if not school.plan.what):
            for part in outside(
                school, stated_jobs if school.plan.kind == "college" else (), as_of
            ):
                attended += split_at(part, moves, as_of)
        return [*homes, *attended, *jobs]

    def _is_ruled_out(self, term: Dated, free: Sequence[Dated]) -> bool:
        """Whether an invented term in custody goes against the profile or the brief."""
        if term.plan.words:
            return False
        if not term.end and self._profile.status == "working":
            return True
        return any(
            not self._can_be_cut(span, [term]) or (not term.end and span.plan.stated.end == NOW)
            for span in free
            if span.plan.words and not self._is_clear_of(span, [term])
        )

    def _is_clear_of(self, span: Dated, others: Sequence[Dated]) -> bool:
        return outside(span, others, self._as_of) == [span]

    def _can_be_cut(self, span: Dated, custody: Sequence[Dated]) -> bool:
        """Whether one part outside `custody` would still have all the span's stated days."""
        stated = span.plan.stated
        return any(
            (part.start == span.start or not is_dated(stated.start))
            and (part.end == span.end or not is_dated(stated.end))
            for part in outside(span, custody, self._as_of)
        )

    def _outside_custody(self, span: Dated, custody: Sequence[Dated]) -> list[Dated]:
        """A record keeps its dates, and nothing of the brief is lost. The rest gives way."""
        if span.plan.exact and not self._can_be_cut(span, custody):
            return [span]
        parts = outside(span, custody, self._as_of)
        if span.start == self._birth and not any(part.start == span.start for part in parts):
            return [span._replace(end=span.start), *parts]  # Even then, a birth has its place.
        return [span] if span.plan.words and not parts else parts

    def _date_one_span(self, span: PlannedSpan, earliest: date) -> Dated:
        schedule, as_of = Schedule(self._birth, self._as_of, self._rng), self._as_of
        schedule.add("it", span)
        schedule.prefer_within("it start", earliest, None)
        schedule.prefer_within("it end", None, as_of)
        schedule.wish("it", span.wished)
        schedule.prefer("it start", "it end", 365)
        age = age_on(self._birth, as_of)
        usual = schedule.at_age(max(min(ADULT + 2, age / 2), age - 25), max(age - 5, age * 0.8))
        start = schedule.fix("it start", schedule.shared_day(span, "start") or usual)
        if not is_planned(span, "end"):
            return Dated(span, start, None)
        usual = start + min(as_of - start, YEAR * 10) * self._rng.uniform(0.3, 0.8)
        after = schedule.shared_day(span, "end") or usual
        return Dated(span, start, schedule.fix("it end", after - DAY))

    def _homes(
        self, planned: Sequence[PlannedSpan], schools: Sequence[Dated], custody: Sequence[Dated]
    ) -> list[Dated]:
        birth, as_of, free_until = self._birth, self._as_of, _free_until(custody)
        grown = add_years(birth, ADULT - 1)
        changes = [school.end + DAY for school in schools if school.end and school.end > grown]
        changes.append(add_years(birth, 22) + YEAR * self._rng.uniform(0, 10))
        frame = Frame(birth, as_of, birth, birth, free_until, changes, custody)
        homes = date_sequence(planned, frame, self._rng)
        for start, end in gaps_in(homes, birth, max(free_until or as_of, birth)):
            if end - start > YEAR or start == birth or end == as_of:
                homes.append(Dated(PlannedSpan(kind="home"), start, self._none_if_ongoing(end)))
        return homes

    def _jobs(
        self,
        planned: Sequence[PlannedSpan],
        schools: Sequence[Dated],
        moves: Sequence[date],
        custody: Sequence[Dated],
    ) -> list[Dated]:
        birth, as_of, status = self._birth, self._as_of, self._profile.status
        first = self._first_working_day(schools)
        last = _free_until(custody) or self._last_working_day(first)
        begins = min(first, max((last or as_of) - YEAR / 2, birth))
        earliest = add_years(birth, _YOUNGEST_WORKER)
        lawful = add_years(birth, self._world.hard_rules.working_age)
        if lawful < as_of and not any(time_of(job, "start") for job in planned):
            earliest = max(earliest, lawful)
        frame = Frame(birth, as_of, earliest, begins, last, custody=custody)
        planned = [job for job in planned if job.words or time_of(job, "start") or first < as_of]
        jobs = date_sequence(planned, frame, self._rng)
        if not self._job_years:
            return jobs
        until = max((job.start for job in jobs), default=as_of if status == "student" else first)
        until = min((last or as_of) if status == "working" else until, as_of)
        for start, end in gaps_in([*jobs, *schools], first, until):
            if end - start > YEAR * 1.5 or (end == as_of and status == "working"):
                jobs.append(Dated(PlannedSpan(kind="job"), start, self._none_if_ongoing(end)))
        return [part for job in jobs for part in self._by_employer(job, moves, self._job_years)]

    def _first_working_day(self, schools: Sequence[Dated]) -> date:
        """The day after the studies, but for those that are a late return."""
        first = add_years(self._birth, self._world.hard_rules.working_age)
        for school in sorted(schools, key=lambda school: school.start):
            if school.start < first + YEAR * 4 or school.plan.kind == "school":
                first = max(first, (school.end or self._as_of) + DAY)
        return first

    def _last_working_day(self, first: date) -> date | None:
        latest = self._as_of - min(YEAR, max(self._as_of - first, DAY * 2) // 2)
        usual = add_years(self._birth, self._world.soft_rules.retirement_age)
        retires = min(draw_day(usual - YEAR * 3, usual + YEAR * 2, self._rng), latest)
        days = {"retired": max(retires, min(first + YEAR, latest)), "not working": latest}
        return days.get(self._profile.status)

    def _by_employer(self, job: Dated, moves: Sequence[date], job_years: int) -> list[Dated]:
        """The last part is the job that the brief names. The earlier ones lead up to it."""
        of_a_child = age_on(self._birth, job.start) < _YOUNGEST_WORKER
        if job.plan.stated.start or job.plan.institution or of_a_child:
            return [job]
        length = (job.end or self._as_of) - job.start
        count = min(_MOST_EMPLOYERS, int(length / YEAR / job_years + 0.75))
        days = [
            job.start + length * (n + self._rng.uniform(-0.2, 0.2)) / count for n in range(1, count)
        ]
        days = [day for day in days if all(abs(day - move) > YEAR * 3 for move in moves)]
        *earlier, last = split_at(job, [*moves, *days], self._as_of)
        step = PlannedSpan(kind="job", what=job.plan.what)
        return [*(part._replace(plan=step) for part in earlier), last]

    def _retirement(self, jobs: Sequence[Dated]) -> Iterator[Span]:
        for start, end in gaps_in(jobs, add_years(self._birth, ADULT), self._as_of):
            if end == self._as_of and self._profile.status == "retired":
                yield Span(id="", kind="retirement", what="retired", start=start)

    def _none_if_ongoing(self, end: date) -> date | None:
        return None if end == self._as_of else end


def _free_until(custody: Sequence[Dated]) -> date | None:
    """The last day before a term that is still being served."""
    return min((term.start - DAY for term in custody if not term.end), default=None)


def _numbered(spans: Sequence[Span]) -> Iterator[Span]:
    numbers: Counter[str] = Counter()
    for span in sorted(spans, key=lambda span: span.start):
        numbers[span.kind] += 1
        yield span.model_copy(update={"id": f"{span.kind}-{numbers[span.kind]}"})


def _span(dated: Dated) -> Span:
    return Span(
        id="",
        kind="school" if dated.plan.kind == "college" else dated.plan.kind,
        what=dated.plan.what or dated.plan.stage or "",
        start=dated.start,
        end=dated.end,
        **dated.plan.model_dump(include={"institution", "stage", "fact_ids"}),
    )
