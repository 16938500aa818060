"""Hold many independent calls, such as a simulation's or a survey's, to one budget."""

from collections.abc import Iterable
from dataclasses import replace

from memoryforge_graph.errors import MemoryForgeError
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.reply_store import Storage, StoredReply
from memoryforge_graph.models.store.run_calls import RunCalls
from memoryforge_graph.models.usage import Budget

_TOTAL_KEY = "usage"


class BudgetedSettings(Settings, total=False):
    """`forge` explains each."""

    call_budget: int | None
    token_budget: int | None


class BudgetedCalls(RunCalls):
    """Counts calls against the budget. With `storage`, the count outlives the process."""

    def __init__(self, settings: BudgetedSettings, storage: Storage | None = None) -> None:
        budget = Budget(settings.get("call_budget"), settings.get("token_budget"))
        super().__init__(_RunningTotal(storage), budget)

    def halt(self, error: MemoryForgeError, unusable: Iterable[str]) -> None:
        """Do nothing, since one item's failure must not stop the others."""


class _RunningTotal:
    """A `RunStorage` that keeps what the replies cost, and none of their text."""

    def __init__(self, storage: Storage | None) -> None:
        earlier = storage.find(_TOTAL_KEY) if storage else ()
        self._storage = storage
        self._total = earlier[-1] if earlier else StoredReply(_TOTAL_KEY, usage=Usage())

    def all(self) -> list[StoredReply]:
        return [self._total]

    def find(self, key: str) -> list[StoredReply]:
        return []

    def add(self, stored: StoredReply) -> None:
        self._total = replace(self._total, usage=self._total.usage + stored.usage)
        if self._storage:
            self._storage.add(self._total)

    def invalidate(self, keys: Iterable[str]) -> None:
        pass
