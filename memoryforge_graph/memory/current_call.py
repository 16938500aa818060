"""What the running call of a graph says: who is talking, and where their notes are kept."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import ensure_config
from langgraph.runtime import Runtime, get_runtime
from langgraph.store.base import BaseStore

from memoryforge_graph.errors import InputError
from memoryforge_graph.text.words import encodable


def current_runtime() -> Runtime[Any]:
    """Outside a graph, it has no context and no store."""
    try:
        return get_runtime() or Runtime()
    except (RuntimeError, KeyError):
        return Runtime()


def value_in_call(name: str) -> Any:
    """The value of that name in the call's `configurable`, or else in its runtime context."""
    if (value := ensure_config().get("configurable", {}).get(name)) is not None:
        return value
    context = current_runtime().context
    return context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)


def user_of(fixed: object) -> str | None:
    """The end user: the one given, or else the running call's `user_id`."""
    user = value_in_call("user_id") if fixed is None else fixed
    return None if user in (None, "") else encodable(str(user))


def store_of(fixed: BaseStore | None) -> BaseStore | None:
    """The store for end users' notes: the one given, or else the running graph's."""
    if fixed is not None and not isinstance(fixed, BaseStore):
        raise InputError(
            f"store is an open LangGraph store, like InMemoryStore(), not {type(fixed).__name__}."
        )
    return current_runtime().store if fixed is None else fixed
