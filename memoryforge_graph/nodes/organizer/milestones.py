"""Date the milestones, then have the model write them in order, each knowing the earlier ones."""

from collections.abc import Sequence
from itertools import takewhile
from random import Random
from typing import Any

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import closest, home_of, is_near
from memoryforge_graph.life.lookup.moment import Moment, moment_of
from memoryforge_graph.life.lookup.occasions import OCCASIONS
from memoryforge_graph.life.lookup.skeleton import own_spans, stretch_on
from memoryforge_graph.life.records import Finding, Milestone, Person, Record, Span, Stretch
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import (
    TEXT,
    Schema,
    number,
    one_of,
    record,
    sentences,
    several,
)
from memoryforge_graph.nodes.context.plan_input import PlanInput
from memoryforge_graph.nodes.reply_checks import differs_from, is_chaste, knows_only
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.planning import milestones as dating
from memoryforge_graph.planning.edits.revision import WRITTEN
from memoryforge_graph.planning.milestones import TURNING_POINT, Turn
from memoryforge_graph.planning.staging import can_be_staged, episode_window

# The prompt's keys, and the fields that they fill.
_FIELDS = {
    "place": "place",
    "what_happened": "summary",
    "wanted": "motivation",
    "left_behind": "outcome",
    "title": "name",
}
_SPAN_KINDS = {
    **dict.fromkeys(("first job", "career change"), "job"),
    **dict.fromkeys(("arrest", "release"), "custody"),
    **dict.fromkeys(("onset", "recovery"), "condition"),
}
_TOKENS_A_MILESTONE = 240
_EARLIER_SHOWN_IF_SMALL = 2


class PlacingInput(PlanInput):
    """A plan with its threads, and the days on which they turn."""

    thread_turns: tuple[Turn, ...] = ()


class WritingInput(Draft):
    """A draft whose milestones are dated, and what the judge found in them."""

    faults: tuple[Finding, ...] = ()


class Occasion(Record):
    """A dated milestone, and how things stood on its day and the day before."""

    milestone: Milestone
    moment: Moment
    before: Stretch
    span: Span | None
    facts: tuple[str, ...]
    away: dict[str, str]


def place_milestones(state: PlacingInput, context: StepContext) -> Update:
    """The author's events, the occasions, the threads' turns, and enough late ones for scenes."""
    size, rng, small = context.size, context.rng, context.window.is_small
    milestones = list(state.shared_facts.milestones if state.shared_facts else ())
    # Without milestones, only the recent days that the scenes are played on are left.
    if context.options.without != "milestones":
        milestones += [m for event in state.canon.events for m in dating.of_event(event, state)]
        begun = (f for f in state.facts if not f.withheld and f.kind in ("hobby", "other"))
        milestones += [dating.origin_of(fact, state, rng) for fact in begun]
        spare = size.occasions if small else 2 * max(1, size.occasions)
        milestones = dating.chosen(state, milestones, state.thread_turns, spare)
    window = episode_window(state.profile.birth_date, state.as_of, context.options.episode_years)
    if small:  # A large model chooses the company itself.
        milestones = dating.with_company(state, milestones, rng)
    late = (m for m in milestones if m.date >= window and not m.same_as)
    # At a death or a birth, a large model may add nobody who can speak.
    staged = sum(
        can_be_staged(m, state.people, window) or not (small or m.type in OCCASIONS) for m in late
    )
    recent = list(dating.recent_turns(state, size.episodes - staged, window, rng))
    milestones += dating.with_company(state, recent, rng) if small else recent
    return {"milestones": dating.numbered(state, milestones)}


def _unwritten(draft: Draft) -> list[Milestone]:
    return [m for m in draft.milestones if not all(getattr(m, field) for field in WRITTEN)]


def all_milestones_written(draft: Draft, _: StepContext) -> bool:
    """Whether every milestone has its story."""
    return not _unwritten(draft)


