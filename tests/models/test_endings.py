"""How a reply ended, and the room that it is given, in each provider's own terms."""

import pytest

from memoryforge_graph.errors import BudgetError, UnusableError
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.models.model import Model
from memoryforge_graph.simulation.assistants import conversation_with
from tests.models.providers import (
    FLOOR,
    PROMPT,
    WITH_A_REFUSAL_FIELD,
    as_it_is,
    each_provider,
    ending,
    error,
    first,
    model_for,
    refusing,
    settings_for,
)
from tests.standin.dialects import limit_of
from tests.standin.server import completion
from tests.support import served

pytestmark = [pytest.mark.faults, pytest.mark.usefixtures("keys")]
HALF, NO = "I went to the", "That is not something for me to write."
HELLO = [{"role": "user", "content": "Hello"}]


def thinking(server, tokens, refuse=lambda body: None):
    """A model that thinks for so long before it writes. Returns the limits that it is sent."""
    limits = []

    def intercept(body):
        limits.append(limit_of(body))
        return refuse(body) or (limits[-1] < tokens + 100 and (200, completion(body, "", "length")))

    server.intercept = intercept
    return limits


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("openrouter", "error"),
        ("deepseek", "insufficient_system_resource"),
        ("gemini", "OTHER"),
        ("anthropic", "pause_turn"),
        ("anthropic", "model_context_window_exceeded"),
        ("responses", "max_output_tokens"),
        ("ollama", "unload"),
        ("compatible", "abort"),
        ("compatible", None),
    ],
)
def test_a_reply_that_did_not_end_well_is_never_used(server, provider, reason):
    first(server, *[ending(HALF, reason), ending("I swam.", "stop")] * 2)
    model = model_for(provider, server)
    assert [model.write(PROMPT), model.speak(PROMPT)] == ["I swam."] * 2


def test_a_server_that_gives_no_reason_is_believed_if_the_text_is_whole(server):
    first(server, ending("I swam.", None), ending('{"floor": 2}', None))
    model = model_for("compatible", server)
    assert (model.write(PROMPT), model.ask_json(PROMPT, FLOOR)) == ("I swam.", {"floor": 2})
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        *((ending(HALF, reason), reason) for reason in ("SAFETY", "RECITATION", "SPII")),
        (as_it_is({"promptFeedback": {"blockReason": "BLOCKLIST"}}), "BLOCKLIST"),
    ],
)
def test_geminis_filters_are_named(server, answer, reason):
    first(server, answer)
    with pytest.raises(UnusableError, match=f"content filter.*{reason}"):
        model_for("gemini", server).write(PROMPT)


@pytest.mark.parametrize("provider", WITH_A_REFUSAL_FIELD)
def test_a_refusal_is_asked_for_again_and_then_named(server, provider):
    model = model_for(provider, server)
    first(server, refusing(NO), ending("I swam.", "stop"))
    assert model.write(PROMPT) == "I swam."
    server.intercept = refusing(NO)
    with pytest.raises(UnusableError, match=f"floor is a refusal.*{NO}"):
        model.ask_json(PROMPT, FLOOR)


@pytest.mark.parametrize("provider", WITH_A_REFUSAL_FIELD)
def test_a_refusal_is_the_answer_of_a_model_that_is_under_test(server, provider):
    server.intercept, model = refusing(NO), model_for(provider, server)
    assistant = conversation_with(open_service(settings_for(provider, server)).backend.chat)
    assert {model.speak(PROMPT), model.chat("a_step", HELLO), assistant(HELLO)} == {NO}


def test_half_a_message_in_a_conversation_does_not_pass_unnoticed(server, caplog):
    model = model_for("deepseek", server)
    assistant = conversation_with(open_service(settings_for("deepseek", server)).backend.chat)
    first(server, *[ending(HALF, "insufficient_system_resource")] * 2, ending("Hi.", "stop"))
    with pytest.raises(Exception, match="insufficient_system_resource"):
        assistant(HELLO)
    assert model.chat("a_step", HELLO) == "Hi."
    server.intercept = ending(HALF, "length")
    assert {model.chat("a_step", HELLO), assistant(HELLO)} == {HALF}
    assert caplog.text.count("cut off") == 2


