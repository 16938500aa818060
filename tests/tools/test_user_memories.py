import json
import subprocess
import sys
import uuid
from threading import Event, Timer

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain_core.messages import AIMessage, HumanMessage

from memoryforge_graph import (
    Life,
    MemoryForgeError,
    MemoryRetriever,
    PersonaMiddleware,
    create_editing_tools,
    create_persona_agent,
    forget,
    remember,
)
from memoryforge_graph.editing.pending_notes import wait_for_notes
from memoryforge_graph.tools.messages.message_text import text_of
from tests.lives import MEMORIES
from tests.standin import StandInChat
from tests.support import ROOT, of_step, step_of

SAID = "My greyhound Pixel has a limp."


def noting(denies=False):
    """A model that notes whatever the user says, word for word."""

    def edit(request, reply):
        if step_of(request) == "takeaway":
            said = request[-1]["content"].split(" said: ")[1].splitlines()[0]
            return json.dumps({"holds_news": True, "note": f"Heard: {said}", "importance": 4})
        return json.dumps({"contradicts": denies}) if step_of(request) == "conflict" else reply

    return StandInChat(edit=edit)


def as_user(name):
    return {"configurable": {"user_id": name}}


def agent_of(file, model, **more):
    return create_persona_agent(file, model, memory_tool=False, **{"note_wait": None} | more)


def last_prompt(model):
    return str(next(r for r in reversed(model.seen) if step_of(r) is None))


def test_what_matters_reaches_the_next_conversation_of_that_user_alone(nora_file):
    agent_of(nora_file, noting(), remember=True).invoke({"messages": SAID}, as_user("ann"))
    later = agent_of(nora_file, model := StandInChat())
    for user, knows in (("ann", True), ("bob", False), (None, False), ("ann", True)):
        later.invoke({"messages": "How is the greyhound?"}, as_user(user))
        assert ("Pixel" in last_prompt(model)) is knows


async def test_it_works_async_and_stays_out_of_the_stream(nora_file):
    agent = agent_of(nora_file, noting(), remember=True, user="ann")
    streamed = [m.text async for m, _ in agent.astream({"messages": SAID}, stream_mode="messages")]
    assert "Pixel" in Life.load(nora_file).confided["ann"][0].text
    assert streamed
    assert "{" not in "".join(streamed)


def test_nothing_is_stored_unless_asked_for(nora_file):
    before = nora_file.read_bytes()
    agent = create_persona_agent(nora_file, noting())
    agent.invoke({"messages": SAID}, as_user("ann"))
    assert nora_file.read_bytes() == before


def test_remembering_needs_to_know_who_is_talking(nora_file):
    with pytest.raises(MemoryForgeError, match="who is talking"):
        agent_of(nora_file, noting(), remember=True).invoke({"messages": SAID})


def test_a_users_denial_does_not_rewrite_the_past(nora_file):
    agent = agent_of(nora_file, noting(denies=True), remember=True, user="ann")
    answer = agent.invoke({"messages": "You were never married."})["messages"][-1]
    life = Life.load(nora_file)
    assert (answer.type, life.memories, life.confided) == ("ai", MEMORIES, {})


def test_a_users_own_news_is_set_only_against_their_earlier_news(nora_file):
    model = noting(denies=True)
    agent = agent_of(nora_file, model, remember=True, user="ann")
    for job in ("pilot", "baker"):
        agent.invoke({"messages": f"Ann told me that she works as a {job}."})
        assert [job in m.text for m in Life.load(nora_file).confided["ann"]] == [True]
    [weighed] = [r[-1]["content"] for r in model.seen if step_of(r) == "conflict"]
    assert "pilot" in weighed


def test_a_recalled_memory_that_is_repeated_is_not_stored_again(nora_file):
    told, model = MEMORIES[1].text, noting()
    note = model.edit
    model.edit = lambda r, reply: told if step_of(r) is None else note(r, reply)
    agent = agent_of(nora_file, model, remember=True, user="ann")
    messages = agent.invoke({"messages": SAID})["messages"]
    assert messages[-1].text == told
    agent.invoke({"messages": [*messages, ("user", f"So: {told}")]})
    assert [m.text for m in Life.load(nora_file).confided["ann"]] == [f"Heard: {SAID}"]


def test_the_tools_store_revise_and_forget_for_one_user(nora_file):
    keep, change, drop = create_editing_tools(nora_file, model=StandInChat())
    ann, bob = as_user("ann"), as_user("bob")
    id = keep.invoke({"text": "Ann has a dog.", "importance": 3}, ann).split()[-1].rstrip(".")
    assert "No current memory" in drop.invoke({"memory_id": id}, bob)
    id = change.invoke({"memory_id": id, "text": "Ann has a cat."}, ann).split()[-1].rstrip(".")
    assert [m.text for m in Life.load(nora_file).confided["ann"]] == ["Ann has a cat."]
    assert drop.invoke({"memory_id": id}, ann) == "Forgotten."
    assert b"Ann has" not in nora_file.read_bytes()


@pytest.mark.parametrize("scope", [{"user": "ann"}, {"shared": True}])
def test_no_tool_can_undo_the_forged_past(nora_file, scope):
    _, change, drop = create_editing_tools(nora_file, model=StandInChat(), **scope)
    change.invoke({"memory_id": "event-3", "text": "I never married."})
    drop.invoke({"memory_id": "event-3"})
    assert Life.load(nora_file).memories == MEMORIES


def notes_of(file, user="ann"):
    return [note.text for note in Life.load(file).confided.get(user, ())]


