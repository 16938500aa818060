"""`memoryforge export`. The formats are listed in `formats/exports.py`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli.options import Force, LifeFile, Reveal
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import refuse_to_replace, write_text
from memoryforge_graph.formats.exports import EXPORT_FORMATS
from memoryforge_graph.life.opening import open_life

FormatName = StrEnum("FormatName", list(EXPORT_FORMATS))  # type: ignore[misc]
_FORMAT_HELP = " ".join(f"{name}: {row.description}." for name, row in EXPORT_FORMATS.items())


def export(
    file: LifeFile,
    format: Annotated[FormatName, Option(help=_FORMAT_HELP)],
    out: Annotated[Path, Option("--out", "-o", help="The file to write.")],
    reveal: Reveal = False,
    force: Force = False,
) -> None:
    """Write a life in another format, or copy an example."""
    life = open_life(file)
    if out.suffix.lower() == ".png":
        raise InputError("A card is written as JSON, which front ends import too. End -o in .json.")
    refuse_to_replace(out, file, force)
    write_text(out, EXPORT_FORMATS[format].to_text(life, reveal))
    if life.secrets and not reveal:
        say("The person's secrets were left out. To include them, add --reveal.", "yellow")
    results.print(plain(out), soft_wrap=True)
