"""A ready-made agent that speaks as the person of a life."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.memory.recall import Settings
from memoryforge_graph.models.specs import ModelSpec, is_embedded, open_chat, window_for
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
    on_recall: Callable[[Records], object] | None
    prompts: str | os.PathLike[str] | None


def create_persona_agent(
    life: LifeSource,
    model: ModelSpec = "local",
    *,
    base_url: str | None = None,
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
            A local one gets no tool unless `memory_tool=True`, and sees only as much of a long
            conversation as fits its window.
        base_url: The address of an OpenAI-compatible server.
        tools, middleware, checkpointer: As for `create_agent`.
        system_prompt: Follows the identity, for instance to set a scene.
        persona: Any option of `PersonaMiddleware`.
    """
    brief, embedded = open_life(life).brief, is_embedded(model)
    persona.setdefault("memory_tool", not embedded)
    layers = [PersonaMiddleware(life, **persona), *middleware]
    if embedded:
        layers.append(RecentHistory(window_for(brief)))
    return create_agent(
        open_chat(model, base_url=base_url, brief=brief),
        tools,
        system_prompt=system_prompt,
        middleware=layers,
        checkpointer=checkpointer,
    )
