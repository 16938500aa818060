"""The tool with which a model recalls a life."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Unpack

from langchain.tools import ToolRuntime
from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field, ValidationError, field_validator

from memoryforge_graph.editing.gaps import MAX_FILLED, GapFiller
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings as ModelSettings
from memoryforge_graph.graphs.settings import open_service, validate_settings
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.life import name_of
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.memory.recall import Recall, Recalled, Settings, refuse_no_results
from memoryforge_graph.memory.reloading import ReloadingRecall
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.specs import ModelSpec
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.tools.chosen_life import MAX_OPEN, ChosenLife, Lives
from memoryforge_graph.tools.memory_text import format_memory, format_with_scene

TOOL_NAME = "recall_memories"
NOTHING_FOUND = "No memory of that comes to mind."
NO_RESULTS = f"{NOTHING_FOUND} Say that you do not remember; do not invent one."
UNANSWERED = (
    "Only after a search gave no answer: the question about your own life, as a stranger might "
    "ask anyone. It stands alone, assumes nothing, and has nothing of the other person or of what "
    'they suggest: "What was your first mobile phone?"'
)
_NO_RUNTIME: Any = None
_ASK_AGAIN = "If a question about your own life is still open, call again with `unanswered`."
_DESCRIPTION = (
    "Search the memories of {name}the person you speak as. Call it before you answer anything "
    "about your past, people, places, work or habits. Each result gives its date and your age "
    "then{today}{age}. Retell what you find in your own words. Usually "
    "a query alone is best: add a filter only if the question states it."
)


class _Arguments(BaseModel):
    query: str | None = Field(
        None, description='What to recall, with any names: "learning to swim".'
    )
    kind: str | None = Field(None, description="Only a period, habit, event or episode.")
    person: str | None = Field(None, description='Only with this name or relation: "mother".')
    min_age: int | None = Field(None, description="Only from this age on.")
    max_age: int | None = Field(None, description="Only up to this age.")
    start: str | int | None = Field(None, description="Only from this year or YYYY-MM-DD on.")
    end: str | int | None = Field(None, description="Only up to this year or YYYY-MM-DD.")
    memory_id: str | None = Field(None, description="An episode's id, to read its whole scene.")

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_unset(cls, value: object) -> object:
        return None if value == "" else value


class _GapArguments(_Arguments):
    unanswered: str | None = Field(None, description=UNANSWERED)


def create_memory_tool(
    life: Lives,
    *,
    k: int = 5,
    name: str = TOOL_NAME,
    fill_gaps: bool = False,
    max_filled: int = MAX_FILLED,
    model: ModelSpec = "local",
    base_url: str | None = None,
    window: int | None = None,
    max_open: int = MAX_OPEN,
    **settings: Unpack[Settings],
) -> BaseTool:
    """A tool that recalls from a life. The model gets text; the artifact holds the records.

    Args:
        life: A `Life`, or the path of its file. To choose for each call, give a mapping from
            names to those, and name one as the call's `life`, or a function of the `Runtime`.
        max_open: The most lives kept open, if there are many.
        k: The most memories in one result.
        name: The tool's name. Give each life its own, if one agent has several.
        fill_gaps: Let the model name a question that a search did not answer. Its memory is
            written, and kept in the life's file for everyone.
        max_filled: No gap is filled once the life has so many filled memories.
        model, base_url, window: What writes those memories, as for `forge`.
        until: Hide everything after this date, year or age.
        embeddings: Replaces the local embedder.
        qdrant: A URL, a folder or a `QdrantClient`. By default the index is in memory.
            With False there is no collection, and every vector is compared.
        collection: The Qdrant collection, which many lives may share.
        user: Also recall what this end user said. By default, the call's `user_id`.
        store: The LangGraph store of end users' notes. By default, the graph's.
        reveal: True, or the ids of the secrets to open. By default, the call's `reveal`.
            The tool alone judges no `revealed_when`.
        reranker: A LangChain cross-encoder or document compressor, which reads the best 40.
    """
    refuse_no_results(k)
    writer = ModelSettings(model=model, base_url=base_url, window=window)
    if fill_gaps:
        validate_settings(writer, ModelSettings)

    def open_search(life: LifeSource) -> MemorySearch:
        if not fill_gaps:
            return MemorySearch(ReloadingRecall(life, **settings), k)
        gaps = GapFiller(life, Prompts(), max_filled, **settings)
        service = cache(lambda: open_service(writer, open_life(life).brief))
        return MemorySearch(
            ReloadingRecall(life, **settings),
            k,
            NOTHING_FOUND,
            lambda question: gaps.fill(question, Model(service(), seed=0)),
        )

    chosen = ChosenLife(life, open_search, max_open)
    return recall_tool(chosen, chosen.only, name, fill_gaps)


@dataclass(frozen=True)
class MemorySearch:
    """What the tool does for one open life.

    `fill` gives the id of a question's answer, and `revealed_in` the secrets that a conversation
    has opened.
    """

    current_recall: ReloadingRecall
    k: int = 5
    no_results: str = NO_RESULTS
    fill: Callable[[str], str | None] | None = None
    revealed_in: Callable[[Sequence[BaseMessage]], frozenset[str]] | None = None

    def run(
        self,
        messages: Sequence[BaseMessage],
        query: str | None = None,
        memory_id: str | None = None,
        unanswered: str | None = None,
        **filters: Any,
    ) -> tuple[str, list[dict[str, Any]]]:
        """The text for the model, and the records."""
        if self.fill and unanswered and not (memory_id := self.fill(unanswered)):
            return NO_RESULTS, []
        revealed = self.revealed_in(messages) if self.revealed_in else frozenset()
        recall = self.current_recall(revealed)
        try:
            if memory_id:
                opened = recall.open(memory_id)
                return format_with_scene(opened), [opened.record()]
            found = recall.search(query or "", self.k, **filters)
        except InputError as error:  # Shown to the model, so that it can fix its arguments.
            raise ToolException(str(error)) from None
        text = "\n".join(map(_format_result, found)) or self.no_results
        return f"{text}\n{_ASK_AGAIN}" if self.fill else text, [hit.record() for hit in found]


def recall_tool(
    chosen: Callable[[], MemorySearch],
    described: MemorySearch | None,
    name: str = TOOL_NAME,
    fills_gaps: bool = False,
) -> BaseTool:
    """The tool for each call's `chosen` life. Its description names the `described` one."""

    # LangGraph fills in `runtime` by its annotation. Outside a graph there is none.
    def run(
        query: str | None = None, runtime: ToolRuntime = _NO_RUNTIME, **arguments: Any
    ) -> tuple[str, list[Any]]:
        state = getattr(runtime, "state", None)
        messages = state.get("messages", []) if isinstance(state, dict) else []
        return chosen().run(messages, query, **arguments)

    return StructuredTool(
        name=name,
        description=_describe(described.current_recall.without_notes() if described else None),
        func=run,
        args_schema=_GapArguments if fills_gaps else _Arguments,
        response_format="content_and_artifact",
        handle_tool_error=True,
        handle_validation_error=_describe_bad_arguments,
    )


def _describe(recall: Recall | None) -> str:
    if recall is None:
        return _DESCRIPTION.format(name="", today="", age="")
    return _DESCRIPTION.format(
        name=f"{name_of(recall.life)}, ",
        today=f"; today is {recall.today}",
        age="" if recall.age is None else f" and you are {recall.age}",
    )


def _describe_bad_arguments(error: Exception) -> str:
    return f"Wrong arguments. {explain(error) if isinstance(error, ValidationError) else error}"


def _format_result(recalled: Recalled) -> str:
    more = f" [whole scene: memory_id {recalled.memory.id}]" if recalled.memory.turns else ""
    if recalled.memory.kind == "note":
        more = f" [memory_id {recalled.memory.id}]"
    return f"- {format_memory(recalled)}{more}"
