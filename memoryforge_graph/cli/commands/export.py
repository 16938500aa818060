"""`memoryforge export`"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli.options import Force, LifeFile
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import refuse_to_replace, write_text
from memoryforge_graph.life.opening import open_life


def export(
    file: LifeFile,
    format: Annotated[
        Literal["mpi", "card", "markdown"],
        Option(help="The paper's M_pi.json, a character card, or an autobiography."),
    ],
    out: Annotated[Path, Option("--out", "-o", help="The file to write.")],
    force: Force = False,
) -> None:
    """Write a life in another tool's format."""
    from memoryforge_graph.biography.markdown import markdown
    from memoryforge_graph.formats.card_export import to_card
    from memoryforge_graph.formats.mpi_export import to_mpi

    life = open_life(file)
    if out.suffix.lower() == ".png":
        raise InputError("A card is written as JSON, which front ends import too. End -o in .json.")
    refuse_to_replace(out, file, force)
    if format == "markdown":
        write_text(out, markdown(life))
    else:
        data = to_mpi(life) if format == "mpi" else to_card(life)
        write_text(out, json.dumps(data, indent=2, ensure_ascii=False) + "\n")
    results.print(plain(out), soft_wrap=True)
