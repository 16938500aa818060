"""A batch's bookkeeping: which lives are done, which wait, and what each has cost."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.population.job import Outcome
from memoryforge_graph.population.manifest import Manifest, ManifestEntry, PersonSummary
from memoryforge_graph.population.requested_lives import RequestedLife
from memoryforge_graph.population.stores import Files, Store
from memoryforge_graph.runs.prices import Prices


class BatchStatus:
    """The batch's entries, kept consistent with its folder, its store and its manifest.

    `waiting` is the queue of lives still to forge, as indexes into `requested` and `entries`.
    """

    def __init__(
        self,
        requested: list[RequestedLife],
        folder: Path,
        manifest: Manifest,
        store: Store,
        prices: Prices,
        on_entry: Callable[[ManifestEntry], object] | None,
    ) -> None:
        self.requested, self._folder, self._store, self._prices = requested, folder, store, prices
        self._manifest, self._on_entry = manifest, on_entry
        spent = store.spent()
        self.entries = [self._initial_entry(life, spent) for life in requested]
        self._manifest.compact(self.entries)
        waiting = (index for index, entry in enumerate(self.entries) if entry.status == "waiting")
        # Partly forged lives go first, so that a limited budget finishes them.
        self.waiting = deque(sorted(waiting, key=lambda index: requested[index].file not in spent))
        for entry in self.entries:
            if entry.status == "done" and entry.file in spent:
                store.discard(str(entry.file))
            if on_entry:
                on_entry(entry)

    def record(self, index: int, outcome: Outcome) -> None:
        """Save a finished life before deleting its checkpoints. Requeue or fail any other."""
        name, usage = str(self.requested[index].file), outcome.usage or self.entries[index].usage
        if outcome.life:
            outcome.life.save(self._folder / name)
            self._update(index, "done", usage, person=PersonSummary.of(outcome.life))
            self._store.discard(name)
            Files(self._folder).discard(name)  # Left behind by a forced change of store.
        elif outcome.can_go_on:
            self.waiting.appendleft(index)
            self._update(
                index, "waiting", usage, error=str(outcome.error) if outcome.is_general else None
            )
        else:
            self._update(index, "failed", usage, error=str(outcome.error))

    def close(self) -> None:
        """Record what the interrupted lives have cost, and compact the manifest."""
        with suppress(MemoryForgeError):  # Do not hide the error that stopped the batch.
            spent = self._store.spent()
            for index, entry in enumerate(self.entries):
                if (
                    entry.status == "waiting"
                    and spent.get(str(entry.file), entry.usage) != entry.usage
                ):
                    self._update(index, "waiting", spent[str(entry.file)], error=entry.error)
            self._manifest.compact(self.entries)

    def _update(self, index: int, status: str, usage: Usage, **fields: object) -> None:
        self.entries[index] = entry = self._make_entry(
            self.requested[index], status, usage, **fields
        )
        self._manifest.add(entry)
        if self._on_entry:
            self._on_entry(entry)

    def _initial_entry(self, requested: RequestedLife, spent: dict[str, Usage]) -> ManifestEntry:
        if not requested.file:
            return self._make_entry(requested, "failed", Usage(), error=requested.fault)
        if not (path := self._folder / requested.file).exists():
            return self._make_entry(requested, "waiting", spent.get(requested.file, Usage()))
        if (earlier := self._manifest.earlier.get(requested.file)) and earlier.status == "done":
            return self._make_entry(
                requested, "done", earlier.usage, person=earlier.person, cost=earlier.cost
            )
        try:
            life = Life.load(path)
            usage = sum(life.provenance.usage.values(), Usage())
            return self._make_entry(requested, "done", usage, person=PersonSummary.of(life))
        except InputError as error:
            return self._make_entry(
                requested, "failed", Usage(), error=f"{error} Delete it to forge it again."
            )

    def _make_entry(
        self, requested: RequestedLife, status: str, usage: Usage, **fields: object
    ) -> ManifestEntry:
        if fields.get("cost") is None:
            fields["cost"] = self._prices.of(usage)
        brief = requested.brief and requested.brief.text
        known = {"row": requested.place, "brief": brief, "file": requested.file}
        fields |= {"columns": requested.columns, "described": requested.described}
        return ManifestEntry.model_validate(known | {"status": status, "usage": usage} | fields)
