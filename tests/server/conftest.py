import time
from contextlib import ExitStack, contextmanager
from threading import Thread

import httpx
import openai
import pytest

from memoryforge_graph.server.answers import PersonaOptions
from memoryforge_graph.server.app import create_app, http_server, listen
from memoryforge_graph.server.catalogue import Catalogue
from memoryforge_graph.server.guard import Access
from memoryforge_graph.server.served_model import ServedModel
from tests.standin import Server
from tests.standin.server import completion
from tests.support import step_of

ANSWER = "I nearly drowned there, you know."
KEY = "0123456789abcdef"


def answering(body):
    """The persona's own calls get ANSWER at once, without a call of the tool."""
    is_chat = step_of(body) is None and "response_format" not in body
    return (200, completion(body, ANSWER)) if is_chat else None


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


class Served:
    def __init__(self, port, key):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.openai = openai.OpenAI(base_url=f"{self.url}/v1", api_key=key or "x", max_retries=0)
        self.http = httpx.Client(base_url=self.url, timeout=60)

    def ask(self, text="Did you ever go swimming?", model="nora", **more):
        more.setdefault("messages", [{"role": "user", "content": text}])
        return self.openai.chat.completions.create(model=model, **more)


@contextmanager
def serving(paths, model_url, access=None, port=0, at_once=None, persona=None, **options):
    access = access or Access()
    catalogue = Catalogue(paths, may_be_empty=options.get("forges", False))
    model = ServedModel("openai:stand-in", model_url, max_concurrency=at_once)
    app = create_app(catalogue, model, access, PersonaOptions(**persona or {}), **options)
    with listen("127.0.0.1", port) as listener:
        served, server = Served(listener.getsockname()[1], access.key), http_server(app)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield served
        finally:
            served.http.close()
            served.openai.close()
            server.should_exit = True
            thread.join()


@pytest.fixture
def model():
    with Server(intercept=answering) as running:
        yield running


@pytest.fixture
def serve(model, nora_file):
    """Start a server, by default on Nora's folder."""
    with ExitStack() as stack:
        yield lambda *paths, **options: stack.enter_context(
            serving(paths or [nora_file.parent], model.url, **options)
        )
