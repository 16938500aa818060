"""Plan where a life is lived and what it is spent on, then name its schools and employers."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from langgraph.types import Overwrite
from pydantic import Field

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.lookup.skeleton import (
    HIGHER_EDUCATION,
    skeleton_of,
    stretch_on,
    with_path,
)
from memoryforge_graph.life.records import Span
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, matching
from memoryforge_graph.nodes.context.plan_input import (
    SINCE_SHAPE,
    UNTIL_SHAPE,
    PlanInput,
    TextOrNone,
    ask_to_complete_and_add,
)
from memoryforge_graph.nodes.reply_checks import at_most, is_chaste
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.records import Dates, PlannedSpan
from memoryforge_graph.planning.canon.times import NOW
from memoryforge_graph.planning.canon.with_shared_facts import with_shared_institution
from memoryforge_graph.planning.path import Path, with_profile
from memoryforge_graph.planning.suggestions import suggest_changes

_MOST_GIVEN, _MOST_INVENTED = 30, 14
# Given a bracket, a small model fills it with other names until it is cut off.
_SHORT_NAME = matching("[^(]{1,80}")


class SpanReply(Reply):
    """The dates and the institution that the model proposes for a span."""

    start: Annotated[str, SINCE_SHAPE] = Field(alias="from")
    until: Annotated[str, UNTIL_SHAPE]
    at: TextOrNone


class _SpanSubject(Reply):
    kind: Literal["home", "job", "college", "custody", "condition"]
    what: str


class NewSpanReply(SpanReply, _SpanSubject):
    """A span that the model invents. The fields of the last base class are asked for first."""


class NamesReply(Reply):
    """The names of one span. Only those that it lacks are asked for."""

    town: str = ""
    name: str = ""
    subject: str = ""
    employer: str = ""
    job_title: str = ""

    def without_addresses(self) -> Self:
        """A small model adds the town or the street to a name, after a comma."""
        names = {"name": self.name.split(",")[0], "employer": self.employer.split(",")[0]}
        return self.model_copy(update=names)


def plan_path(state: PlanInput, context: StepContext) -> Update:
    """The model fills in the path around the canon. For a small one, the rules do."""
    planned = with_profile(state.canon.spans, state.profile, state.as_of)
    job = state.brief.occupation
    if job and state.profile.status == "working" and not _has_a_job_today(planned):
        planned.append(PlannedSpan(kind="job", what=job, stated=Dates(end=NOW)))
    invents = not context.window.is_small and not state.shared_facts and len(planned) <= _MOST_GIVEN
    if invents:
        planned = _filled_in(planned, state, context)
    job_years = None if invents else context.size.job_years
    spans = Path(state.profile, state.world, state.as_of, context.rng, job_years).spans(planned)
    if state.shared_facts:
        spans = tuple(with_shared_institution(spans, state.shared_facts))
    unnamed = [span.id for span in spans if _lacks_a_name(span, invents)]
    return _update(state, spans) | {"unnamed": unnamed, "people": Overwrite([])}


def _has_a_job_today(planned: Sequence[PlannedSpan]) -> bool:
    return any(span.kind == "job" and span.stated.end in (None, NOW) for span in planned)


def _filled_in(
    planned: Sequence[PlannedSpan], state: PlanInput, context: StepContext
) -> list[PlannedSpan]:
    given = keyed((span.kind, span) for span in planned)

    def with_reply(span: PlannedSpan, reply: SpanReply) -> PlannedSpan:
        at = span.institution or (None if span.kind == "home" else reply.at)
        return span.but(wished=Dates(start=reply.start, end=reply.until), institution=at)

    def invented(replies: list[NewSpanReply]) -> list[PlannedSpan]:
        return [with_reply(PlannedSpan(kind=new.kind, what=new.what), new) for new in replies]

    age = age_on(state.profile.birth_date, state.as_of)
    replies, added = ask_to_complete_and_add(
        context,
        context.render(
            "plan_path", **state.briefing(context), given=given, **suggest_changes(age, context.rng)
        ),
        keys=given,
        completed=SpanReply,
        added=NewSpanReply,
        most_added=_MOST_INVENTED,
        checks=[state.is_possible(invented), is_chaste],
    )
    dated = ((span, with_reply(span, replies[key])) for key, span in given.items())
    return [
        *(new if state.possible(new) else new.but(wished=old.wished) for old, new in dated),
        *(span for span in invented(added) if state.possible(span) and not is_chaste(span.what)),
    ]


def _lacks_a_name(span: Span, planned_by_the_model: bool) -> bool:
    if span.kind == "school":
        return not span.institution
    return not span.what or (span.kind == "job" and not (span.institution or planned_by_the_model))


def name_places(state: PlanInput, context: StepContext) -> Update:
    """Name the next schools, employers, jobs and towns. Homes come first, to place the rest."""
    waiting = [span for span in state.spans if span.id in state.unnamed]
    homes = [span for span in waiting if span.kind == "home"]
    spans = keyed(
        (s.stage or s.kind, s) for s in (homes or waiting)[: context.window.items_a_call(45)]
    )
    prompt = context.render(
        "name_places",
        **state.briefing(context),
        spans=spans,
        in_full=not context.window.is_small,
        places={key: stretch_on(state.world.skeleton, s.start).place for key, s in spans.items()},
        named=KeepFirst(
            s for s in state.spans if s.what and s.id not in state.unnamed and s.kind != "school"
        ),
    )
    name = _SHORT_NAME if context.window.is_small else TEXT
    schemas = {key: schema_of(NamesReply, _names_for(span, name)) for key, span in spans.items()}

    def trimmed(names: NamesReply) -> NamesReply:
        return names.without_addresses() if context.window.is_small else names

    checks: list[Check] = [lambda names: at_most(8)(trimmed(names).model_dump()), is_chaste]
    replies = context.model.ask_each(prompt, NamesReply, schemas, dict.fromkeys(schemas, checks))
    named = {span.id: _with_names(span, trimmed(replies[key])) for key, span in spans.items()}
    left = [id for id in state.unnamed if id not in named]
    return _update(state, [named.get(span.id, span) for span in state.spans]) | {"unnamed": left}


def all_places_named(state: PlanInput, _: StepContext) -> bool:
    """Whether every span has its name."""
    return not state.unnamed


def _names_for(span: Span, name: Schema) -> dict[str, Schema]:
    if span.kind == "home":
        return {"town": TEXT}
    if span.kind == "job":
        return {"employer": name} | ({"job_title": TEXT} if _is_open(span) else {})
    undecided = span.stage in HIGHER_EDUCATION and span.what == span.stage
    return {"name": name} | ({"subject": TEXT} if undecided else {})


def _is_open(job: Span) -> bool:
    """Whether a job's title is for the model to choose: it is unknown, or an early step."""
    return not job.what or bool(job.end and not job.fact_ids)


def _with_names(span: Span, names: NamesReply) -> Span:
    # The prompt gives each job's starting age, and a small model may add it to the title.
    title = re.sub(r"\s*[,(][^,(]*\d.*", "", names.job_title)
    what = names.town or names.subject or title or span.what or names.job_title
    institution = names.employer or names.name or None
    return span.model_copy(update={"what": what, "institution": institution})


def _update(state: PlanInput, spans: Sequence[Span]) -> Update:
    skeleton = skeleton_of(spans, state.profile.birth_date, state.as_of)
    return {
        "spans": Overwrite(list(spans)),
        "world": state.world.model_copy(update={"skeleton": skeleton}),
        "profile": with_path(state.profile, skeleton),
    }
