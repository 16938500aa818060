"""What every graph lets its caller set: the model, its limits, the cache and the prompts."""

import math
import os
from collections.abc import Sequence
from threading import Event
from typing import TypedDict

from langchain_core.embeddings import Embeddings

from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.binding import Binding
from memoryforge_graph.life.inputs import Options, refuse_unknown
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.records import Lore
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import ModelSpec, open_model
from memoryforge_graph.models.store.cache_file import CacheFile
from memoryforge_graph.models.store.reply_store import ReplyStore
from memoryforge_graph.models.store.run_calls import RunCalls
from memoryforge_graph.models.window import SMALLEST, Window
from memoryforge_graph.prompts.loader import Prompts


class Settings(TypedDict, total=False):
    """`forge` explains each."""

    model: ModelSpec
    base_url: str | None
    window: int | None
    max_concurrency: int | None
    requests_per_minute: float | None
    timeout: float | None
    cache: str | os.PathLike[str] | None
    prompts: str | os.PathLike[str] | None
    embeddings: Embeddings | None


def validate_settings(settings: object, known: type) -> None:
    """Raise for a keyword that the TypedDict `known` lacks, or a limit that is too low."""
    assert isinstance(settings, dict)
    refuse_unknown(settings, known)
    for name in (
        "max_concurrency",
        "requests_per_minute",
        "timeout",
        "call_budget",
        "token_budget",
    ):
        if settings.get(name) is not None and not 0 < settings[name] < math.inf:
            raise InputError(f"{name} must be a number above 0, not {settings[name]}.")
    window = settings.get("window")
    if window is not None and not (isinstance(window, int) and window >= SMALLEST):
        raise InputError(
            f"The window must be a whole number of at least {SMALLEST:,} tokens, not {window!r}."
        )


def binding_for(
    settings: Settings,
    options: Options,
    lore: Sequence[Lore] = (),
    run: RunCalls | None = None,
    stop: Event | None = None,
) -> Binding:
    """Open all that the settings name. The model comes late, since it may mean a download."""
    prompts = Prompts(settings.get("prompts"))
    service = open_service(settings, run=run, stop=stop)
    return Binding(service, options, prompts, settings.get("embeddings"), Lorebook(lore))


def open_service(
    settings: Settings, brief: str = "", run: RunCalls | None = None, stop: Event | None = None
) -> Service:
    """The model, under the settings' limits. Name a `brief` that prompts will hold whole."""
    cache = ReplyStore(CacheFile(file)) if (file := settings.get("cache")) else None
    concurrency, window = settings.get("max_concurrency"), settings.get("window")
    spec, base_url = settings.get("model", "local"), settings.get("base_url")
    return Service(
        open_model(spec, base_url, concurrency, brief, settings.get("timeout"), window),
        max_concurrency=concurrency,
        requests_per_minute=settings.get("requests_per_minute"),
        cache=cache,
        run=run,
        stop=stop or Event(),
        known_window=Window(window) if window else None,
    )
