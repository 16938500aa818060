import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langchain_tests import integration_tests, unit_tests
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from memoryforge_graph import (
    MemoryForgeError,
    MemoryRetriever,
    PersonaMiddleware,
    create_memory_tool,
)
from memoryforge_graph.tools.memory_tool import NO_RESULTS, TOOL_NAME
from tests.lives import remembering

BREAD = "- 1996-2008, age 9-21, with mother Maeve: Maeve and I baked soda bread."
CALL = {"name": TOOL_NAME, "args": {"query": "soda bread"}, "id": "1", "type": "tool_call"}


class _Tool:
    @property
    def tool_constructor(self):
        return create_memory_tool(remembering())

    @property
    def tool_invoke_params_example(self):
        return {"query": "bees"}


class TestToolUnit(_Tool, unit_tests.ToolsUnitTests):
    pass


class TestToolIntegration(_Tool, integration_tests.ToolsIntegrationTests):
    pass


class TestRetriever(integration_tests.RetrieversIntegrationTests):
    @property
    def retriever_constructor(self):
        return MemoryRetriever

    @property
    def retriever_constructor_params(self):
        return {"life": remembering(), "k": 2}

    @property
    def retriever_query_example(self):
        return "Zoë, bees and swimming"


async def test_the_tool_works_alone_from_a_path(nora_file):
    tool = create_memory_tool(nora_file)
    assert tool.invoke({"query": "soda bread"}) == await tool.ainvoke("soda bread") == BREAD
    assert tool.invoke({"query": "soda bread", "person": "", "min_age": "", "kind": None}) == BREAD
    assert tool.invoke({"query": "quantum chromodynamics"}) == NO_RESULTS
    assert "Nora Quinn" in tool.description


def test_the_tool_works_in_a_tool_node_and_hands_over_records(nora):
    graph = StateGraph(MessagesState).add_node(ToolNode([create_memory_tool(nora)]))
    result = (
        graph.add_edge(START, "tools")
        .compile()
        .invoke({"messages": [AIMessage("", tool_calls=[CALL])]})
    )
    [record] = result["messages"][-1].artifact
    assert (record["id"], record["age"], record["score"] > 0) == ("habit-1", 9, True)


def test_the_tool_works_in_an_agent(nora, server):
    model = ChatOpenAI(base_url=server.url, api_key="unused")
    create_agent(model, tools=[create_memory_tool(nora)]).invoke({"messages": "soda bread"})
    assert server.requests[-1]["messages"][-1]["content"] == BREAD


def test_an_episode_is_opened_in_full(nora):
    tool = create_memory_tool(nora)
    assert tool.invoke("zeppelin").endswith("all spent.) [whole scene: memory_id episode-1]")
    assert tool.invoke({"memory_id": "episode-1"}).splitlines()[1:] == [
        "Scene: the shed",
        "Zoë: The zeppelin money is all spent.",
        "Nora: Then we sell the van. (thinking: Not the van.)",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"person": "Bob"}, "Maeve (mother)"),
        ({"memory_id": "x"}, "No memory"),
        ({"query": None}, "empty"),
        ({"min_age": "ten"}, "min_age: Input should be a valid integer"),
    ],
)
def test_a_model_is_told_what_is_wrong_with_its_arguments(nora, arguments, cause):
    assert cause in create_memory_tool(nora).invoke(arguments)


async def test_the_retriever_takes_filters_at_birth_and_by_call(nora_file):
    retriever = MemoryRetriever(life=nora_file, kind="habit")
    [document] = retriever.invoke("bees")
    assert document.page_content.startswith("2018 to today, age 31-40: I check the bees")
    assert (document.id, document.metadata["importance"]) == ("habit-2", 5)
    assert [found.id for found in await retriever.ainvoke("bees", kind="period")] == ["period-2"]
    with pytest.raises(ValueError, match="frozen"):
        retriever.until = 20


@pytest.mark.parametrize("opener", [create_memory_tool, MemoryRetriever, PersonaMiddleware])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (None, "No such file"),
        (lambda text: text.replace("1994-07-02", "1894-07-02"), "event-1 runs from 1894"),
        (lambda text: text.replace("1994-07-02", "2094-07-02", 1), "event-1 ends on 1994"),
        (lambda text: text.replace('"event-2"', '"event-1"'), "event-1 is the id of 2"),
        (lambda text: text[:900], "not valid JSON.*line"),
        (lambda text: text.replace('"importance": 9', '"importance": 90'), "memories.1.importance"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 7'), "Upgrade"),
    ],
)
def test_a_bad_life_file_gives_one_message(nora_file, opener, damage, message):
    text = nora_file.read_text("utf-8")
    nora_file.unlink()
    if damage:
        nora_file.write_text(damage(text), "utf-8")
    with pytest.raises(MemoryForgeError, match=rf"nora\.json.*{message}"):
        opener(life=nora_file)
