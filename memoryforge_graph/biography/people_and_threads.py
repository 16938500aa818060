"""The people and the threads of a life, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from memoryforge_graph.biography.labels import years_of
from memoryforge_graph.biography.terminal import heading, indented, plain
from memoryforge_graph.life.records import Person, Thread


def people_view(people: Sequence[Person]) -> RenderableType:
    """A line for each person: who they are, their dates, and their trait."""
    return Group(heading("People"), *map(_person_line, people))


def threads_view(threads: Sequence[Thread]) -> RenderableType:
    """Each thread's title, what it is about, and what comes of it."""
    return Group(
        heading("Threads"), *(part for thread in threads for part in _thread_lines(thread))
    )


def _person_line(person: Person) -> Text:
    dates = years_of(person)
    trait = plain(f": {person.trait}" if person.trait else "", "not bold dim")
    return plain(person.name, "bold") + plain(f", {person.relation}, {dates}", "not bold") + trait


def _thread_lines(thread: Thread) -> Iterator[RenderableType]:
    yield plain(thread.title, "bold")
    yield indented(plain(f"{thread.about} {thread.story}".strip()), 2)
