"""Model specs, the one validated call, and the embedded engine. Only `open_chat` is public."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memoryforge_graph.models.specs import open_chat

__all__ = ["open_chat"]


def __getattr__(name: str) -> object:
    if name != "open_chat":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memoryforge_graph.models.specs import open_chat

    return open_chat
