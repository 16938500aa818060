"""Decide what the memories will be about and how the person talks, before anything is outlined."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from random import Random
from typing import Annotated, Any

from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, add_years, age_on, draw_day
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.records import Milestone, Person
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, Schema, one_of, sentences, several
from memoryforge_graph.nodes.context.plan_input import YEAR_SHAPE
from memoryforge_graph.nodes.reply_checks import is_chaste
from memoryforge_graph.nodes.reply_keys import keyed
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.slots import plan_slots, staged_milestones
from memoryforge_graph.planning.staging import episode_window
from memoryforge_graph.planning.subjects import (
    Common,
    Subject,
    common_subjects,
    days_in_memory_gaps,
    draw_subject,
    event_count,
)
from memoryforge_graph.prompts.loader import Prompt

_MAX_NICKNAMES, _TOKENS_PER_SUBJECT = 12, 50
# "Own" subjects are those that the model invents for this life; "common" ones suit any life.
# However many milestones a life has, at least this share of its events is on its own subjects.
_OWN_SUBJECT_SHARE = 0.25
_OWN_SUBJECT_IMPORTANCE = 5
# Unless it is given a manner, a model makes everyone dry and understated.
_MANNERS = (
    *("rambles and doubles back", "is warm and chatty", "is earnest and thorough"),
    *("is excitable and exaggerates", "grumbles and has opinions", "is frank about feelings"),
    *("hesitates and corrects themself", "acts out all the parts"),
)
_HUMOURS = ("hardly ever jokes", "takes things seriously", "laughs easily", "teases", "is dry")


class Nickname(Reply):
    """What the protagonist calls one person."""

    person: str
    called: str


class OwnSubject(Reply):
    """A subject that the model invents for this life."""

    subject: str
    date: Annotated[str, YEAR_SHAPE]


def plan_telling(draft: Draft, context: StepContext) -> Update:
    """Make a slot for every memory. A large model picks the subjects; otherwise code does."""
    size, rng, birth = context.size, context.rng, draft.profile.birth_date
    since = episode_window(birth, draft.as_of, context.options.episode_years)
    events = event_count(age_on(birth, draft.as_of), size.events // (1 + context.window.is_small))
    from_milestones = len(_remembered_milestones(draft)) - len(
        staged_milestones(draft, size, since)
    )
    missing = events - from_milestones
    update: Update = {}
    if context.window.is_small:
        subjects = [draw_subject(one, draft, rng) for one in common_subjects(draft, size.subjects)]
    else:
        common = common_subjects(draft, 2 * size.subjects)
        own_count = max(round(events * _OWN_SUBJECT_SHARE), missing - len(common) // 2)
        own_count = min(own_count, context.window.items_a_call(_TOKENS_PER_SUBJECT))
        subjects, update = _ask_for_subjects_and_voice(draft, common, own_count, context)
    new_days = [subject.day for subject in subjects if not subject.milestone_id]
    taken = [*new_days, *(milestone.date for milestone in draft.milestones)]
    subjects += days_in_memory_gaps(missing - len(new_days), draft, taken, rng)
    return update | {"slots": plan_slots(draft, size, since, subjects, rng)}


def _remembered_milestones(draft: Draft) -> list[Milestone]:
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    return [milestone for milestone in draft.milestones if milestone.date >= first]


def _ask_for_subjects_and_voice(
    draft: Draft, common: Sequence[Common], own_count: int, context: StepContext
) -> tuple[list[Subject], Update]:
    """The dated subjects, and an update with the way of talking and the nicknames."""
    undated = keyed((one.topic.lower(), one) for one in common if not one.days)
    reply: dict[str, Any] = context.model.ask_each(
        _prompt(draft, undated, own_count, context),
        str | list[Nickname] | list[OwnSubject],
        _schemas(draft, undated, own_count),
        {"own_subjects": [is_chaste]},
    )
    subjects = [_dated_subject(one, reply[key], draft, context) for key, one in undated.items()]
    subjects += [draw_subject(one, draft, context.rng) for one in common if one.days]
    own_subjects: list[OwnSubject] = reply.get("own_subjects", [])
    subjects += [
        Subject(topic=own.subject, day=day, importance=_OWN_SUBJECT_IMPORTANCE)
        for own in own_subjects
        if (day := _draw_day_in(own.date, draft, context))
    ]
    storytelling = draft.profile.storytelling or reply["storytelling"]
    return subjects, {
        "profile": draft.profile.model_copy(update={"storytelling": storytelling}),
        "people": _with_nicknames(draft, reply.get("calls", [])),
    }


def _prompt(
    draft: Draft, undated: Mapping[str, Common], own_count: int, context: StepContext
) -> Prompt:
    # The name is mixed in because one seed may be used for many briefs.
    rng = Random(f"{draft.profile.name} {context.rng.random()}")
    return context.render(
        "plan_telling",
        draft=draft,
        facts=KeepFirst(fact.statement for fact in draft.facts if not fact.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        milestones=KeepFirst(_remembered_milestones(draft)),
        common=undated,
        own=own_count,
        manner=(rng.choice(_MANNERS), rng.choice(_HUMOURS)),
        tone=context.options.tone,
    )


def _schemas(draft: Draft, undated: Mapping[str, Common], own_count: int) -> dict[str, Schema]:
    schemas = {"storytelling": sentences(6)}
    if draft.people:
        person = one_of(dict.fromkeys(person.name for person in draft.people))
        schemas["calls"] = several(schema_of(Nickname, {"person": person}), 0, _MAX_NICKNAMES)
    schemas |= dict.fromkeys(undated, TEXT)
    if own_count:
        schemas["own_subjects"] = several(schema_of(OwnSubject), own_count)
    return schemas


def _dated_subject(common: Common, answer: str, draft: Draft, context: StepContext) -> Subject:
    """`answer` is a milestone's id or a year. If it is neither, the date is drawn."""
    milestone = next((m for m in _remembered_milestones(draft) if m.id == answer), None)
    day = milestone.date if milestone else _draw_day_in(answer, draft, context)
    subject = draw_subject(common, draft, context.rng)
    if not day:
        return subject
    return subject.model_copy(update={"day": day, "milestone_id": milestone and milestone.id})


def _draw_day_in(when: str, draft: Draft, context: StepContext) -> date | None:
    first = min(add_years(draft.profile.birth_date, FIRST_MEMORY_AGE), draft.as_of)
    with suppress(ValueError):  # It is not a date, or the date does not exist.
        start, end = (min(max(day, first), draft.as_of) for day in days_of(when))
        return draw_day(start, end, context.rng)
    return None


def _with_nicknames(draft: Draft, nicknames: Sequence[Nickname]) -> list[Person]:
    """The people who get a nickname. One that the user set in the plan is kept."""
    called = {nickname.person: nickname.called for nickname in nicknames}
    return [
        person.model_copy(update={"called": person.called or called[person.name]})
        for person in draft.people
        if called.get(person.name, person.given_name) != person.given_name
    ]
