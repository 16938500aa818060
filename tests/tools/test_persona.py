import json
import runpy
from itertools import pairwise

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from memoryforge_graph import MemoryForgeError, PersonaMiddleware, create_persona_agent
from memoryforge_graph.life.records import Fact
from tests.lives import BRIEF, remembering
from tests.standin import StandInChat
from tests.support import ROOT

THREAD = {"configurable": {"thread_id": "1"}}


def prompts(life, *lines, edit=None, **options):
    """What the model is sent for each line of one conversation."""
    model = StandInChat(edit=edit)
    agent = create_persona_agent(life, model, checkpointer=InMemorySaver(), **options)
    for line in lines:
        agent.invoke({"messages": line}, THREAD)
    return [[message["content"] for message in request] for request in model.seen]


def test_the_identity_holds_the_brief_the_present_and_computed_ages(nora):
    [[system, user]] = prompts(nora, "How old are you?", system_prompt="You are on a bus.")
    for part in (
        BRIEF,
        "Today is 15 June 2026",
        "woman of 40",
        "in Cork; beekeeper; married",
        "settled",
        "dry",
    ):
        assert part in system
    assert "mother Maeve Quinn (died in 2020), wife Zoë Adler (41)" in system
    assert system.endswith("\n\nYou are on a bus.")
    assert user == "How old are you?"


def test_an_old_memory_carries_its_date_apart_from_the_present(nora):
    [[system, user]] = prompts(nora, "Do you live in Sligo?")
    assert "Now: you live in Cork" in system
    assert "- 1986-2009, age 0-23: I grew up in Sligo" in user
    assert user.endswith("</memories>\nAnswer aloud, in your own words:\n\nDo you live in Sligo?")


def test_a_follow_up_recalls_what_was_being_talked_of(nora):
    first, second, third = prompts(
        nora, "Ever nearly drowned?", "How old were you then?", "Do you bake?"
    )
    assert all("age 8, 2 July 1994" in prompt[-1] for prompt in (first, second))
    assert "drowned" not in third[-1]
    # All that precedes the last exchange is as it was, so that an engine can reuse it.
    assert third[:3] == second[:3]
    assert third[1] == "Ever nearly drowned?"


def test_an_earlier_self_knows_nothing_later(nora):
    [[system, user]] = prompts(nora, "Do you keep bees with Zoë in Cork?", until=20)
    assert "Today is 10 March 2006. You are a woman of 20" in system
    assert "studying law at Yeats College; unmarried" in system
    assert "mother Maeve Quinn (46)" in system
    assert not any(later in system for later in ("beekeeper", "Cork", "Zoë", "2020", "restless"))
    assert "<memories>" not in user


def test_a_brief_with_a_withheld_fact_reaches_no_prompt():
    life = remembering(facts=[Fact(id="fact-1", text="beekeeper", kind="other", withheld=True)])
    assert BRIEF not in prompts(life, "Hello")[0][0]
    assert "Never say anything sexual.\n" in prompts(life, "Hello", until=15)[0][0]


def test_safety_and_disclosure_are_settings(nora):
    [[default, _]] = prompts(nora, "Hello")
    [[blunt, _]] = prompts(nora, "Hello", safety="blunt", disclose=False)
    assert ("polite" in default, "synthetic" in default) == (True, True)
    assert ("swearing" in blunt, "synthetic" in blunt, "Never use slurs" in blunt) == (
        True,
        False,
        True,
    )
    with pytest.raises(MemoryForgeError, match="polite, frank, blunt"):
        PersonaMiddleware(nora, safety="rude")


def test_the_token_budget_holds_identity_and_memories(nora):
    line, counts = "Zoë, bees and swimming", []
    bare = len(prompts(nora, "Hello", memory_tool=False)[0][0].encode()) // 4
    for budget in (bare + 5, bare + 39, bare + 500):
        [[system, user]] = prompts(nora, line, token_budget=budget, memory_tool=False)
        assert len((system + user.removesuffix(line)).encode()) / 4 <= budget
        counts.append(user.count("\n- "))
    assert counts == [0, 1, 3]
    with pytest.raises(MemoryForgeError, match="identity alone takes"):
        PersonaMiddleware(nora, token_budget=50)


