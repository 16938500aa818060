"""Budget the slots, then fill them one period at a time, oldest first."""

from collections.abc import Sequence

from memoryforge_graph.life.budget import Slot, plan_slots
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.moment import moment_of, state_on
from memoryforge_graph.life.records import Memory, Period
from memoryforge_graph.life.staging import episode_window
from memoryforge_graph.life.words import keywords, stems
from memoryforge_graph.models.model import Check
from memoryforge_graph.models.shapes import TEXT, Shape, one_of, record
from memoryforge_graph.nodes.doubts import at_most, differs_from, knows_only
from memoryforge_graph.nodes.keys import keyed
from memoryforge_graph.nodes.kit import Foremost, Kit, Latest, Update

_HABIT = record(
    {
        "activity": TEXT,
        "where": TEXT,
        "frequency": one_of(["daily", "weekly", "monthly", "yearly"]),
        "smell_or_sound": TEXT,
    }
)
_MOST_USED_SHOWN = 3
_SAME_SEED = 0.5
_SENSING = stems("smell scent aroma sound fresh freshly")


class Outlined(Draft):
    """A draft, with its slots and the memories written so far."""

    slots: tuple[Slot, ...] = ()
    memories: tuple[Memory, ...] = ()


def budget(draft: Draft, kit: Kit) -> Update:
    """Decide how many memories of each kind every period gets, and when and with whom."""
    window = episode_window(draft.profile.birth_date, draft.as_of, kit.options.episode_years)
    return {"slots": plan_slots(draft, kit.size, window, kit.rng)}


def outline_period(draft: Outlined, kit: Kit) -> Update:
    """Invent the next period's habits and small events, and advance the state to its end."""
    period = next(period for period in draft.periods if not period.state)
    before = [earlier.state.outlook for earlier in draft.periods if earlier.state]
    slots = keyed(
        (f"habit {slot.topic}" if slot.kind == "habit" else "event", slot)
        for slot in draft.slots
        if slot.period_id == period.id and not slot.seed
    )
    moments = {key: moment_of(draft, s.start, s.end, s.people) for key, s in slots.items()}
    seeds = [_gist(slot) for slot in draft.slots if slot.seed and not slot.milestone_id]
    topics = {(slot.topic, slot.fact_id) for slot in slots.values()}
    used = [s.seed for s in draft.slots if s.seed and (s.topic, s.fact_id) in topics]

    small = kit.window.is_small
    habits = [moments[key] for key, slot in slots.items() if slot.kind == "habit"]
    prompt = kit.render(
        "outline",
        period=period,
        milestones=Foremost(
            m for m in draft.milestones if m.id in period.milestone_ids and not small
        ),
        tone=kit.options.tone,
        speciality=draft.profile.speciality,
        moment=habits[0] if habits else moment_of(draft, period.start, period.end),
        outlook=before[-1] if before else "",
        used=Latest(used[-_MOST_USED_SHOWN:] if small else seeds),
        wanted={key: (_topic(slot, draft), moments[key].people) for key, slot in slots.items()},
    )
    fields = {key: shape_of(slot) for key, slot in slots.items()}
    checks = {
        key: [knows_only(moments[key]), _is_about(draft.wordings([slot.fact_id])), _is_new(seeds)]
        + ([] if slot.fact_id else [_is_elsewhere(draft.slots)])
        for key, slot in slots.items()
    }
    reply = kit.model.ask(prompt, fields | {"outlook": TEXT}, checks | {"outlook": [at_most(16)]})
    return {
        "slots": [filled(slot, reply[key]) for key, slot in slots.items()],
        "periods": [_advanced(period, draft, reply["outlook"])],
    }


def all_outlined(draft: Outlined, _: Kit) -> bool:
    """Whether every period has its state."""
    return all(period.state for period in draft.periods)


def worth_writing(draft: Outlined) -> list[Slot]:
    """The slots, less any habit that the model would only outline as an earlier one again."""
    kept: list[Slot] = []
    for slot in draft.slots:
        earlier = (_gist(old) for old in kept if old.kind == "habit")
        optional = slot.kind == "habit" and not slot.fact_id
        if not (optional and differs_from(earlier, _SAME_SEED)(_gist(slot))):
            kept.append(slot)
    return kept


def _gist(slot: Slot) -> str:
    return f"{slot.seed} {slot.setting or ''}"


def _topic(slot: Slot, draft: Draft) -> str:
    return next(map(keywords, draft.wordings([slot.fact_id])), slot.topic)


def _is_about(facts: tuple[str, ...]) -> Check:
    """A pastime's habit is that pastime. Otherwise its memory only has the words tacked on."""

    def check(answer: object) -> str | None:
        missed = [keywords(fact) for fact in facts if not stems(fact) & stems(str(answer))]
        return f"must be about {missed[0]}" if missed else None

    return check


def _is_elsewhere(slots: Sequence[Slot]) -> Check:
    """A habit that shares a word and its smell or sound with another reads as the same one."""

    def check(answer: str | dict[str, str]) -> str | None:
        if isinstance(answer, str):
            return None
        gist = stems(f"{answer['activity']} {answer['where']}")
        sensed = stems(answer["smell_or_sound"]) - _SENSING
        same = any(
            gist & stems(_gist(old)) and sensed & stems(old.sensory_detail or "") for old in slots
        )
        return "must be another activity, in another place" if same else None

    return check


def _is_new(seeds: list[str]) -> Check:
    differs = differs_from(seeds, _SAME_SEED)
    return lambda answer: differs(
        answer if isinstance(answer, str) else f"{answer['activity']} {answer['where']}"
    )


def shape_of(slot: Slot) -> Shape:
    """What the model is asked for, to outline `slot`."""
    return _HABIT if slot.kind == "habit" else TEXT


def filled(slot: Slot, answer: str | dict[str, str]) -> Slot:
    """The slot with the model's outline."""
    if isinstance(answer, str):
        return slot.model_copy(update={"seed": answer})
    return slot.model_copy(
        update={
            "seed": answer["activity"],
            "setting": answer["where"],
            "frequency": answer["frequency"],
            "sensory_detail": answer["smell_or_sound"],
        }
    )


def _advanced(period: Period, draft: Draft, outlook: str) -> Period:
    return period.model_copy(update={"state": state_on(draft, period.end, outlook)})
