"""Count a run's calls, tokens and seconds by stage, and stop it at its budget."""

import copy
import time
from collections.abc import Iterable
from dataclasses import dataclass
from threading import Condition

from memoryforge_graph.errors import BudgetError, MemoryForgeError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.reply_store import StoredReply


@dataclass(frozen=True)
class Budget:
    """The most that a run may spend, over all its stops and starts."""

    calls: int | None = None
    tokens: int | None = None


class UsageMeter:
    """What one run has cost, beginning with the replies that it stored before it last stopped."""

    def __init__(self, budget: Budget, earlier: Iterable[StoredReply]) -> None:
        self._budget, self._lock = budget, Condition()
        self._usage: dict[str, Usage] = {}
        self._seconds: dict[str, float] = {}
        self._in_flight, self._last_reply_time = 0, time.monotonic()
        self._halted_by: MemoryForgeError | None = None
        for stored in earlier:
            self._add(stored.stage, stored.usage, stored.seconds)

    def start_clock(self) -> None:
        """Leave the time so far, such as a model's download, out of every stage."""
        self._last_reply_time = time.monotonic()

    def by_stage(self) -> tuple[dict[str, Usage], dict[str, float]]:
        """What each stage has cost so far, and how many seconds it has taken."""
        with self._lock:
            return dict(self._usage), dict(self._seconds)

    def total(self) -> Usage:
        """What all stages have cost so far."""
        with self._lock:
            return sum(self._usage.values(), Usage())

    def begin_call(self) -> None:
        """Reserve one call of the budget, or raise if the run may make no more.

        If calls in flight hold the rest of the budget, wait: one that fails gives its share back.
        """
        with self._lock:
            self._lock.wait_for(lambda: self._halted_by or not self._is_rest_reserved())
            self._halt_if_budget_is_spent()
            self.raise_if_halted()
            self._in_flight += 1

    def cancel_call(self) -> None:
        """Release the reservation of a call that got no reply."""
        with self._lock:
            self._in_flight -= 1
            self._lock.notify_all()

    def end_call(self, stage: str, usage: Usage) -> float:
        """Count a reply. Returns the seconds added to its stage: those since the last reply."""
        with self._lock:
            self._in_flight -= 1
            now = time.monotonic()
            seconds, self._last_reply_time = now - self._last_reply_time, now
            self._add(stage, usage, seconds)
            self._lock.notify_all()
            return seconds

    def halt(self, error: MemoryForgeError) -> None:
        """Allow no more calls. Each raises the first error that halted the run."""
        with self._lock:
            self._halted_by = self._halted_by or error
            self._lock.notify_all()

    def raise_if_halted(self) -> None:
        """Raise what halted the run, if anything has."""
        if self._halted_by:
            raise copy.copy(self._halted_by)

    def _add(self, stage: str, usage: Usage, seconds: float) -> None:
        self._usage[stage] = self._usage.get(stage, Usage()) + usage
        self._seconds[stage] = self._seconds.get(stage, 0) + seconds

    def _is_rest_reserved(self) -> bool:
        if self._budget.calls is None or not self._in_flight:
            return False
        return self.total().calls + self._in_flight >= self._budget.calls

    def _halt_if_budget_is_spent(self) -> None:
        used = self.total()
        for unit, spent, most in (
            ("call", used.calls, self._budget.calls),
            ("token", used.tokens, self._budget.tokens),
        ):
            if most is not None and spent >= most:
                self._halted_by = self._halted_by or BudgetError(
                    f"The {unit} budget of {most:,} is spent. It counts all the calls of this "
                    "run, so raise it or leave it out to continue."
                )


def sum_json_usage(usages: Iterable[str]) -> Usage:
    """The sum of some `Usage` records in JSON."""
    return sum(map(Usage.model_validate_json, usages), Usage())
