"""The skeleton: a life's spans, flattened to one home and one main occupation for each day."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby

from memoryforge_graph.dates.calendar import DAY, add_years
from memoryforge_graph.life.records import Profile, Span, Stage, Stretch

SCHOOLS: tuple[Stage, ...] = ("primary school", "secondary school")
HIGHER_EDUCATION: tuple[Stage, ...] = ("vocational training", "university", "graduate school")
_STUDIES = (*SCHOOLS, *HIGHER_EDUCATION)
IN_THE_SKELETON = ("home", "school", "job", "custody", "retirement")


def stretch_on(skeleton: Sequence[Stretch], day: date) -> Stretch:
    """The stretch that holds `day`, or the last one."""
    return next((stretch for stretch in skeleton if day <= stretch.end), skeleton[-1])


def own_spans(spans: Iterable[Span], *kinds: str) -> list[Span]:
    """The protagonist's spans of these kinds."""
    return [span for span in spans if span.kind in kinds and not span.person_id]


def skeleton_of(spans: Sequence[Span], birth: date, as_of: date) -> tuple[Stretch, ...]:
    """Stretches that tile `birth` to `as_of`. A day without a home keeps the one before."""
    own = own_spans(spans, *IN_THE_SKELETON)
    homes = sorted(own_spans(own, "home"), key=lambda home: home.start)
    edges = {span.start for span in own} | {span.end + DAY for span in own if span.end}
    first_school = min((s.start for s in own if s.kind == "school"), default=add_years(birth, 6))
    days = sorted(day for day in {birth, first_school, *edges} if birth <= day <= as_of)
    stretches: list[Stretch] = []
    for day in days:
        holding = [span for span in own if span.holds_on(day)]
        here = [home for home in homes if home in holding]
        before = stretches[-1].place if stretches else homes[0].what
        idle: Stage = "out of work" if day >= add_years(birth, 16) else "childhood"
        doing = _doing(min((s for s in holding if s.kind != "home"), key=_rank, default=None))
        now = Stretch.model_validate(
            {"stage": idle if day >= first_school else "early childhood"}
            | doing
            | {"start": day, "end": as_of, "place": here[-1].what if here else before}
        )
        if not stretches or stretches[-1].model_copy(update={"start": day}) != now:
            stretches[-1:] = [s.model_copy(update={"end": day - DAY}) for s in stretches[-1:]]
            stretches.append(now)
    return tuple(stretches)


def with_path(profile: Profile, skeleton: Sequence[Stretch]) -> Profile:
    """The profile with the first and the present home, and the status, that the skeleton has."""
    last, jobs = skeleton[-1], [s.occupation for s in skeleton if s.occupation]
    statuses = {"work": "working", "retirement": "retired"}
    statuses |= dict.fromkeys(("out of work", "custody"), "not working")
    earlier = [job for job in jobs if job != jobs[-1]]
    return profile.model_copy(
        update={
            "hometown": skeleton[0].place or profile.hometown,
            "home": last.place or profile.home,
            "status": statuses.get(last.stage, "student"),
            "occupation": jobs[-1] if jobs and last.stage not in _STUDIES else profile.occupation,
            "earlier_occupation": earlier[-1] if earlier else None,
        }
    )


def _rank(span: Span) -> tuple[int, int, date]:
    """Of all that someone does at one time, what they would name first."""
    order = [
        span.kind == "custody",
        span.kind == "school" and (bool(span.fact_ids) or span.stage in SCHOOLS),
        span.kind == "job" and bool(span.fact_ids),
        span.kind == "school",
        span.kind == "retirement",
        True,
    ]
    return order.index(True), -(span.end or date.max).toordinal(), span.start


def _doing(span: Span | None) -> dict[str, str | None]:
    if not span:
        return {}
    if span.kind == "job":
        job = {"occupation": span.what, "role": span.what}
        return {"stage": "work", "institution": span.institution} | job
    if span.kind == "school":
        stage, subject = span.stage or "university", span.what if span.what != span.stage else None
        return {"stage": stage, "role": subject, "institution": span.institution}
    return {"stage": span.kind, "role": span.what if span.kind == "custody" else None}


def spans_of(skeleton: Sequence[Stretch]) -> tuple[Span, ...]:
    """The homes, schools and jobs that a skeleton shows."""
    numbers: Counter[str] = Counter()
    spans = []
    for describe in (lambda stretch: {"kind": "home", "what": stretch.place}, _as_span):
        for fields, group in groupby(skeleton, describe):
            run = list(group)
            if fields:
                numbers[kind := fields["kind"]] += 1
                end = None if run[-1] is skeleton[-1] else run[-1].end
                dated = {"id": f"{kind}-{numbers[kind]}", "start": run[0].start, "end": end}
                spans.append(Span.model_validate(fields | dated))
    return tuple(spans)


def _as_span(stretch: Stretch) -> dict[str, str | None]:
    what = stretch.role or stretch.occupation or stretch.stage
    fields = {"what": what, "institution": stretch.institution}
    if stretch.stage in (*SCHOOLS, *HIGHER_EDUCATION):
        return fields | {"kind": "school", "stage": stretch.stage}
    kinds = {"work": "job", "custody": "custody", "retirement": "retirement"}
    return fields | {"kind": kinds[stretch.stage]} if stretch.stage in kinds else {}
