"""A person as a chatbot's user."""

import json
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from memoryforge_graph import MemoryForgeError, create_user_simulator
from memoryforge_graph.simulation.goal import read_goals
from tests.standin import Server, StandInChat
from tests.standin.server import completion
from tests.support import about, step_of

GOAL = {
    "goal": "Return a smoker for my bees",
    "details": ["It is dented.", "It was a gift."],
    "private": {"order number": "A-17", "postcode": "T12"},
}


def reaction(request):
    """The chatbot's last line decides how the user reacts."""
    if step_of(request) != "user_reaction":
        return None
    last = request[-1]["content"].rpartition("Chatbot: ")[2].splitlines()[0]
    feeling = {"Done.": "satisfied", "No.": "fed up"}.get(last, "go on")
    return json.dumps({"asks_for": ["order number"] * ("order" in last), "user_is": feeling})


def user(life, **settings):
    model = StandInChat(edit=lambda request, reply: reaction(request) or reply)
    return create_user_simulator(life, GOAL, **{"model": model, "max_turns": 3} | settings), model


@pytest.mark.parametrize(
    ("reply", "outcome", "turns"),
    [("Done.", "satisfied", 1), ("No.", "fed up", 1), ("Hm.", "out of turns", 3)],
)
def test_a_user_stops_when_satisfied_or_fed_up_or_out_of_turns(nora, reply, outcome, turns):
    transcript = user(nora)[0].run(lambda _: reply)
    assert transcript.outcome == outcome
    assert [message["role"] for message in transcript.messages] == ["user", "assistant"] * turns


def test_a_message_does_not_carry_the_transcripts_label(nora):
    def labelled(request, reply):
        return reaction(request) or 'You: "It came dented."'

    transcript = user(nora, model=StandInChat(edit=labelled))[0].run(lambda _: "Done.")
    assert transcript.messages[0]["content"] == "It came dented."


def test_details_come_out_one_by_one_and_private_ones_only_when_asked(nora):
    simulator, model = user(nora)
    simulator.run(lambda messages: "Your order number?" if len(messages) == 3 else "Hm.")
    typed = [r for r in model.seen if step_of(r) == "user_message" and not about(r, "turned down")]
    known = [[about(r, words) for words in ("dented", "a gift", "A-17")] for r in typed]
    assert known == [[False, False, False], [True, False, False], [True, True, True]]
    assert not any(about(request, "T12") for request in model.seen)
    assert about(typed[0], "You are Nora Quinn")
    assert about(typed[0], "check the bees")


async def _async_bot(_):
    return "Done."


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda chat: chat,
        lambda chat: chat | StrOutputParser(),
        lambda chat: create_agent(chat),
        lambda chat: ChatPromptTemplate([("placeholder", "{messages}")]) | chat,
        lambda _: RunnableLambda(lambda messages: {"output": "Done."}),
        lambda _: _async_bot,
        lambda _: RunnableLambda(_async_bot),
    ],
)
def test_the_assistant_may_be_any_runnable_or_function(nora, make):
    bot = StandInChat(edit=lambda *_: "Done.")
    transcript = user(nora)[0].run(make(bot))
    assert (transcript.outcome, transcript.error) == ("satisfied", None)


def test_an_agent_with_a_checkpointer_hears_each_message_once_and_no_other_users(nora):
    agent = create_agent(bot := StandInChat(), checkpointer=InMemorySaver())
    for _ in range(2):
        user(nora)[0].run(agent)
    assert list(map(len, bot.seen)) == [1, 3, 5] * 2


