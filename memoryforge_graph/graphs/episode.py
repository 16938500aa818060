"""screenwriter → (modulator → recall → protagonist) ↺ → memory"""

from langgraph.graph import END, START, StateGraph

from memoryforge_graph.graphs.binding import Binding, Graph
from memoryforge_graph.graphs.state import Episode, Results
from memoryforge_graph.nodes.simulator.episode import (
    modulator,
    protagonist,
    recall,
    remember_scene,
    scene_over,
    screenwriter,
)


def episode(bind: Binding, stage: str = "simulator") -> Graph:
    """The subgraph that plays one scene."""
    graph = StateGraph(Episode, output_schema=Results)
    bind.add(graph, stage, screenwriter, modulator, recall, protagonist, remember_scene)

    graph.add_edge(START, "screenwriter")
    graph.add_edge("screenwriter", "modulator")
    graph.add_edge("modulator", "recall")
    graph.add_edge("recall", "protagonist")
    graph.add_conditional_edges(
        "protagonist", bind.test(scene_over), {False: "modulator", True: "remember_scene"}
    )
    graph.add_edge("remember_scene", END)
    return graph.compile()
