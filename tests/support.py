"""Ways to forge on the stand-in, shared by the tests."""

import zlib
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings

from memoryforge_graph import Options, forge
from memoryforge_graph.life.words import stems
from tests.standin import StandInChat

ROOT = Path(__file__).parent.parent
TODAY = date(2026, 6, 15)
SCIENTIST = "a 35-year-old scientist in New York"
TRUCKER = (
    "A 57-year-old divorced truck driver from Texas who loves country music and spends his free "
    "time fishing"
)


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


def forged(brief=SCIENTIST, *, model=None, out=None, force=False, **options):
    """A quick, seeded life on a fixed date, unless `options` say otherwise."""
    options = Options(**{"detail": "quick", "seed": 1, "as_of": TODAY} | options)
    return forge(brief, model=model or StandInChat(), out=out, force=force, options=options)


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


def about(request, words):
    """Whether a request to the stand-in has `words` in either of its messages."""
    return any(words in message["content"] for message in request)
