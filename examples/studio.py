"""The graphs that `langgraph.json` offers to LangGraph's server, which adds its checkpointer."""

import os

from memoryforge_graph import build_graph, create_persona_agent

model = os.environ.get("MEMORYFORGE_MODEL", "local")
base_url = os.environ.get("MEMORYFORGE_BASE_URL")
life = os.environ.get("MEMORYFORGE_LIFE", "example:scientist")

synthesis = build_graph(model=model, base_url=base_url)
persona = create_persona_agent(life, model, base_url=base_url)