def test_a_continued_run_still_knows_a_refusal_for_one(server, out):
    refused = []

    def refuse_once(body):
        if "response_format" not in body and not refused:
            refused.append(len(server.requests))
            return refusing(f"I have to say this. {NO}")(body)
        return None

    server.intercept = refuse_once
    served(server, "a child of 6", max_concurrency=1)
    budget = refused.pop()
    with pytest.raises(BudgetError):
        served(server, "a child of 6", out=out, max_concurrency=1, call_budget=budget)
    assert refused
    server.requests.clear()
    assert NO not in served(server, "a child of 6", out=out).model_dump_json()
    assert "The reply is a refusal" in str(server.requests)


@each_provider
@pytest.mark.parametrize(("tokens", "wasted"), [(6000, 1), (24_000, 2)])
def test_room_for_reasoning_grows_and_is_remembered(server, provider, tokens, wasted):
    limits, model = thinking(server, tokens), model_for(provider, server)
    assert model.ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert model.write(PROMPT)
    assert len(limits) == wasted + 2


def test_a_model_that_never_stops_thinking_is_explained(server):
    limits = thinking(server, 10**6)
    with pytest.raises(UnusableError, match=r"cut off.*reason less"):
        model_for("openai", server).write(PROMPT)
    assert 25_000 < max(limits) < 32_000


@pytest.mark.parametrize("provider", ["openai", "responses", "azure", "compatible"])
def test_a_400_for_reaching_the_output_limit_is_a_cut_off(server, provider):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    limits = thinking(server, 0, lambda body: limit_of(body) < 6000 and error(400, message))
    model = model_for(provider, server)
    assert model.ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert (len(limits), model.usage.calls) == (2, 2)


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("deepseek", "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        ("azure", "max_tokens is too large: {}. This model supports at most 8192 tokens"),
        ("anthropic", "max_tokens: {} > 8192, which is the maximum allowed number of tokens"),
        ("compatible", "This model's maximum context length is 8300 tokens. You requested {}."),
    ],
)
def test_the_room_stays_within_what_the_server_takes(server, provider, message):
    def refuse(body):
        return limit_of(body) > 8250 and error(400, message.format(limit_of(body)))

    limits, model = thinking(server, 6000, refuse), model_for(provider, server)
    assert model.write(PROMPT)
    assert model.write(PROMPT)
    assert [limit > 8250 for limit in limits] == [False, True, False, False]


@pytest.mark.parametrize("window", [None, 8000])
def test_a_users_larger_limit_stands(server, window):
    from langchain_anthropic import ChatAnthropic

    chat = ChatAnthropic(
        model="claude-haiku-4-5",
        base_url=settings_for("anthropic", server)["base_url"],
        max_tokens=16_000,
        thinking={"type": "enabled", "budget_tokens": 8000},
    )
    Model(open_service({"model": chat, "window": window}), 1).ask_json(PROMPT, FLOOR)
    assert [body["max_tokens"] for body in server.requests] == [16_000]


@pytest.mark.parametrize(("own", "sent"), [(50, [2360]), (9000, [9000, 2360])])
def test_a_users_limit_gives_way_if_it_is_smaller_or_past_the_servers_window(server, own, sent):
    from langchain_openai import ChatOpenAI

    refusal = error(400, "This model's maximum context length is 8192 tokens.")
    limits = thinking(server, 0, lambda body: limit_of(body) > 8192 and refusal)
    chat = ChatOpenAI(model="stand-in", base_url=server.url, max_tokens=own)
    Model(open_service({"model": chat}), 1).write(PROMPT)
    assert limits == sent
