"""The window: its default, the limit on a reply, and what follows a refusal of a long prompt."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from langchain_core.exceptions import ContextOverflowError
from langgraph.graph import START, StateGraph
from pydantic import BaseModel
from typing_extensions import TypedDict

from memoryforge_graph import Options, build_graph, forge_many
from memoryforge_graph.errors import InputError, ModelError
from memoryforge_graph.graphs.settings import binding_for, open_service
from memoryforge_graph.models.backend import Backend
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, number, sentences, several
from memoryforge_graph.models.specs import open_chat
from memoryforge_graph.models.window import SMALL, SMALLEST, Window
from memoryforge_graph.prompts.loader import Prompt
from tests.standin import StandInChat
from tests.standin.server import completion
from tests.support import errors, served

CHILD = "a child of 6"
NOTE = "Using a small window of 4,096 tokens"
REFUSALS = {
    "OpenAI": {
        "message": "This model's maximum context length is 8192 tokens. However, your messages "
        "resulted in 13000 tokens (including 90 in the response_format schemas.).",
        "code": "context_length_exceeded",
    },
    "OpenAI, configured": {"message": "Input tokens exceed the configured limit of 8,192 tokens."},
    "Anthropic": {"message": "prompt is too long: 13000 tokens > 8192 maximum"},
    "Anthropic, with the reply": {
        "message": "input length and `max_tokens` exceed context limit: 13000 + 2300 > 8192"
    },
    "vLLM": {
        "message": "This model's maximum context length is 8192 tokens. However, you requested "
        "2300 output tokens and your prompt contains at least 13000 input tokens."
    },
    "llama.cpp": {
        "message": "request (13000 tokens) exceeds the available context size (8192 tokens), "
        "try increasing it",
        "type": "exceed_context_size_error",
    },
    "llama.cpp, in a field": {"message": "No", "type": "exceed_context_size_error", "n_ctx": 8192},
    "Gemini": {
        "message": "The input token count (13000) exceeds the maximum number of tokens allowed "
        "(8192)."
    },
}
UNNAMED = {"message": "Your input is too big.", "code": "context_length_exceeded"}


class State(TypedDict, total=False):
    seed: int
    usage: dict


class Nothing(BaseModel):
    pass


def prompt_of(tokens):
    return Prompt("a_step", "", "word" * tokens)


def fill_the_window(_: Nothing, context):
    context.model.ask_json(prompt_of(context.model.window.prompt_tokens), {"town": TEXT})
    return {}


def graph_of(step, **settings):
    """A graph of one step, and its service."""
    bind, graph = binding_for(settings, Options()), StateGraph(State)
    bind.add(graph, "a stage", step)
    return graph.add_edge(START, step.__name__).compile(), bind.service


def at(server, **settings):
    return {"model": "openai:stand-in", "base_url": server.url} | settings


def tokens_in(body):
    return completion(body)["usage"]["prompt_tokens"]


def refusing(most, error):
    return lambda body: tokens_in(body) > most and (400, {"error": error})


def like_vllm(limit):
    """It counts the limit on the reply as well."""
    error = {"message": f"This model's maximum context length is {limit} tokens."}
    return lambda body: (
        tokens_in(body) + body["max_completion_tokens"] > limit and (400, {"error": error})
    )


@pytest.mark.parametrize(
    ("profile", "given", "tokens"),
    [
        (None, None, SMALL),
        ({"tool_calling": True}, None, SMALL),
        ({"max_input_tokens": 200_000}, None, 200_000),
        ({"max_input_tokens": 512}, None, SMALLEST),
        ({"max_input_tokens": 200_000}, 8000, 8000),
    ],
)
def test_the_window_is_the_given_one_or_the_profiles_or_small(profile, given, tokens, caplog):
    service = open_service({"model": StandInChat(profile=profile), "window": given})
    assert service.window == Model(service, 1).window == Window(tokens)
    assert caplog.text == ""


@pytest.mark.parametrize("window", [SMALLEST - 1, 0, -1, 8192.5, "8192"])
def test_a_window_that_cannot_be_used_is_refused(window):
    with pytest.raises(InputError, match="at least 2,048 tokens"):
        build_graph(model=StandInChat(), window=window)


@pytest.mark.parametrize(("given", "context"), [(None, 8192), (32_000, 32_000)])
def test_ollamas_context_follows_the_window(given, context):
    service = open_service({"model": "ollama:stand-in", "window": given})
    assert (service.backend.chat.num_ctx, service.window.tokens) == (context, given or SMALL)


def test_the_engines_context_follows_the_window_or_an_agents_brief(monkeypatch):
    contexts = []
    monkeypatch.setattr(
        "memoryforge_graph.models.embedded.engine.open_embedded",
        lambda name, slots, window: contexts.append(window) or Backend(StandInChat(), "local"),
    )
    binding_for({}, Options())
    binding_for({"window": 12_000}, Options())
    open_chat(brief="word " * 1500)
    assert contexts == [SMALL, 12_000, 2 * SMALL]


@pytest.mark.parametrize(
    ("window", "shape", "limit"),
    [
        (None, TEXT, 300),
        (None, sentences(12), 600),
        (None, several(TEXT, 1, 100), 1600),
        (100_000, several(TEXT, 1, 100), 4000),
    ],
)
def test_a_replys_limit_suits_its_shape_and_the_window(server, window, shape, limit):
    Model(open_service(at(server, window=window)), 1).ask_json(prompt_of(2000), {"town": shape})
    assert server.requests[0]["max_completion_tokens"] == limit + Backend.reasoning_room


def test_a_replys_limit_stays_within_what_the_profile_allows(server):
    service = open_service(at(server))
    service.backend.chat.profile = {"max_input_tokens": 100_000, "max_output_tokens": 4096}
    Model(service, 1).ask_json(prompt_of(10), {"towns": several(TEXT, 1, 100)})
    assert server.requests[0]["max_completion_tokens"] == 4096


@pytest.mark.parametrize("window", [SMALLEST, SMALL, 16_000])
def test_prompt_and_reply_fit_a_given_window_even_after_a_cut_off(server, window):
    server.intercept = lambda b: len(server.requests) < 4 and (200, completion(b, "{", "length"))
    model = Model(open_service(at(server, window=window)), 1)
    model.ask_json(prompt_of(model.window.prompt_tokens), {"towns": several(TEXT, 1, 100)})
    assert max(tokens_in(b) + b["max_completion_tokens"] for b in server.requests) <= window


@pytest.mark.slow
def test_a_reply_may_be_an_empty_list(tmp_path):
    chat = StandInChat()
    model = Model(open_service({"model": chat, "cache": tmp_path / "cache.db"}), 1)
    fields = {"towns": several(TEXT, 0, 5), "years": several(number(1, 9), 0, 5), "far": YES_OR_NO}
    for _ in range(2):
        assert model.ask_json(prompt_of(10), fields) == {"towns": [], "years": [], "far": False}
    assert len(chat.seen) == 1


@pytest.mark.slow
@pytest.mark.parametrize("wording", REFUSALS)
def test_a_refusal_shrinks_the_window_to_the_limit_that_it_names(server, wording, caplog):
    server.intercept = refusing(8192, REFUSALS[wording])
    graph, service = graph_of(fill_the_window, **at(server, window=24_000))
    graph.invoke({"seed": 1})
    assert service.window == Window(8192)
    assert ["response_format" in body for body in server.requests] == [True, True]
    [warning] = caplog.messages
    assert "--window 8192" in warning


@pytest.mark.parametrize("error", [UNNAMED, {"message": "prompt is too long: 9 tokens > 99000"}])
def test_without_a_useful_limit_each_prompt_is_shorter_than_the_last(server, error):
    server.intercept = refusing(9000, error)
    graph_of(fill_the_window, **at(server, window=1_000_000))[0].invoke({"seed": 1})
    sizes = list(map(tokens_in, server.requests))
    assert sizes == pytest.approx([24_000, 18_000, 13_500, 10_125, 7594], rel=0.01)


def test_langchains_own_error_shrinks_the_window():
    def overflow(request, reply):
        if len(chat.seen) == 1:
            raise ContextOverflowError("No room")
        return reply

    graph, service = graph_of(fill_the_window, model=(chat := StandInChat(edit=overflow)))
    graph.invoke({"seed": 1})
    assert SMALLEST < service.window.tokens < SMALL


def test_a_rate_limit_that_speaks_of_length_is_only_retried(server):
    busy = (429, {"error": {"message": "The prompt is too long for this minute"}})
    server.intercept = lambda _: len(server.requests) == 1 and busy
    graph, service = graph_of(fill_the_window, **at(server))
    graph.invoke({"seed": 1})
    assert service.known_window is None


def test_steps_that_are_refused_together_shrink_the_window_once(server, caplog):
    together, refuse = Barrier(4, timeout=20), refusing(2000, UNNAMED)

    def refuse_together(body):
        if refusal := refuse(body):
            together.wait()
        return refusal

    server.intercept = refuse_together
    graph, service = graph_of(fill_the_window, **at(server))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(graph.invoke, [{"seed": seed} for seed in range(4)]))
    assert (len(caplog.messages), len(server.requests)) == (1, 8)
    assert service.window.tokens == pytest.approx(SMALL * 3 / 4, abs=5)


def test_a_step_runs_again_with_the_same_draws_and_keeps_its_usage(server):
    def two_calls(_: Nothing, context):
        draws.append(context.rng.random())
        context.model.write(prompt_of(10))
        return fill_the_window(_, context)

    draws, server.intercept = [], refusing(2000, UNNAMED)
    usage = graph_of(two_calls, **at(server))[0].invoke({"seed": 1})["usage"]
    assert (draws, usage["a stage"]["calls"]) == ([draws[0]] * 2, 3)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [SMALL, 2400])
def test_a_life_is_forged_on_a_server_that_counts_the_replys_limit(server, limit):
    server.intercept = like_vllm(limit)
    life = served(server, CHILD, max_concurrency=1)
    assert errors(life) == []


@pytest.mark.slow
def test_at_the_smallest_window_the_run_stops_and_can_be_continued(server, out):
    server.intercept = lambda _: len(server.requests) > 2 and (400, {"error": UNNAMED})
    with pytest.raises(ModelError, match=r"smallest window.*too long.*Your input is too big"):
        served(server, CHILD, out=out, max_concurrency=1)
    assert Path(f"{out}.unfinished").exists()
    server.intercept = None
    assert errors(served(server, CHILD, out=out)) == []


def test_outside_a_graph_a_refusal_is_an_error_that_names_the_cause(server):
    server.intercept = like_vllm(SMALL)
    model = Model(open_service(at(server)), 1)
    assert model.write(prompt_of(2000))
    with pytest.raises(ModelError, match=r"a_step.*too long.*4096 tokens.*--window"):
        model.write(prompt_of(5000))


def test_what_a_step_announces_reaches_the_stream_and_not_the_state():
    def tell(_: Nothing, context):
        return {"announce": {"people": [Window(9)]}, "seed": 2}

    graph, _ = graph_of(tell, model=StandInChat())
    events = [event for _, event in graph.stream({"seed": 1}, stream_mode=["custom", "updates"])]
    begun = {"stage": "a stage", "step": "tell"}
    assert events == [begun, begun | {"people": [{"tokens": 9}]}, {"tell": {"seed": 2}}]


@pytest.mark.slow
def test_a_batch_passes_its_window_to_each_life(server, tmp_path):
    options = Options(detail="quick")
    forge_many([CHILD], tmp_path, options=options, **at(server, window=SMALLEST))
    assert max(body["max_completion_tokens"] for body in server.requests) < SMALLEST


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "notes"),
    [
        (("--model", "openai:stand-in"), 1),
        (("--model", "openai:stand-in", "--window", 8192), 0),
        (("--model", "openai:gpt-4o"), 0),
    ],
)
def test_a_command_says_once_that_it_uses_the_small_window(run, server, flags, notes):
    Path("briefs.json").write_text(json.dumps([CHILD]))
    flags += ("-o", "lives", "-n", 2, "--detail", "quick", "--base-url", server.url)
    code, _, err = run("batch", "briefs.json", *flags)
    assert (code, err.count(NOTE)) == (0, notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("forge", CHILD, "--detail", "quick"),
        ("correct", "nora.json", "She never learned to dance"),
        ("live", "nora.json", "--days", 1, "--detail", "quick"),
        ("remember", "nora.json", "I adopted a cat."),
    ],
)
def test_a_command_keeps_to_its_window(run, server, nora_file, command):
    command += ("--model", "openai:stand-in", "--base-url", server.url, "--window")
    assert run(*command, SMALLEST - 1)[0] == 2
    assert run(*command, SMALLEST)[0] == 0
    assert max(body["max_completion_tokens"] for body in server.requests) < SMALLEST