def test_an_endpoint_gets_its_own_key_and_model(nora, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-simulators-key")
    monkeypatch.setenv("MEMORYFORGE_ASSISTANT_KEY", "the-bots-key")
    user(nora, max_turns=1)[0].run(f"{server.url}#shop-bot")
    assert (server.keys, server.requests[0]["model"]) == ({"the-bots-key"}, "shop-bot")


def test_the_bots_failure_is_told_from_the_simulators(nora, server):
    assert "ZeroDivisionError" in (broken := user(nora)[0].run(lambda _: 1 / 0)).error
    mute = user(nora, model=StandInChat(edit=lambda *_: ""))[0].run(lambda _: "Done.")
    assert (broken.outcome, mute.outcome) == ("assistant failed", "simulator failed")
    server.intercept = lambda _: (401, {"error": {"message": "No"}})
    with pytest.raises(MemoryForgeError, match="rejected the key"):
        user(nora, model="openai:x", base_url=server.url)[0].run(lambda _: "Done.")


def test_a_table_of_goals_may_have_private_columns(tmp_path):
    (tmp_path / "a.csv").write_text(
        'Goal;Details;Private order number\nA refund;"Dented\nLate";0017\nHours;;\n'
    )
    first, second = read_goals(tmp_path / "a.csv")
    assert (first.details, first.private, second.private) == (
        ("Dented", "Late"),
        {"order number": "0017"},
        {},
    )


@pytest.mark.slow
def test_simulate_counts_outcomes_and_tests_the_bot_afresh_each_time(run, nora_file, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("goals.txt").write_text("Get a refund\nStump the simulator\n")

    def intercept(body):
        text = "" if about(body["messages"], "Stump") else reaction(body["messages"])
        return text is not None and (200, completion(body, text))

    with Server(intercept=intercept) as model, Server() as bot:
        flags = ("--goals", "goals.txt", "-o", "out", "--min-success", 0.9, "--model", "openai:x")
        command = ("simulate", nora_file, *flags, "--base-url", model.url, "--assistant")
        for reply, code, told in (("Done.", 0, "Success: 100.0%"), ("No.", 1, "Success: 0.0%")):
            bot.intercept = lambda body, reply=reply: (200, completion(body, reply))
            exit_code, out, _ = run(*command, bot.url)
            assert (exit_code, told in out, "simulator failed: 1" in out) == (code, True, True)
        Path("shop_bot.py").write_text("def reply(messages):\n    return 'Done.'\n")
        assert run(*command, "shop_bot.py:reply")[0] == 0
        assert "Cannot import" in run(*command, "shop_bot.py:replies")[2]
    lines = list(map(json.loads, Path("out/outcomes.jsonl").read_text().splitlines()))
    assert [line["outcome"] for line in lines] == ["satisfied", "simulator failed"]
    saved = json.loads(Path("out/transcripts", lines[0]["transcript"]).read_text())
    assert saved["messages"][1] == {"role": "assistant", "content": "Done."}


async def test_an_async_bot_can_be_tested_from_inside_a_loop(nora):
    assert user(nora)[0].run(_async_bot).outcome == "satisfied"


def test_every_detail_is_due_by_the_last_turn(nora):
    model = StandInChat(edit=lambda request, reply: reaction(request) or reply)
    goal = {"goal": "A refund", "details": [f"Detail {n}." for n in range(6)]}
    create_user_simulator(nora, goal, model=model, max_turns=3).run(lambda _: "Hm.")
    assert any(about(request, "Detail 5.") for request in model.seen)


def test_a_chain_with_one_variable_gets_the_text_and_an_echo_is_a_failure(nora):
    chain = ChatPromptTemplate([("user", "{input}")]) | (bot := StandInChat())
    said = user(nora, max_turns=1)[0].run(chain).messages[0]["content"]
    assert bot.seen[0][0]["content"] == said
    assert "no message of its own" in user(nora)[0].run(RunnableLambda(lambda x: x)).error


def test_two_bots_of_one_file_name_are_told_apart(nora, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for folder, reply, outcome in (("v1", "No.", "fed up"), ("v2", "Done.", "satisfied")):
        (tmp_path / folder).mkdir()
        (file := tmp_path / folder / "bot.py").write_text(f"reply = lambda _: {reply!r}")
        assert user(nora)[0].run(f"{file}:reply").outcome == outcome
