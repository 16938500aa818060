"""Have the model write what happened at each milestone, in date order, knowing the earlier ones.

`choose_milestones.py` decides which milestones there are.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from random import Random

from pydantic import Field

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.company import closest, home_of, is_near
from memoryforge_graph.life.lookup.moment import Moment, moment_of
from memoryforge_graph.life.lookup.skeleton import own_spans, stretch_on
from memoryforge_graph.life.records import Finding, Milestone, Person, Record, Span, Stretch
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, number, one_of, sentences, several
from memoryforge_graph.nodes.reply_checks import differs_from, is_chaste, knows_only
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.planning.edits.revision import WRITTEN
from memoryforge_graph.planning.milestones import TURNING_POINT
from memoryforge_graph.prompts.loader import Prompt

# The field of `Milestone` that each text of the reply fills.
_MILESTONE_FIELDS = {
    "place": "place",
    "what_happened": "summary",
    "wanted": "motivation",
    "left_behind": "outcome",
    "title": "name",
}
# The kind of span that each type of milestone starts or ends.
_SPAN_KINDS = {
    **dict.fromkeys(("first job", "career change"), "job"),
    **dict.fromkeys(("arrest", "release"), "custody"),
    **dict.fromkeys(("onset", "recovery"), "condition"),
}
_TOKENS_PER_MILESTONE = 240
_EARLIER_SHOWN_IF_SMALL = 2


class WriteMilestonesInput(Draft):
    """A draft whose milestones are dated, and the faults that the judge found in them."""

    faults: tuple[Finding, ...] = ()


class MilestoneContext(Record):
    """A dated milestone, and how things stood on its day and the day `before`.

    `away` has the home of each person present who lives elsewhere.
    """

    milestone: Milestone
    moment: Moment
    before: Stretch
    span: Span | None
    facts: tuple[str, ...]
    away: dict[str, str]


class MilestoneReply(Reply):
    """One milestone's story. Only what the milestone still lacks is asked for."""

    because: tuple[str, ...] | None = None
    threads: tuple[str, ...] | None = None
    people: tuple[str, ...] = Field((), alias="with")
    place: str = ""
    what_happened: str = ""
    wanted: str = ""
    left_behind: str = ""
    title: str = ""
    importance: int | None = None


def write_milestones(state: WriteMilestonesInput, context: StepContext) -> Update:
    """Write the next milestones. Any part that the user has written is kept."""
    small, draft = context.window.is_small, state.draft()
    batch = _unwritten(draft)[: 1 if small else context.window.items_a_call(_TOKENS_PER_MILESTONE)]
    wanted = {"day" if small else m.id: _context_of(m, draft) for m in batch}
    written = [m for m in draft.milestones if m.summary and m not in batch]
    earlier = _earlier_to_show(written, batch, small)
    checks = [is_chaste, _tells_a_new_story(written)]
    replies = context.model.ask_each(
        _prompt(wanted, earlier, state, context),
        MilestoneReply,
        {key: _schema(one.milestone, draft, small) for key, one in wanted.items()},
        {key: [knows_only(one.moment), *checks] for key, one in wanted.items()},
    )
    # A small model is not asked for causes. The thread's previous milestone is taken as the cause.
    causes = [milestone.id for milestone in earlier[-1:] if small]
    return {
        "milestones": [
            _with_story(one.milestone, replies[key], draft, causes) for key, one in wanted.items()
        ]
    }


def all_milestones_written(draft: Draft, _: StepContext) -> bool:
    """Whether every milestone has its story."""
    return not _unwritten(draft)


def _unwritten(draft: Draft) -> list[Milestone]:
    return [m for m in draft.milestones if not all(getattr(m, field) for field in WRITTEN)]


def _earlier_to_show(
    written: Sequence[Milestone], batch: Sequence[Milestone], small: bool
) -> list[Milestone]:
    """All the earlier milestones or, in a small window, the last few of the same thread."""
    earlier = [m for m in written if m.date <= batch[-1].date]
    if not small:
        return earlier
    same_thread = [m for m in earlier if set(m.thread_ids) & set(batch[0].thread_ids)]
    return same_thread[-_EARLIER_SHOWN_IF_SMALL:]


