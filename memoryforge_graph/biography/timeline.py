"""A life as a timeline for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from memoryforge_graph.biography.chapters import chapters, profile_line
from memoryforge_graph.biography.people_and_threads import people_view, threads_view
from memoryforge_graph.biography.terminal import heading, indented, plain
from memoryforge_graph.life.life import Life, cast_of, heading_of
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.life.records import Finding, Memory, Turn
from memoryforge_graph.life.secrecy.hiding import closed_secrets, hidden_memories, without_secrets

_COLOURS = {"period": "cyan", "habit": "green", "event": "yellow", "episode": "magenta"}


def timeline(life: Life) -> Iterator[RenderableType]:
    """The profile, the people and the threads, then each period with its memories in date order.

    It is the author's view, so it hides nothing, and ends with what each secret hides from others.
    """
    yield plain(f"{heading_of(life)} (a synthetic person)", "bold")
    yield plain(life.brief, "italic")
    yield plain(profile_line(life))
    if cast := cast_of(life):
        yield people_view(cast)
    if life.threads:
        yield threads_view(life.threads)
    for chapter in chapters(life):
        yield heading(f"{chapter.when}: {chapter.period.title}")
        for memory in chapter.memories:
            if memory.kind != "period":
                yield memory_view(memory, scene=True)
                continue
            yield plain(memory.text)
            if memory.hindsight:
                yield plain(f"Looking back: {memory.hindsight}", "italic")
    if life.secrets:
        yield heading("Secrets")
        yield from _secret_lines(life)
    if life.warnings:
        yield heading("Warnings")
        yield from map(finding_view, life.warnings)


def memory_view(
    memory: Memory, scene: bool = False, when: str = "", line: str | None = None
) -> RenderableType:
    """A heading with the date and kind, the text below it, then an episode's `scene` or `line`."""
    years = span_words(memory.start.year, memory.end.year)
    when = when or (str(memory.start) if memory.start == memory.end else years)
    kind = f"{memory.frequency} habit" if memory.frequency else memory.kind
    title = Text.assemble(plain(f"{when}  {kind}", _COLOURS.get(memory.kind, "")))
    if memory.milestone_id or memory.kind == "period":
        title += plain(f"  {memory.title}", "bold")
    parts: list[RenderableType] = [Text(), title, indented(plain(memory.text), 2)]
    if memory.hindsight:
        parts.append(indented(plain(f"Looking back: {memory.hindsight}", "italic"), 2))
    if scene and memory.turns:
        parts += [Text(), indented(plain(memory.setting or "", "italic"), 4)]
        parts += [indented(_turn_line(turn), 4) for turn in memory.turns]
    elif line:
        parts.append(indented(plain(line, "italic"), 4))
    return Group(*parts)


def finding_view(finding: Finding) -> Text:
    """One line with the severity, the record and the message."""
    label = Text(finding.severity, "red" if finding.severity == "error" else "yellow")
    return label + plain(f" {finding.record}: {finding.message} [{finding.code}]")


def _secret_lines(life: Life) -> Iterator[RenderableType]:
    for trace in closed_secrets(life):
        secret, hidden = trace.secret, hidden_memories(life, without_secrets(life, [trace]))
        yield plain(secret.id, "bold") + plain(f": {secret.what}", "not bold")
        if secret.revealed_when:
            yield indented(plain(f"It opens when: {secret.revealed_when}"), 2)
        if hidden:
            days = ", ".join(f"{memory.id} ({memory.start})" for memory in hidden)
            yield indented(plain(f"It hides all or part of: {days}", "dim"), 2)


def _turn_line(turn: Turn) -> Text:
    thought = plain(f" (thinks: {turn.thought})" if turn.thought else "", "dim")
    return Text.assemble(plain(f"{turn.speaker}: ", "bold"), plain(turn.text), thought)
