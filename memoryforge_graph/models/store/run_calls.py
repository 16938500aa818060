"""The calls of one run: each is counted against its budget, and its raw reply is stored."""

from collections.abc import Callable, Iterable

from memoryforge_graph.errors import MemoryForgeError
from memoryforge_graph.models.backend import Completion
from memoryforge_graph.models.store.reply_store import ReplyStore, RunStorage, StoredReply
from memoryforge_graph.models.usage import Budget, UsageMeter

# Put before a refusal's words in the table, so that a continued run knows them for one.
_REFUSAL = "<refusal>"


class RunCalls:
    """The run's `meter` begins with what its storage holds."""

    def __init__(self, storage: RunStorage, budget: Budget) -> None:
        self._storage, self._store = storage, ReplyStore(storage)
        self.meter = UsageMeter(budget, storage.all())

    def replay(self, key: str) -> Completion | None:
        """A reply that this request got before the run last stopped."""
        if not (stored := self._store.next_unused(key)):
            return None
        text = stored.reply.removeprefix(_REFUSAL)
        return Completion(text, stored.cut_off, stored.usage, refused=text != stored.reply)

    def make(
        self, key: str, stage: str, call: Callable[[], Completion | BaseException]
    ) -> Completion | BaseException:
        """The outcome of `call`, which is made only if the budget allows."""
        self.meter.begin_call()
        outcome = None
        try:
            outcome = call()
        finally:
            if not isinstance(outcome, Completion):
                self.meter.cancel_call()
        if isinstance(outcome, Completion):
            text, usage = outcome.text.encode(errors="replace").decode(), outcome.usage
            text = _REFUSAL + text if outcome.refused else text
            seconds = self.meter.end_call(stage, usage)
            self._store.add(
                StoredReply(key, text, usage, cut_off=outcome.cut_off, stage=stage, seconds=seconds)
            )
        return outcome

    def halt(self, error: MemoryForgeError, unusable: Iterable[str]) -> None:
        """Allow no more calls, and never replay the replies with the `unusable` keys."""
        self.meter.halt(error)
        self._storage.invalidate(unusable)
