"""A ready-made agent that speaks as the person of a life."""

import os
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any, Unpack

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import SystemMessage
from langchain_core.tools import BaseTool
from langgraph.cache.base import BaseCache
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.settings import Settings as ModelSettings
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.models.specs import ModelSpec, is_embedded, open_chat, open_model, window_for
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.tools.chosen_life import Lives
from memoryforge_graph.tools.messages.history import RecentHistory
from memoryforge_graph.tools.middleware import PersonaMiddleware, Records


class _Options(Settings, total=False):
    # Of `create_agent`:
    response_format: Any
    state_schema: type[Any] | None
    context_schema: type[Any] | None
    interrupt_before: list[str] | None
    interrupt_after: list[str] | None
    debug: bool
    name: str | None
    cache: BaseCache[Any] | None
    transformers: Sequence[Any] | None
    # Of `PersonaMiddleware`:
    max_open: int
    k: int
    token_budget: int | None
    safety: Safety
    disclose: bool
    memory_tool: bool
    remember: bool
    fill_gaps: bool
    max_filled: int
    note_wait: float | None
    on_recall: Callable[[Records], object] | None
    on_reveal: Callable[[list[str]], object] | None
    prompts: str | os.PathLike[str] | None


def create_persona_agent(
    life: Lives,
    model: ModelSpec = "local",
    *,
    base_url: str | None = None,
    window: int | None = None,
    tools: Sequence[BaseTool | Callable[..., Any] | dict[str, Any]] | None = (),
    system_prompt: str | SystemMessage | None = None,
    middleware: Sequence[AgentMiddleware[Any, Any]] = (),
    checkpointer: Checkpointer = None,
    **options: Unpack[_Options],
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """An agent with the person's identity, automatic recall and the recall tool.

    Args:
        life: A `Life`, or the path of its file. To choose for each call, give a mapping from
            names to those, and name one as the call's `life`, or a function of the `Runtime`.
        model: A LangChain chat model, `provider:name`, `local` (the default) or `local:<GGUF>`.
            A local one, or one that fills gaps, gets no tool unless `memory_tool=True`.
        base_url: The address of an OpenAI-compatible server.
        window: The model's context in tokens. The oldest exchanges that do not fit are left out
            of the prompt. By default it is a local model's own, or is learned from a refusal.
        tools, middleware, checkpointer: As for `create_agent`.
        system_prompt: Follows the identity, for instance to set a scene.
        options: Any other of `create_agent` or `PersonaMiddleware`. A `store` takes end users'
            notes in place of the file.
    """
    validate_settings({"window": window}, ModelSettings)
    brief = ""  # It sizes the window of a model that is opened here.
    if isinstance(model, str) and not (isinstance(life, Mapping) or callable(life)):
        brief = open_life(life).brief
    embedded, theirs = is_embedded(model), signature(create_agent).parameters
    passed_on: dict[str, Any] = {name: value for name, value in options.items() if name in theirs}
    persona: dict[str, Any] = {name: value for name, value in options.items() if name not in theirs}
    persona["store"] = options.get("store")
    persona.setdefault("memory_tool", not (embedded or persona.get("fill_gaps")))
    window = window or (window_for(brief) if embedded else None)
    layers = [PersonaMiddleware(life, window=window, **persona), *middleware, RecentHistory(window)]
    return create_agent(
        open_model(model, base_url, window=window).chat
        if embedded
        else open_chat(model, base_url=base_url, brief=brief),
        tools,
        system_prompt=system_prompt,
        middleware=layers,
        checkpointer=checkpointer,
        **passed_on,
    )
