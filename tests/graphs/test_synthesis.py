import asyncio

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from typing_extensions import TypedDict

import memoryforge_graph
from memoryforge_graph import Life, MemoryForgeError, Options, aforge, build_graph
from tests.standin import StandInChat
from tests.support import SCIENTIST, TODAY, calls_of, forged, step_of, story

OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.mark.slow
def test_every_way_of_running_gives_the_same_life():
    graph = build_graph(model=StandInChat(), options=OPTIONS)
    lives = [
        Life.model_validate(graph.invoke({"brief": SCIENTIST})["life"]),
        Life.model_validate(asyncio.run(graph.ainvoke({"brief": SCIENTIST}))["life"]),
        asyncio.run(aforge(SCIENTIST, model=StandInChat(), options=OPTIONS)),
    ]
    assert [story(life) for life in lives] == [story(forged())] * 3
    assert lives[0].provenance.usage == lives[1].provenance.usage == lives[2].provenance.usage


@pytest.mark.slow
def test_forge_works_inside_a_tool():
    @tool
    def invent(brief: str) -> int:
        """Invent someone."""
        return forged(brief).age

    assert invent.invoke({"brief": SCIENTIST}, {"recursion_limit": 5}) == 35


def test_the_subgraphs_show_in_a_drawing():
    nodes = set(build_graph(model=StandInChat()).get_graph(xray=True).nodes)
    assert {"judge_plan", "revise_plan", "episode:modulator", "episode:recall"} <= nodes
    assert any(node.startswith("writer") for node in nodes)


def test_every_export_exists():
    assert all(
        getattr(memoryforge_graph, name).__name__ == name for name in memoryforge_graph.__all__
    )


class Users(TypedDict, total=False):
    brief: str
    life: dict
    greeting: str


def users_graph(model, **settings):
    graph = StateGraph(Users)
    graph.add_node("forge", build_graph(model=model, options=OPTIONS, **settings))
    graph.add_node("greet", lambda state: {"greeting": f"Hi, {state['life']['profile']['name']}"})
    graph.add_edge(START, "forge").add_edge("forge", "greet")
    return graph.compile(InMemorySaver())


@pytest.mark.slow
def test_as_a_subgraph_it_resumes_from_the_users_checkpointer():
    def fail_once(request, reply):
        if step_of(request) == "protagonist" and not failed:
            failed.append(request)
            raise RuntimeError("The line went dead")
        return reply

    failed, model = [], StandInChat(edit=fail_once)
    graph = users_graph(model)
    with pytest.raises(MemoryForgeError, match="went dead"):
        graph.invoke({"brief": SCIENTIST}, THREAD)
    life = Life.model_validate(graph.invoke(None, THREAD)["life"])
    assert story(life) == story(forged())
    assert len(model.seen) == calls_of(life) + 1


@pytest.mark.slow
def test_as_a_subgraph_it_interrupts_for_review_until_the_edits_hold():
    graph = users_graph(StandInChat(), review=True)
    [pause] = graph.invoke({"brief": SCIENTIST}, THREAD)["__interrupt__"]
    plan = pause.value["plan"]
    [pause] = graph.invoke(Command(resume=plan | {"periods": []}), THREAD)["__interrupt__"]
    assert "periods" in pause.value["faults"][0]
    plan["profile"]["name"] = "Ada Okafor"
    assert graph.invoke(Command(resume=plan), THREAD)["greeting"] == "Hi, Ada Okafor"


@pytest.mark.slow
def test_a_second_life_on_one_thread_has_nothing_of_the_first():
    graph = build_graph(model=StandInChat(), options=OPTIONS, checkpointer=InMemorySaver())
    graph.invoke({"brief": SCIENTIST}, THREAD)
    second = Life.model_validate(graph.invoke({"brief": "a child of 6"}, THREAD)["life"])
    alone = forged("a child of 6")
    assert (story(second), calls_of(second)) == (story(alone), calls_of(alone))
