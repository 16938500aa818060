from dataclasses import dataclass

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from memoryforge_graph import (
    Life,
    MemoryForgeError,
    create_memory_tool,
    create_persona_agent,
    list_notes,
)
from memoryforge_graph.tools.chosen_life import ChosenLife
from tests.lives import MEMORIES, memory, remembering
from tests.standin import StandInChat
from tests.support import LARGE
from tests.tools.test_gaps import QUESTION, TEXT, forgetful
from tests.tools.test_user_memories import SAID, agent_of, last_prompt, noting

PETS = {"ada": "ferret", "bea": "tortoise"}


@dataclass
class Context:
    life: str
    user_id: str = "ann"


class Scripted(GenericFakeChatModel):
    """It makes the given calls, and notes how its tools were described."""

    described: list

    def bind_tools(self, tools, **_):
        self.described.append(tools[0].description)
        return self


def calling(name, **arguments):
    call = AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "1"}])
    return Scripted(messages=iter([call, "Yes."]), described=[])


@pytest.fixture
def lives(tmp_path):
    for name, pet in PETS.items():
        life = remembering((*MEMORIES, memory("event-9", f"My pet was a {pet}.", "2019-04-01")))
        profile = life.profile.model_copy(update={"name": f"{name.title()} Quinn"})
        life.model_copy(update={"id": name, "profile": profile}).save(tmp_path / f"{name}.json")
    return {name: tmp_path / f"{name}.json" for name in PETS}


def test_all_that_create_agent_takes_is_passed_on(nora):
    class Mood(BaseModel):
        mood: str

    options = {"name": "nora", "store": InMemoryStore(), "context_schema": Context}
    agent = create_persona_agent(nora, calling("Mood", mood="dry"), response_format=Mood, **options)
    assert {name: getattr(agent, name) for name in options} == options
    assert agent.invoke({"messages": "Well?"})["structured_response"] == Mood(mood="dry")
    with pytest.raises(TypeError, match="stor"):
        create_persona_agent({"nora": nora}, StandInChat(), stor=None)


async def test_each_call_gets_the_life_that_it_names(lives):
    agent = agent_of(lives, model := StandInChat(), context_schema=Context, max_open=1)
    for name in ("ada", "bea", "ada"):
        await agent.ainvoke({"messages": "What was your pet?"}, context=Context(name))
        assert [pet for pet in PETS.values() if pet in last_prompt(model)] == [PETS[name]]


def test_a_name_is_never_a_path(lives):
    agent = agent_of({"ada": lives["ada"]}, StandInChat())
    for name in (str(lives["bea"]), lives["bea"], "example:nurse", "../bea", ["ada"]):
        with pytest.raises(MemoryForgeError, match="no life named"):
            agent.invoke({"messages": "Hello"}, {"configurable": {"life": name}})
    with pytest.raises(MemoryForgeError, match="many lives"):
        agent.invoke({"messages": "Hello"})


def test_the_tool_follows_the_life_that_a_function_chooses(lives):
    model = calling("recall_memories", query="pet")
    agent = create_persona_agent(lambda runtime: lives[runtime.context.life], model)
    result = agent.invoke({"messages": "Hello"}, context=Context("bea"))["messages"][2]
    assert "tortoise" in result.text
    assert "Bea Quinn" in model.described[0]
    assert "ferret" in create_memory_tool(lives).invoke(
        {"query": "pet"}, {"configurable": {"life": "ada"}}
    )


def test_notes_and_gaps_go_to_the_chosen_life(lives):
    store = InMemoryStore()
    agent_of(lives, noting(), remember=True, store=store).invoke(
        {"messages": SAID}, context=Context("ada")
    )
    assert [len(list_notes(file, "ann", store=store)) for file in lives.values()] == [1, 0]
    agent = agent_of(lives, forgetful(), fill_gaps=True, window=LARGE)
    agent.invoke({"messages": QUESTION}, context=Context("bea"))
    assert [TEXT in Life.load(file).model_dump_json() for file in lives.values()] == [False, True]


def test_only_the_lives_last_used_stay_open():
    names, opened = iter("abacab"), []
    chosen = ChosenLife(lambda _: next(names), lambda file: opened.append(file.name) or file, 2)
    assert [chosen().name for _ in range(6)] == list("abacab")
    assert opened == list("abcb")
