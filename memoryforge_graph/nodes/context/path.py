"""Plan where a life is lived and what it is spent on, then name its schools and employers."""

import re
from collections.abc import Sequence
from typing import Any

from langgraph.types import Overwrite

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.lookup.skeleton import (
    HIGHER_EDUCATION,
    skeleton_of,
    stretch_on,
    with_path,
)
from memoryforge_graph.life.records import Span
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import TEXT, Schema, matching, one_of, record, several
from memoryforge_graph.nodes.context.plan_input import (
    SINCE_SHAPE,
    UNTIL_SHAPE,
    PlanInput,
    unless_nothing,
)
from memoryforge_graph.nodes.reply_checks import at_most, is_chaste
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.records import Dates, PlannedSpan
from memoryforge_graph.planning.canon.times import NOW
from memoryforge_graph.planning.canon.with_shared_facts import with_shared_institution
from memoryforge_graph.planning.path import Path, with_profile
from memoryforge_graph.planning.suggestions import suggest_changes

_DATED = {"from": SINCE_SHAPE, "until": UNTIL_SHAPE, "at": TEXT}
_INVENTED = {"kind": one_of(["home", "job", "college", "custody", "condition"]), "what": TEXT}
_MOST_GIVEN, _MOST_INVENTED = 30, 14
# Given a bracket, a small model fills it with other names until it is cut off.
_SHORT_NAME = matching("[^(]{1,80}")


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

    def wished(span: PlannedSpan, said: dict[str, Any]) -> PlannedSpan:
        at = span.institution or (None if span.kind == "home" else unless_nothing(said["at"]))
        return span.but(wished=Dates(start=said["from"], end=said["until"]), institution=at)

    def invented(answer: list[dict[str, Any]]) -> list[PlannedSpan]:
        return [wished(PlannedSpan(kind=said["kind"], what=said["what"]), said) for said in answer]

    age = age_on(state.profile.birth_date, state.as_of)
    reply = context.model.ask_json(
        context.render(
            "plan_path", **state.briefing(context), given=given, **suggest_changes(age, context.rng)
        ),
        {key: record(_DATED) for key in given}
        | {"more": several(record(_INVENTED | _DATED), 0, _MOST_INVENTED)},
        {"more": [state.is_possible(invented), is_chaste]},
    )
    dated = ((span, wished(span, reply[key])) for key, span in given.items())
    return [
        *(new if state.possible(new) else new.but(wished=old.wished) for old, new in dated),
        *(
            span
            for span in invented(reply["more"])
            if state.possible(span) and not is_chaste(span.what)
        ),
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
    fields = {key: record(_names_for(span, name)) for key, span in spans.items()}

    def cut(said: dict[str, str]) -> dict[str, str]:
        """A small model runs on after a name, with its town or its street."""
        names = {key: said[key].split(",")[0] for key in ("name", "employer") if key in said}
        return said | names if context.window.is_small else said

    checks: list[Check] = [lambda said: at_most(8)(cut(said)), is_chaste]
    reply = context.model.ask_json(prompt, fields, dict.fromkeys(fields, checks))
    named = {span.id: _named(span, cut(reply[key])) for key, span in spans.items()}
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


def _named(span: Span, said: dict[str, str]) -> Span:
    # The prompt gives each job's starting age, and a small model may add it to the title.
    title = re.sub(r"\s*[,(][^,(]*\d.*", "", said.get("job_title", ""))
    what = said.get("town") or said.get("subject") or title or span.what or said.get("job_title")
    return span.model_copy(
        update={"what": what, "institution": said.get("employer") or said.get("name")}
    )


def _update(state: PlanInput, spans: Sequence[Span]) -> Update:
    skeleton = skeleton_of(spans, state.profile.birth_date, state.as_of)
    return {
        "spans": Overwrite(list(spans)),
        "world": state.world.model_copy(update={"skeleton": skeleton}),
        "profile": with_path(state.profile, skeleton),
    }
