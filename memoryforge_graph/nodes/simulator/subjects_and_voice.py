"""Before anything is outlined: what the memories will be about, and how the person talks."""

from contextlib import suppress
from datetime import date
from random import Random
from typing import Any

from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, add_years, age_on, draw_day
from memoryforge_graph.dates.partial import days_of
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.records import Milestone, Person
from memoryforge_graph.models.schemas import TEXT, one_of, record, sentences, several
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
    drawn,
    event_count,
    small_days,
)

_MOST_NICKNAMES, _OWN_IMPORTANCE = 12, 5
# However many milestones a life has, this share of its events is on subjects of its own.
_OWN_SHARE = 0.25
# Left alone, a model makes everyone dry and understated.
_MANNERS = (
    *("rambles and doubles back", "is warm and chatty", "is earnest and thorough"),
    *("is excitable and exaggerates", "grumbles and has opinions", "is frank about feelings"),
    *("hesitates and corrects themself", "acts out all the parts"),
)
_HUMOURS = ("hardly ever jokes", "takes things seriously", "laughs easily", "teases", "is dry")


def plan_telling(draft: Draft, context: StepContext) -> Update:
    """A slot for every memory. A large model chooses the subjects; for a small one, the seed."""
    size, rng, birth = context.size, context.rng, draft.profile.birth_date
    window = episode_window(birth, draft.as_of, context.options.episode_years)
    wanted = event_count(age_on(birth, draft.as_of), size.events // (1 + context.window.is_small))
    told = len(_remembered(draft)) - len(staged_milestones(draft, size, window))
    update: Update = {}
    if context.window.is_small:
        subjects = [drawn(one, draft, rng) for one in common_subjects(draft, size.subjects)]
    else:
        common = common_subjects(draft, 2 * size.subjects)
        own = max(round(wanted * _OWN_SHARE), wanted - told - len(common) // 2)
        subjects, update = _ask(draft, common, min(own, context.window.items_a_call(50)), context)
    new = [subject.day for subject in subjects if not subject.milestone_id]
    taken = [*new, *(milestone.date for milestone in draft.milestones)]
    subjects += small_days(wanted - told - len(new), draft, taken, rng)
    return update | {"slots": plan_slots(draft, size, window, subjects, rng)}


def _remembered(draft: Draft) -> list[Milestone]:
    first = add_years(draft.profile.birth_date, FIRST_MEMORY_AGE)
    return [milestone for milestone in draft.milestones if milestone.date >= first]


def _ask(
    draft: Draft, common: list[Common], own: int, context: StepContext
) -> tuple[list[Subject], Update]:
    dated = keyed((one.topic.lower(), one) for one in common if not one.days)
    fields = {"storytelling": sentences(6)}
    if draft.people:
        nickname = record({"person": one_of({p.name: 0 for p in draft.people}), "called": TEXT})
        fields["calls"] = several(nickname, 0, _MOST_NICKNAMES)
    fields |= dict.fromkeys(dated, TEXT)
    if own:
        fields["own_subjects"] = several(record({"subject": TEXT, "date": YEAR_SHAPE}), own)
    rng = Random(
        f"{draft.profile.name} {context.rng.random()}"
    )  # One seed is used for many briefs.
    prompt = context.render(
        "plan_telling",
        draft=draft,
        facts=KeepFirst(fact.statement for fact in draft.facts if not fact.withheld),
        people=KeepFirst(draft.people),
        spans=KeepFirst(span for span in draft.spans if not span.person_id),
        milestones=KeepFirst(_remembered(draft)),
        common=dated,
        own=own,
        manner=(rng.choice(_MANNERS), rng.choice(_HUMOURS)),
        tone=context.options.tone,
    )
    reply = context.model.ask_json(prompt, fields, {"own_subjects": [is_chaste]})
    subjects = [_placed(one, reply[key], draft, context) for key, one in dated.items()]
    subjects += [drawn(one, draft, context.rng) for one in common if one.days]
    subjects += [
        Subject(topic=said["subject"], day=day, importance=_OWN_IMPORTANCE)
        for said in reply.get("own_subjects", ())
        if (day := _day_in(said["date"], draft, context))
    ]
    storytelling = draft.profile.storytelling or reply["storytelling"]
    return subjects, {
        "profile": draft.profile.model_copy(update={"storytelling": storytelling}),
        "people": _with_nicknames(draft, reply.get("calls", ())),
    }


def _placed(common: Common, answer: str, draft: Draft, context: StepContext) -> Subject:
    """On the milestone or in the year that the model names. If it is neither, the seed draws."""
    told = next((milestone for milestone in _remembered(draft) if milestone.id == answer), None)
    day = told.date if told else _day_in(answer, draft, context)
    usual = drawn(common, draft, context.rng)
    return usual.model_copy(update={"day": day, "milestone_id": told and told.id}) if day else usual


def _day_in(when: str, draft: Draft, context: StepContext) -> date | None:
    first = min(add_years(draft.profile.birth_date, FIRST_MEMORY_AGE), draft.as_of)
    with suppress(ValueError):  # It is no date, or no calendar has the day.
        start, end = (min(max(day, first), draft.as_of) for day in days_of(when))
        return draw_day(start, end, context.rng)
    return None


def _with_nicknames(draft: Draft, calls: list[dict[str, Any]]) -> list[Person]:
    """What an author has set in the plan stays."""
    called = {said["person"]: said["called"] for said in calls}
    return [
        person.model_copy(update={"called": person.called or called[person.name]})
        for person in draft.people
        if called.get(person.name, person.given_name) != person.given_name
    ]
