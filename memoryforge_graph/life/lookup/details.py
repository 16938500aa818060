"""The small facts that memories establish, such as a dog's name."""

from collections.abc import Iterable, Sequence
from datetime import date

from memoryforge_graph.life.records import Detail, Memory
from memoryforge_graph.text.words import stems

_FEWEST_SHARED = 2


def details_of(memory: Memory, texts: Iterable[str]) -> list[Detail]:
    """These facts as details of `memory`, each once."""
    return [
        Detail(id=f"{memory.id}-detail-{n}", text=text, date=memory.end, memory_id=memory.id)
        for n, text in enumerate(dict.fromkeys(texts), 1)
    ]


def relevant_details(
    text: str, details: Sequence[Detail], day: date, most: int, language: str = "English"
) -> list[Detail]:
    """The details known by `day` that share the most words with `text`, oldest first."""
    wanted = stems(text, language)
    known = (detail for detail in details if detail.date <= day)
    shared = {detail: len(wanted & stems(detail.text, language)) for detail in known}
    touched = (detail for detail, count in shared.items() if count >= _FEWEST_SHARED)
    nearest = sorted(touched, key=lambda d: (shared[d], d.date))[-most:]
    return sorted(nearest, key=lambda detail: detail.date)
