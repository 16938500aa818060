import json

import pytest

from memoryforge_graph import Life, MemoryForgeError, create_editing_tools, create_persona_agent
from tests.lives import MEMORIES
from tests.standin import StandInChat
from tests.support import step_of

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
    return create_persona_agent(file, model, memory_tool=False, **more)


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
