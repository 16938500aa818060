"""The default embedders: small ONNX models that run locally through fastembed."""

import hashlib
import logging
import os
from contextlib import nullcontext
from functools import cache, cached_property
from threading import Lock, Semaphore
from typing import TYPE_CHECKING

from langchain_core.embeddings import Embeddings

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models.cache_folder import cache_folder
from memoryforge_graph.models.failures import redact
from memoryforge_graph.text.english.questions import UNRELATED_QUESTIONS
from memoryforge_graph.text.words import is_english

if TYPE_CHECKING:
    from fastembed import TextEmbedding

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_NAMES = ("model", "model_name", "model_id")
_SETTINGS = (
    *("deployment", "dimensions", "base_url", "openai_api_base", "encode_kwargs"),
    # Providers' other words for shortening a model's vectors.
    *("size", "dimensionality", "output_dimension", "output_dimensionality"),
)
# A batch takes the same processor time as its texts one by one, but waits for Python's lock only
# once. Larger ones lose more to padding.
_BATCH = 8
_LOADING = Lock()
# One core stays free, or the lives of a batch would all embed at once while no call is sent.
_CORES = Semaphore(max(1, (os.cpu_count() or 1) - 1))


class _LocalEmbeddings(Embeddings):
    def __init__(self, model: "TextEmbedding") -> None:
        self._model, self.model_name = model, model.model_name

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # Texts of like length go together, since each is padded to the longest of its batch.
        distinct = sorted(dict.fromkeys(texts), key=len)
        with _CORES if len(texts) > 1 else nullcontext():
            vectors = dict(zip(distinct, self._model.embed(distinct, _BATCH), strict=True))
        return [vectors[text].tolist() for text in texts]

    def embed_query(self, text: str) -> list[float]:
        if text in UNRELATED_QUESTIONS:
            return list(self._of_unrelated[text])
        return self.embed_documents([text])[0]

    @cached_property
    def _of_unrelated(self) -> dict[str, list[float]]:
        """Every index measures chance by these, and a batch has an index for each life."""
        return {text: self.embed_documents([text])[0] for text in UNRELATED_QUESTIONS}


def default_embeddings(language: str = "English") -> Embeddings:
    """The local embedder for a language, downloaded on first use."""
    with _LOADING:
        return _load(ENGLISH) if is_english(language) else _multilingual()


def embedder_id(embeddings: Embeddings) -> str:
    """A label that two embedders share only if their vectors can be compared.

    One that does not name its model is told apart by the vector that it gives one word.
    """
    named = (getattr(embeddings, attribute, None) for attribute in _NAMES)
    name = next((name for name in named if isinstance(name, str)), None)
    marks: list[object] = [getattr(embeddings, setting, None) for setting in _SETTINGS]
    marks = [mark for mark in marks if isinstance(mark, str | int | dict)]
    if not name:
        marks += [round(float(value), 4) for value in embeddings.embed_query("memory")]
    digest = hashlib.sha256(repr(marks).encode()).hexdigest()[:8]
    return f"{name or type(embeddings).__name__}#{digest}"


@cache
def _multilingual() -> Embeddings:
    try:
        return _load(MULTILINGUAL)
    except ModelError as error:
        english = _load(ENGLISH)
        logging.getLogger("memoryforge_graph").warning(
            "%s Using the English embedder, so recall will rest mostly on shared words.", error
        )
        return english


@cache
def _load(name: str) -> Embeddings:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            name, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=name), dim=384
        )
    folder = str(cache_folder("embedders"))
    try:
        # One thread: the runtime's idle workers spin, and would slow the language model.
        return _LocalEmbeddings(TextEmbedding(name, cache_dir=folder, threads=1))
    except Exception as error:
        raise ModelError(
            f"Could not fetch the embedder {name} from huggingface.co "
            f"({redact(str(error))[:200]}). Check the connection, or pass `embeddings=`."
        ) from None
