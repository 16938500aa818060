import asyncio
import subprocess
import sys

from langchain_core.tools import tool

import memoryforge_graph
from memoryforge_graph import Life, Options, aforge, build_graph
from tests.standin import StandInChat
from tests.support import SCIENTIST, TODAY, forged, story

OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)


def test_every_way_of_running_gives_the_same_life():
    graph = build_graph(model=StandInChat(), options=OPTIONS)
    lives = [
        Life.model_validate(graph.invoke({"brief": SCIENTIST})["life"]),
        Life.model_validate(asyncio.run(graph.ainvoke({"brief": SCIENTIST}))["life"]),
        asyncio.run(aforge(SCIENTIST, model=StandInChat(), options=OPTIONS)),
    ]
    assert [story(life) for life in lives] == [story(forged())] * 3


def test_forge_works_inside_a_tool():
    @tool
    def invent(brief: str) -> int:
        """Invent someone."""
        return forged(brief).age

    assert invent.invoke({"brief": SCIENTIST}, {"recursion_limit": 5}) == 35


def test_the_subgraphs_show_in_a_drawing():
    nodes = set(build_graph(model=StandInChat()).get_graph(xray=True).nodes)
    assert {"planner:judge", "planner:revise", "episode:modulator", "episode:recall"} <= nodes
    assert any(node.startswith("period_writer:") for node in nodes)


def test_every_export_exists():
    assert all(
        getattr(memoryforge_graph, name).__name__ == name for name in memoryforge_graph.__all__
    )


def test_reading_a_life_loads_no_heavy_library():
    code = "import sys, memoryforge_graph.cli.app\n"
    code += "print({'langchain_core', 'qdrant_client'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
