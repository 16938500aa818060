"""A life as an autobiography in Markdown. The life's text is escaped."""

import re
from collections.abc import Iterator

from memoryforge_graph.biography.chapters import chapters, profile_line
from memoryforge_graph.life.life import Life, cast_of, name_of
from memoryforge_graph.life.lookup.as_of import when_words
from memoryforge_graph.life.records import Memory

_MARKUP = re.compile(r"([\\`*_\[\]<>&~|$#]|^[-+=:])|^(\d+)([.)])")


def markdown(life: Life) -> str:
    """The whole document: a chapter for each period, then the threads and the people."""
    return "\n\n".join(_document_blocks(life)) + "\n"


def _document_blocks(life: Life) -> Iterator[str]:
    yield f"# {_escape(name_of(life))}"
    if life.brief.strip():
        yield f"> {_escape(life.brief)}"
    yield f"A synthetic person. {_escape(profile_line(life))}"
    for chapter in chapters(life):
        yield f"## {_escape(chapter.period.title)}"
        yield f"*{chapter.when}*"
        for memory in chapter.memories:
            yield from _memory_blocks(memory, life)
    if life.threads:
        yield "## The threads of my life"
        yield "\n".join(f"- **{_escape(t.title)}**: {_escape(t.about)}" for t in life.threads)
    if cast := cast_of(life):
        yield "## The people in my life"
        yield "\n".join(
            f"- **{_escape(p.name)}**, my {_escape(p.relation)}, born in {p.birth_date.year}"
            + (f", died in {p.death_date.year}" if p.death_date else "")
            for p in cast
        )


def _memory_blocks(memory: Memory, life: Life) -> Iterator[str]:
    when = when_words(life.profile.birth_date, memory.start, memory.end, life.as_of)
    if memory.milestone_id and memory.title:
        yield f"### {_escape(memory.title)}"
    yield _escape(memory.text) if memory.kind == "period" else f"*{when}.* {_escape(memory.text)}"
    if memory.hindsight:
        yield f"*Looking back:* {_escape(memory.hindsight)}"
    lines = [f"> *{_escape(memory.setting)}*"] if memory.turns and memory.setting else []
    lines += [
        f"> **{_escape(turn.speaker)}:** {_escape(turn.text)}"
        + (f" *(I thought: {_escape(turn.thought)})*" if turn.thought else "")
        for turn in memory.turns
    ]
    if lines:
        yield "\n>\n".join(lines)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\2\\\1\3", " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()))
