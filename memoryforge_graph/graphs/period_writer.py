"""each habit and event ⇉, beside the period's summary"""

from langgraph.graph import END, START, StateGraph

from memoryforge_graph.graphs.binding import Binding, Graph
from memoryforge_graph.graphs.state import Branch, Results
from memoryforge_graph.nodes.simulator import writing


def period_writer(bind: Binding, stage: str = "simulator") -> Graph:
    """The subgraph that writes one period's prose."""
    graph = StateGraph(Branch, output_schema=Results)
    graph.add_node("summary", bind.branch(stage, writing.write_summary))
    graph.add_node("slot", bind.branch(stage, writing.write_slot))

    graph.add_conditional_edges(START, *bind.fan_out(writing.each_summary, "summary", END))
    graph.add_conditional_edges(START, *bind.fan_out(writing.each_slot, "slot", END))
    return graph.compile()