def write_milestones(state: WritingInput, context: StepContext) -> Update:
    """Write the next milestones, around whatever their author has written."""
    small, draft = context.window.is_small, state.draft()
    waiting = _unwritten(draft)[: 1 if small else context.window.items_a_call(_TOKENS_A_MILESTONE)]
    occasions = {"day" if small else m.id: _occasion(m, draft) for m in waiting}
    written = [m for m in draft.milestones if m.summary and m not in waiting]
    earlier = [m for m in written if m.date <= waiting[-1].date]
    if small:
        earlier = [m for m in earlier if set(m.thread_ids) & set(waiting[0].thread_ids)]
        earlier = earlier[-_EARLIER_SHOWN_IF_SMALL:]
    prompt = context.render(
        "write_milestone" if small else "write_milestones",
        draft=draft,
        occasions=occasions,
        earlier=KeepLast(earlier),
        later=KeepFirst(m for m in draft.milestones if m.date > waiting[-1].date),
        facts=KeepFirst(f.statement for f in draft.facts if not f.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        faults=KeepFirst(fault.message for fault in state.faults),
        tone=context.options.tone,
        chance=Random(f"{context.rng.random()} {waiting[0].id}").random(),
    )
    told = [m.summary for m in written]
    reply = context.model.ask_json(
        prompt,
        {key: record(_fields(o.milestone, draft, small)) for key, o in occasions.items()},
        {key: [knows_only(o.moment), is_chaste, _is_new(told)] for key, o in occasions.items()},
    )
    causes = [milestone.id for milestone in earlier[-1:] if small]
    return {
        "milestones": [
            _filled(o.milestone, reply[key], draft, causes) for key, o in occasions.items()
        ]
    }


def _is_new(told: Sequence[str]) -> Check:
    differs = differs_from(told)
    return lambda said: differs(said.get("what_happened", ""))


def _occasion(milestone: Milestone, draft: Draft) -> Occasion:
    day = milestone.date
    spans = own_spans(draft.spans, _SPAN_KINDS.get(milestone.type, ""))
    ends = milestone.type in ("release", "recovery")
    present = [person for person in draft.people if person.id in milestone.people]
    return Occasion(
        milestone=milestone,
        moment=moment_of(draft, day, day, milestone.people),
        before=stretch_on(draft.world.skeleton, day - DAY),
        span=next((s for s in spans if day == (s.end if ends else s.start)), None),
        facts=draft.statements(milestone.fact_ids),
        away={p.given_name: home_of(p, draft, day) for p in present if not is_near(p, draft, day)},
    )


def _could_be_there(milestone: Milestone, draft: Draft) -> dict[str, Person]:
    return {person.name: person for person in closest(draft, milestone.date)}


def _fields(milestone: Milestone, draft: Draft, small: bool) -> dict[str, Schema]:
    texts = {"what_happened": sentences(2 if small else 4), "left_behind": sentences(1)}
    fields = {
        key: texts.get(key, TEXT) for key, own in _FIELDS.items() if not getattr(milestone, own)
    }
    if small:
        return fields
    in_order = sorted(draft.milestones, key=lambda other: other.date)
    lists = {
        "because": [m.id for m in takewhile(lambda m: m != milestone, in_order)],
        "threads": [] if milestone.thread_ids else [thread.id for thread in draft.threads],
        "with": [] if milestone.summary else list(_could_be_there(milestone, draft)),
    }
    choices = {key: several(one_of(options), 0, 3) for key, options in lists.items() if options}
    if "with" in choices and milestone.type == TURNING_POINT and not milestone.name:
        choices["with"]["minItems"] = 1  # It is there to be played as a scene.
    weighed = {"importance": number(1, 10)} if milestone.type == TURNING_POINT else {}
    return choices | fields | weighed


def _filled(
    milestone: Milestone, said: dict[str, Any], draft: Draft, causes: Sequence[str]
) -> Milestone:
    there = _could_be_there(milestone, draft)
    people = [*milestone.people, *(there[name].id for name in said.get("with", ()))]
    return Milestone.model_validate(
        dict(milestone)
        | {field: said[key] for key, field in _FIELDS.items() if key in said}
        | {
            "people": list(dict.fromkeys(people)),
            "causes": list(dict.fromkeys(said.get("because", causes))),
            "thread_ids": said.get("threads", milestone.thread_ids),
            "importance": said.get("importance", milestone.importance),
        }
    )
