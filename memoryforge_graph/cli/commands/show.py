"""`memoryforge show`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import memory_view, timeline
from memoryforge_graph.cli.options import Force, LifeFile
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import is_replaceable, refuse_to_replace, write_text
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import memories_from, without_user_notes

_OUR_PAGE = rb"\s*<!doctype html>.*: a synthetic life</title>"


def show(
    file: LifeFile,
    html: Annotated[Path | None, Option(metavar="OUT", help="Write a web page instead.")] = None,
    source: Annotated[
        str | None, Option(help="List only the memories from this source, such as gap.")
    ] = None,
    force: Force = False,
) -> None:
    """Print a life as a timeline, or write it as a web page.

    The timeline shows the person's secrets. The page has them behind a click.
    """
    life = Life.load(file)
    if source:
        if html:
            raise InputError("A page holds the whole life. Leave out --source, or --html.")
        for memory in memories_from(life, source):
            view = memory_view(memory, when=f"{memory.id}  {memory.start}")
            results.print(view, width=min(results.width, 100))
        return
    if html is None:
        for part in timeline(life):
            results.print(part, width=min(results.width, 100))
        return
    refuse_to_replace(html, file, force or is_replaceable(html, _OUR_PAGE))
    from memoryforge_graph.biography.page import page

    write_text(html, page(without_user_notes(life)))
    results.print(plain(html), soft_wrap=True)
