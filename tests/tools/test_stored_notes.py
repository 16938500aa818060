import asyncio
import subprocess
import sys

import pytest
from langchain.agents import create_agent
from langgraph.store.memory import InMemoryStore

from memoryforge_graph import (
    Life,
    MemoryForgeError,
    MemoryRetriever,
    PersonaMiddleware,
    create_editing_tools,
    forget,
    list_notes,
    remember,
    revise,
)
from tests.population.services import INITDB, postgres, process
from tests.standin import StandInChat
from tests.support import WordEmbeddings
from tests.tools.test_user_memories import SAID, agent_of, last_prompt, noting

ANN = "ann.lee@example.com"
needs_postgres = pytest.mark.skipif(not INITDB, reason="Postgres is not installed.")


@pytest.fixture
def store():
    return InMemoryStore()


def note(life, text, store, user=ANN):
    return remember(life, text, user=user, store=store, on_conflict="allow")


def texts(life, store, user=ANN):
    return [memory.text for memory in list_notes(life, user, store=store)]


def knows(agent, model, user):
    agent.invoke({"messages": "How is the greyhound?"}, context={"user_id": user})
    return "Pixel" in last_prompt(model)


def test_a_frozen_life_remembers_for_one_user_until_it_forgets(nora, store):
    agent_of(nora, noting(), remember=True, store=store).invoke(
        {"messages": SAID}, context={"user_id": ANN}
    )
    later = agent_of(nora, model := StandInChat(), store=store)
    others = ("ann", f"{ANN}.au", "%", None)
    assert knows(later, model, ANN)
    assert not any(knows(later, model, user) for user in others)
    assert [m.text for m in forget(nora, user=ANN, store=store)] == [f"Heard: {SAID}"]
    assert not knows(later, model, ANN)
    assert store.search(("memoryforge",)) == []


def test_the_graphs_store_is_used_and_the_file_is_not_written(nora_file, store):
    before, persona = (
        nora_file.read_bytes(),
        PersonaMiddleware(nora_file, remember=True, user=ANN, note_wait=None),
    )
    create_agent(noting(), middleware=[persona], store=store).invoke({"messages": SAID})
    assert (texts(nora_file, store), nora_file.read_bytes()) == ([f"Heard: {SAID}"], before)


def test_a_program_that_names_no_store_to_forget_still_forgets(nora_file, store):
    persona = PersonaMiddleware(nora_file, remember=True, user=ANN, note_wait=0)
    create_agent(noting(), middleware=[persona], store=store).invoke({"messages": SAID})
    assert [m.text for m in forget(nora_file, user=ANN)] == [f"Heard: {SAID}"]
    assert texts(nora_file, store) == []


def test_an_example_has_notes_of_its_own(nora, store):
    note("example:nurse", SAID, store)
    assert (texts("example:nurse", store), texts(nora, store)) == ([SAID], [])
    assert len(forget("example:nurse", user=ANN, store=store)) == 1


def test_without_a_store_a_frozen_life_is_refused_at_once(nora):
    with pytest.raises(MemoryForgeError, match="store="):
        PersonaMiddleware(nora, remember=True)
    with pytest.raises(MemoryForgeError, match="open LangGraph store"):
        PersonaMiddleware(nora, store="postgresql://")


def test_a_note_is_stored_once_and_forgotten_with_its_versions(nora, store):
    first = note(nora, SAID, store)
    assert note(nora, SAID, store).id == first.id
    new = revise(nora, first.id, "Pixel is well.", user=ANN, store=store, on_conflict="allow")
    assert texts(nora, store) == ["Pixel is well."]
    found = MemoryRetriever(life=nora, user=ANN, store=store).invoke("Pixel")
    assert [document.id for document in found] == [new.id]
    with pytest.raises(MemoryForgeError, match="No memory kept for bob"):
        forget(nora, new.id, user="bob", store=store)
    assert {m.id for m in forget(nora, new.id, store=store)} == {first.id, new.id}
    assert store.search(("memoryforge",)) == []


