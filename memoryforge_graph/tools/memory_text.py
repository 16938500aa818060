"""Format a recalled memory as text for a model."""

from memoryforge_graph.life.records import Turn
from memoryforge_graph.memory.recall import Recalled, was_said


def format_memory(recalled: Recalled) -> str:
    """One line: when, at what age and with whom, then the memory."""
    company = f", with {' and '.join(recalled.company)}" if recalled.company else ""
    label = "Said then" if was_said(recalled.line, recalled.memory) else "Also"
    said = f" ({label}: {recalled.line})" if recalled.line else ""
    company += ", but you doubt it" if recalled.memory.doubt else ""
    hindsight = f" (Looking back: {recalled.memory.hindsight})" if recalled.memory.hindsight else ""
    return " ".join(f"{recalled.when}{company}: {recalled.memory.text}{said}{hindsight}".split())


def format_with_scene(recalled: Recalled) -> str:
    """The memory's line, then an episode's whole scene with the person's thoughts."""
    memory = recalled.memory
    setting = [f"Scene: {memory.setting}"] if memory.setting else []
    return "\n".join([format_memory(recalled), *setting, *map(_format_turn, memory.turns)])


def _format_turn(turn: Turn) -> str:
    action = f" [{turn.action}]" if turn.action else ""
    thought = f" (thinking: {turn.thought})" if turn.thought else ""
    return f"{turn.speaker}{action}: {turn.text}{thought}"
