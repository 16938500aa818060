"""The columns of a run's table of replies, which are the same in SQLite and in Postgres."""

from typing import NamedTuple, Self

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.reply_store import StoredReply


class Row(NamedTuple):
    """One raw reply, with its `usage` as JSON."""

    key: str
    stage: str
    seconds: float
    text: str
    cut_off: bool
    usage: str

    @classmethod
    def of(cls, stored: StoredReply) -> Self:
        """The row to write."""
        usage = stored.usage.model_dump_json()
        return cls(stored.key, stored.stage, stored.seconds, stored.reply, stored.cut_off, usage)

    def as_reply(self) -> StoredReply:
        """The reply that the row holds."""
        return StoredReply(
            self.key,
            self.text,
            Usage.model_validate_json(self.usage),
            cut_off=bool(self.cut_off),
            stage=self.stage,
            seconds=self.seconds,
        )
