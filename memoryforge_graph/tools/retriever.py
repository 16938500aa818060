"""A life as a LangChain retriever."""

import asyncio
from pathlib import Path
from typing import Any, Literal

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig, ensure_config, run_in_executor
from langchain_core.runnables.config import set_config_context
from langgraph.store.base import BaseStore
from pydantic import ConfigDict, Field, PrivateAttr
from qdrant_client import QdrantClient

from memoryforge_graph.dates.partial import When
from memoryforge_graph.life.life import Life
from memoryforge_graph.memory.filters import Filters
from memoryforge_graph.memory.recall import Settings, refuse_no_results
from memoryforge_graph.memory.reloading import ReloadingRecall
from memoryforge_graph.memory.vector_index import COLLECTION
from memoryforge_graph.tools.memory_text import format_memory


class MemoryRetriever(BaseRetriever):
    """Retrieves up to `k` relevant memories. A document's metadata is the memory's record.

    `life`, `until`, `embeddings`, `qdrant`, `collection`, `user`, `store`, `reranker` and `reveal`
    are as for the memory tool. `k` and the filters may be given here, or to `invoke` for one call.
    """

    model_config = ConfigDict(extra="forbid")

    life: Life | str | Path = Field(frozen=True)
    until: When | None = Field(default=None, frozen=True)
    embeddings: Embeddings | None = Field(default=None, frozen=True, repr=False)
    qdrant: str | Path | QdrantClient | Literal[False] | None = Field(
        default=None, frozen=True, repr=False
    )
    collection: str = Field(default=COLLECTION, frozen=True)
    user: object = Field(default=None, frozen=True)
    reranker: Any = Field(default=None, frozen=True, repr=False)
    reveal: Any = Field(default=None, frozen=True)
    store: BaseStore | None = Field(default=None, frozen=True, repr=False)
    k: int = 5
    kind: str | None = None
    person: str | None = None
    start: When | None = None
    end: When | None = None
    min_age: int | None = None
    max_age: int | None = None
    _recall: ReloadingRecall = PrivateAttr()

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        # Opened outside validation, which would wrap our errors in its own.
        refuse_no_results(self.k)
        self._recall = ReloadingRecall(self.life, **self._fields_named_in(Settings))

    def invoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """Unlike a tool, a retriever is not run within its config, which names the user."""
        with set_config_context(ensure_config(config)) as context:
            return context.run(super().invoke, input, config, **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """As `invoke`."""
        with set_config_context(ensure_config(config)) as context:
            call = super().ainvoke(input, config, **kwargs)
            return await asyncio.create_task(call, context=context)

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        k: int | None = None,
        verbose: bool = False,
        **filters: Any,
    ) -> list[Document]:
        limit = self.k if k is None else k
        found = self._recall().search(query, limit, **{**self._fields_named_in(Filters), **filters})
        return [
            Document(format_memory(hit), id=hit.memory.id, metadata=hit.record()) for hit in found
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )

    def _fields_named_in(self, typed_dict: type) -> dict[str, Any]:
        return {name: getattr(self, name) for name in typed_dict.__annotations__}
