"""A ready-made agent that speaks as the person of a life."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.settings import Settings as ModelSettings
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.models.specs import ModelSpec, is_embedded, open_chat, open_model, window_for
from memoryforge_graph.prompts.identity import Safety
from memoryforge_graph.tools.history import RecentHistory
from memoryforge_graph.tools.middleware import PersonaMiddleware, Records


class _PersonaOptions(Settings, total=False):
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
    life: LifeSource,
    model: ModelSpec = "local",
    *,
    base_url: str | None = None,
    window: int | None = None,
    tools: Sequence[BaseTool | Callable[..., Any]] = (),
    system_prompt: str | None = None,
    middleware: Sequence[AgentMiddleware[Any, Any]] = (),
    checkpointer: Checkpointer = None,
    **persona: Unpack[_PersonaOptions],
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """An agent with the person's identity, automatic recall and the recall tool.

    Args:
        life: A `Life`, or the path of its file.
        model: A LangChain chat model, `provider:name`, `local` (the default) or `local:<GGUF>`.
            A local one, or one that fills gaps, gets no tool unless `memory_tool=True`.
        base_url: The address of an OpenAI-compatible server.
        window: The model's context in tokens. The oldest exchanges that do not fit are left out
            of the prompt. By default it is a local model's own, or is learned from a refusal.
        tools, middleware, checkpointer: As for `create_agent`.
        system_prompt: Follows the identity, for instance to set a scene.
        persona: Any option of `PersonaMiddleware`.
    """
    validate_settings({"window": window}, ModelSettings)
    brief, embedded = open_life(life).brief, is_embedded(model)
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
    )
