"""Hold the plan against the brief, claim by claim, and send it back with the reasons."""

from collections.abc import Sequence

from langgraph.types import Overwrite

from memoryforge_graph.life.records import PASTIMES, Fact, Finding
from memoryforge_graph.models.schemas import one_of, record, sentences, several
from memoryforge_graph.nodes.context.plan_input import NOTHING, PlanInput
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.records import canon_of
from memoryforge_graph.planning.canon.statements import OF_PEOPLE, STRUCTURAL
from memoryforge_graph.planning.edits.revision import STORY, blanked
from memoryforge_graph.planning.milestones import origin_of
from memoryforge_graph.planning.staging import AUTHORS_EVENT
from memoryforge_graph.text.english.relations import CLOSE_FAMILY

_CODES = {"lacks": "brief-lacking", "contradicts": "brief-contradicted"}
_VERDICT = {"reason": sentences(1), "verdict": one_of(["holds", *_CODES])}
_OF_THE_PLAN = (*STRUCTURAL, "other")


class JudgeInput(PlanInput):
    """`judged` are the ids of the facts weighed so far, and `found` their faults.

    `rounds` counts the revisions, and `unmended` is what the judge still found after the last.
    """

    judged: tuple[str, ...] = ()
    found: tuple[Finding, ...] = ()
    blamed: tuple[str, ...] = ()
    unmended: tuple[Finding, ...] = ()
    rounds: int = 0


def _waiting(state: JudgeInput, context: StepContext) -> list[Fact]:
    """Code holds a record's dates and names, but not what its event implies or its secret tells."""
    records = {fact.id for fact in canon_of(state.brief)[1]}
    facts = [f for f in state.facts if not (f.withheld or f.id in state.judged)]
    if not state.threads:
        return [f for f in facts if f.kind in (("event",) if f.id in records else _OF_THE_PLAN)]
    facts = [fact for fact in facts if fact.id not in records or fact.kind == "secret"]
    settled = {fault.record for fault in state.unmended}
    told = {id for milestone in state.milestones for id in milestone.fact_ids}
    if context.window.is_small:
        # A pastime has a milestone of its own. A quick life spends no call on reading that back.
        spared = (*STRUCTURAL, *(PASTIMES if context.options.detail == "quick" else ()))
        return [fact for fact in facts if fact.id in told and fact.kind not in spared]
    return [fact for fact in facts if fact.id not in settled]


def judge_plan(state: JudgeInput, context: StepContext) -> Update:
    """Weigh the next statements against the people and the path."""
    return _weighed(state, context)


def judge_story(state: JudgeInput, context: StepContext) -> Update:
    """Weigh the next statements against the milestones too."""
    return _weighed(state, context)


def _weighed(state: JudgeInput, context: StepContext) -> Update:
    small = context.window.is_small
    facts = _waiting(state, context)[: 1 if small else context.window.items_a_call(60)]
    if not facts:
        return {}
    claims = {f"claim_{number}": fact for number, fact in enumerate(facts, 1)}
    kind, told = (
        facts[0].kind,
        [m for m in state.milestones if not small or facts[0].id in m.fact_ids],
    )
    blame = {"milestone": one_of([NOTHING, *(m.id for m in told)])} if told and not small else {}
    weighs_all = not (small or state.judged or state.threads)
    # A small model is shown only the part of the plan that the statement is about.
    shows_people = not small or (not told and kind in (*OF_PEOPLE, "other", "event"))
    shows_path = not small or (not told and kind not in OF_PEOPLE)
    people = (p for p in state.people if not small or p.fact_ids or p.role in CLOSE_FAMILY)
    spans = (s for s in state.spans if not small or s.fact_ids or s.kind != "school")
    reply = context.model.ask_json(
        context.render(
            "judge_claims",
            draft=state.draft(),
            description=state.reading.description if state.reading.is_whole else "",
            people=KeepFirst(people if shows_people else ()),
            spans=KeepFirst(span for span in spans if shows_path and not span.person_id),
            milestones=KeepFirst(told),
            claims=claims,
            in_full=not small,
            weighs_all=weighs_all,
        ),
        dict.fromkeys(claims, record(_VERDICT | blame))
        | ({"impossible": several(sentences(1), 0, 3)} if weighs_all else {}),
        creative=False,
    )
    faulty = {
        key: fact
        for key, fact in claims.items()
        # An event cannot be lacking before there are milestones.
        if reply[key]["verdict"]
        not in ("holds", "lacks" if fact.kind == "event" and not told else "")
    }
    found = [
        _warning(_CODES[reply[key]["verdict"]], fact.id, f'"{fact.text}": {reply[key]["reason"]}')
        for key, fact in faulty.items()
    ]
    found += [_warning("implausible", "plan", why) for why in reply.get("impossible", ())]
    usual = told[0].id if told else NOTHING
    blamed = [reply[key].get("milestone", usual) for key in faulty]
    return {
        "judged": [*state.judged, *(fact.id for fact in facts)],
        "found": [*state.found, *found],
        "blamed": [*state.blamed, *blamed],
    }


