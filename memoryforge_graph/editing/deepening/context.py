"""What a round's steps work with: the life so far, of which a prompt gets a fixed amount."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Detail, Memory, Record
from memoryforge_graph.memory.vectors import Vectors
from memoryforge_graph.nodes.finish import ProseWarning
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.assignment import (
    MemoryDetails,
    Overview,
    SimulatorInput,
    overview_of,
)
from memoryforge_graph.planning.slots import Slot

Told = TypeVar("Told", Memory, Detail)
# A life of a hundred memories already fills these, so a longer one costs no more.
_MOST_MEMORIES, _MOST_DETAILS = 56, 100


class Round(Record):
    """The state of one round. A slot or a memory with a doubt that `contradicts` is dropped."""

    wanted: int
    about: str = ""
    slots: tuple[Slot, ...] = ()
    memories: tuple[Memory, ...] = ()
    established: tuple[MemoryDetails, ...] = ()
    doubts: tuple[ProseWarning, ...] = ()

    @property
    def dropped(self) -> set[str]:
        """The ids of what will not be added to the life."""
        return {doubt.id for doubt in self.doubts if doubt.contradicts}


class Cue(NamedTuple):
    """Words, and perhaps a day, to find related memories by."""

    text: str
    day: date | None = None


class LifeSoFar:
    """A life without its end users' notes, searchable by meaning and by time."""

    def __init__(self, life: Life, vectors: Vectors) -> None:
        self.life, self._vectors = life, vectors

    @cached_property
    def draft(self) -> Draft:
        """The life's plan."""
        return draft_of(self.life)

    @cached_property
    def memories(self) -> list[Memory]:
        """The memories of single days and of habits."""
        return [memory for memory in self.life.memories if memory.kind != "period"]

    def by_meaning(self, queries: Sequence[str], texts: Sequence[str]) -> list[list[int]]:
        """For each query, the positions of the `texts`, nearest first."""
        if not (queries and texts):
            return [[] for _ in queries]
        ours, theirs = (np.array(self._vectors.of_passages(own)) for own in (queries, texts))
        order: list[list[int]] = np.argsort(-(ours @ theirs.T), kind="stable").tolist()
        return order

    def nearest(self, text: str, most: int) -> list[Memory]:
        """The memories nearest in meaning to `text`."""
        [order] = self.by_meaning([text], [memory.text for memory in self.memories])
        return [self.memories[at] for at in order[:most]]

    def overview(self, cues: Sequence[Cue], slots: Iterable[Slot] = ()) -> Overview:
        """The plan and `slots`, with the memories and details that are nearest to the cues.

        The nearest come first, since a prompt that is too long loses the last.
        """
        # A milestone is in the plan already.
        memories = [memory for memory in self.memories if not memory.milestone_id]
        details = self.life.details
        near = SimulatorInput(
            **dict(self.draft),
            slots=tuple(slots),
            memories=self._related(cues, memories, [m.start for m in memories], _MOST_MEMORIES),
            details=self._related(cues, details, [d.date for d in details], _MOST_DETAILS),
        )
        whole = overview_of(near)
        records: list[Memory | Detail] = [*near.memories, *near.details]
        ranks = {record.id: at for at, record in enumerate(records)}
        return whole.model_copy(
            update={
                part: tuple(sorted(getattr(whole, part), key=lambda one: ranks.get(one.id, -1)))
                for part in ("timeline", "details")
            }
        )

    def _related(
        self, cues: Sequence[Cue], records: Sequence[Told], days: Sequence[date], most: int
    ) -> tuple[Told, ...]:
        """Each cue's nearest by meaning and by time, then each one's second nearest, and so on."""
        orders = self.by_meaning([cue.text for cue in cues], [record.text for record in records])
        ordinals = np.array([day.toordinal() for day in days])
        orders += [
            np.argsort(abs(ordinals - cue.day.toordinal()), kind="stable").tolist()
            for cue in cues
            if cue.day
        ]
        in_turn = chain.from_iterable(zip(*(order[:most] for order in orders), strict=True))
        return tuple(records[at] for at in list(dict.fromkeys(in_turn))[:most])


@dataclass(frozen=True)
class RoundContext(StepContext):
    """The life is here and not in the state, so that a checkpoint does not grow with it."""

    so_far: LifeSoFar
