"""Tools with which a model remembers, revises and forgets."""

import os
from collections.abc import Callable
from typing import Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from memoryforge_graph.editing.forget import forget
from memoryforge_graph.editing.remember import MemoryWriter
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.life.memory_edits import held
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.tools.user_memories import known_user

SOURCE = "agent"


def create_editing_tools(
    file: str | os.PathLike[str],
    *,
    user: str | None = None,
    shared: bool = False,
    **settings: Unpack[Settings],
) -> list[BaseTool]:
    """The tools `remember`, `revise_memory` and `forget_memory`, for the life at `file`.

    They reach only what was stored in conversation, so no talk can undo the forged past.

    Args:
        user: The end user, for whom alone these memories are kept. By default, the `user_id` in
            each call's `configurable`.
        shared: Keep them for everyone instead, as for a character who talks only in public.
        settings: Those of `forge` for the model, which weighs each new memory.
    """
    scribe = MemoryWriter(file, settings)
    open_life(scribe.path)

    def explained(act: Callable[[str | None], str], memory_id: str | None = None) -> str:
        whose = None if shared else known_user(user)
        try:
            if memory_id is not None:
                source = held(open_life(scribe.path), memory_id, whose).source
                if shared and source != SOURCE:
                    raise InputError("That is a part of your life, and cannot be changed.")
            return act(whose)
        except InputError as error:  # The model can do something else.
            raise ToolException(str(error)) from None

    def store(text: str, importance: int | None, old: str | None) -> str:
        def act(whose: str | None) -> str:
            new = scribe.add(text, source=SOURCE, user=whose, importance=importance, replacing=old)
            return f"Remembered, as memory_id {new.id}."

        return explained(act, old)

    def remember(text: str, importance: int) -> str:
        """Keep something new for later conversations: one sentence in the first person, and its
        importance from 1 (routine) to 10 (life-changing). Never store what you have recalled."""
        return store(text, importance, None)

    def revise_memory(memory_id: str, text: str) -> str:
        """Replace something that you stored earlier, once it has changed or proved wrong."""
        return store(text, None, memory_id)

    def forget_memory(memory_id: str) -> str:
        """Erase for good something that you stored earlier, when you are asked to."""

        def act(whose: str | None) -> str:
            forget(scribe.path, memory_id, user=whose, cache=settings.get("cache"))
            return "Forgotten."

        return explained(act, memory_id)

    tools: tuple[Callable[..., str], ...] = (remember, revise_memory, forget_memory)
    return [StructuredTool.from_function(tool, handle_tool_error=True) for tool in tools]