async def test_recall_stays_out_of_an_async_stream_and_the_history(nora, server):
    heard = []
    agent = create_persona_agent(
        nora, "openai:stand-in", base_url=server.url, memory_tool=False, on_recall=heard.append
    )
    modes = ["messages", "values", "updates", "custom"]
    events = [event async for event in agent.astream({"messages": "soda bread"}, stream_mode=modes)]
    assert sum(mode == "messages" for mode, _ in events) > 5
    assert "Maeve" not in repr(events)
    assert "Maeve and I baked" in server.requests[0]["messages"][-1]["content"]
    assert [[record["id"] for record in records] for records in heard] == [["habit-1"]]


def test_a_memory_that_the_agent_repeats_is_not_stored(nora_file):
    before, echo = nora_file.read_bytes(), lambda request, _: request[-1]["content"]
    first, second = prompts(nora_file, "soda bread", "soda bread", edit=echo)
    assert first[-1] == second[-1]
    assert nora_file.read_bytes() == before


async def test_the_tool_is_offered_until_the_server_refuses_tools(nora, server):
    agent = create_persona_agent(nora, "openai:stand-in", base_url=server.url)
    result = await agent.ainvoke({"messages": "soda bread"})
    assert [message.type for message in result["messages"]] == ["human", "ai", "tool", "ai"]
    assert server.requests[0]["messages"] == server.requests[1]["messages"][:2]

    server.intercept = lambda _: (400, {"error": {"message": "Too long: 200 in the tools."}})
    with pytest.raises(Exception, match="Too long"):
        agent.invoke({"messages": "soda bread"})

    refusal = (400, {"error": {"message": "gemma does not support tools"}})
    server.intercept, server.requests = lambda body: "tools" in body and refusal, []
    for _ in range(2):
        assert (await agent.ainvoke({"messages": "soda bread"}))["messages"][-1].text
    assert ["tools" in body for body in server.requests] == [True, False, False]
    assert "recall_memories" not in json.dumps(server.requests[-1])


def test_the_middleware_keeps_a_messages_other_blocks(nora):
    model, image = (
        StandInChat(),
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}},
    )
    message = HumanMessage([{"type": "text", "text": "soda bread"}, image])
    create_agent(model, middleware=[PersonaMiddleware(nora)]).invoke({"messages": [message]})
    notes, *rest = model.seen[0][-1]["content"]
    assert "Maeve and I baked" in notes["text"]
    assert rest == message.content


@pytest.mark.slow
def test_a_long_conversation_fits_a_small_window_and_is_seldom_cut(nora):
    lines = [f"Line {number}. " + "la " * 60 for number in range(40)]
    sent = prompts(nora, *lines, window=4096, memory_tool=False)
    assert all(prompt[-1].endswith(line) for prompt, line in zip(sent, lines, strict=True))
    assert max(len("".join(prompt)) for prompt in sent) / 3 < 4096 - 400
    assert 1 <= sum(before[1] != after[1] for before, after in pairwise(sent[1:])) <= 5


@pytest.mark.slow
def test_the_graphs_of_langgraph_json_load_and_run(server, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("MEMORYFORGE_MODEL", "openai:stand-in")
    monkeypatch.setenv("MEMORYFORGE_BASE_URL", server.url)
    homes = json.loads((ROOT / "langgraph.json").read_bytes())["graphs"]
    graphs = {
        name: runpy.run_path(home.split(":")[0])[home.split(":")[1]] for name, home in homes.items()
    }
    assert [graph.checkpointer for graph in graphs.values()] == [None, None]
    assert graphs["persona"].invoke({"messages": "Hello"})["messages"][-1].text
    assert "brief" in graphs["synthesis"].get_input_jsonschema()["properties"]


@pytest.mark.parametrize(
    ("until", "when"),
    [
        (None, "age 19, 5 May 2005"),
        ("2005-05-05", "today, 5 May 2005"),
        ("2005-05-06", "yesterday, 5 May 2005"),
        ("2005-05-15", "10 days ago, 5 May 2005"),
    ],
)
def test_a_day_is_given_as_a_person_would_say_it(nora, until, when):
    [[_, user]] = prompts(nora, "Did you fail your driving test?", until=until)
    assert f"- {when}: I failed" in user
