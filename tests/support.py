"""Ways to forge on the stand-in, shared by the tests."""

import json
import zlib
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from memoryforge_graph import Brief, Options, forge
from memoryforge_graph.text.words import stems
from tests.standin import StandInChat

ROOT = Path(__file__).parent.parent
TODAY = date(2026, 6, 15)
SCIENTIST = "a 35-year-old scientist in New York"
TRUCKER = (
    "A 57-year-old divorced truck driver from Texas who loves country music and spends his free "
    "time fishing"
)

MARA = Brief(
    "A harbour pilot who loves chess",
    name="Mara Voss",
    gender="female",
    birth_date="1974-03-09",
    people=[
        {"name": "Henrik Voss", "relation": "father", "death_date": "1986-11-02"},
        {"name": "Ingrid Voss", "relation": "older sister", "birth_date": 1970},
        {"name": "Signe Voss", "relation": "younger sister", "death_date": 2012},
        {"name": "Colin Reyes", "relation": "husband", "start": 1999, "end": 2005},
        {"name": "Ruth Adler", "relation": "wife", "start": 2015},
        {"name": "Teo Reyes", "relation": "son", "birth_date": 2001},
        {"name": "Bosun", "relation": "dog"},
    ],
    places=[
        {"place": "Duluth, Minnesota", "end": 1992},
        {"place": "Astoria, Oregon", "start": 1992},
    ],
    jobs=[{"job": "tug captain", "start": 2001, "end": 2012}, {"job": "bar pilot", "start": 2012}],
    events=[{"date": "2009-01-17", "what": "Her tug sank.", "people": ["Ingrid Voss"]}],
    secrets=[{"what": "She falsified the log.", "known_by": ["Ingrid Voss", "Ruth Adler"]}],
)
LARGE = 100_000
each_window = pytest.mark.parametrize("window", [None, LARGE], ids=["small", "large"])


class WordEmbeddings(Embeddings):
    """Texts are near if they share words. It needs no download."""

    def __init__(self, model="words", size=768):
        self.model, self.size, self.embedded = model, size, []

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        self.embedded.append(text)
        words = sorted(stems(text)) or [text]
        return sum(_direction(f"{word} {self.model}", self.size) for word in words).tolist()


class JobIsWork(WordEmbeddings):
    """It knows one synonym, so that a query can match by meaning and share no word."""

    def __init__(self):
        super().__init__("job is work")

    def embed_query(self, text):
        return super().embed_query(text.replace("job", "work"))


@cache
def _direction(word, size):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(size)


def forged(brief=SCIENTIST, *, model=None, out=None, force=False, window=None, **options):
    """A quick, seeded life on a fixed date, unless `options` say otherwise."""
    options = Options(**{"detail": "quick", "seed": 1, "as_of": TODAY} | options)
    model = model or StandInChat()
    return forge(brief, model=model, out=out, force=force, window=window, options=options)


def editing(step, **fields):
    """A stand-in that overrides fields in its replies to one step."""

    def edit(request, reply):
        return json.dumps(json.loads(reply) | fields) if step_of(request) == step else reply

    return StandInChat(edit=edit)


def at_fault(reason, line=0):
    """A large model's verdict on a claim that cannot be true."""
    return {"check": reason, "is_at_fault": True, "line": line}


def served(server, brief=SCIENTIST, detail="quick", seed=1, **settings):
    """A seeded life from the stand-in over HTTP, with any settings of `forge`."""
    settings = {"model": "openai:stand-in", "base_url": server.url} | settings
    return forge(brief, options=Options(detail=detail, seed=seed, as_of=TODAY), **settings)


def calls_of(life):
    return sum(usage.calls for usage in life.provenance.usage.values())


def errors(life):
    return [finding for finding in life.warnings if finding.severity == "error"]


def story(life):
    """All of a life that two runs with one seed should share."""
    return life.model_dump(exclude={"id", "copy_of", "provenance"})


def step_of(request):
    """The prompt's name, for the messages or the HTTP body of a request to the stand-in.

    It is None for an agent's own call, and for prose that another process asks for over HTTP.
    """
    return (request["messages"] if isinstance(request, dict) else request).step


def of_step(requests, step):
    """The requests that this step made."""
    return [request for request in requests if step_of(request) == step]


def about(request, words):
    """Whether a request to the stand-in has `words` in either of its messages."""
    return any(words in message["content"] for message in request)
