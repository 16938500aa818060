"""Forge a lifetime of dated, first-person memories from one line about a person."""

from importlib import import_module
from typing import TYPE_CHECKING

from memoryforge_graph._version import VERSION as __version__  # noqa: F401, N811

if TYPE_CHECKING:
    from memoryforge_graph.editing.correct import correct
    from memoryforge_graph.editing.deepening.deepen import deepen
    from memoryforge_graph.editing.forget import forget
    from memoryforge_graph.editing.remember import list_notes, remember, revise
    from memoryforge_graph.errors import MemoryForgeError, PausedForReview
    from memoryforge_graph.graphs.synthesis import build_graph
    from memoryforge_graph.life.inputs import Brief, Options
    from memoryforge_graph.life.life import Life
    from memoryforge_graph.life.records import Memory
    from memoryforge_graph.living.live import live
    from memoryforge_graph.living.town import town
    from memoryforge_graph.population.batch import forge_many
    from memoryforge_graph.population.survey.run import survey
    from memoryforge_graph.runs.forge import aforge, forge
    from memoryforge_graph.simulation.user import create_user_simulator
    from memoryforge_graph.tools.agent import create_persona_agent
    from memoryforge_graph.tools.editing_tools import create_editing_tools
    from memoryforge_graph.tools.memory_tool import create_memory_tool
    from memoryforge_graph.tools.middleware import PersonaMiddleware
    from memoryforge_graph.tools.retriever import MemoryRetriever

__all__ = [
    "Brief",
    "Life",
    "Memory",
    "MemoryForgeError",
    "MemoryRetriever",
    "Options",
    "PausedForReview",
    "PersonaMiddleware",
    "aforge",
    "build_graph",
    "correct",
    "create_editing_tools",
    "create_memory_tool",
    "create_persona_agent",
    "create_user_simulator",
    "deepen",
    "forge",
    "forge_many",
    "forget",
    "list_notes",
    "live",
    "remember",
    "revise",
    "survey",
    "town",
]

# Imported on first use: reading a life should not wait for LangGraph and Qdrant to load.
_HOMES = {
    "Brief": "life.inputs",
    "Life": "life.life",
    "Memory": "life.records",
    "MemoryForgeError": "errors",
    "MemoryRetriever": "tools.retriever",
    "Options": "life.inputs",
    "PausedForReview": "errors",
    "PersonaMiddleware": "tools.middleware",
    "aforge": "runs.forge",
    "build_graph": "graphs.synthesis",
    "correct": "editing.correct",
    "create_memory_tool": "tools.memory_tool",
    "create_persona_agent": "tools.agent",
    "create_user_simulator": "simulation.user",
    "deepen": "editing.deepening.deepen",
    "forge": "runs.forge",
    "forge_many": "population.batch",
    "create_editing_tools": "tools.editing_tools",
    "forget": "editing.forget",
    "list_notes": "editing.remember",
    "live": "living.live",
    "remember": "editing.remember",
    "revise": "editing.remember",
    "survey": "population.survey.run",
    "town": "living.town",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
