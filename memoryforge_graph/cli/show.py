"""`memoryforge show`"""

from pathlib import Path
from typing import Annotated

import typer

from memoryforge_graph.biography.timeline import timeline
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.life.life import Life


def show(file: Annotated[Path, typer.Argument(help="A life file.")]) -> None:
    """Print a life as a timeline."""
    for part in timeline(Life.load(file)):
        results.print(part, width=min(results.width, 100))
