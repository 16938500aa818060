"""Make LangGraph nodes and edges of plain steps, with the model and options bound outside state."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import pairwise
from random import Random
from typing import Any, TypeVar, get_type_hints

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Send
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from memoryforge_graph.graphs.state import Branch, Json, Results
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.index import MemoryIndex
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.memory.vectors import Vectors
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.window_size import TooLongError
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.prompts.loader import Prompts

T = TypeVar("T")
Step = Callable[[Any, Any], T]
Graph = CompiledStateGraph[Any, Any, Any, Any]
GraphBuilder = StateGraph[Any, Any, Any, Any]
# A graph inside a tool or a chain would otherwise inherit a limit of 25 steps.
_MOST_STEPS = 5000


def chain(graph: GraphBuilder, *names: str) -> None:
    """Run these nodes one after another."""
    for first, second in pairwise(names):
        graph.add_edge(first, second)


class Binding:
    """Runs steps: parses the state into each step's input record, and gives it a context."""

    def __init__(
        self,
        service: Service,
        options: Options,
        prompts: Prompts,
        embeddings: Embeddings | None,
        lore: Lorebook,
    ) -> None:
        self.service, self.options, self._prompts, self._lore = service, options, prompts, lore

        @lru_cache(maxsize=16)
        def vectors_of_life(_birth: date, language: str) -> Vectors:
            return Vectors(embeddings or embedding.default_embeddings(language), keep=False)

        @lru_cache(maxsize=16)
        def index(entries: tuple[Entry, ...], birth: date, day: date, language: str) -> MemoryIndex:
            return MemoryIndex.in_memory(
                entries, vectors_of_life(birth, language), birth, day, language
            )

        self._index = index
        self.context: Callable[..., StepContext] = StepContext

    def add(self, graph: GraphBuilder, stage: str, *steps: Step[Update]) -> None:
        """Add each step as a node of its own name.

        A dict under "announce" in a step's update goes to the custom stream, and not to the state.
        """
        for step in steps:
            graph.add_node(step.__name__, self._node(step, stage), input_schema=graph.state_schema)

    def repeat(
        self, graph: GraphBuilder, stage: str, source: str, step: Step[Update], until: Step[bool]
    ) -> str:
        """After `source`, run `step` as often as it takes. The result is the node that follows."""
        name, after = step.__name__, f"after_{step.__name__}"
        if name in graph.nodes:
            name, after = f"{name}_again", f"{after}_again"
        graph.add_node(name, self._node(step, stage), input_schema=graph.state_schema)
        graph.add_node(after, lambda _: {})
        for node in (source, name):
            graph.add_conditional_edges(node, self.test(until), {False: name, True: after})
        return after

    def branch(self, stage: str, step: Step[Update]) -> Graph:
        """One step as a subgraph. Unlike a plain node in a fan-out, it checkpoints as it ends."""
        graph = StateGraph(Branch, output_schema=Results)
        self.add(graph, stage, step)
        return graph.add_edge(START, step.__name__).add_edge(step.__name__, END).compile()

    def test(self, step: Step[T]) -> Callable[[Any], T]:
        """A condition for an edge."""
        return lambda state: self._run(step, state)[0]

    def fan_out(
        self, tasks: Step[Iterable[BaseModel]], target: str, otherwise: str, own: Sequence[str] = ()
    ) -> tuple[Callable[[Any], list[Send] | str], list[str]]:
        """An edge that sends each task to `target`, and its possible ends.

        The task's `own` fields become the branch's state, which its steps can change.
        """

        def sent(task: Json, seed: int) -> Send:
            return Send(target, {key: task.pop(key) for key in own} | {"seed": seed, "task": task})

        def send(state: Any) -> list[Send] | str:
            dumps = (task.model_dump(mode="json") for task in self._run(tasks, state)[0])
            return [sent(task, state["seed"]) for task in dumps] or otherwise

        send.__name__ = tasks.__name__
        return send, [target, otherwise]

    def spread(
        self,
        graph: GraphBuilder,
        source: str,
        tasks: Step[Iterable[BaseModel]],
        name: str,
        branch: Graph,
        then: str,
        own: Sequence[str] = (),
    ) -> None:
        """After `source`, run `branch` on each task side by side, and `then` go on."""
        graph.add_node(name, branch)
        graph.add_conditional_edges(source, *self.fan_out(tasks, name, then, own))
        graph.add_edge(name, then)

    def compiled(self, graph: GraphBuilder, checkpointer: Checkpointer) -> Graph:
        """A whole graph, with enough threads and steps."""
        threads = self.service.max_concurrency or self.service.backend.concurrency
        limits: RunnableConfig = {"recursion_limit": _MOST_STEPS, "max_concurrency": threads}
        return graph.compile(checkpointer, name="memoryforge").with_config(limits)

    def _node(self, step: Step[Update], stage: str) -> Callable[..., Json]:
        def node(state: Any) -> Json:
            announce = get_stream_writer()
            announce({"stage": stage, "step": step.__name__})
            update, context = self._run(step, state, stage)
            # With no run to count it, as under `build_graph`, usage travels in the checkpoints.
            if context.model.usage.calls and not self.service.run:
                update["usage"] = {stage: context.model.usage}
            data: Json = to_jsonable_python(update)
            if news := data.pop("announce", None):
                announce({"stage": stage, "step": step.__name__, **news})
            written = data.get("memories")
            for memory in written if isinstance(written, list) else ():
                announce({"stage": stage, "step": step.__name__, "memory": memory})
            return data

        return node

    def _run(self, step: Step[T], state: Json, stage: str = "") -> tuple[T, StepContext]:
        """If a prompt is too long, the step begins again in a smaller window."""
        view = _view(step)
        data = state | state.get("task", {})
        if run := self.service.run:
            data["usage"] = run.meter.by_stage()[0]
        wanted = {name: data[name] for name in view.model_fields if data.get(name, {}) != {}}
        model = Model(self.service, state["seed"], stage)
        while True:
            window = self.service.window
            context = self.context(
                model=model,
                model_name=self.service.backend.name,
                options=self.options,
                prompts=self._prompts,
                lore=self._lore,
                rng=Random(f"{state['seed']} {step.__name__} {json.dumps(state.get('task'))}"),
                index=self._index,
            )
            try:
                return step(view.model_validate(wanted), context), context
            except TooLongError as refusal:
                self.service.shrink_window(refusal, window)


@cache
def _view(step: Step[Any]) -> type[BaseModel]:
    """The record that a step takes."""
    view: type[BaseModel] = next(iter(get_type_hints(step).values()))
    return view
