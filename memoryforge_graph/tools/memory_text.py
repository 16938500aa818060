"""Format a recalled memory as text for a model."""

from collections.abc import Iterator
from dataclasses import replace

from memoryforge_graph.life.records import Turn
from memoryforge_graph.memory.recall import Recalled

_FEWEST_WORDS = 40


def format_memory(recalled: Recalled) -> str:
    """One line: when, at what age and with whom, then the memory."""
    company = f", with {' and '.join(recalled.company)}" if recalled.company else ""
    label = "Said then" if recalled.matched and recalled.matched.kind == "line" else "Also"
    said = f" ({label}: {recalled.line})" if recalled.line else ""
    company += ", but you doubt it" if recalled.memory.doubt else ""
    hindsight = f" (Looking back: {recalled.memory.hindsight})" if recalled.memory.hindsight else ""
    return " ".join(f"{recalled.when}{company}: {recalled.memory.text}{said}{hindsight}".split())


def shorter_versions(recalled: Recalled) -> Iterator[Recalled]:
    """The whole memory, then shorter and shorter excerpts around the part that matched."""
    yield recalled
    memory, part = recalled.memory, recalled.matched
    words, first, last = memory.text.split(), 0, 0
    if part and part.kind == "sentence":
        first = len(memory.text.partition(part.text)[0].split())
        last = first + len(part.text.split())
    hindsight = memory.hindsight if part and part.kind == "hindsight" else None
    length = len(words)
    while (length := length * 3 // 4) >= _FEWEST_WORDS:
        start = max(0, min(first, (first + last - length) // 2, len(words) - length))
        before, after = ["..."] * (start > 0), ["..."] * (start + length < len(words))
        text = " ".join([*before, *words[start : start + length], *after])
        excerpt = memory.model_copy(update={"text": text, "hindsight": hindsight})
        yield replace(recalled, memory=excerpt)


def format_with_scene(recalled: Recalled) -> str:
    """The memory's line, then an episode's whole scene with the person's thoughts."""
    memory = recalled.memory
    setting = [f"Scene: {memory.setting}"] if memory.setting else []
    return "\n".join([format_memory(recalled), *setting, *map(_format_turn, memory.turns)])


def _format_turn(turn: Turn) -> str:
    action = f" [{turn.action}]" if turn.action else ""
    thought = f" (thinking: {turn.thought})" if turn.thought else ""
    return f"{turn.speaker}{action}: {turn.text}{thought}"
