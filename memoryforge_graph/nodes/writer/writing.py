"""Write memories: several per call in a large window, and one per call in a small one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memoryforge_graph.life.records import Memory, Record
from memoryforge_graph.models.replies import Check, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, one_of, sentences, several, words
from memoryforge_graph.nodes.reply_checks import memory_checks
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.nodes.writer import legacy_templates
from memoryforge_graph.nodes.writer.assignment import Assignment, MemoryDetails, Overview
from memoryforge_graph.nodes.writer.memory_reply import MemoryReply, SecretMark
from memoryforge_graph.nodes.writer.notes import notes_for
from memoryforge_graph.planning.milestones import TURNING_POINT
from memoryforge_graph.prompts.loader import Prompt
from memoryforge_graph.text.words import names

# The id of a slot on a day that is being lived. Its memory has no hindsight.
TODAY = "today"
_MEDIUM_IMPORTANCE, _HIGH_IMPORTANCE, _TOP_IMPORTANCE = 6, 8, 10
_MIN_SENTENCES, _MOST_MARKS = 3, 4
_TOKENS_PER_WORD, _TOKENS_FOR_OTHER_FIELDS = 1.3, 90


class WritingTask(Record):
    """The memories that one call writes. Only a large window has an `overview`."""

    assignments: tuple[Assignment, ...]
    overview: Overview | None = None


class WrittenMemory(NamedTuple):
    """A memory, the lasting facts that it establishes, and the model's whole reply."""

    memory: Memory
    details: tuple[str, ...]
    reply: MemoryReply


def tasks_for(
    assignments: Iterable[Assignment], overview: Overview, context: StepContext
) -> Iterator[WritingTask]:
    """The assignments in date order, in batches that each fit one call."""
    ordered = sorted(assignments, key=lambda one: (one.slot.start, one.slot.kind != "period"))
    if context.window.is_small:
        yield from (WritingTask(assignments=(one,)) for one in ordered)
        return
    batch, room = list[Assignment](), float(context.window.reply_tokens)
    for one in ordered:
        tokens = sum(_word_range(one)) / 2 * _TOKENS_PER_WORD + _TOKENS_FOR_OTHER_FIELDS
        if batch and tokens > room:
            yield WritingTask(assignments=tuple(batch), overview=overview)
            batch, room = [], context.window.reply_tokens
        batch.append(one)
        room -= tokens
    if batch:
        yield WritingTask(assignments=tuple(batch), overview=overview)


def write_memories(task: WritingTask, context: StepContext) -> Update:
    """Write the task's memories and their details, and summarize each period among them.

    A small model gets a summary wrong, so there the period's memory serves as its summary.
    """
    written = write(task.assignments, context, task.overview)
    periods = [
        assignment.years.period.model_copy(update={"summary": one.reply.summary or one.memory.text})
        for assignment, one in zip(task.assignments, written, strict=True)
        if assignment.years
    ]
    return state_update(written) | {"periods": periods}


def state_update(written: Sequence[WrittenMemory]) -> Update:
    """The update that adds these memories and their details to the state."""
    return {
        "memories": [one.memory for one in written],
        "established": [MemoryDetails(id=one.memory.id, texts=one.details) for one in written],
    }


def write(
    assignments: Sequence[Assignment],
    context: StepContext,
    overview: Overview | None = None,
    extra_fields: Mapping[str, Schema] | None = None,
    extra_checks: Sequence[Check] = (),
) -> list[WrittenMemory]:
    """A memory for each assignment. `extra_fields` are more fields of `MemoryReply` to ask for."""
    extra_fields, replies = extra_fields or {}, dict[str, MemoryReply]()
    checks = {one.slot.id: [*memory_checks(one.moment), *extra_checks] for one in assignments}
    for one in assignments:
        id = one.slot.id
        if not extra_fields and legacy_templates.has_template_for(one, context):
            replies[id] = legacy_templates.ask(one, checks[id], context)
        elif context.window.is_small:
            replies[id] = _ask_for_one(one, extra_fields, checks[id], context)
    if rest := [one for one in assignments if one.slot.id not in replies]:
        if overview and (ids := [secret.id for secret in overview.draft.secrets]):
            mark = schema_of(SecretMark, {"secret_id": one_of(ids)})
            extra_fields = {**extra_fields, "gives_away": several(mark, 0, _MOST_MARKS)}
        replies |= context.model.ask_each(
            _prompt_for_several(rest, overview, extra_fields, context),
            MemoryReply,
            {one.slot.id: _schema_if_large(one, extra_fields) for one in rest},
            {id: [_on_memory_text(check) for check in own] for id, own in checks.items()},
        )
    return [_written_memory(one, replies[one.slot.id], overview) for one in assignments]


