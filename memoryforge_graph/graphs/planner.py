"""plan one period, newest first ↺ → judge ⇄ revise"""

from langgraph.graph import END, START, StateGraph

from memoryforge_graph.graphs.binding import Binding, Graph
from memoryforge_graph.graphs.state import Synthesis
from memoryforge_graph.nodes.organizer import periods


def planner(bind: Binding) -> Graph:
    """The subgraph that divides a life into periods."""
    graph = StateGraph(Synthesis)
    bind.add(graph, "organizer", periods.plan_period, periods.judge, periods.revise)

    graph.add_edge(START, "plan_period")
    graph.add_conditional_edges(
        "plan_period", bind.test(periods.reaches_birth), {False: "plan_period", True: "judge"}
    )
    graph.add_conditional_edges(
        "judge", bind.test(periods.needs_revision), {True: "revise", False: END}
    )
    graph.add_conditional_edges(
        "revise", bind.test(periods.more_to_revise), {True: "revise", False: "judge"}
    )
    return graph.compile()
