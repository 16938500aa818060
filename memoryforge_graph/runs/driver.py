"""Drive a graph to its end, or to an interrupt, reporting progress and quick to stop."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from queue import SimpleQueue
from threading import Event
from typing import Any, cast

from langchain_core.callbacks import Callbacks
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.types import StateSnapshot

from memoryforge_graph.graphs.binding import Graph
from memoryforge_graph.graphs.settings import Settings, binding_for
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.life.records import Lore, Memory, Person, Thread
from memoryforge_graph.memory import embedding
from memoryforge_graph.models.store.run_calls import RunCalls
from memoryforge_graph.models.usage import Budget
from memoryforge_graph.runs.progress import Progress
from memoryforge_graph.runs.run import Run


class RunSettings(Settings, total=False):
    """What `forge` and `correct` both take. `forge` explains each."""

    force: bool
    call_budget: int | None
    token_budget: int | None
    callbacks: Callbacks
    on_progress: Callable[[Progress], object] | None


class Driver:
    """Opens the model for a run. Whatever can be refused should have been by now.

    `threads` is the most steps at once. By default, there is one for each call allowed at once.
    """

    def __init__(
        self,
        run: Run,
        settings: RunSettings,
        stop: Event,
        lore: Sequence[Lore] = (),
        threads: int | None = None,
    ) -> None:
        budget = Budget(settings.get("call_budget"), settings.get("token_budget"))
        calls = RunCalls(run.replies, budget)
        self.run, self.meter = run, calls.meter
        self.bind = binding_for(settings, run.options, lore, calls, stop)
        self.meter.start_clock()
        if not settings.get("embeddings"):  # Scenes need it, so fetch it before any call is paid.
            embedding.default_embeddings()
        self._stop, self._on_progress = stop, settings.get("on_progress")
        callbacks = settings.get("callbacks") or ensure_config().get("callbacks")
        self._config: RunnableConfig = {"callbacks": callbacks}
        if threads:
            self._config["max_concurrency"] = threads

    def drive(
        self, graph: Graph, start: Any, on_step: Callable[[str], object] | None = None
    ) -> StateSnapshot:
        """Run in a worker, so that Ctrl-C reaches this thread and stops the graph at once."""
        events: SimpleQueue[Json | None] = SimpleQueue()

        def work() -> StateSnapshot:
            # A calling graph passes on its callbacks, but not its checkpoints or its limits.
            var_child_runnable_config.set(None)
            config = self.run.thread | self._config
            try:
                for _, event in graph.stream(
                    start, config, stream_mode="custom", subgraphs=True, durability="sync"
                ):
                    events.put(cast("Json", event))
                return graph.get_state(self.run.thread)
            finally:
                events.put(None)

        with ThreadPoolExecutor(1) as pool:
            result, stage = pool.submit(copy_context().run, work), ""
            try:
                while event := events.get():
                    if on_step:
                        on_step(event["step"])
                    self._report(stage := event["stage"], event["step"], event)
            except BaseException:
                self._stop.set()
                raise
        self._report(stage, "end", {})
        return result.result()

    def _report(self, stage: str, step: str, made: Json) -> None:
        if self._on_progress:
            memory = Memory.model_validate(made["memory"]) if "memory" in made else None
            people = tuple(map(Person.model_validate, made.get("people", ())))
            threads = tuple(map(Thread.model_validate, made.get("threads", ())))
            costs, secretive = self.meter.by_stage(), made.get("has_secrets", False)
            self._on_progress(Progress(stage, step, memory, *costs, people, threads, secretive))