def _ask_for_one(
    assignment: Assignment,
    extra_fields: Mapping[str, Schema],
    checks: Sequence[Check],
    context: StepContext,
) -> MemoryReply:
    slot, more = assignment.slot, dict(extra_fields)
    most = (
        5 if slot.kind in ("habit", "period") else 8 if slot.importance >= _MEDIUM_IMPORTANCE else 6
    )
    if slot.importance >= _TOP_IMPORTANCE:
        more["hindsight"] = sentences(1)
    notes = notes_for(assignment)
    prompt = context.render("write_memory", **dict(assignment), notes=notes, more=more)
    if not more:
        text = context.model.write(prompt, checks, most=most, least=_MIN_SENTENCES)
        return MemoryReply(memory=text)
    # The fields are asked for in the prompt's order, which has hindsight last.
    schemas = {"memory": sentences(most, _MIN_SENTENCES)} | more
    return MemoryReply.model_validate(
        context.model.ask_each(prompt, str | int, schemas, {"memory": checks})
    )


def _prompt_for_several(
    assignments: Sequence[Assignment],
    overview: Overview | None,
    extra_fields: Mapping[str, Schema],
    context: StepContext,
) -> Prompt:
    draft, start = overview.draft if overview else None, assignments[0].slot.start
    # If the prompt is too long, the entries furthest in time are cut first.
    timeline = sorted(overview.timeline if overview else (), key=lambda e: abs(e.start - start))
    return context.render(
        "write_memories",
        assignments=assignments,
        lengths=[_word_range(one) for one in assignments],
        also=extra_fields,
        draft=draft,
        facts=KeepFirst(f.statement for f in draft.facts if not f.withheld) if draft else (),
        people=KeepFirst(draft.people if draft else ()),
        spans=KeepFirst(s for s in draft.spans if not s.person_id) if draft else (),
        timeline=KeepFirst(timeline),
        details=KeepFirst(overview.details if overview else ()),
        tone=context.options.tone,
    )


def _word_range(assignment: Assignment) -> tuple[int, int]:
    """The fewest and the most words of a memory, in a large window."""
    slot, milestone = assignment.slot, assignment.milestone
    if slot.kind == "period":
        return 90, 160
    if slot.importance >= _HIGH_IMPORTANCE or (milestone and milestone.type == TURNING_POINT):
        return 150, 300
    return (90, 160) if slot.importance >= _MEDIUM_IMPORTANCE and slot.kind != "habit" else (40, 90)


def _schema_if_large(assignment: Assignment, extra_fields: Mapping[str, Schema]) -> Schema:
    schemas = {
        "memory": words(*_word_range(assignment)),
        "details": several(TEXT, 0, 7 if assignment.faults else 3),
        "asked_by": several(TEXT, 2, 5),
        **extra_fields,
    }
    if not (assignment.moment.current or assignment.slot.id == TODAY):
        schemas["hindsight"] = several(TEXT, 0, 1)
    if assignment.slot.kind == "period":
        schemas["summary"] = sentences(1)
    return schema_of(MemoryReply, schemas)


def _on_memory_text(check: Check) -> Check:
    return lambda reply: check(reply.memory)


def _written_memory(
    assignment: Assignment, reply: MemoryReply, overview: Overview | None
) -> WrittenMemory:
    slot, milestone = assignment.slot, assignment.milestone
    fields = slot.model_dump(include=set(Memory.model_fields)) | {
        "text": reply.memory,
        "turns": assignment.played,
        "causes": milestone.causes if milestone else (),
        "hindsight": "".join(reply.hindsight) or None,
        "gives_away": [mark.model_dump() for mark in reply.gives_away],
        "topics": list(dict.fromkeys([*slot.topics, *reply.asked_by])),
    }
    if slot.kind == "period":
        fields["people"] = _people_named_in(reply.memory, assignment, overview)
    details = tuple(dict.fromkeys([*slot.details, *reply.details]))
    return WrittenMemory(Memory.model_validate(fields), details, reply)


def _people_named_in(text: str, assignment: Assignment, overview: Overview | None) -> list[str]:
    """The ids of the people whom a period's memory names, of those who were known and alive."""
    slot = assignment.slot
    known = {p.id: (p.name, p.called) for p in assignment.moment.people}
    if overview:
        alive = (p for p in overview.draft.people if (p.death_date or slot.start) >= slot.start)
        known = {p.id: (p.given_name, p.called) for p in alive if p.met <= slot.end}
    return [id for id, own in known.items() if any(names(text, name or "") for name in own)]
