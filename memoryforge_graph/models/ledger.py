"""Every reply that a run has paid for, written down as it arrives.

A checkpoint is saved only when a step ends. The ledger also holds the replies of steps that were
cut short, so a continued run reads those back and pays for none twice.
"""

import copy
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock
from typing import NamedTuple, Protocol

from memoryforge_graph.errors import BudgetError, MemoryForgeError
from memoryforge_graph.life.records import Usage
from memoryforge_graph.models.backend import Completion


class Line(NamedTuple):
    """One reply as it is stored, with its `usage` as JSON."""

    key: str
    stage: str
    seconds: float
    text: str
    cut_off: bool
    usage: str


class Journal(Protocol):
    """Where one run's lines are kept."""

    def lines(self) -> Iterable[Line]:
        """All so far, oldest first."""

    def add(self, line: Line) -> None:
        """Store a line for good."""

    def void(self, keys: Iterable[str]) -> None:
        """Blank these keys, so that their lines answer no request."""


def total_of(usages: Iterable[str]) -> Usage:
    """The sum of some lines' `usage`."""
    return sum(map(Usage.model_validate_json, usages), Usage())


@dataclass(frozen=True)
class Budget:
    """The most that a run may spend, over all its stops and starts."""

    calls: int | None = None
    tokens: int | None = None


class Ledger:
    """One run's replies and costs."""

    def __init__(self, journal: Journal, budget: Budget) -> None:
        self._journal, self._budget, self._lock = journal, budget, RLock()
        self._usage: dict[str, Usage] = {}
        self._seconds: dict[str, float] = {}
        self._earlier: defaultdict[str, list[Completion]] = defaultdict(list)
        self._in_flight, self._clock = 0, time.monotonic()
        self._halted_by: MemoryForgeError | None = None
        for line in journal.lines():
            usage = Usage.model_validate_json(line.usage)
            self._earlier[line.key].append(Completion(line.text, bool(line.cut_off), usage))
            self._count(line.stage, usage, line.seconds)

    def start_clock(self) -> None:
        """Charge no stage with the time so far, such as a model's download."""
        self._clock = time.monotonic()

    def by_stage(self) -> tuple[dict[str, Usage], dict[str, float]]:
        """What each stage has cost so far, and how many seconds it has taken."""
        with self._lock:
            return dict(self._usage), dict(self._seconds)

    def replay(self, key: str) -> Completion | None:
        """A reply that this request got before the run last stopped."""
        with self._lock:
            return self._earlier[key].pop(0) if self._earlier.get(key) else None

    @contextmanager
    def spending(self, key: str, stage: str) -> Iterator[list[Completion]]:
        """Hold a place in the budget for one call. The caller adds its reply to the list."""
        replies: list[Completion] = []
        with self._lock:
            self._keep_to_budget()
            self.heed()
            self._in_flight += 1
        try:
            yield replies
        finally:
            with self._lock:
                self._in_flight -= 1
                for reply in replies:
                    self._record(key, stage, reply)

    def halt(self, error: MemoryForgeError, useless: Iterable[str] = ()) -> None:
        """Allow no more calls, and never replay the `useless` replies. They stay paid for."""
        with self._lock:
            self._halted_by = self._halted_by or error
            self._journal.void(useless)

    def heed(self) -> None:
        """Raise what halted the run, if anything has."""
        if self._halted_by:
            raise copy.copy(self._halted_by)

    def _record(self, key: str, stage: str, reply: Completion) -> None:
        """A stage is charged with the time since the reply before."""
        text = reply.text.encode(errors="replace").decode()
        seconds, self._clock = time.monotonic() - self._clock, time.monotonic()
        used = reply.usage.model_dump_json()
        self._journal.add(Line(key, stage, seconds, text, reply.cut_off, used))
        self._count(stage, reply.usage, seconds)

    def _count(self, stage: str, usage: Usage, seconds: float) -> None:
        self._usage[stage] = self._usage.get(stage, Usage()) + usage
        self._seconds[stage] = self._seconds.get(stage, 0) + seconds

    def _keep_to_budget(self) -> None:
        used = sum(self._usage.values(), Usage())
        for unit, spent, most in (
            ("call", used.calls + self._in_flight, self._budget.calls),
            ("token", used.tokens, self._budget.tokens),
        ):
            if most is not None and spent >= most:
                self._halted_by = self._halted_by or BudgetError(
                    f"The {unit} budget of {most:,} is spent. It counts all the calls of this "
                    "run, so raise it or leave it out to continue."
                )
