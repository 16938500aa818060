"""`memoryforge export`. The formats are listed in `formats/exports.py`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.options import Force, LifeFile, Reveal
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import refuse_to_replace, refuse_unwritable, write_text
from memoryforge_graph.formats.exports import EXPORT_FORMATS
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import open_life

FormatName = StrEnum("FormatName", list(EXPORT_FORMATS))  # type: ignore[misc]
_FORMAT_HELP = " ".join(f"{name}: {row.description}." for name, row in EXPORT_FORMATS.items())


def export(
    file: LifeFile,
    format: Annotated[FormatName, Option(help=_FORMAT_HELP)],
    out: Annotated[Path, Option("--out", "-o", help="The file to write.")],
    reveal: Reveal = False,
    force: Force = False,
    model: Annotated[
        str | None, Option(help="Have this model write a card's greeting: local or provider:name.")
    ] = None,
    base_url: flags.BaseUrl = None,
    prompts: flags.Prompts = None,
) -> None:
    """Write a life in another format, or copy an example."""
    life = open_life(file)
    if out.suffix.lower() == ".png":
        raise InputError("A card is written as JSON, which front ends import too. End -o in .json.")
    refuse_to_replace(out, file, force)
    options = {}
    if (base_url or prompts) and not model:
        raise InputError("--base-url and --prompts are for a card's greeting. Add --model.")
    if model and format != "card":
        raise InputError("A model writes only a card's greeting. Leave out --model.")
    if model and (life.card or {}).get("first_mes"):
        say("This life's own card has a greeting, which is kept.", "yellow")
    elif model:
        refuse_unwritable(out)
        options["greeting"] = _greeting(life, model, base_url, prompts)
    write_text(out, EXPORT_FORMATS[format].to_text(life, reveal, **options))
    if life.secrets and not reveal:
        left_out = "The person's secrets were left out, with the memories that tell them."
        say(f"{left_out} To include them, add --reveal.", "yellow")
    if format == "life" and any(life.confided.values()):
        say("End users' notes were left out. For a backup, copy the file itself.", "yellow")
    results.print(plain(out), soft_wrap=True)


def _greeting(life: Life, model: str, base_url: str | None, prompts: Path | None) -> str:
    from memoryforge_graph.graphs.settings import Settings, open_service
    from memoryforge_graph.models.model import Model
    from memoryforge_graph.prompts.loader import Prompts
    from memoryforge_graph.tools.greeting import write_greeting

    templates = Prompts(prompts)
    service = open_service(Settings(model=model, base_url=base_url), life.brief)
    return write_greeting(life, Model(service, seed=0), templates)
