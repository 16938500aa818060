"""Tools with which a model remembers, revises and forgets."""

from collections.abc import Callable
from typing import Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.store.base import BaseStore

from memoryforge_graph.editing.forget import forget
from memoryforge_graph.editing.remember import MemoryWriter, notes_file
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.life.memory_edits import current_memory
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.memory.current_call import store_of
from memoryforge_graph.tools.chosen_life import MAX_OPEN, ChosenLife, Lives
from memoryforge_graph.tools.user_memories import require_user

SOURCE = "agent"


def create_editing_tools(
    file: Lives,
    *,
    user: str | None = None,
    shared: bool = False,
    store: BaseStore | None = None,
    **settings: Unpack[Settings],
) -> list[BaseTool]:
    """The tools `remember`, `revise_memory` and `forget_memory`, for the life at `file`.

    They change only memories stored in conversation, never the forged past.

    Args:
        file: The life, or many as for `create_memory_tool`.
        user: The end user, for whom alone these memories are kept. By default, the `user_id` in
            each call's `configurable` or context.
        shared: Keep them for everyone instead, as for a character who talks only in public.
        store: Where an end user's memories go. By default the graph's store, or else the file.
        settings: Those of `forge` for the model, which assesses each new memory.
    """

    def open_writer(life: LifeSource) -> MemoryWriter:
        if not shared and store_of(store) is None:
            notes_file(life)
        writer = MemoryWriter(editable_path(life) if shared else life, settings, store)
        open_life(life)
        return writer

    chosen = ChosenLife(file, open_writer, MAX_OPEN)

    def run_edit(
        edit: Callable[[MemoryWriter, str | None], str], memory_id: str | None = None
    ) -> str:
        writer, owner = chosen(), None if shared else require_user(user)
        try:
            if memory_id is not None:
                source = current_memory(writer.life_for(owner), memory_id, owner).source
                if shared and source != SOURCE:
                    raise InputError("That is a part of your life, and cannot be changed.")
            return edit(writer, owner)
        except InputError as error:  # Shown to the model, so that it can try something else.
            raise ToolException(str(error)) from None

    def keep(text: str, importance: int | None, old: str | None) -> str:
        def edit(writer: MemoryWriter, owner: str | None) -> str:
            new = writer.add(text, source=SOURCE, user=owner, importance=importance, replacing=old)
            return f"Remembered, as memory_id {new.id}."

        return run_edit(edit, old)

    def remember(text: str, importance: int) -> str:
        """Keep something new for later conversations: one sentence in the first person, and its
        importance from 1 (routine) to 10 (life-changing). Never store what you have recalled."""
        return keep(text, importance, None)

    def revise_memory(memory_id: str, text: str) -> str:
        """Replace something that you stored earlier, once it has changed or proved wrong."""
        return keep(text, None, memory_id)

    def forget_memory(memory_id: str) -> str:
        """Erase for good something that you stored earlier, when you are asked to."""

        def edit(writer: MemoryWriter, owner: str | None) -> str:
            forget(writer.source, memory_id, user=owner, cache=settings.get("cache"), store=store)
            return "Forgotten."

        return run_edit(edit, memory_id)

    tools: tuple[Callable[..., str], ...] = (remember, revise_memory, forget_memory)
    return [StructuredTool.from_function(tool, handle_tool_error=True) for tool in tools]
