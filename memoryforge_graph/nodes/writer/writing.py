"""Write memories: several in a call in a large window, and one in a small one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memoryforge_graph.life.records import Memory, Record
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import TEXT, Schema, record, sentences, several, words
from memoryforge_graph.nodes.reply_checks import as_memory
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.nodes.writer import earlier_templates
from memoryforge_graph.nodes.writer.assignment import Assignment, Established, Overview
from memoryforge_graph.nodes.writer.notes import notes_for
from memoryforge_graph.planning.milestones import TURNING_POINT
from memoryforge_graph.text.words import names

# The id of a slot on a day that is being lived, of which there can be no hindsight.
TODAY = "today"
_WEIGHTY, _NOTABLE, _UNFORGETTABLE = 8, 6, 10
_FEWEST_SENTENCES = 3
_TOKENS_A_WORD, _TOKENS_BESIDE_THE_TEXT = 1.3, 90


class WritingTask(Record):
    """What one call writes. Only a large window has an `overview`."""

    assignments: tuple[Assignment, ...]
    overview: Overview | None = None


class Told(NamedTuple):
    """A memory, the lasting facts that it establishes, and all that the model replied."""

    memory: Memory
    details: tuple[str, ...]
    reply: dict[str, Any]


def tasks_for(
    assignments: Iterable[Assignment], overview: Overview, context: StepContext
) -> Iterator[WritingTask]:
    """The assignments in date order, in as many calls as the window needs."""
    ordered = sorted(assignments, key=lambda one: (one.slot.start, one.slot.kind != "period"))
    if context.window.is_small:
        yield from (WritingTask(assignments=(one,)) for one in ordered)
        return
    batch, room = list[Assignment](), float(context.window.reply_tokens)
    for one in ordered:
        tokens = sum(length_of(one)) / 2 * _TOKENS_A_WORD + _TOKENS_BESIDE_THE_TEXT
        if batch and tokens > room:
            yield WritingTask(assignments=tuple(batch), overview=overview)
            batch, room = [], context.window.reply_tokens
        batch.append(one)
        room -= tokens
    if batch:
        yield WritingTask(assignments=tuple(batch), overview=overview)


def length_of(assignment: Assignment) -> tuple[int, int]:
    """The fewest and the most words for a large window."""
    slot, milestone = assignment.slot, assignment.milestone
    if slot.kind == "period":
        return 90, 160
    if slot.importance >= _WEIGHTY or (milestone and milestone.type == TURNING_POINT):
        return 150, 300
    return (90, 160) if slot.importance >= _NOTABLE and slot.kind != "habit" else (40, 90)


def write_memories(task: WritingTask, context: StepContext) -> Update:
    """The task's memories, their details, and the summary of each period among them.

    A small model gets a summary wrong, so there the memory serves as one.
    """
    told = write(task.assignments, context, task.overview)
    periods = [
        one.years.period.model_copy(update={"summary": said.reply.get("summary", said.memory.text)})
        for one, said in zip(task.assignments, told, strict=True)
        if one.years
    ]
    return update_of(told) | {"periods": periods}


def update_of(told: Sequence[Told]) -> Update:
    """The state's update for what has been written."""
    return {
        "memories": [one.memory for one in told],
        "established": [Established(id=one.memory.id, texts=one.details) for one in told],
    }


def write(
    assignments: Sequence[Assignment],
    context: StepContext,
    overview: Overview | None = None,
    also: Mapping[str, Schema] | None = None,
    checks: Sequence[Check] = (),
) -> list[Told]:
    """A memory for each assignment. `also` are more fields to ask for, and `checks` more checks."""
    also, replies = also or {}, dict[str, dict[str, Any]]()
    for one in assignments:
        sound = [*as_memory(one.moment), *checks]
        if not also and earlier_templates.has_one_for(one, context):
            replies[one.slot.id] = earlier_templates.ask(one, sound, context)
        elif context.window.is_small:
            replies[one.slot.id] = _ask_for_one(one, also, sound, context)
    if left := [one for one in assignments if one.slot.id not in replies]:
        replies |= _ask_for_several(left, overview, also, checks, context)
    return [_told(one, replies[one.slot.id], overview) for one in assignments]