def spotting(news):
    """A model that notes `news`, if it reads the whole of it."""

    def edit(request, reply):
        if step_of(request) != "takeaway":
            return json.dumps({"contradicts": False}) if step_of(request) == "conflict" else reply
        found = next((each for each in news if each in request[-1]["content"]), None)
        return json.dumps({"holds_news": bool(found), "note": found or "None.", "importance": 4})

    return StandInChat(edit=edit)


def held_back(release):
    """A model that takes no note before `release` is set."""
    model = noting()
    note = model.edit
    model.edit = lambda r, reply: (step_of(r) != "takeaway" or release.wait(60)) and note(r, reply)
    return model


@pytest.mark.slow
@pytest.mark.parametrize("order", ["ready-made", "persona first", "fallback first"])
@pytest.mark.parametrize("asynchronous", [False, True])
async def test_notes_are_taken_by_the_model_that_answered(nora_file, order, asynchronous):
    def fail(*_):
        raise ConnectionError

    down, fallback = StandInChat(edit=fail), ModelFallbackMiddleware(noting())
    options = {"remember": True, "user": "ann", "note_wait": None}
    if order == "ready-made":
        agent = agent_of(nora_file, down, middleware=[fallback], **options)
    else:
        layers = [PersonaMiddleware(nora_file, **options), fallback]
        agent = create_agent(down, middleware=layers if order == "persona first" else layers[::-1])
    await agent.ainvoke({"messages": SAID}) if asynchronous else agent.invoke({"messages": SAID})
    assert (notes_of(nora_file), len(down.seen)) == ([f"Heard: {SAID}"], 1)


def test_slow_notes_hold_up_no_answer_and_arrive_in_order(nora_file):
    agent = agent_of(nora_file, held_back(release := Event()), remember=True, note_wait=0.01)
    lines = [SAID, "I sail on Friday.", "My sister is a judge."]
    for line in lines:
        assert agent.invoke({"messages": line}, as_user("ann"))["messages"][-1].text
    assert notes_of(nora_file) == []
    release.set()
    wait_for_notes(nora_file, "ann")
    assert notes_of(nora_file) == [f"Heard: {line}" for line in lines]


def test_forgetting_a_user_reaches_a_note_that_is_still_being_taken(nora_file):
    agent = agent_of(nora_file, held_back(release := Event()), remember=True, note_wait=0)
    agent.invoke({"messages": SAID}, as_user("ann"))
    Timer(0.05, release.set).start()
    assert [note.text for note in forget(nora_file, user="ann")] == [f"Heard: {SAID}"]


@pytest.mark.faults
def test_a_process_finishes_its_notes_before_it_exits(nora_file):
    script = f"""
from threading import Event, Timer
from tests.support import WordEmbeddings
from tests.tools.test_user_memories import SAID, agent_of, held_back
options = dict(remember=True, user="ann", note_wait=0, embeddings=WordEmbeddings())
agent_of({str(nora_file)!r}, held_back(release := Event()), **options).invoke(dict(messages=SAID))
timer = Timer(0.5, release.set)
timer.daemon = True
timer.start()
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    assert notes_of(nora_file) == [f"Heard: {SAID}"]


@pytest.mark.slow
@pytest.mark.parametrize("filler", ["It rains. ", "and so on ", "雨が降る。降る。降る"])
@pytest.mark.parametrize("before", [1990, 5000])
def test_news_is_noted_wherever_it_is_in_a_message(nora_file, filler, before):
    news = ["I sail on Friday.", SAID]
    agent = agent_of(nora_file, spotting(news[::-1]), remember=True, user="ann")
    agent.invoke({"messages": f"{filler * (before // 10)} {SAID} {filler * 300} {news[0]}"})
    assert sorted(notes_of(nora_file)) == news


@pytest.mark.slow
def test_a_huge_message_is_noted_by_its_ends(nora_file, caplog):
    agent = agent_of(nora_file, model := spotting([SAID]), remember=True, user="ann")
    agent.invoke({"messages": "It rains. " * 50_000 + SAID})
    assert notes_of(nora_file) == [SAID]
    assert len(of_step(model.seen, "takeaway")) <= 27
    assert "first and last 25000 characters" in caplog.text


def test_a_message_in_blocks_is_recalled_and_noted_as_one_text(nora_file):
    blocks = [
        {"type": "text", "text": text} for text in ("My greyhound stole", "soda", "at the fair.")
    ]
    model, recalled = noting(), []
    agent = agent_of(nora_file, model, remember=True, user="ann", on_recall=recalled.extend)
    agent.invoke({"messages": [HumanMessage(blocks)]})
    assert recalled[0]["id"] == "habit-1"
    assert notes_of(nora_file) == ["Heard: My greyhound stole soda at the fair."]


def test_blocks_get_a_space_only_where_they_lack_one():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    blocks = ["Tell me about", image, {"type": "text", "text": "Linda"}, ", ", "please", "."]
    assert text_of(AIMessage(blocks)) == "Tell me about Linda, please."


@pytest.mark.parametrize("user", [42, 0, uuid.UUID(int=7), "ann"])
async def test_the_retriever_knows_the_user_as_the_tool_does(nora_file, user):
    remember(nora_file, SAID, user=user, on_conflict="allow")
    anyones, own = MemoryRetriever(life=nora_file), MemoryRetriever(life=nora_file, user=user)
    theirs = [
        own.invoke("greyhound", as_user("bob")),
        anyones.invoke("greyhound", as_user(user)),
        await anyones.ainvoke("greyhound", as_user(user)),
        anyones.with_config(as_user(user)).invoke("greyhound"),
    ]
    mine, bobs = anyones.batch(["greyhound"] * 2, [as_user(user), as_user("bob")])
    assert all("Pixel" in found[0].page_content for found in (*theirs, mine))
    assert "Pixel" not in str([bobs, anyones.invoke("greyhound")])
