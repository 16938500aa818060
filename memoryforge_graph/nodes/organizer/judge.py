"""Check the plan against the brief, fact by fact, and send it back for revision with the reasons.

The judge runs twice: on the people and spans (the `_plan` steps), and again once the milestones
are written (the `_story` steps).
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from langgraph.types import Overwrite

from memoryforge_graph.life.records import PASTIMES, Fact, Finding, Milestone
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import one_of, sentences, several
from memoryforge_graph.nodes.context.plan_input import NOTHING, PlanInput
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.records import canon_of
from memoryforge_graph.planning.canon.statements import OF_PEOPLE, STRUCTURAL
from memoryforge_graph.planning.edits.revision import STORY, blanked
from memoryforge_graph.planning.milestones import origin_of
from memoryforge_graph.planning.staging import AUTHORS_EVENT
from memoryforge_graph.prompts.loader import Prompt
from memoryforge_graph.text.english.relations import CLOSE_FAMILY

_WARNING_CODES = {"lacks": "brief-lacking", "contradicts": "brief-contradicted"}
_KINDS_JUDGED_FIRST = (*STRUCTURAL, "other")
_TOKENS_PER_VERDICT = 60


class JudgeInput(PlanInput):
    """A plan, and the judge's progress through it.

    `judged` has the ids of the facts checked in this round, `found` their faults, and `blamed` the
    id of the milestone behind each fault. `rounds` counts the revisions, and `unmended` has the
    faults that remained after the last one.
    """

    judged: tuple[str, ...] = ()
    found: tuple[Finding, ...] = ()
    blamed: tuple[str, ...] = ()
    unmended: tuple[Finding, ...] = ()
    rounds: int = 0


class VerdictReply(Reply):
    """Whether the plan agrees with one fact. A large model also names the `milestone` at fault."""

    reason: Annotated[str, sentences(1)]
    verdict: Literal["holds", "lacks", "contradicts"]
    milestone: str = ""


def judge_plan(state: JudgeInput, context: StepContext) -> Update:
    """Check the next facts against the people and the spans."""
    return _judge_next_facts(state, context)


def judge_story(state: JudgeInput, context: StepContext) -> Update:
    """Check the next facts against the milestones too."""
    return _judge_next_facts(state, context)


def verdict(state: JudgeInput, context: StepContext) -> str:
    """What comes next: judge "more" facts, "revise" the plan, or "accept" it."""
    if _unjudged(state, context):
        return "more"
    max_rounds = 1 if context.window.is_small or state.threads else 2
    return "revise" if state.found and state.rounds < max_rounds else "accept"


def revise_plan(state: JudgeInput, _: StepContext) -> Update:
    """Start again from reading the brief's people and places, with the faults in the prompts."""
    structured, _facts = canon_of(state.brief)
    canon = structured.but(events=state.canon.events, secrets=state.canon.secrets)
    return _next_round(state, judged=()) | {
        "canon": canon,
        "read_to": {"statements": len(state.brief.text)},
        "people": Overwrite([]),
    }


def revise_story(state: JudgeInput, context: StepContext) -> Update:
    """Blank each milestone at fault so that it is rewritten, and add one for each missing fact."""
    milestones = {milestone.id: milestone for milestone in state.milestones}
    facts = {fact.id: fact for fact in state.facts}
    for fault, id in zip(state.found, state.blamed, strict=True):
        if id == NOTHING:
            id = f"milestone-{len(milestones) + 1}"
            added = origin_of(facts[fault.record], state, context.rng)
            milestones[id] = added.model_copy(update={"id": id})
        milestones[id] = _blanked_for_rewrite(milestones[id], state)
    faulty = {fault.record for fault in state.found}
    passed = [id for id in state.judged if id not in faulty and context.window.is_small]
    return _next_round(state, judged=passed) | {"milestones": list(milestones.values())}


def accept_plan(state: JudgeInput, _: StepContext) -> Update:
    """Go on with these people and spans, and announce the people."""
    news = {"people": state.people, "has_secrets": bool(state.canon.secrets)}
    return _end_judging(state) | {"announce": news}


def accept_story(state: JudgeInput, _: StepContext) -> Update:
    """Go on with these milestones."""
    return _end_judging(state)


def _unjudged(state: JudgeInput, context: StepContext) -> list[Fact]:
    """The facts still to check.

    Code enforces the dates and names of a structured brief. Of such a brief, the judge checks only
    what its events imply and what its secrets say.
    """
    structured = {fact.id for fact in canon_of(state.brief)[1]}
    facts = [f for f in state.facts if not (f.withheld or f.id in state.judged)]
    if not state.threads:
        return [
            f
            for f in facts
            if f.kind in (("event",) if f.id in structured else _KINDS_JUDGED_FIRST)
        ]
    facts = [fact for fact in facts if fact.id not in structured or fact.kind == "secret"]
    if context.window.is_small:
        in_milestones = {id for milestone in state.milestones for id in milestone.fact_ids}
        # A pastime has a milestone of its own, so a quick life saves the call that checks it.
        skipped = (*STRUCTURAL, *(PASTIMES if context.options.detail == "quick" else ()))
        return [fact for fact in facts if fact.id in in_milestones and fact.kind not in skipped]
    already_warned = {fault.record for fault in state.unmended}
    return [fact for fact in facts if fact.id not in already_warned]


