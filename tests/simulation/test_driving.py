"""Running a user from async code, or one message at a time."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.sqlite import SqliteSaver

from memoryforge_graph import MemoryForgeError
from tests.simulation.test_user import user
from tests.standin import StandInChat
from tests.support import about, of_step


def bot(messages):
    return "Your order number?" if len(messages) == 1 else "Done."


async def test_every_way_to_drive_a_user_gives_the_same_transcript(nora):
    simulator, model = user(nora, seed=1)
    expected, calls, messages = simulator.run(bot), len(model.seen), []
    while text := await simulator.anext_message(messages):
        messages.append({"role": "user", "content": text})
        messages.append({"role": "assistant", "content": bot(messages)})
    assert (await simulator.atranscript(messages), len(model.seen)) == (expected, 2 * calls)
    assert await simulator.arun(bot) == expected
    assert (expected.outcome, len(expected.messages)) == ("satisfied", 4)


@pytest.mark.parametrize("wrap", [lambda function: function, RunnableLambda])
async def test_arun_holds_conversations_together_on_the_callers_loop(nora, wrap):
    everyone, loops, simulator = asyncio.Barrier(3), set(), user(nora)[0]

    async def waiting_bot(_):
        loops.add(asyncio.get_running_loop())
        await asyncio.wait_for(everyone.wait(), 30)
        return "Done."

    held = await asyncio.gather(*(simulator.arun(wrap(waiting_bot)) for _ in range(3)))
    assert ({t.outcome for t in held}, loops) == ({"satisfied"}, {asyncio.get_running_loop()})


async def test_arun_takes_an_agent_whose_checkpointer_is_not_async(nora):
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as database:
        agent = create_agent(chat := StandInChat(), checkpointer=SqliteSaver(database))
        transcript = await user(nora)[0].arun(agent)
    assert (transcript.error, list(map(len, chat.seen))) == (None, [1, 3, 5])


async def test_arun_tells_a_failed_assistant_from_a_cancelled_test(nora):
    async def cancelled(_):
        raise asyncio.CancelledError

    assert (await user(nora)[0].arun(lambda _: 1 / 0)).outcome == "assistant failed"
    with pytest.raises(asyncio.CancelledError):
        await user(nora)[0].arun(cancelled)


def test_another_frameworks_history_may_hold_more_than_the_chat(nora):
    simulator, model = user(nora)
    history = [SystemMessage("Be a walrus."), AIMessage("Done.")]
    history.append(HumanMessage(simulator.next_message(history)))
    history += [AIMessage("Hm."), {"role": "user", "content": [{"type": "text", "text": "Well?"}]}]
    history += [
        AIMessage("", tool_calls=[{"id": "1", "name": "find", "args": {}}]),
        ToolMessage("A walrus.", tool_call_id="1"),
        AIMessage("Your order number?"),
    ]
    assert simulator.next_message(history)
    assert about(of_step(model.seen, "user_message")[-1], "A-17")
    transcript = simulator.transcript(history)
    assert not any(about(request, "walrus") for request in model.seen)
    assert (transcript.outcome, transcript.messages[3]["content"]) == ("out of turns", "Well?")
    assert [(call.turn, call.result) for call in transcript.tool_calls] == [(2, "A walrus.")]


def test_a_user_sends_no_more_than_max_turns(nora):
    turn = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hm."}]
    assert user(nora)[0].next_message(turn * 3) is None


@pytest.mark.parametrize(
    ("messages", "told"),
    [
        ("Hello", "list of messages"),
        (["Hello"], "needs a role"),
        ([{"role": "bot", "content": "Hello"}], "needs a role"),
        ([HumanMessage("Hello")], "Add the assistant's reply"),
    ],
)
def test_a_wrong_history_is_explained(nora, messages, told):
    with pytest.raises(MemoryForgeError, match=told):
        user(nora)[0].next_message(messages)


def test_a_simulator_keeps_to_its_budget(nora):
    simulator, model = user(nora, call_budget=2)
    with pytest.raises(MemoryForgeError, match="budget of 2 is spent"):
        simulator.run(lambda _: "Hm.")
    assert len(model.seen) == 2
