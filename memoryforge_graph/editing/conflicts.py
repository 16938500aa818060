"""Set a new memory against a life's pinned facts and its nearest memories."""

from collections.abc import Sequence

from memoryforge_graph.editing.contradictions import fixed_facts, is_strangers_news
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.details import relevant_details
from memoryforge_graph.life.memory_edits import every_memory
from memoryforge_graph.life.records import Memory
from memoryforge_graph.models.model import Model
from memoryforge_graph.nodes.claims import Claim, find_conflicts
from memoryforge_graph.prompts.loader import Prompts


def conflict(
    text: str, year: int, life: Life, near: Sequence[Memory], model: Model, prompts: Prompts
) -> str | Memory | None:
    """The pinned fact, the detail's memory or the near memory that `text` goes against."""
    facts = fixed_facts(life, text)
    details = relevant_details(text, life.details, life.as_of, 2 if model.window.is_small else 40)
    if is_strangers_news(life, text):
        confided = {memory.id for notes in life.confided.values() for memory in notes}
        facts, details, near = [], [], [memory for memory in near if memory.id in confided]
    memories = {memory.id: memory for memory in every_memory(life)}
    details = [detail for detail in details if detail.memory_id in memories]
    known: list[str | Memory] = [*facts, *near, *(memories[d.memory_id] for d in details)]
    lines = [*facts, *(f"({memory.start.year}) {memory.text}" for memory in near)]
    lines += [f"({detail.date.year}) {detail.text}" for detail in details]
    if not known:
        return None
    found = find_conflicts([Claim(id="new", when=str(year), text=text)], lines, model, prompts)
    return next((known[one.line] for one in found if one.line is not None), None)


def check_against(known: str | Memory) -> str:
    """A conflict in words."""
    if isinstance(known, Memory):
        return f"goes against the memory {known.id}"
    return f'goes against the pinned fact "{known}"'
