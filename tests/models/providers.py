"""Each provider's own LangChain class, pointed at the mock of its protocol."""

import json

import pytest

from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import number
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import open_model
from memoryforge_graph.prompts.loader import Prompt
from tests.standin.server import completion

KEY = "a-key-of-no-usual-shape"
PROMPT, FLOOR = Prompt("a_step", "system", "user"), {"floor": number(2, 2)}
# The spec, the path of the base URL, and the class.
PROVIDERS = {
    "openai": ("openai:gpt-4.1", "/v1", "ChatOpenAI"),
    "responses": ("openai:gpt-5.2-pro", "/v1", "ChatOpenAI"),
    "compatible": ("openai:stand-in", "/v1", "ChatOpenAI"),
    "azure": ("azure_openai:stand-in", "", "AzureChatOpenAI"),
    "anthropic": ("anthropic:claude-haiku-4-5", "", "ChatAnthropic"),
    "gemini": ("google_genai:gemini-3.5-flash", "", "ChatGoogleGenerativeAI"),
    "ollama": ("ollama:stand-in", "", "ChatOllama"),
    "openrouter": ("openrouter:stand/in", "/api/v1", "ChatOpenRouter"),
    "deepseek": ("deepseek:stand-in", "/v1", "ChatDeepSeek"),
}
WITH_A_REFUSAL_FIELD = ("openai", "responses", "compatible", "azure")
each_provider = pytest.mark.parametrize("provider", PROVIDERS)


def settings_for(provider, server):
    spec, path, _ = PROVIDERS[provider]
    return {"model": spec, "base_url": f"http://127.0.0.1:{server.server_port}{path}"}


def model_for(provider, server, timeout=None):
    return Model(Service(open_model(*settings_for(provider, server).values(), timeout=timeout)), 1)


def first(server, *answers):
    """Have the server give these answers, and then its usual ones."""
    waiting = list(answers)

    def intercept(body):
        answer = waiting.pop(0) if waiting else None
        return answer(body) if callable(answer) else answer

    server.intercept = intercept


def error(status, message, **fields):
    return status, {"error": {"message": message} | fields}


def as_it_is(body):
    """A 200 with this body, whatever the protocol."""
    return 200, (body if isinstance(body, str) else json.dumps(body)).encode()


def ending(text, reason):
    return lambda body: (200, completion(body, text, reason))


def refusing(words):
    """A refusal in OpenAI's field for one."""

    def refuse(body):
        reply = completion(body, "")
        reply["choices"][0]["message"] |= {"content": None, "refusal": words}
        return 200, reply

    return refuse
