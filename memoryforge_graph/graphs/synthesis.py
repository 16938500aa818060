"""The synthesis graph. `↺` is a loop and `⇉` a fan-out.

context     read brief → profile → rules → date facts → skeleton → pathway → eras ⇉ → people
organizer   place milestones → write each ⇉ → planner
simulator   budget → outline a period, oldest first ↺ → period writer ⇉ → episode ⇉
finish      write back → check, and rewrite what fails ⇉ → life
"""

import secrets
from datetime import date
from itertools import pairwise
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.binding import Binding, Graph
from memoryforge_graph.graphs.episode import episode
from memoryforge_graph.graphs.period_writer import period_writer
from memoryforge_graph.graphs.planner import planner
from memoryforge_graph.graphs.state import Input, Json, Output, Synthesis
from memoryforge_graph.life.inputs import Options, as_brief
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import ModelSpec, open_model
from memoryforge_graph.nodes import finish
from memoryforge_graph.nodes.context import people, profile, reading, rules, world
from memoryforge_graph.nodes.organizer import milestones
from memoryforge_graph.nodes.simulator import outline, writing
from memoryforge_graph.nodes.simulator.episode import each_episode

# A graph inside a tool or a chain would otherwise inherit a limit of 25 steps.
_MOST_STEPS = 500


def build_graph(
    *,
    model: ModelSpec = "local",
    base_url: str | None = None,
    options: Options | None = None,
    embeddings: Embeddings | None = None,
    checkpointer: Checkpointer = None,
) -> Graph:
    """The compiled graph, from `{"brief": ...}` to `{"life": ...}` as JSON data."""
    bind = Binding(Service(open_model(model, base_url)), options or Options(), embeddings)
    return synthesis(bind, checkpointer)


def synthesis(bind: Binding, checkpointer: Checkpointer) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Synthesis, input_schema=Input, output_schema=Output)

    def chain(*names: str) -> None:
        for first, second in pairwise(names):
            graph.add_edge(first, second)

    def fan_out(source: str, tasks: Any, name: str, branch: Graph, then: str) -> None:
        graph.add_node(name, branch)
        graph.add_conditional_edges(source, *bind.fan_out(tasks, name, then))
        graph.add_edge(name, then)

    graph.add_node("begin", lambda state: _begin(state, bind.options))
    bind.add(graph, "context", reading.read_brief, profile.infer_profile, rules.infer_rules)
    bind.add(graph, "context", rules.date_facts, rules.lay_skeleton, world.enrich_pathway)
    bind.add(graph, "context", people.create_elders, people.create_later_people)
    chain(START, "begin", "read_brief", "infer_profile", "infer_rules", "date_facts")
    chain("date_facts", "lay_skeleton", "enrich_pathway")
    era = bind.branch("context", world.describe_era)
    fan_out("enrich_pathway", world.each_era, "era", era, then="create_elders")
    chain("create_elders", "create_later_people", "place_milestones")

    bind.add(graph, "organizer", milestones.place_milestones)
    milestone = bind.branch("organizer", milestones.write_milestone)
    fan_out("place_milestones", milestones.each_milestone, "milestone", milestone, then="planner")
    graph.add_node("planner", planner(bind))

    bind.add(graph, "simulator", outline.budget, outline.outline_period)
    graph.add_node("outlined", lambda _: {}).add_node("written", lambda _: {})
    chain("planner", "budget", "outline_period")
    done = bind.test(outline.all_outlined)
    graph.add_conditional_edges("outline_period", done, {False: "outline_period", True: "outlined"})
    fan_out("outlined", writing.each_period, "period_writer", period_writer(bind), then="written")
    fan_out("written", each_episode, "episode", episode(bind), then="write_back")

    bind.add(graph, "finish", finish.write_back, finish.finish)
    rewrite = bind.branch("finish", finish.rewrite)
    fan_out("write_back", finish.each_doubtful_memory, "rewriter", rewrite, then="finish")
    chain("finish", END)

    limits: RunnableConfig = {
        "recursion_limit": _MOST_STEPS,
        "max_concurrency": bind.service.concurrency,
    }
    return graph.compile(checkpointer, name="memoryforge").with_config(limits)


def _begin(state: Json, options: Options) -> Json:
    """Fix all that is left to chance or the clock, so that a resumed run sees the same."""
    return {
        "brief": as_brief(state["brief"]).model_dump(mode="json"),
        "seed": state.get("seed", secrets.randbelow(10**6))
        if options.seed is None
        else options.seed,
        "today": state.get("today") or date.today().isoformat(),
    }
