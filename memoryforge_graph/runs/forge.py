"""Forge one life: open its run, drive the graph, and save the result."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from datetime import date
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import TypedDict, Unpack, cast

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig

from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.binding import Binding, Graph
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.graphs.synthesis import synthesis
from memoryforge_graph.life.dating import refuse_impossible
from memoryforge_graph.life.inputs import Brief, Options, as_brief
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory import embedding
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import ModelSpec, open_model
from memoryforge_graph.runs.progress import Progress
from memoryforge_graph.runs.unfinished import open_run

_THREAD: RunnableConfig = {"configurable": {"thread_id": "life"}}


class _Settings(TypedDict, total=False):
    model: ModelSpec
    out: str | os.PathLike[str] | None
    options: Options | None
    force: bool
    base_url: str | None
    max_concurrency: int | None
    embeddings: Embeddings | None
    on_progress: Callable[[Progress], object] | None


def forge(brief: str | Brief, **settings: Unpack[_Settings]) -> Life:
    """Synthesize a life from a brief.

    Args:
        brief: A description such as "a 35-year-old scientist in New York", or a `Brief`.
        model: A LangChain chat model, `provider:name`, `local` (the default) or `local:<GGUF>`.
        out: The life file to write. With it, a stopped run continues when called again.
        options: Detail, language, seed and dates.
        force: Replace a finished life, or an unfinished run of another brief, at `out`.
        base_url: The address of an OpenAI-compatible server.
        max_concurrency: The most model calls at once.
        embeddings: Replaces the local embedder that scenes recall with.
        on_progress: Called with an object that has `stage`, `step` and `memory` (or None).

    Raises:
        MemoryForgeError: The input is wrong, or the model failed. The message says what to do.
    """
    return _forge(as_brief(brief), Event(), **settings)


async def aforge(brief: str | Brief, **settings: Unpack[_Settings]) -> Life:
    """`forge` for async code. Cancelling it stops the run, which can be continued."""
    stop = Event()
    try:
        return await asyncio.to_thread(_forge, as_brief(brief), stop, **settings)
    finally:
        stop.set()


def _forge(
    brief: Brief,
    stop: Event,
    *,
    model: ModelSpec = "local",
    out: str | os.PathLike[str] | None = None,
    options: Options | None = None,
    force: bool = False,
    base_url: str | None = None,
    max_concurrency: int | None = None,
    embeddings: Embeddings | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Life:
    if max_concurrency is not None and max_concurrency < 1:
        raise InputError("max_concurrency must be at least 1.")
    path = None if out is None else Path(out).expanduser()
    with open_run(path, brief, options or Options(), force) as run:
        # Whatever can be refused is refused before a download or a paid call.
        refuse_impossible(brief, run.options.as_of, date.fromisoformat(run.start["today"]))
        backend = open_model(model, base_url, max_concurrency, brief.text)
        service = Service(backend, max_concurrency, stop)
        if not embeddings:  # Scenes need at least this one, so fetch it before any call is paid.
            embedding.default_embeddings()
        bind = Binding(service, run.options, embeddings)
        graph = synthesis(bind, run.saver)
        start = None if run.saver.get_tuple(_THREAD) else run.start
        life = Life.model_validate(_drive(graph, start, stop, on_progress))
        if path:
            life.save(path)
    return life


def _drive(
    graph: Graph, start: Json | None, stop: Event, on_progress: Callable[[Progress], object] | None
) -> object:
    """Run the graph in a worker, so that Ctrl-C reaches this thread and stops it at once."""
    events: SimpleQueue[Json | None] = SimpleQueue()

    def work() -> object:
        try:
            stream = graph.stream(
                start, _THREAD, stream_mode="custom", subgraphs=True, durability="sync"
            )
            for _, event in stream:
                events.put(cast("Json", event))
            return graph.get_state(_THREAD).values["life"]
        finally:
            events.put(None)

    with ThreadPoolExecutor(1) as pool:
        # A fresh context keeps the run out of a calling graph's checkpoints and stream.
        result = pool.submit(Context().run, work)
        try:
            while event := events.get():
                if on_progress:
                    memory = Memory.model_validate(event["memory"]) if "memory" in event else None
                    on_progress(Progress(event["stage"], event["step"], memory))
        finally:
            stop.set()
    return result.result()