def test_news_that_contradicts_a_stored_note_replaces_it(nora, store):
    agent = agent_of(nora, noting(denies=True), remember=True, user=ANN, store=store)
    agent.invoke({"messages": "Ann told me that she works as a pilot."})
    [old] = list_notes(nora, ANN, store=store)
    agent.invoke({"messages": "Ann told me that she works as a baker."})
    [new] = list_notes(nora, ANN, store=store)
    assert new.replaces == old.id


def test_notes_in_the_file_are_listed_replaced_and_forgotten_too(nora_file, store):
    old = note(nora_file, SAID, None)
    note(nora_file, "I sail.", None)
    revise(nora_file, old.id, "Pixel is well.", user=ANN, store=store, on_conflict="allow")
    assert texts(nora_file, store) == ["I sail.", "Pixel is well."]
    assert len(forget(nora_file, user=ANN, store=store)) == 3
    assert (Life.load(nora_file).confided, texts(nora_file, store)) == ({}, [])


def test_more_notes_than_one_read_holds_are_all_listed(nora, store, monkeypatch):
    monkeypatch.setattr("memoryforge_graph.memory.stored_notes._FIRST_READ", 2)
    said = [note(nora, f"I own {count} hats.", store).text for count in range(12)]
    assert texts(nora, store) == said


def test_the_editing_tools_change_only_the_present_users_notes(nora, store):
    keep, change, erase = create_editing_tools(nora, store=store, model=noting())
    ann, bob = ({"configurable": {"user_id": user}} for user in (ANN, "bob"))
    keep.invoke({"text": SAID, "importance": 3}, ann)
    [first] = list_notes(nora, ANN, store=store)
    assert "No current memory" in erase.invoke({"memory_id": first.id}, bob)
    change.invoke({"memory_id": first.id, "text": "Pixel is well."}, ann)
    [second] = list_notes(nora, ANN, store=store)
    assert second.text == "Pixel is well."
    assert erase.invoke({"memory_id": second.id}, ann) == "Forgotten."
    assert store.search(("memoryforge",)) == []


@pytest.mark.slow
@needs_postgres
def test_two_processes_share_notes_in_postgres(nora_file):
    from langgraph.store.postgres import PostgresStore

    before, pipes = nora_file.read_bytes(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with postgres() as url, PostgresStore.from_conn_string(url) as store:
        store.setup()
        agent = agent_of(nora_file, model := StandInChat(), store=store)
        assert not knows(agent, model, ANN)
        with process(__name__, nora_file, url, text=True, **pipes) as other:
            assert other.stdout.readline() == "ready\n"
            for count in range(10):
                note(nora_file, f"I own {count}\0 hats.", store)
            assert other.stdout.readline() == "noted\n"
            assert len(texts(nora_file, store)) == 21
            assert (knows(agent, model, ANN), knows(agent, model, "ann")) == (True, False)
            note(nora_file, "I sail.", store, "bob")
            assert other.communicate("forget\n")[0] == "21\n"
        assert not knows(agent, model, ANN)
        assert (texts(nora_file, store), texts(nora_file, store, "bob")) == ([], ["I sail."])
    assert nora_file.read_bytes() == before


async def _other_process(file, url):
    """It uses the async store, which refuses a blocking call on its own loop."""
    from langgraph.store.postgres import AsyncPostgresStore

    async with AsyncPostgresStore.from_conn_string(url) as store:
        options = {"remember": True, "store": store, "user": ANN, "embeddings": WordEmbeddings()}
        agent = agent_of(file, noting(), **options)
        print("ready", flush=True)
        for count in range(10):
            await asyncio.to_thread(note, file, f"I own {count} boats.", store)
        await agent.ainvoke({"messages": SAID})
        print("noted", flush=True)
        await asyncio.to_thread(input)
        print(len(await asyncio.to_thread(forget, file, user=ANN, store=store)))


if __name__ == "__main__":
    asyncio.run(_other_process(*sys.argv[1:]))
