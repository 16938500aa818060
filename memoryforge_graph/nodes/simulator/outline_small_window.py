"""Outline slots with a small model. Code has already chosen their dates and their people."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, Literal

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.moment import Moment, moment_of
from memoryforge_graph.life.records import Period
from memoryforge_graph.models.replies import Check, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, matching, sentences
from memoryforge_graph.nodes.reply_checks import at_most, differs_from, is_chaste, knows_only
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import SimulatorInput
from memoryforge_graph.planning.slots import FREE_TIME, Slot
from memoryforge_graph.planning.suggestions import suggest_initials
from memoryforge_graph.prompts.loader import Prompt
from memoryforge_graph.text.words import keywords

Frequency = Literal["daily", "weekly", "monthly", "yearly"]
_USED_PREMISES_SHOWN = 3
_SAME_PREMISE_THRESHOLD = 0.5
_TOPICS_WITH_A_NEW_PERSON = ("my first love", "a friend I lost")
_HABIT_SUBTOPICS = {
    "school": (
        *("a teacher's odd rule", "a game at break", "the lesson I was worst at"),
        *("the lesson I was best at", "getting into trouble at school", "school lunch"),
    ),
    "work": (
        *("the task I like best at work", "the task I hate at work", "a trick of my trade"),
        *("a regular I deal with at work", "how a working day starts", "breaks at work"),
    ),
    FREE_TIME: (
        *("my favourite food", "an animal I look after", "the music I listen to", "a chore"),
        *("a game we play", "a yearly trip", "a family feast", "what I spend money on"),
        *("a story or show I follow", "something I make or mend", "my days off", "a sport"),
    ),
}


class HabitOutline(Reply):
    """The outline of a habit."""

    activity: str
    where: str
    frequency: Frequency
    detail: Annotated[str, sentences(1)]


# The outline of an event is its premise alone.
Outline = str | HabitOutline


def outline_slots(
    slots: Sequence[Slot], period: Period, draft: SimulatorInput, context: StepContext
) -> tuple[list[Slot], str]:
    """These slots of `period` with their premises, and the person's outlook at its end."""
    by_key = keyed((slot.kind, _with_subtopic(slot, draft)) for slot in slots)
    moments = {key: moment_of(draft, s.start, s.end, s.people) for key, s in by_key.items()}
    checks = {key: [knows_only(moments[key]), is_chaste, _is_new(draft.slots)] for key in by_key}
    reply: dict[str, Any] = context.model.ask_each(
        _prompt(by_key, moments, period, draft, context),
        Outline,
        _schemas(by_key, draft) | {"outlook": TEXT},
        checks | {"outlook": [at_most(24)]},
    )
    return [with_outline(slot, reply[key]) for key, slot in by_key.items()], reply["outlook"]


def outline_schema(slot: Slot) -> Schema:
    """The schema of an `Outline`, for a slot whose dates and people are settled."""
    return schema_of(HabitOutline) if slot.kind == "habit" else sentences(2)


def with_outline(slot: Slot, outline: Outline) -> Slot:
    """The slot, filled in with the model's reply to `outline_schema`."""
    if isinstance(outline, str):
        return slot.model_copy(update={"premise": outline, "title": outline, "details": ()})
    return slot.model_copy(
        update={
            "premise": outline.activity,
            "title": outline.activity,
            "setting": outline.where,
            "frequency": outline.frequency,
            "details": (outline.detail,),
        }
    )


def without_repeated_habits(slots: Sequence[Slot]) -> list[Slot]:
    """The slots, less each habit that repeats an earlier one and that the brief does not state."""
    kept: list[Slot] = []
    for slot in slots:
        earlier = (_premise_and_place(old) for old in kept if old.kind == "habit")
        is_repeat = differs_from(earlier, _SAME_PREMISE_THRESHOLD)
        if not (slot.kind == "habit" and not slot.fact_id and is_repeat(_premise_and_place(slot))):
            kept.append(slot)
    return kept


def _with_subtopic(slot: Slot, draft: SimulatorInput) -> Slot:
    """Narrow a habit's topic. Asked for a school habit, a small model always walks to school."""
    if slot.kind != "habit" or not (subtopics := _HABIT_SUBTOPICS.get(slot.topic)):
        return slot
    position = [other.id for other in draft.slots if other.topic == slot.topic].index(slot.id)
    shuffled = Random(draft.profile.name).sample(subtopics, len(subtopics))
    return slot.model_copy(update={"topics": (shuffled[position % len(subtopics)],)})


def _prompt(
    slots: Mapping[str, Slot],
    moments: Mapping[str, Moment],
    period: Period,
    draft: SimulatorInput,
    context: StepContext,
) -> Prompt:
    topics = {(slot.topic, slot.topics, slot.fact_id) for slot in slots.values()}
    used = [
        s.premise for s in draft.slots if s.premise and (s.topic, s.topics, s.fact_id) in topics
    ]
    habits = [moments[key] for key, slot in slots.items() if slot.kind == "habit"]
    return context.render(
        "outline_period",
        period=period,
        tone=context.options.tone,
        speciality=draft.profile.speciality,
        moment=habits[0] if habits else moment_of(draft, period.start, period.end),
        used=used[-_USED_PREMISES_SHOWN:],
        wanted={key: (_topic_text(slot, draft), moments[key]) for key, slot in slots.items()},
    )


def _topic_text(slot: Slot, draft: Draft) -> str:
    """The keywords of the slot's fact, or else its narrowest topic."""
    return next(map(keywords, draft.wordings([slot.fact_id])), next(iter(slot.topics), slot.topic))


def _schemas(slots: Mapping[str, Slot], draft: Draft) -> dict[str, Schema]:
    schemas = {}
    for key, slot in slots.items():
        if slot.topic in _TOPICS_WITH_A_NEW_PERSON:
            position = _TOPICS_WITH_A_NEW_PERSON.index(slot.topic)
            schemas[f"{key}_new_name"] = _new_name_schema(draft, position)
        schemas[key] = outline_schema(slot)
    return schemas


def _new_name_schema(draft: Draft, position: int) -> Schema:
    """A name with an unused initial. Otherwise a small model reuses a name from the cast."""
    taken = {person.name[:1] for person in draft.people}
    letters = sorted(suggest_initials(draft.profile.name, 12, Random(0)), key=taken.__contains__)
    return matching(f"{letters[position]}[a-z]{{2,11}}") if letters else TEXT


def _is_new(slots: Sequence[Slot]) -> Check:
    earlier = (_premise_and_place(s) for s in slots if s.premise and not s.milestone_id)
    check = differs_from(earlier, _SAME_PREMISE_THRESHOLD)
    return lambda new: check(new if isinstance(new, str) else f"{new.activity} {new.where}")


def _premise_and_place(slot: Slot) -> str:
    return f"{slot.premise} {slot.setting or ''}"