def _ask_for_one(
    assignment: Assignment,
    also: Mapping[str, Schema],
    checks: Sequence[Check],
    context: StepContext,
) -> dict[str, Any]:
    slot = assignment.slot
    most = 5 if slot.kind in ("habit", "period") else 8 if slot.importance >= _NOTABLE else 6
    more = dict(also)
    if slot.importance >= _UNFORGETTABLE:
        more["hindsight"] = sentences(1)
    prompt = context.render(
        "write_memory", **dict(assignment), notes=notes_for(assignment), more=more
    )
    if not more:
        return {"memory": context.model.write(prompt, checks, most=most, least=_FEWEST_SENTENCES)}
    return context.model.ask_json(
        prompt, {"memory": sentences(most, _FEWEST_SENTENCES)} | more, {"memory": checks}
    )


def _ask_for_several(
    assignments: Sequence[Assignment],
    overview: Overview | None,
    also: Mapping[str, Schema],
    checks: Sequence[Check],
    context: StepContext,
) -> dict[str, Any]:
    draft = overview.draft if overview else None
    prompt = context.render(
        "write_memories",
        assignments=assignments,
        lengths=[length_of(one) for one in assignments],
        also=also,
        draft=draft,
        facts=KeepFirst(f.statement for f in draft.facts if not f.withheld) if draft else (),
        people=KeepFirst(draft.people if draft else ()),
        spans=KeepFirst(s for s in draft.spans if not s.person_id) if draft else (),
        # In a long life, what is furthest in time goes first.
        timeline=KeepFirst(
            sorted(
                overview.timeline if overview else (),
                key=lambda line: abs(line.start - assignments[0].slot.start),
            )
        ),
        details=KeepFirst(overview.details if overview else ()),
        tone=context.options.tone,
    )
    return context.model.ask_json(
        prompt,
        {one.slot.id: record({**_fields(one), **also}) for one in assignments},
        {
            one.slot.id: [_of_the_text(check) for check in (*as_memory(one.moment), *checks)]
            for one in assignments
        },
    )


def _fields(assignment: Assignment) -> dict[str, Schema]:
    slot, moment = assignment.slot, assignment.moment
    fields = {"memory": words(*length_of(assignment))}
    if not (moment.current or slot.id == TODAY):
        fields["hindsight"] = several(TEXT, 0, 1)
    if slot.kind == "period":
        fields["summary"] = sentences(1)
    return fields | {
        "details": several(TEXT, 0, 7 if assignment.faults else 3),
        "asked_by": several(TEXT, 2, 5),
    }


def _of_the_text(check: Check) -> Check:
    return lambda said: check(said["memory"])


def _told(assignment: Assignment, reply: dict[str, Any], overview: Overview | None) -> Told:
    slot, milestone, text = assignment.slot, assignment.milestone, reply["memory"]
    fields = slot.model_dump(include=set(Memory.model_fields))
    if slot.kind == "period":
        known = [(p.id, p.name, p.called) for p in assignment.moment.people]
        if overview:
            around = (
                p for p in overview.draft.people if (p.death_date or slot.start) >= slot.start
            )
            known = [(p.id, p.given_name, p.called) for p in around if p.met <= slot.end]
        fields["people"] = [id for id, *words in known if any(names(text, w or "") for w in words)]
    memory = Memory.model_validate(
        fields
        | {
            "text": text,
            "turns": assignment.played,
            "causes": milestone.causes if milestone else (),
            "hindsight": "".join(reply.get("hindsight", ())) or None,
            "topics": list(dict.fromkeys([*slot.topics, *reply.get("asked_by", ())])),
        }
    )
    return Told(memory, tuple(dict.fromkeys([*slot.details, *reply.get("details", ())])), reply)
