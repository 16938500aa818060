"""Tools with which a model remembers, revises and forgets."""

import os
from collections.abc import Callable
from typing import Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from memoryforge_graph.editing.forget import forget
from memoryforge_graph.editing.remember import MemoryWriter
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.life.memory_edits import current_memory
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.tools.user_memories import require_user

SOURCE = "agent"


def create_editing_tools(
    file: str | os.PathLike[str],
    *,
    user: str | None = None,
    shared: bool = False,
    **settings: Unpack[Settings],
) -> list[BaseTool]:
    """The tools `remember`, `revise_memory` and `forget_memory`, for the life at `file`.

    They change only memories stored in conversation, never the forged past.

    Args:
        user: The end user, for whom alone these memories are kept. By default, the `user_id` in
            each call's `configurable`.
        shared: Keep them for everyone instead, as for a character who talks only in public.
        settings: Those of `forge` for the model, which assesses each new memory.
    """
    writer = MemoryWriter(file, settings)
    open_life(writer.path)

    def run_edit(edit: Callable[[str | None], str], memory_id: str | None = None) -> str:
        owner = None if shared else require_user(user)
        try:
            if memory_id is not None:
                source = current_memory(open_life(writer.path), memory_id, owner).source
                if shared and source != SOURCE:
                    raise InputError("That is a part of your life, and cannot be changed.")
            return edit(owner)
        except InputError as error:  # Shown to the model, so that it can try something else.
            raise ToolException(str(error)) from None

    def store(text: str, importance: int | None, old: str | None) -> str:
        def edit(owner: str | None) -> str:
            new = writer.add(text, source=SOURCE, user=owner, importance=importance, replacing=old)
            return f"Remembered, as memory_id {new.id}."

        return run_edit(edit, old)

    def remember(text: str, importance: int) -> str:
        """Keep something new for later conversations: one sentence in the first person, and its
        importance from 1 (routine) to 10 (life-changing). Never store what you have recalled."""
        return store(text, importance, None)

    def revise_memory(memory_id: str, text: str) -> str:
        """Replace something that you stored earlier, once it has changed or proved wrong."""
        return store(text, None, memory_id)

    def forget_memory(memory_id: str) -> str:
        """Erase for good something that you stored earlier, when you are asked to."""

        def edit(owner: str | None) -> str:
            forget(writer.path, memory_id, user=owner, cache=settings.get("cache"))
            return "Forgotten."

        return run_edit(edit, memory_id)

    tools: tuple[Callable[..., str], ...] = (remember, revise_memory, forget_memory)
    return [StructuredTool.from_function(tool, handle_tool_error=True) for tool in tools]