def _warning(code: str, record: str, message: str) -> Finding:
    return Finding(severity="warning", code=code, record=record, message=message)


def verdict(state: JudgeInput, context: StepContext) -> str:
    """Whether there is "more" to weigh, or the plan is to "revise" or to "accept"."""
    if _waiting(state, context):
        return "more"
    most_rounds = 1 if context.window.is_small or state.threads else 2
    return "revise" if state.found and state.rounds < most_rounds else "accept"


def revise_plan(state: JudgeInput, _: StepContext) -> Update:
    """Read the brief's people and places again, and plan from there, knowing the faults."""
    exact, _facts = canon_of(state.brief)
    canon = exact.but(events=state.canon.events, secrets=state.canon.secrets)
    return _next_round(state, judged=()) | {
        "canon": canon,
        "read_to": {"statements": len(state.brief.text)},
        "people": Overwrite([]),
    }


def revise_story(state: JudgeInput, context: StepContext) -> Update:
    """Have the milestones at fault written again, and add one for what the life lacks."""
    milestones = {milestone.id: milestone for milestone in state.milestones}
    facts = {fact.id: fact for fact in state.facts}
    for fault, id in zip(state.found, state.blamed, strict=True):
        if id == NOTHING:
            id = f"milestone-{len(milestones) + 1}"
            milestones[id] = origin_of(facts[fault.record], state, context.rng).model_copy(
                update={"id": id}
            )
        old = milestones[id]
        is_the_authors = old.type == AUTHORS_EVENT and old.summary in state.wordings(old.fact_ids)
        rewritten = [field for field in STORY if field != "summary" or not is_the_authors]
        milestones[id] = old if old.same_as else blanked(old, *rewritten)
    doubted = {fault.record for fault in state.found}
    sound = [id for id in state.judged if id not in doubted and context.window.is_small]
    return _next_round(state, judged=sound) | {"milestones": list(milestones.values())}


def _next_round(state: JudgeInput, judged: Sequence[str]) -> Update:
    again = {"faults": state.found, "rounds": state.rounds + 1}
    return again | {"judged": judged, "found": [], "blamed": []}


def accept_plan(state: JudgeInput, _: StepContext) -> Update:
    """Go on with these people and spans, and show the people."""
    return _accepted(state) | {"announce": {"people": state.people}}


def accept_story(state: JudgeInput, _: StepContext) -> Update:
    """Go on with these milestones."""
    return _accepted(state)


def _accepted(state: JudgeInput) -> Update:
    """What the judge still finds becomes the life's warnings."""
    emptied: Update = {name: [] for name in ("judged", "found", "blamed", "faults")}
    return emptied | {"rounds": 0, "unmended": [*state.unmended, *state.found]}
