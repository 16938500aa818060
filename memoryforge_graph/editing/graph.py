"""The graph that corrects a finished life. `⇉` is a fan-out.

read correction → introduce a new person → apply it (code) → weigh the suspect memories ⇉ → reopen
→ eras ⇉ → milestones ↺ → outlines ⇉ → writer ⇉ → episode ⇉ → weigh the retold ⇉ → life
"""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.editing.steps import find_affected, reading, rewrite
from memoryforge_graph.graphs.binding import Binding, Graph, chain
from memoryforge_graph.graphs.episode import episode
from memoryforge_graph.graphs.state import Correction, Output
from memoryforge_graph.nodes import audit, finish
from memoryforge_graph.nodes.context import world
from memoryforge_graph.nodes.organizer.write_milestones import (
    all_milestones_written,
    write_milestones,
)
from memoryforge_graph.nodes.simulator.episode import each_episode
from memoryforge_graph.nodes.writer.writing import write_memories

STAGE = "correction"


def correction(bind: Binding, checkpointer: Checkpointer) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Correction, output_schema=Output)
    bind.add(
        graph,
        STAGE,
        reading.read_correction,
        reading.introduce,
        find_affected.apply_correction,
    )
    bind.add(graph, STAGE, rewrite.reopen, rewrite.seed_slots, finish.write_back)
    bind.add(graph, STAGE, rewrite.hand_back)
    for pause in ("placed", "written"):
        graph.add_node(pause, lambda _: {})

    chain(graph, START, "read_correction", "introduce", "apply_correction")
    weigh = bind.branch(STAGE, audit.audit_memories)
    bind.spread(
        graph, "apply_correction", find_affected.each_suspect, "suspect", weigh, then="reopen"
    )

    era = bind.branch(STAGE, world.describe_era)
    outline = bind.branch(STAGE, rewrite.outline_again)
    bind.spread(graph, "reopen", world.each_era, "era", era, then="placed")
    write, written = write_milestones, all_milestones_written
    planned = bind.repeat(graph, STAGE, "placed", write, written)
    bind.spread(graph, planned, rewrite.each_unplanned_slot, "outline", outline, "seed_slots")

    writer = bind.branch(STAGE, write_memories)
    bind.spread(graph, "seed_slots", rewrite.each_open_slot, "writer", writer, then="written")
    bind.spread(graph, "written", each_episode, "episode", episode(bind, STAGE), then="write_back")
    bind.spread(graph, "write_back", find_affected.each_retold, "retold", weigh, then="hand_back")
    chain(graph, "hand_back", END)
    return bind.compiled(graph, checkpointer)
