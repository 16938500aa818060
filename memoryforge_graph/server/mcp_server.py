"""The lives as MCP tools. The client's own model does the speaking."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from memoryforge_graph._version import VERSION
from memoryforge_graph.editing.gaps import MAX_FILLED, GapFiller
from memoryforge_graph.errors import MemoryForgeError
from memoryforge_graph.graphs.settings import Settings, open_service
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.memory.reloading import ReloadingRecall
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.server.catalogue import Catalogue, Listing
from memoryforge_graph.server.open_lives import OpenLives
from memoryforge_graph.text.words import fold
from memoryforge_graph.tools.memory_text import format_memory, format_with_scene
from memoryforge_graph.tools.memory_tool import NO_RESULTS, NOTHING_FOUND, UNANSWERED
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

_INSTRUCTIONS = (
    "Synthetic people, each with a lifetime of dated memories. To speak as one, call get_identity "
    "once, then recall before you answer anything about their past."
)
_ASK_AGAIN = "If a question about their own life is still open, call fill_gap."
_LISTED_AT_ONCE = 100
# Each holds a thread while it waits for the model, and recall needs the others.
_FILLED_AT_ONCE = 4
_LifeId = Annotated[str, Field(description="A life's id, from list_lives.")]
_Until = Annotated[
    str | int | None, Field(description="An age, year or date. All that came later is hidden.")
]
_Day = str | int | None
T = TypeVar("T")


def mcp_server(
    catalogue: Catalogue, lives: OpenLives, prompts: Prompts, writer: Settings | None = None
) -> MCPServer:
    """With a `writer`, one more tool fills gaps. No tool takes a user, so none can reach notes."""
    server = MCPServer(
        "memoryforge", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
    )
    tool = server.tool(
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
        structured_output=False,
    )

    async def read(life: str, until: _Day, text_from: Callable[[Recall], str]) -> str:
        return await use(life, until, _open_recall, lambda current: text_from(current()))

    async def use(
        life: str, until: _Day, open: Callable[[Path, str | None], T], work: Callable[[T], str]
    ) -> str:
        day = None if until in (None, "") else str(until)
        try:
            file = await asyncio.to_thread(catalogue.file_of, life)
            opened = await lives.get((open, file, day), lambda: open(file, day))
            return await asyncio.to_thread(work, opened)
        except MemoryForgeError as error:
            raise ToolError(str(error)) from None

    @tool
    def list_lives(
        containing: Annotated[str, Field(description="Part of a name, job or home.")] = "",
        skip: Annotated[int, Field(ge=0, description="How many to pass over.")] = 0,
    ) -> str:
        """List the people: each one's id, then their name, age, occupation and home."""
        lines = [
            line for line in map(_line, catalogue.listings()) if fold(containing) in fold(line)
        ]
        end = skip + _LISTED_AT_ONCE
        more = [f"{len(lines) - end} more follow: use skip={end}."] if len(lines) > end else []
        return "\n".join(lines[skip:end] + more) or "No life matches."

    @tool
    async def get_identity(life: _LifeId, until: _Until = None) -> str:
        """Who a person is and how they talk, written as instructions for speaking as them."""

        def identity(recall: Recall) -> str:
            return PersonaPrompt(recall, prompts).prompt([], with_tool=False).system

        return await read(life, until, identity)

    @tool
    async def recall(
        life: _LifeId,
        query: Annotated[
            str, Field(max_length=10_000, description="What to recall, with any names.")
        ] = "",
        k: Annotated[int, Field(ge=1, le=50, description="The most memories to return.")] = 5,
        until: _Until = None,
        person: Annotated[str | None, Field(description="Only with this name or relation.")] = None,
        min_age: Annotated[int | None, Field(description="Only from this age on.")] = None,
        max_age: Annotated[int | None, Field(description="Only up to this age.")] = None,
        start: Annotated[_Day, Field(description="Only from this year or date on.")] = None,
        end: Annotated[_Day, Field(description="Only up to this year or date.")] = None,
    ) -> str:
        """Search a person's memories, best first. Add a filter only if the question states it."""

        def search(recall: Recall) -> str:
            hits = recall.search(
                query, k, person=person, min_age=min_age, max_age=max_age, start=start, end=end
            )
            lines = (
                f"- [{hit.memory.id}{', has a scene' if hit.memory.turns else ''}] "
                f"{format_memory(hit)}"
                for hit in hits
            )
            found = "\n".join(lines)
            return f"{found or NOTHING_FOUND}\n{_ASK_AGAIN}" if writer else found or NO_RESULTS

        return await read(life, until, search)

    @tool
    async def read_scene(
        life: _LifeId,
        memory_id: Annotated[str, Field(description="An id from recall.")],
        until: _Until = None,
    ) -> str:
        """Read one memory whole, with its scene's dialogue and the person's thoughts."""
        return await read(life, until, lambda recall: format_with_scene(recall.open(memory_id)))

    if not writer:
        return server
    turns = asyncio.Semaphore(_FILLED_AT_ONCE)

    def open_gaps(file: Path, day: str | None) -> GapFiller:
        return GapFiller(file, prompts, MAX_FILLED, until=day)

    # A tool of its own, since clients run one that only reads without asking their user.
    @server.tool(
        annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False),
        structured_output=False,
    )
    async def fill_gap(
        life: _LifeId,
        question: Annotated[str, Field(description=UNANSWERED)],
        until: _Until = None,
    ) -> str:
        """Write the memory that recall did not find, and keep it in the life for everyone."""

        def fill(gaps: GapFiller) -> str:
            return gaps.fill(question, Model(open_service(writer), seed=0)) or ""

        async with turns:
            id = await use(life, until, open_gaps, fill)
        return await read_scene(life, id, until) if id else NO_RESULTS

    return server


def _open_recall(file: Path, day: str | None) -> ReloadingRecall:
    return ReloadingRecall(file, until=day, qdrant=False)


def _line(life: Listing) -> str:
    known = (life.name, life.age, life.occupation, life.home)
    return f"{life.id}: {', '.join(str(part) for part in known if part not in (None, ''))}"
