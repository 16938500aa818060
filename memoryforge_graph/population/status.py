"""A batch's bookkeeping: which lives are done, which wait, and what each has cost."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Usage
from memoryforge_graph.population.job import Outcome
from memoryforge_graph.population.manifest import Manifest, ManifestEntry, PersonSummary
from memoryforge_graph.population.requested_lives import RequestedLife
from memoryforge_graph.population.stores import Files, Store
from memoryforge_graph.runs.prices import Prices


class BatchStatus:
    """The batch's entries, kept in step with its folder, its store and its manifest."""

    def __init__(
        self,
        wanted: list[RequestedLife],
        folder: Path,
        manifest: Manifest,
        store: Store,
        prices: Prices,
        on_entry: Callable[[ManifestEntry], object] | None,
    ) -> None:
        self.wanted, self._folder, self._store, self._prices = wanted, folder, store, prices
        self._manifest, self._on_entry = manifest, on_entry
        spent = store.spent()
        self.entries = [self._as_found(life, spent) for life in wanted]
        self._manifest.compact(self.entries)
        waiting = (at for at, entry in enumerate(self.entries) if entry.status == "waiting")
        # Lives that have been begun go first, so that a budget finishes them.
        self.waiting = deque(sorted(waiting, key=lambda at: wanted[at].file not in spent))
        for entry in self.entries:
            if entry.status == "done" and entry.file in spent:
                store.discard(str(entry.file))
            if on_entry:
                on_entry(entry)

    def note(self, at: int, outcome: Outcome) -> None:
        """Save the life before its checkpoints go, or put it back in line, or mark it failed."""
        name, usage = str(self.wanted[at].file), outcome.usage or self.entries[at].usage
        if outcome.life:
            outcome.life.save(self._folder / name)
            self._set(at, "done", usage, person=PersonSummary.of(outcome.life))
            self._store.discard(name)
            Files(self._folder).discard(name)  # One that a forced change of store has left.
        elif outcome.can_go_on:
            self.waiting.appendleft(at)
            self._set(
                at, "waiting", usage, error=str(outcome.error) if outcome.is_general else None
            )
        else:
            self._set(at, "failed", usage, error=str(outcome.error))

    def close(self) -> None:
        """Count what the lives that were cut short have cost, and tidy the manifest."""
        with suppress(MemoryForgeError):  # Whatever has stopped the batch is the error to show.
            spent = self._store.spent()
            for at, entry in enumerate(self.entries):
                if (
                    entry.status == "waiting"
                    and spent.get(str(entry.file), entry.usage) != entry.usage
                ):
                    self._set(at, "waiting", spent[str(entry.file)], error=entry.error)
            self._manifest.compact(self.entries)

    def _set(self, at: int, status: str, usage: Usage, **more: object) -> None:
        self.entries[at] = entry = self._entry(self.wanted[at], status, usage, **more)
        self._manifest.add(entry)
        if self._on_entry:
            self._on_entry(entry)

    def _as_found(self, wanted: RequestedLife, spent: dict[str, Usage]) -> ManifestEntry:
        if not wanted.file:
            return self._entry(wanted, "failed", Usage(), error=wanted.fault)
        if not (path := self._folder / wanted.file).exists():
            return self._entry(wanted, "waiting", spent.get(wanted.file, Usage()))
        if (earlier := self._manifest.earlier.get(wanted.file)) and earlier.status == "done":
            return self._entry(
                wanted, "done", earlier.usage, person=earlier.person, cost=earlier.cost
            )
        try:
            life = Life.load(path)
            usage = sum(life.provenance.usage.values(), Usage())
            return self._entry(wanted, "done", usage, person=PersonSummary.of(life))
        except InputError as error:
            return self._entry(
                wanted, "failed", Usage(), error=f"{error} Delete it to forge it again."
            )

    def _entry(
        self, wanted: RequestedLife, status: str, usage: Usage, **more: object
    ) -> ManifestEntry:
        if more.get("cost") is None:
            more["cost"] = self._prices.of(usage)
        brief = wanted.brief and wanted.brief.text
        known = {"row": wanted.place, "brief": brief, "file": wanted.file}
        return ManifestEntry.model_validate(known | {"status": status, "usage": usage} | more)
