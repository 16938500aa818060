"""A life as a timeline for the terminal. Its text is never read as markup or escape codes."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from memoryforge_graph.biography.chapters import chapters, particulars
from memoryforge_graph.life.life import Life, cast_of, heading_of
from memoryforge_graph.life.records import Finding, Memory, Person, Turn
from memoryforge_graph.life.standpoint import span_words
from memoryforge_graph.life.words import printable

_COLOURS = {"period": "cyan", "habit": "green", "event": "yellow", "episode": "magenta"}


def plain(text: object, style: str = "") -> Text:
    """`text` with its control characters made harmless."""
    return Text(printable(str(text)), style)


def timeline(life: Life) -> Iterator[RenderableType]:
    """The profile, the people, then each period with its memories in date order."""
    yield plain(f"{heading_of(life)} (a synthetic person)", "bold")
    yield plain(life.brief, "italic")
    yield plain(particulars(life))
    if cast := cast_of(life):
        yield _heading("People")
        yield from map(_person, cast)
    for chapter in chapters(life):
        yield _heading(f"{chapter.when}: {chapter.period.title}")
        for memory in chapter.memories:
            yield plain(memory.text) if memory.kind == "period" else memory_view(memory, scene=True)
    if life.warnings:
        yield _heading("Warnings")
        yield from map(finding_view, life.warnings)


def memory_view(
    memory: Memory, scene: bool = False, when: str = "", line: str | None = None
) -> RenderableType:
    """A heading with the date and kind, the text below it, then an episode's `scene` or `line`."""
    years = span_words(memory.start.year, memory.end.year)
    when = when or (str(memory.start) if memory.start == memory.end else years)
    kind = f"{memory.frequency} habit" if memory.frequency else memory.kind
    heading = Text.assemble(plain(f"{when}  {kind}", _COLOURS.get(memory.kind, "")))
    if memory.milestone_id or memory.kind == "period":
        heading += plain(f"  {memory.title}", "bold")
    parts: list[RenderableType] = [Text(), heading, _indented(plain(memory.text), 2)]
    if scene and memory.turns:
        parts += [Text(), _indented(plain(memory.setting or "", "italic"), 4)]
        parts += [_indented(_turn(turn), 4) for turn in memory.turns]
    elif line:
        parts.append(_indented(plain(line, "italic"), 4))
    return Group(*parts)


def finding_view(finding: Finding) -> Text:
    """One line: how grave, which record, and why."""
    label = Text(finding.severity, "red" if finding.severity == "error" else "yellow")
    return label + plain(f" {finding.record}: {finding.message} [{finding.code}]")


def _heading(title: str) -> Group:
    return Group(Text(), Rule(plain(title, "bold"), align="left"))


def _person(person: Person) -> Text:
    died = f", died {person.death_date.year}" if person.death_date else ""
    return plain(person.name, "bold") + plain(
        f", {person.relation}, born {person.birth_date.year}{died}", "not bold"
    )


def _turn(turn: Turn) -> Text:
    thought = plain(f" (thinks: {turn.thought})" if turn.thought else "", "dim")
    return Text.assemble(plain(f"{turn.speaker}: ", "bold"), plain(turn.text), thought)


def _indented(text: Text, spaces: int) -> Padding:
    return Padding(text, (0, 0, 0, spaces), expand=False)
