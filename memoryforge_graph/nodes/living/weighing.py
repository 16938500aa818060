"""Set a new memory against a life's pinned facts and its nearest memories."""

from collections.abc import Sequence

from memoryforge_graph.life.life import Life
from memoryforge_graph.life.pinned import is_strangers_news, pinned_facts
from memoryforge_graph.life.records import Memory
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.shapes import YES_OR_NO, number
from memoryforge_graph.prompts.loader import Prompts


def conflict(
    text: str, year: int, life: Life, near: Sequence[Memory], model: Model, prompts: Prompts
) -> str | Memory | None:
    """The pinned fact or the memory that `text` goes against.

    Asked to pick from a list, a small model always picks. So its pick is then weighed alone.
    """
    facts = pinned_facts(life, text)
    if is_strangers_news(life, text):
        confided = {memory.id for notes in life.confided.values() for memory in notes}
        facts, near = [], [memory for memory in near if memory.id in confided]
    known: list[str | Memory] = [*facts, *near]
    lines = [*facts, *(f"({memory.start.year}) {memory.text}" for memory in near)]
    if not known:
        return None
    prompt = prompts.render("nearest_fact", known=lines, text=text)
    at = model.ask(prompt, {"line": number(1, len(lines))}, creative=False)["line"] - 1
    prompt = prompts.render("conflict", known=lines[at], text=text, year=year)
    denied = model.ask(prompt, {"contradicts": YES_OR_NO}, creative=False)["contradicts"]
    return known[at] if denied else None


def against(known: str | Memory) -> str:
    """A conflict in words."""
    if isinstance(known, Memory):
        return f"goes against the memory {known.id}"
    return f'goes against the pinned fact "{known}"'
