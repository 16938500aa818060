"""The default embedder: a small ONNX model that runs locally through fastembed."""

import os
from functools import cache
from typing import TYPE_CHECKING

from langchain_core.embeddings import Embeddings

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models.cache import cache_folder
from memoryforge_graph.models.failures import redact

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_NAME = "Xenova/all-MiniLM-L6-v2"


class _LocalEmbeddings(Embeddings):
    def __init__(self, model: "TextEmbedding") -> None:
        self._model = model

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [vector.tolist() for vector in self._model.embed(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


@cache
def default_embeddings() -> Embeddings:
    """The local embedder, downloaded on first use."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != _NAME for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            _NAME, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=_NAME), dim=384
        )
    try:
        # One thread: the runtime's idle workers spin, and would slow the language model.
        model = TextEmbedding(_NAME, cache_dir=str(cache_folder("embedders")), threads=1)
    except Exception as error:
        raise ModelError(
            f"Could not fetch the embedder {_NAME} from huggingface.co "
            f"({redact(str(error))[:200]}). Check the connection, or pass `embeddings=`."
        ) from None
    return _LocalEmbeddings(model)
