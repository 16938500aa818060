"""Errors in the words and shapes that providers give them."""

import time

import pytest

from memoryforge_graph import Options, forge_many
from memoryforge_graph.errors import ModelError, ServiceError, UnusableError
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import open_chat
from tests.models.providers import (
    FLOOR,
    PROMPT,
    as_it_is,
    each_provider,
    error,
    first,
    model_for,
    settings_for,
)
from tests.standin import StandInChat

pytestmark = [pytest.mark.faults, pytest.mark.usefixtures("keys")]
QUOTA = "You exceeded your current quota, please check your plan and billing details."
OPENAI_CODES = (
    "credit_balance_exhausted",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "billing_hard_limit_reached",
)


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("openai", error(429, QUOTA, type="insufficient_quota", code=None)),
        *(("responses", error(429, "No", code=code)) for code in OPENAI_CODES),
        ("anthropic", error(429, "No", details={"error_code": "enforced_spend_limit_reached"})),
        ("anthropic", error(400, "You have reached your specified workspace API usage limits.")),
        ("gemini", error(429, "Your project has exceeded its monthly spending cap.")),
        ("gemini", error(429, QUOTA, details=[{"quotaId": "GenerateRequestsPerDayPerProject"}])),
        ("deepseek", error(402, "Insufficient Balance")),
        ("openrouter", error(402, "This request requires more credits, or fewer max_tokens.")),
    ],
)
def test_no_credit_stops_at_once(server, provider, answer):
    server.intercept = lambda _: answer
    with pytest.raises(ServiceError, match="out of quota"):
        model_for(provider, server).ask_json(PROMPT, FLOOR)
    assert len(server.requests) == 1


@pytest.mark.parametrize("answer", [error(402, "No"), error(429, "No", type="insufficient_quota")])
def test_no_credit_stops_a_whole_batch(server, tmp_path, answer):
    server.intercept = lambda _: answer
    briefs, settings = (
        [f"a baker of {age}" for age in range(20, 60)],
        settings_for("openai", server),
    )
    with pytest.raises(ServiceError, match="out of quota"):
        forge_many(briefs, tmp_path, options=Options(detail="quick"), max_concurrency=1, **settings)
    assert len(server.requests) <= 4  # Those of the lives that had begun.


def test_geminis_limit_for_a_minute_is_waited_out_for_as_long_as_it_says(server, monkeypatch):
    waits = []
    monkeypatch.setattr(Service, "_pause", lambda _, seconds: waits.append(seconds))
    details = [{"quotaId": "GenerateRequestsPerMinutePerProject"}, {"retryDelay": "37s"}]
    first(server, (*error(429, QUOTA, details=details), {}))
    assert model_for("gemini", server).write(PROMPT)
    assert waits == [37]


@pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama", "openrouter"])
def test_retry_after_is_obeyed(server, provider, monkeypatch):
    waits = []
    monkeypatch.setattr(Service, "_pause", lambda _, seconds: waits.append(seconds))
    first(server, (*error(429, "Later"), {"Retry-After": "7"}))
    assert model_for(provider, server).write(PROMPT)
    assert waits == [7]


def test_geminis_bad_key_is_a_400_and_stops_everything(server):
    details = [{"reason": "API_KEY_INVALID"}]
    first(server, error(400, "API key not valid. Please pass a valid API key.", details=details))
    with pytest.raises(ServiceError, match="rejected the key"):
        model_for("gemini", server).ask_json(PROMPT, FLOOR)
    assert len(server.requests) == 1