def _judge_next_facts(state: JudgeInput, context: StepContext) -> Update:
    small = context.window.is_small
    count = 1 if small else context.window.items_a_call(_TOKENS_PER_VERDICT)
    if not (facts := _unjudged(state, context)[:count]):
        return {}
    milestones = [m for m in state.milestones if not small or facts[0].id in m.fact_ids]
    verdicts, impossible = _ask(facts, milestones, state, context)
    found, blamed = list(state.found), list(state.blamed)
    for fact, reply in zip(facts, verdicts, strict=True):
        # An event cannot be missing before there are milestones.
        is_too_early = reply.verdict == "lacks" and fact.kind == "event" and not milestones
        if reply.verdict != "holds" and not is_too_early:
            message = f'"{fact.text}": {reply.reason}'
            found.append(_warning(_WARNING_CODES[reply.verdict], fact.id, message))
            blamed.append(reply.milestone or (milestones[0].id if milestones else NOTHING))
    found += [_warning("implausible", "plan", reason) for reason in impossible]
    return {"judged": [*state.judged, *(f.id for f in facts)], "found": found, "blamed": blamed}


def _ask(
    facts: Sequence[Fact], milestones: Sequence[Milestone], state: JudgeInput, context: StepContext
) -> tuple[list[VerdictReply], list[str]]:
    """A verdict on each fact and, in a large model's first call, what is impossible in the plan."""
    small = context.window.is_small
    claims = {f"claim_{number}": fact for number, fact in enumerate(facts, 1)}
    ids = [milestone.id for milestone in milestones if not small]
    blame = {"milestone": one_of([NOTHING, *ids])} if ids else {}
    schemas = dict.fromkeys(claims, schema_of(VerdictReply, blame))
    if checks_plausibility := not (small or state.judged or state.threads):
        schemas["impossible"] = several(sentences(1), 0, 3)
    prompt = _prompt(claims, milestones, checks_plausibility, state, context)
    kinds = VerdictReply | list[str]
    reply: dict[str, Any] = context.model.ask_each(prompt, kinds, schemas, creative=False)
    return [reply[key] for key in claims], reply.get("impossible", [])


def _prompt(
    claims: Mapping[str, Fact],
    milestones: Sequence[Milestone],
    checks_plausibility: bool,
    state: JudgeInput,
    context: StepContext,
) -> Prompt:
    """A small model is shown only the part of the plan that its one fact is about."""
    small, kind = context.window.is_small, next(iter(claims.values())).kind
    shows_people = not small or (not milestones and kind in (*OF_PEOPLE, "other", "event"))
    shows_spans = not small or (not milestones and kind not in OF_PEOPLE)
    people = (p for p in state.people if not small or p.fact_ids or p.role in CLOSE_FAMILY)
    spans = (s for s in state.spans if not small or s.fact_ids or s.kind != "school")
    return context.render(
        "judge_claims",
        draft=state.draft(),
        description=state.reading.description if state.reading.is_whole else "",
        people=KeepFirst(people if shows_people else ()),
        spans=KeepFirst(span for span in spans if shows_spans and not span.person_id),
        milestones=KeepFirst(milestones),
        claims=claims,
        in_full=not small,
        weighs_all=checks_plausibility,
    )


def _warning(code: str, record: str, message: str) -> Finding:
    return Finding(severity="warning", code=code, record=record, message=message)


def _blanked_for_rewrite(milestone: Milestone, state: JudgeInput) -> Milestone:
    """A summary in the brief's own words stays. So does a milestone shared with another life."""
    if milestone.same_as:
        return milestone
    wordings = state.wordings(milestone.fact_ids)
    keeps_summary = milestone.type == AUTHORS_EVENT and milestone.summary in wordings
    return blanked(milestone, *(f for f in STORY if not (keeps_summary and f == "summary")))


def _next_round(state: JudgeInput, judged: Sequence[str]) -> Update:
    reset = {"judged": judged, "found": [], "blamed": []}
    return {"faults": state.found, "rounds": state.rounds + 1, **reset}


def _end_judging(state: JudgeInput) -> Update:
    """The faults that remain become the life's warnings."""
    emptied: Update = {name: [] for name in ("judged", "found", "blamed", "faults")}
    return emptied | {"rounds": 0, "unmended": [*state.unmended, *state.found]}
