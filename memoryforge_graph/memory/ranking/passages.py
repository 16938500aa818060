"""What ranking needs of a memory, and the passages that it is found by."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple, Self

from memoryforge_graph.life.records import Record

MIDDLING_IMPORTANCE = 5
# The passages of a stored collection were split here, and are embedded again if it changes.
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) ")


class Passage(NamedTuple):
    """One text that is embedded."""

    text: str
    kind: Literal["whole", "sentence", "topic", "line", "detail", "hindsight"]

    @property
    def is_later(self) -> bool:
        """Whether it dates from the forging, and not from the memory's own time."""
        return self.kind in ("detail", "hindsight")


class Entry(Record):
    """A memory in the index. `labels` say who and where; `lines` were said in it.

    `topics` are what it may be asked for by, `details` the lasting facts that it establishes, and
    `looking_back` its hindsight.
    """

    id: str
    kind: str
    text: str
    start: date
    end: date
    importance: int = MIDDLING_IMPORTANCE
    thread_ids: tuple[str, ...] = ()
    labels: str = ""
    lines: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    looking_back: str = ""

    @classmethod
    def of(cls, source: Record, **more: object) -> Self:
        """From a memory or a slot. One of unknown importance ranks as a middling one."""
        known = source.model_dump(include=set(cls.model_fields), exclude_none=True)
        return cls.model_validate(known | more)


def passages(entry: Entry) -> Iterator[Passage]:
    """The whole memory, then its parts. In one vector of many sentences, a detail is lost."""
    yield Passage(f"{entry.text} {entry.labels}".strip(), "whole")
    if len(sentences := _SENTENCE_END.split(entry.text)) > 1:
        yield from (Passage(sentence, "sentence") for sentence in sentences)
    yield from (Passage(topic, "topic") for topic in entry.topics)
    yield from (Passage(line, "line") for line in entry.lines)
    yield from (Passage(detail, "detail") for detail in entry.details)
    if entry.looking_back:
        yield Passage(entry.looking_back, "hindsight")
