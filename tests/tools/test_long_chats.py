import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from memoryforge_graph import MemoryForgeError, create_persona_agent
from tests.standin import StandInChat

NAMED = "This model's maximum context length is 8000 tokens."


def size_of(request):
    return sum(len(message["content"] or "") for message in request)


def with_window(characters, complaint=NAMED):
    def edit(request, reply):
        if size_of(request) > characters:
            raise ValueError(complaint)
        return "I see. " * 40

    return StandInChat(edit=edit)


def history(exchanges):
    pairs = (
        (HumanMessage(f"Line {n}. {'la ' * 300}"), AIMessage("I see.")) for n in range(exchanges)
    )
    return [*(message for pair in pairs for message in pair), HumanMessage("And bees?")]


@pytest.mark.slow
def test_chat_goes_on_past_a_hosted_models_window(run, server, nora_file, monkeypatch):
    def refuse(body):
        too_long = size_of(body["messages"]) > 4 * 8000
        refused.extend([body] * too_long)
        return too_long and (400, {"error": {"message": NAMED, "code": "context_length_exceeded"}})

    refused, server.intercept = [], refuse
    lines = [f"Line {number}. {'la ' * 700}" for number in range(24)]
    monkeypatch.setattr("memoryforge_graph.cli.commands.chat._input_lines", lambda: iter(lines))
    code, out, _ = run("chat", nora_file, "--model", "stand-in", "--base-url", server.url)
    assert (code, out.count("Nora:"), len(refused)) == (0, 24, 1)
    assert "Line 20." in str(server.requests[-1])


@pytest.mark.parametrize("complaint", [NAMED, "The prompt is too long."])
@pytest.mark.parametrize("characters_a_token", [4, 1])
async def test_the_window_is_learned_once_and_the_thread_keeps_all(
    nora, complaint, characters_a_token
):
    model = with_window(8000 * characters_a_token, complaint)
    agent = create_persona_agent(nora, model, memory_tool=False)
    messages = [SystemMessage("We are on a bus."), *history(60)]
    assert len((await agent.ainvoke({"messages": messages}))["messages"]) == len(messages) + 1
    model.seen.clear()
    agent.invoke({"messages": messages})
    [[_, scene, first, *rest]] = model.seen
    assert (scene["content"], first["role"]) == ("We are on a bus.", "user")
    assert "Line 59." in str([first, *rest])


def test_a_conversation_that_fits_is_sent_whole(nora):
    agent = create_persona_agent(nora, model := StandInChat(), memory_tool=False)
    agent.invoke({"messages": history(200)})
    assert len(model.seen[0]) == 402


def test_one_huge_message_fails_alone_and_shrinks_nobodys_window(nora):
    agent = create_persona_agent(nora, model := with_window(32_000), memory_tool=False)
    with pytest.raises(ValueError, match="maximum context"):
        agent.invoke({"messages": [*history(3), HumanMessage("la " * 20_000)]})
    agent.invoke({"messages": history(28)})
    assert "Line 0." in str(model.seen[-1])


def test_a_tools_result_is_never_parted_from_its_call(nora):
    call = AIMessage("", tool_calls=[{"id": "1", "name": "look", "args": {"at": "la " * 2000}}])
    turn = [HumanMessage("Look."), call, ToolMessage("Seen.", tool_call_id="1"), AIMessage("Yes.")]
    agent = create_persona_agent(nora, model := StandInChat(), memory_tool=False, window=4096)
    agent.invoke({"messages": [m.model_copy() for m in turn * 4] + [HumanMessage("Again.")]})
    roles = [message["role"] for message in model.seen[0]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


@pytest.mark.parametrize("option", [{"window": 100}, {"note_wait": -1}])
def test_a_bad_limit_is_named(nora, option):
    with pytest.raises(MemoryForgeError, match=next(iter(option))):
        create_persona_agent(nora, StandInChat(), **option)
