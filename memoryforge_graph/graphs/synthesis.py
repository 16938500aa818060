"""The synthesis graph. `↺` is a loop and `⇉` a fan-out.

plan        see `planner` → if asked, review → the eras ⇉ and milestones ↺ that the edits left open
simulator   plan the telling → outline periods, oldest first ↺ → writer ⇉ → episode ⇉
finish      write back → audit ⇉ → rewrite what fails ⇉ → audit those again ⇉ → life
"""

import secrets
from datetime import date
from typing import Unpack

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.binding import Binding, Graph, chain
from memoryforge_graph.graphs.episode import episode
from memoryforge_graph.graphs.planner import add_outline, add_story
from memoryforge_graph.graphs.settings import Settings, binding_for, validate_settings
from memoryforge_graph.graphs.state import Input, Json, Output, Synthesis, cleared
from memoryforge_graph.life.inputs import Options, as_brief
from memoryforge_graph.nodes import audit, finish
from memoryforge_graph.nodes.context import world
from memoryforge_graph.nodes.organizer.review import review_plan
from memoryforge_graph.nodes.organizer.write_milestones import (
    all_milestones_written,
    write_milestones,
)
from memoryforge_graph.nodes.simulator.episode import each_episode
from memoryforge_graph.nodes.simulator.outline import all_outlined, outline_period
from memoryforge_graph.nodes.simulator.subjects_and_voice import plan_telling
from memoryforge_graph.nodes.simulator.writing_tasks import each_writing_task
from memoryforge_graph.nodes.writer.writing import write_memories


def build_graph(
    *,
    options: Options | None = None,
    review: bool = False,
    checkpointer: Checkpointer = None,
    **settings: Unpack[Settings],
) -> Graph:
    """The compiled graph, from `{"brief": ...}` to `{"life": ...}` as JSON data.

    It can be a node of another graph, whose checkpointer it then uses. With `review`, it
    interrupts with `{"plan": ..., "faults": [...]}`; resume it with the edited plan. It takes
    `forge`'s model, base_url, max_concurrency, requests_per_minute, timeout, cache, prompts and
    embeddings.
    """
    validate_settings(settings, Settings)
    return synthesis(binding_for(settings, options or Options()), checkpointer, review)


def synthesis(bind: Binding, checkpointer: Checkpointer, review: bool) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Synthesis, input_schema=Input, output_schema=Output)

    graph.add_node("begin", lambda state: _begin(state, bind.options))
    chain(graph, START, "begin")
    planned = add_story(graph, bind, add_outline(graph, bind, "begin"))

    # The review is always wired, so that a paused run can be continued without asking for one.
    bind.add(graph, "organizer", review_plan)
    graph.add_conditional_edges(
        planned, lambda _: review, {True: "review_plan", False: "plan_telling"}
    )
    graph.add_node("accepted", lambda _: {"reviewed": True})
    era = bind.branch("context", world.describe_era)
    bind.spread(graph, "review_plan", world.each_era, "edited_era", era, then="accepted")
    write, written = write_milestones, all_milestones_written
    chain(graph, bind.repeat(graph, "organizer", "accepted", write, written), "plan_telling")

    bind.add(graph, "simulator", plan_telling)
    outlined = bind.repeat(graph, "simulator", "plan_telling", outline_period, all_outlined)
    for pause in ("written", "audited", "rewritten"):
        graph.add_node(pause, lambda _: {})
    writer = bind.branch("simulator", write_memories)
    bind.spread(graph, outlined, each_writing_task, "writer", writer, then="written")
    bind.spread(graph, "written", each_episode, "episode", episode(bind), then="write_back")

    bind.add(graph, "finish", finish.write_back, finish.finish)
    auditor = bind.branch("finish", audit.audit_memories)
    bind.spread(graph, "write_back", audit.each_audit, "auditor", auditor, then="audited")
    rewriter = bind.branch("finish", write_memories)
    bind.spread(graph, "audited", audit.each_rewrite, "rewriter", rewriter, then="rewritten")
    bind.spread(graph, "rewritten", audit.each_second_audit, "second_auditor", auditor, "finish")
    chain(graph, "finish", END)
    return bind.compiled(graph, checkpointer)


def _begin(state: Json, options: Options) -> Json:
    """Fix all that is left to chance or the clock, so that a resumed run sees the same."""
    return cleared() | {
        "brief": as_brief(state["brief"]).model_dump(mode="json"),
        "seed": state.get("seed", secrets.randbelow(10**6))
        if options.seed is None
        else options.seed,
        "today": state.get("today") or date.today().isoformat(),
    }
