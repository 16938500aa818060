"""Forge many lives side by side, into one folder."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Unpack, cast

from langchain_core.callbacks import Callbacks

from memoryforge_graph.errors import BudgetError, InputError
from memoryforge_graph.files import read_text, write_text
from memoryforge_graph.graphs.settings import Settings, validate_settings
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.records import Lore, Usage
from memoryforge_graph.models.specs import likely_window
<<<<<<< HEAD
=======
from memoryforge_graph.models.usage import Budget
from memoryforge_graph.population import manifest
>>>>>>> c84585f (Keep replies in one store)
from memoryforge_graph.population.budget import BatchBudget
from memoryforge_graph.population.job import Job
from memoryforge_graph.population.manifest import MANIFEST_FILE, Manifest, ManifestEntry
from memoryforge_graph.population.requested_lives import Briefs, requested_lives
from memoryforge_graph.population.status import BatchStatus
from memoryforge_graph.population.stores import Files, Store
from memoryforge_graph.population.workers import Threads, Workers
from memoryforge_graph.runs.driver import RunSettings
from memoryforge_graph.runs.estimate import estimate
from memoryforge_graph.runs.prices import Prices
from memoryforge_graph.runs.request import File, ForgeRequest, lore_in
from memoryforge_graph.runs.unfinished import locked

# The file that ties a folder to its runs in Postgres, for as long as it has any.
_ID = ".batch"
_OR = ", or use --force to begin them again."


class _Settings(Settings, total=False):
    n: int
    column: str | None
    options: Options | None
    setting: File | None
    scheduler: str | None
    checkpoints: str | None
    force: bool
    call_budget: int | None
    token_budget: int | None
    prices: tuple[float | None, ...]
    callbacks: Callbacks
    on_entry: Callable[[ManifestEntry], object] | None


def forge_many(briefs: Briefs, out: File, **settings: Unpack[_Settings]) -> list[ManifestEntry]:
    """Forge a life for each brief into the folder `out`. Called again, it does what is missing.

    It also takes `forge`'s model, base_url, window, max_concurrency, requests_per_minute, timeout,
    call_budget, token_budget, options, setting, cache, prompts, embeddings and callbacks. Limits
    and budgets are for the whole batch.

    Args:
        briefs: The path of a text, JSON Lines, JSON or CSV file, or a list of briefs.
        out: The folder for the lives and `manifest.jsonl`.
        n: How many different people to make of each brief.
        column: The file's column of briefs, if that is not `brief`, `persona` or `description`.
        scheduler: The address of a Dask scheduler, whose workers then do the forging.
        checkpoints: A `postgresql://` URL at which to keep unfinished lives.
        force: Discard unfinished lives that were begun with other options. Finished ones stay.
        prices: Of a million prompt, generated and, optionally, reused tokens.
        on_entry: Called with each entry at the start, and again whenever it changes.

    Returns:
        The manifest's entries, in the order of the briefs. Each has `row`, `brief`, `file`,
        `status` ("done" or "failed"), `error`, `usage` and `cost`.

    Raises:
        MemoryForgeError: The input is wrong as a whole, or something stopped every life, such as
            a bad key or a spent budget. A row's own failure is only in its entry.
    """
    validate_settings(settings, _Settings)
    options, folder = settings.get("options") or Options(), Path(out).expanduser()
    wanted = requested_lives(briefs, settings.get("n", 1), settings.get("column"), options)
    lore, prices = lore_in(settings.get("setting")), Prices(*settings.get("prices", ()))
    with locked(folder / MANIFEST_FILE):
        manifest = Manifest(folder)  # First, so that a newer format is refused before any change.
        store = _store(folder, settings)
        books = BatchStatus(wanted, folder, manifest, store, prices, settings.get("on_entry"))
        try:
            if books.waiting:
                with closing(_crew(settings, len(books.waiting))) as crew:
                    _work(books, crew, store, options, lore, settings)
        finally:
            books.close()
        if not store.spent():
            (folder / _ID).unlink(missing_ok=True)
    return books.entries


def _work(
    books: BatchStatus,
    crew: Workers,
    store: Store,
    options: Options,
    lore: tuple[Lore, ...],
    settings: _Settings,
) -> None:
    """Keep the crew full, until nothing is left or something stops every life."""
    budget = Budget(settings.get("call_budget"), settings.get("token_budget"))
    purse = BatchBudget(budget, sum((entry.usage for entry in books.entries), Usage()))
    shared = {
        name: value for name, value in settings.items() if name in RunSettings.__annotations__
    }
    model = settings.get("model", "local"), settings.get("base_url"), settings.get("window")
    window = likely_window(*model) if budget != Budget() else None
    running: dict[Any, int] = {}
    while books.waiting or running:
        while books.waiting and len(running) < crew.width and not purse.lacks():
            takers = min(crew.width - len(running), len(books.waiting))
            _, brief, name, _ = wanted = books.wanted[at := books.waiting.popleft()]
            assert brief
            assert name
            order = ForgeRequest(brief, wanted.seeded(options), lore)
            by_stage = estimate(brief, options, lore, window=window) if window else {}
            likely = sum(by_stage.values(), Usage())
            share = purse.grant(name, books.entries[at].usage, likely, takers)
            limits = {"call_budget": share.calls, "token_budget": share.tokens}
            running[crew.begin(Job(name, order, store, cast("RunSettings", shared | limits)))] = at
        if not running:
            raise BudgetError(
                f"The {purse.lacks()} is spent. It counts all the calls of this batch, so raise it "
                "or leave it out to continue."
            )
        outcomes = crew.ended(running)
        for future, outcome in outcomes.items():
            had = books.entries[at := running.pop(future)].usage
            books.note(at, outcome)
            purse.settle(str(books.wanted[at].file), had, books.entries[at].usage)
        for outcome in outcomes.values():
            if outcome.error and outcome.is_general:
                raise outcome.error


def _store(folder: Path, settings: _Settings) -> Store:
    """Unfinished lives are not left in one store for another, unless forced."""
    url, on_cluster, id = settings.get("checkpoints"), settings.get("scheduler"), folder / _ID
    if not url and on_cluster and (settings.get("call_budget") or settings.get("token_budget")):
        raise InputError("A budget on a cluster needs --checkpoints, where the calls are counted.")
    if not settings.get("force"):
        if id.exists() and not url:
            raise InputError(
                f"{folder} has unfinished lives in Postgres. Give --checkpoints again{_OR}"
            )
        if (url or on_cluster) and any(folder.glob("*.json.unfinished")):
            raise InputError(
                f"{folder} has unfinished lives in it. Finish them on this machine, "
                f"without --checkpoints{_OR}"
            )
    if not url:
        id.unlink(missing_ok=True)
        return Files(None if on_cluster else folder)
    with _from_the_cluster_extra():
        from memoryforge_graph.population.postgres import Postgres
    store = Postgres(url, read_text(id, 1).strip() if id.exists() else uuid.uuid4().hex)
    store.prepare()
    write_text(id, store.batch)
    return store


def _crew(settings: _Settings, lives: int) -> Workers:
    if not (address := settings.get("scheduler")):
        return Threads(cast("RunSettings", settings), lives)
    with _from_the_cluster_extra():
        from memoryforge_graph.population.cluster import Cluster
    return Cluster(address, cast("RunSettings", settings))


@contextmanager
def _from_the_cluster_extra() -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(
            "--scheduler and --checkpoints need the cluster extra. Run `pip install "
            "'memoryforge-graph[cluster]'`, or in a checkout `uv sync --extra cluster`."
        ) from None
