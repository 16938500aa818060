"""`memoryforge import`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import finding_view
from memoryforge_graph.cli.options import ISO_DATE, Force
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.files import refuse_to_replace


def import_(
    file: Annotated[Path, Argument(help="An M_pi.json, as the paper's code writes it.")],
    out: Annotated[Path, Option("--out", "-o", help="The life file to write.")],
    name: Annotated[str | None, Option(help="The person's name, if you know it.")] = None,
    birth_date: Annotated[
        datetime | None,
        Option(formats=ISO_DATE, help="If you know it. Without it, ages are unknown."),
    ] = None,
    language: Annotated[
        str, Option(help="The memories' language, which picks the embedder.")
    ] = "English",
    force: Force = False,
) -> None:
    """Convert the paper's M_pi.json to a life for recall and chat."""
    from memoryforge_graph.formats.mpi_import import from_mpi

    life = from_mpi(file, name, birth_date.date() if birth_date else None, language)
    refuse_to_replace(out, file, force)
    life.save(out)
    for finding in life.warnings:
        progress.print(finding_view(finding), soft_wrap=True)
    say(f"Imported {len(life.memories)} memories, up to {life.as_of}.")
    results.print(plain(out), soft_wrap=True)
