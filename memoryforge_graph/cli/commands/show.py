"""`memoryforge show`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import timeline
from memoryforge_graph.cli.options import LifeFile
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import file_to_read
from memoryforge_graph.files import write_text
from memoryforge_graph.life.life import Life


def show(
    file: LifeFile,
    html: Annotated[Path | None, Option(metavar="OUT", help="Write a web page instead.")] = None,
) -> None:
    """Print a life as a timeline, or write it as a web page."""
    life = Life.load(file)
    if html is None:
        for part in timeline(life):
            results.print(part, width=min(results.width, 100))
        return
    if html.exists() and (html.samefile(file_to_read(file)) or html.suffix.lower() == ".json"):
        raise InputError(f"The page would replace {html}. Give --html a name such as life.html.")
    from memoryforge_graph.biography.page import page

    write_text(html, page(life))
    results.print(plain(html), soft_wrap=True)
