"""Each provider's own LangChain class, against a mock of its protocol."""

import socket

import pytest

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import number
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import likely_window, open_model
from memoryforge_graph.prompts.loader import Prompt
from tests.standin.server import DRIP, DROP, HANG, completion
from tests.support import calls_of, errors, served

KEY = "a-key-of-no-usual-shape"
CLASSES = {
    "openai:stand-in": "ChatOpenAI",
    "azure_openai:stand-in": "AzureChatOpenAI",
    "anthropic:claude-haiku-4-5": "ChatAnthropic",
    "ollama:stand-in": "ChatOllama",
}
pytestmark = [pytest.mark.faults, pytest.mark.parametrize("spec", CLASSES)]


@pytest.fixture
def url(server, spec, monkeypatch):
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    return server.url if spec.startswith("openai") else server.url.removesuffix("/v1")


def ask(spec, url, timeout=None):
    model = Model(Service(open_model(spec, url, timeout=timeout)), seed=1)
    return model.ask_json(Prompt("a_step", "system", "user"), {"floor": number(2, 2)})


def first(server, *answers):
    """Have the server give these answers, and then its usual ones."""
    waiting = list(answers)

    def intercept(body):
        answer = waiting.pop(0) if waiting else None
        return answer(body) if callable(answer) else answer

    server.intercept = intercept


def test_it_forges_a_life_with_schemas_and_token_limits(server, spec, url):
    assert type(open_model(spec, url).chat).__name__ == CLASSES[spec]
    life = served(server, "a child of 6", model=spec, base_url=url)
    assert errors(life) == []
    assert calls_of(life) == len(server.requests)
    assert KEY not in life.model_dump_json()
    assert {"response_format", "output_config", "format"} & server.requests[0].keys()
    most = 3999 if likely_window(spec, url, None).is_small else 6000
    for body in server.requests:
        names = ("max_completion_tokens", "max_tokens", "num_predict")
        [limit] = filter(None, map((body | body.get("options", {})).get, names))
        assert 2000 < limit <= most


def test_passing_faults_are_retried_by_us_alone(server, spec, url):
    faults = [(status, {"error": {"message": "Later"}}) for status in (429, 500, 529)]
    first(server, *faults, DROP)
    assert ask(spec, url) == {"floor": 2}
    assert len(server.requests) == 5


@pytest.mark.parametrize("silence", [HANG, DRIP])
def test_a_reply_that_never_comes_is_given_up_on(server, spec, url, silence):
    first(server, silence)
    assert ask(spec, url, timeout=0.3) == {"floor": 2}
    assert len(server.requests) >= 2


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [
        (401, f"Bad key {KEY}", r"rejected the key.*Bad key \*\*\*"),
        (403, "Not for you", "refused access"),
        (404, "No such model", "was not found"),
        (400, "Your credit balance is too low", "out of quota"),
    ],
)
def test_a_lasting_fault_is_not_retried(server, spec, url, status, message, cause):
    first(server, (status, {"error": {"message": message}}))
    with pytest.raises(ModelError, match=f"a_step.*{cause}"):
        ask(spec, url)
    assert len(server.requests) == 1


def test_a_cut_off_reply_is_not_used_even_if_it_parses(server, spec, url):
    first(server, lambda body: (200, completion(body, '{"floor": 2}', "length")))
    ask(spec, url)
    assert "cut off" in str(server.requests[1])


def test_half_a_reply_from_a_content_filter_stops_the_run(server, spec, url):
    first(server, lambda body: (200, completion(body, '{"floor": 2}', "content_filter")))
    with pytest.raises(ModelError, match=r"a_step.*provider's content filter"):
        ask(spec, url)


def test_an_address_where_nothing_listens_is_given_up_on_early(spec, url, caplog):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="cannot be reached"):
            ask(spec, f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert caplog.text.count("Trying again") == 2