def test_openrouters_403_for_a_flagged_prompt_is_about_that_prompt_alone(server):
    first(server, error(403, "stand/in requires moderation. Your input was flagged for violence"))
    with pytest.raises(UnusableError, match="content filter"):
        model_for("openrouter", server).write(PROMPT)


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("gemini", error(400, "Request contains an invalid argument.")),
        ("deepseek", error(400, "This response_format type is unavailable now")),
        ("compatible", error(400, "Thinking mode does not support this tool_choice")),
        ("compatible", error(429, "Grammar compilation rate limit exceeded.")),
        ("ollama", error(400, "invalid JSON schema in format")),
    ],
)
def test_a_refused_format_is_not_sent_again(server, provider, answer):
    bodies, model = [], model_for(provider, server)
    server.intercept = lambda body: bodies.append(body) or ("response_format" in body and answer)
    assert model.ask_json(PROMPT, FLOOR) == model.ask_json(PROMPT, FLOOR) == {"floor": 2}
    assert ["response_format" in body for body in bodies] == [True, False, False]


def test_deepseek_reads_its_schema_in_the_prompt(server):
    refusal = error(400, "Thinking mode does not support this tool_choice")
    server.intercept = lambda body: "tool_choice" in body and refusal
    assert model_for("deepseek", server).ask_json(PROMPT, FLOOR) == {"floor": 2}
    [body] = server.requests
    assert '"maximum": 2' in body["messages"][-1]["content"]


@pytest.mark.parametrize(
    "provider",
    ["openai", "responses", "compatible", "azure", "anthropic", "openrouter", "deepseek"],
)
@pytest.mark.parametrize(
    ("code", "cause", "requests"),
    [
        (401, "rejected the key", 1),
        ("402", "out of quota", 1),
        ("insufficient_quota", "out of quota", 1),
        (400, "failed", 1),
        (502, "failed for now", 9),
        (None, "no whole reply", 9),
    ],
)
def test_an_error_in_a_200_is_read_by_its_own_code(server, provider, code, cause, requests):
    server.intercept = lambda _: as_it_is({"error": {"message": "Upstream said no", "code": code}})
    with pytest.raises(ModelError, match=f"{cause}.*Upstream said no"):
        model_for(provider, server).write(PROMPT)
    assert len(server.requests) == requests


def test_a_bug_in_a_users_own_class_is_not_retried():
    chat = StandInChat(edit=lambda *_: [][0])
    with pytest.raises(ModelError, match="IndexError"):
        Model(open_service({"model": chat}), 1).write(PROMPT)
    assert len(chat.seen) == 1


def test_openrouter_waits_as_long_as_we_say(server):
    server.intercept = lambda _: time.sleep(0.4)
    assert model_for("openrouter", server).write(PROMPT)
    assert len(server.requests) == 1


def test_openrouters_own_retries_end(server, caplog):
    from langchain_openrouter import ChatOpenRouter

    spec, url = settings_for("openrouter", server).values()
    first(server, error(503, "Later"))
    chat = ChatOpenRouter(model="stand/in", base_url=url, max_retries=0)
    assert Model(open_service({"model": chat}), 1).write(PROMPT)
    assert caplog.text.count("Trying again") == 1
    server.intercept = lambda _: error(503, "Later")
    with pytest.raises(Exception, match="Later"):
        open_chat(spec, base_url=url).invoke("Hello")
    assert len(server.requests) <= 2 + 4


def temperatures(server, tmp_path, settings, role, refusal=None):
    sent, lab = [], Lab(tmp_path, Roles(settings), seed=1)

    def intercept(body):
        sent.append(body.get("temperature"))
        return sent[-1] == 0 and refusal

    server.intercept = intercept
    lab.model(role).ask_json(PROMPT, FLOOR, creative=False)
    lab.model(role).write(PROMPT)
    return sent


@each_provider
def test_a_judge_has_a_temperature_of_0_where_its_model_takes_one(server, tmp_path, provider):
    settings, wanted = settings_for(provider, server), None if provider == "responses" else 0
    assert temperatures(server, tmp_path, settings, "judge") == [wanted] * 2
    (tmp_path / "records.jsonl").unlink()
    assert 0 not in temperatures(server, tmp_path, settings, "actor")


def test_a_refused_temperature_is_not_sent_again(server, tmp_path):
    refusal = error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    settings = settings_for("azure", server)
    assert temperatures(server, tmp_path, settings, "judge2", refusal) == [0, None, None]
