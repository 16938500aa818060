"""The graph of one round. `⇉` is a fan-out.

choose slots (code) → outline → drop retellings → writer ⇉ → audit ⇉
"""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.editing.deepening import outline, slots, writing
from memoryforge_graph.graphs.binding import Binding, Graph, chain
from memoryforge_graph.graphs.state import Deepening
from memoryforge_graph.nodes.audit import audit_memories
from memoryforge_graph.nodes.writer.writing import write_memories

STAGE = "deepening"


def one_round(bind: Binding, checkpointer: Checkpointer) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Deepening)
    bind.add(
        graph, STAGE, slots.choose_slots, outline.outline_new_memories, outline.drop_retellings
    )
    for pause in ("written", "audited"):
        graph.add_node(pause, lambda _: {})
    chain(graph, START, "choose_slots", "outline_new_memories", "drop_retellings")
    writer, audit = bind.branch(STAGE, write_memories), bind.branch(STAGE, audit_memories)
    bind.spread(graph, "drop_retellings", writing.each_new_slot, "writer", writer, then="written")
    bind.spread(graph, "written", writing.each_new_audit, "audit", audit, then="audited")
    chain(graph, "audited", END)
    return bind.compiled(graph, checkpointer)
