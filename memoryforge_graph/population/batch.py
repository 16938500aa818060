"""Forge many lives concurrently, into one folder."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Unpack, cast

from langchain_core.callbacks import Callbacks

from memoryforge_graph.errors import BudgetError, InputError
from memoryforge_graph.files import read_text, write_text
from memoryforge_graph.formats.setting import with_name
from memoryforge_graph.graphs.settings import Settings, validate_settings
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Lore
from memoryforge_graph.models.specs import is_embedded, likely_window
from memoryforge_graph.models.usage import Budget
from memoryforge_graph.population.budget import BatchBudget
from memoryforge_graph.population.job import Job
from memoryforge_graph.population.manifest import MANIFEST_FILE, Manifest, ManifestEntry
from memoryforge_graph.population.requested_lives import Briefs, Selection, requested_lives
from memoryforge_graph.population.status import BatchStatus
from memoryforge_graph.population.stores import Files, Store
from memoryforge_graph.population.workers import ThreadWorkers, Workers
from memoryforge_graph.runs.driver import RunSettings
from memoryforge_graph.runs.estimate import estimate
from memoryforge_graph.runs.prices import Prices
from memoryforge_graph.runs.request import File, ForgeRequest, lore_in
from memoryforge_graph.runs.unfinished import locked

# Holds the id of the folder's runs in Postgres. It exists only while some are unfinished.
_BATCH_ID_FILE = ".batch"
_FORCE_HINT = ", or use --force to begin them again."


class _BatchSettings(Settings, total=False):
    n: int
    column: str | None
    describe: str | Iterable[str] | None
    sample: int | None
    weight: str | None
    options: Options | None
    setting: File | None
    processes: int
    scheduler: str | None
    checkpoints: str | None
    force: bool
    call_budget: int | None
    token_budget: int | None
    prices: tuple[float | None, ...]
    callbacks: Callbacks
    on_entry: Callable[[ManifestEntry], object] | None


def forge_many(
    briefs: Briefs, out: File, **settings: Unpack[_BatchSettings]
) -> list[ManifestEntry]:
    """Forge a life for each brief into the folder `out`. Called again, it does what is missing.

    It also takes `forge`'s model, base_url, window, max_concurrency, requests_per_minute, timeout,
    call_budget, token_budget, options, setting, cache, prompts, embeddings and callbacks. Limits
    and budgets are for the whole batch.

    Args:
        briefs: The path of a text, JSON Lines, JSON, CSV or .xlsx file, or a list of briefs.
        out: The folder for the lives and `manifest.jsonl`.
        n: How many different people to make of each brief.
        column: The file's column of briefs, if that is not `brief`, `persona` or `description`.
        describe: Further columns to make part of each brief, as "COLUMN" or "COLUMN=LABEL".
        sample: Forge only so many rows, drawn with the options' seed.
        weight: The column that gives each row's chance of being drawn.
        processes: How many processes forge, as a Dask cluster on this machine. A script must
            then call this under `if __name__ == "__main__"`.
        scheduler: The address of a Dask scheduler, whose workers then do the forging.
        checkpoints: A `postgresql://` URL at which to keep unfinished lives.
        force: Discard unfinished lives that were begun with other options. Finished ones stay.
        prices: Of a million prompt, generated and, optionally, reused tokens.
        on_entry: Called with each entry at the start, and again whenever it changes.

    Returns:
        The manifest's entries, in the order of the briefs. Each has `row`, `brief`, `file`,
        `status` ("done" or "failed"), `error`, `usage`, `cost` and the row's `columns`.

    Raises:
        MemoryForgeError: The input is wrong as a whole, or something stopped every life, such as
            a bad key or a spent budget. A row's own failure is only in its entry.
    """
    validate_settings(settings, _BatchSettings)
    _validate_processes(settings)
    options, folder = settings.get("options") or Options(), Path(out).expanduser()
    selection = Selection(
        settings.get("describe") or (), settings.get("sample"), settings.get("weight")
    )
    requested = requested_lives(
        briefs, settings.get("n", 1), settings.get("column"), options, selection, folder
    )
    lore, prices = lore_in(settings.get("setting")), Prices(*settings.get("prices", ()))
    with locked(folder / MANIFEST_FILE):
        manifest = Manifest(folder)  # First, so that a newer format is refused before any change.
        store = _open_store(folder, settings)
        status = BatchStatus(requested, folder, manifest, store, prices, settings.get("on_entry"))
        try:
            if status.waiting:
                with closing(_open_workers(settings, len(status.waiting))) as workers:
                    _forge_waiting(status, workers, store, options, lore, settings)
        finally:
            status.close()
        if not store.spent():
            (folder / _BATCH_ID_FILE).unlink(missing_ok=True)
    return status.entries


def _forge_waiting(
    status: BatchStatus,
    workers: Workers,
    store: Store,
    options: Options,
    lore: tuple[Lore, ...],
    settings: _BatchSettings,
) -> None:
    """Keep the workers busy until no life is waiting, or an error stops the whole batch."""
    budget = Budget(settings.get("call_budget"), settings.get("token_budget"))
    batch_budget = BatchBudget(budget, sum((entry.usage for entry in status.entries), Usage()))
    shared = {
        name: value for name, value in settings.items() if name in RunSettings.__annotations__
    }
    model = settings.get("model", "local"), settings.get("base_url"), settings.get("window")
    window = likely_window(*model) if budget != Budget() else None
    running: dict[Any, int] = {}
    while status.waiting or running:
        while status.waiting and len(running) < workers.capacity and not batch_budget.lacks():
            starting = min(workers.capacity - len(running), len(status.waiting))
            index = status.waiting.popleft()
            requested = status.requested[index]
            brief, name = requested.brief, requested.file
            assert brief
            assert name
            request = ForgeRequest(
                brief, requested.with_own_seed(options), with_name(lore, brief.name)
            )
            by_stage = estimate(brief, options, lore, window=window) if window else {}
            estimated = sum(by_stage.values(), Usage())
            share = batch_budget.grant(name, status.entries[index].usage, estimated, starting)
            limits = {"call_budget": share.calls, "token_budget": share.tokens}
            running[
                workers.submit(Job(name, request, store, cast("RunSettings", shared | limits)))
            ] = index
        if not running:
            raise BudgetError(
                f"The {batch_budget.lacks()} is spent. It counts all the calls of this batch, "
                "so raise it or leave it out to continue."
            )
        outcomes = workers.wait_for_any(running)
        for future, outcome in outcomes.items():
            before = status.entries[index := running.pop(future)].usage
            status.record(index, outcome)
            batch_budget.settle(
                str(status.requested[index].file), before, status.entries[index].usage
            )
        for outcome in outcomes.values():
            if outcome.error and outcome.is_general:
                raise outcome.error


def _open_store(folder: Path, settings: _BatchSettings) -> Store:
    """The store for checkpoints. Unless forced, refuses if another holds unfinished lives."""
    url, on_cluster, id_file = (
        settings.get("checkpoints"),
        settings.get("scheduler"),
        folder / _BATCH_ID_FILE,
    )
    if not url and on_cluster and (settings.get("call_budget") or settings.get("token_budget")):
        raise InputError("A budget on a cluster needs --checkpoints, where the calls are counted.")
    if not settings.get("force"):
        if id_file.exists() and not url:
            raise InputError(
                f"{folder} has unfinished lives in Postgres. Give --checkpoints again{_FORCE_HINT}"
            )
        if (url or on_cluster) and any(folder.glob("*.json.unfinished")):
            raise InputError(
                f"{folder} has unfinished lives in it. Finish them on this machine, "
                f"without --checkpoints{_FORCE_HINT}"
            )
    if not url:
        id_file.unlink(missing_ok=True)
        return Files(None if on_cluster else folder)
    with _require_cluster_extra():
        from memoryforge_graph.population.postgres import Postgres
    store = Postgres(url, read_text(id_file, 1).strip() if id_file.exists() else uuid.uuid4().hex)
    store.prepare()
    write_text(id_file, store.batch)
    return store


def _open_workers(settings: _BatchSettings, lives: int) -> Workers:
    address, processes = settings.get("scheduler"), settings.get("processes", 1)
    run_settings = cast("RunSettings", settings)
    if not address and processes == 1:
        return ThreadWorkers(run_settings, lives)
    with _require_cluster_extra():
        from memoryforge_graph.population.cluster import ProcessWorkers, RemoteWorkers
    if address:
        return RemoteWorkers(address, run_settings)
    return ProcessWorkers(processes, run_settings, lives)


def _validate_processes(settings: _BatchSettings) -> None:
    processes = settings.get("processes", 1)
    if not isinstance(processes, int) or processes < 1:
        raise InputError(f"processes must be a whole number above 0, not {processes!r}.")
    if processes > 1 and settings.get("scheduler"):
        raise InputError("--processes starts a cluster, and --scheduler joins one. Give only one.")
    if processes > 1 and is_embedded(settings.get("model", "local")):
        raise InputError("The embedded model uses every core already. Leave out --processes.")


@contextmanager
def _require_cluster_extra() -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(
            "--processes, --scheduler and --checkpoints need the cluster extra. Run `pip install "
            "'memoryforge-graph[cluster]'`, or in a checkout `uv sync --extra cluster`."
        ) from None
