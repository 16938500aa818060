"""`memoryforge show`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import timeline
from memoryforge_graph.cli.options import Force, LifeFile
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.files import is_replaceable, refuse_to_replace, write_text
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import without_user_notes

_OUR_PAGE = rb"\s*<!doctype html>.*: a synthetic life</title>"


def show(
    file: LifeFile,
    html: Annotated[Path | None, Option(metavar="OUT", help="Write a web page instead.")] = None,
    force: Force = False,
) -> None:
    """Print a life as a timeline, or write it as a web page."""
    life = Life.load(file)
    if html is None:
        for part in timeline(life):
            results.print(part, width=min(results.width, 100))
        return
    refuse_to_replace(html, file, force or is_replaceable(html, _OUR_PAGE))
    from memoryforge_graph.biography.page import page

    write_text(html, page(without_user_notes(life)))
    results.print(plain(html), soft_wrap=True)