def _prompt(
    wanted: Mapping[str, MilestoneContext],
    earlier: Sequence[Milestone],
    state: WriteMilestonesInput,
    context: StepContext,
) -> Prompt:
    draft, batch = state.draft(), [one.milestone for one in wanted.values()]
    return context.render(
        "write_milestone" if context.window.is_small else "write_milestones",
        draft=draft,
        occasions=wanted,
        earlier=KeepLast(earlier),
        later=KeepFirst(m for m in draft.milestones if m.date > batch[-1].date),
        facts=KeepFirst(f.statement for f in draft.facts if not f.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        faults=KeepFirst(fault.message for fault in state.faults),
        tone=context.options.tone,
        chance=Random(f"{context.rng.random()} {batch[0].id}").random(),
    )


def _tells_a_new_story(written: Sequence[Milestone]) -> Check:
    check = differs_from(milestone.summary for milestone in written)
    return lambda reply: check(reply.what_happened)


def _context_of(milestone: Milestone, draft: Draft) -> MilestoneContext:
    day = milestone.date
    spans = own_spans(draft.spans, _SPAN_KINDS.get(milestone.type, ""))
    ends_span = milestone.type in ("release", "recovery")
    present = [person for person in draft.people if person.id in milestone.people]
    return MilestoneContext(
        milestone=milestone,
        moment=moment_of(draft, day, day, milestone.people),
        before=stretch_on(draft.world.skeleton, day - DAY),
        span=next((s for s in spans if day == (s.end if ends_span else s.start)), None),
        facts=draft.statements(milestone.fact_ids),
        away={p.given_name: home_of(p, draft, day) for p in present if not is_near(p, draft, day)},
    )


def _could_be_there(milestone: Milestone, draft: Draft) -> dict[str, Person]:
    return {person.name: person for person in closest(draft, milestone.date)}


def _schema(milestone: Milestone, draft: Draft, small: bool) -> Schema:
    """The texts that the milestone lacks. A large model also picks causes, threads and people."""
    lengths = {"what_happened": sentences(2 if small else 4), "left_behind": sentences(1)}
    missing = (key for key, field in _MILESTONE_FIELDS.items() if not getattr(milestone, field))
    fields = {key: lengths.get(key, TEXT) for key in missing}
    if small:
        return schema_of(MilestoneReply, fields)
    in_order = sorted(draft.milestones, key=lambda other: other.date)
    choices = {
        "because": [m.id for m in takewhile(lambda m: m != milestone, in_order)],
        "threads": [] if milestone.thread_ids else [thread.id for thread in draft.threads],
        "with": [] if milestone.summary else list(_could_be_there(milestone, draft)),
    }
    fields |= {key: several(one_of(options), 0, 3) for key, options in choices.items() if options}
    if milestone.type == TURNING_POINT:
        fields["importance"] = number(1, 10)
        if "with" in fields and not milestone.name:
            fields["with"]["minItems"] = 1  # It was added to be played as a scene.
    return schema_of(MilestoneReply, fields)


def _with_story(
    milestone: Milestone, reply: MilestoneReply, draft: Draft, default_causes: Sequence[str]
) -> Milestone:
    by_name = _could_be_there(milestone, draft)
    people = [*milestone.people, *(by_name[name].id for name in reply.people)]
    causes = default_causes if reply.because is None else reply.because
    texts = {
        field: text for key, field in _MILESTONE_FIELDS.items() if (text := getattr(reply, key))
    }
    return milestone.model_copy(
        update={
            **texts,
            "people": tuple(dict.fromkeys(people)),
            "causes": tuple(dict.fromkeys(causes)),
            "thread_ids": reply.threads or milestone.thread_ids,
            "importance": reply.importance or milestone.importance,
        }
    )
