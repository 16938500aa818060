"""Write a period's events, habits and summary."""

from collections.abc import Iterator, Sequence
from random import Random

from memoryforge_graph.life.budget import Slot
from memoryforge_graph.life.moment import Moment, Turning, moment_of, turnings
from memoryforge_graph.life.occasions import LOSSES
from memoryforge_graph.life.partition import within
from memoryforge_graph.life.records import Memory, Milestone, Period, Record, Stretch
from memoryforge_graph.life.words import names
from memoryforge_graph.models.shapes import sentences
from memoryforge_graph.nodes.doubts import as_memory, differs_from, knows_only
from memoryforge_graph.nodes.kit import Kit, Update
from memoryforge_graph.nodes.simulator.openings import opening
from memoryforge_graph.nodes.simulator.outline import Outlined, worth_writing

_PERIOD_IMPORTANCE = 5
_SAME_CONCERN = 0.25
_OCCASIONS = dict.fromkeys(LOSSES, "farewell") | {"birth of child": "birth"}


class SlotTask(Record):
    """A filled slot, its moment, and the pinned facts that its memory must reflect."""

    slot: Slot
    moment: Moment
    milestone: Milestone | None
    facts: tuple[str, ...]

    def opening(self, rng: Random) -> str | None:
        """Seeded first words for the slot's memory."""
        usual = "habit" if self.slot.kind == "habit" else "event"
        kind = _OCCASIONS.get(self.milestone.type, usual) if self.milestone else usual
        return opening(kind, self.moment, rng, self.slot.frequency)

    def memory(self, text: str, **more: object) -> Memory:
        """The slot as a memory with this text."""
        shared = self.slot.model_dump(include=set(Memory.model_fields))
        title = self.milestone.name if self.milestone else self.slot.seed
        if self.milestone:
            shared |= self.milestone.model_dump(include={"thread_ids", "causes"})
        return Memory.model_validate({**shared, "title": title, "text": text, **more})


class SummaryTask(Record):
    """A period, what changed in it, and the `pressure` or else the `goal` that marked it."""

    period: Period
    moment: Moment
    stretches: tuple[Stretch, ...]
    turnings: tuple[Turning, ...]
    pressure: str | None
    goal: str | None


class PeriodTask(Record):
    """Everything there is to write about one period, episodes apart."""

    summary: SummaryTask | None
    slots: tuple[SlotTask, ...]


def slot_task(slot: Slot, draft: Outlined) -> SlotTask:
    """What the writer of `slot` may know."""
    milestone = next((m for m in draft.milestones if m.id == slot.milestone_id), None)
    return SlotTask(
        slot=slot,
        moment=moment_of(draft, slot.start, slot.end, slot.people),
        milestone=milestone,
        facts=draft.wordings(milestone.fact_ids if milestone else [slot.fact_id]),
    )


def each_period(draft: Outlined, _: Kit) -> Iterator[PeriodTask]:
    """One task a period."""
    for summary, slots in work_by_period(draft, worth_writing(draft)):
        yield PeriodTask(summary=summary, slots=slots)


def work_by_period(
    draft: Outlined, wanted: Sequence[Slot]
) -> Iterator[tuple[SummaryTask, tuple[SlotTask, ...]]]:
    """Each period's summary, and its habits and events among the `wanted` slots."""
    told: list[str] = []
    for period in draft.periods:
        # A plan may give four periods of one job "long hours", and so four times the same memory.
        is_told = differs_from(told, _SAME_CONCERN)
        pressure = next((text for text in period.pressures if not is_told(text)), None)
        goal = (
            None if pressure else next((text for text in period.goals if not is_told(text)), None)
        )
        told += filter(None, [pressure, goal])
        slots = [slot for slot in wanted if slot.period_id == period.id]
        company = [id for slot in slots if slot.kind == "habit" for id in slot.people]
        # Given a friend and a relative, a small model makes both of them friends.
        at_first = period.start == draft.profile.birth_date
        parents = [p.id for p in draft.people if p.role == "parent" and p.met <= period.end]
        people = parents[:2] if at_first else company[:1]
        summary = SummaryTask(
            period=period,
            moment=moment_of(draft, period.start, period.end, people, seen_from=period.end),
            stretches=tuple(within(draft.world.skeleton, period.start, period.end)),
            turnings=turnings(draft, period.start, period.end),
            pressure=pressure,
            goal=goal,
        )
        yield summary, tuple(slot_task(slot, draft) for slot in slots if slot.kind != "episode")


def each_summary(task: PeriodTask, _: Kit) -> list[SummaryTask]:
    """The period's one summary, unless it has it."""
    return [task.summary] if task.summary else []


def each_slot(task: PeriodTask, _: Kit) -> tuple[SlotTask, ...]:
    """The period's habits and events."""
    return task.slots


def write_slot(task: SlotTask, kit: Kit) -> Update:
    """Turn a habit or an event into a first-person memory."""
    text = kit.model.write(
        kit.render(task.slot.kind, **dict(task), opening=task.opening(kit.rng)),
        checks=as_memory(task.moment),
        most=2 if task.slot.kind == "habit" else 3,
    )
    return {"memories": [task.memory(text)]}


def write_summary(task: SummaryTask, kit: Kit) -> Update:
    """The period in the third person, and as the protagonist remembers it."""
    period, moment = task.period, task.moment
    reply = kit.model.ask(
        kit.render("period_memory", **dict(task), opening=opening("period", moment, kit.rng)),
        {"memory": sentences(3), "summary": sentences(1)},
        {"summary": [knows_only(moment)], "memory": as_memory(moment)},
    )
    memory = Memory(
        id=f"memory-of-{period.id}",
        kind="period",
        title=period.title,
        text=reply["memory"],
        start=period.start,
        end=period.end,
        period_id=period.id,
        people=tuple(person.id for person in moment.people if names(reply["memory"], person.name)),
        importance=_PERIOD_IMPORTANCE + period.pressure_level,
    )
    return {
        "memories": [memory],
        "periods": [period.model_copy(update={"summary": reply["summary"]})],
    }
