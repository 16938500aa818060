"""Arguments and flags that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memoryforge_graph.life import inputs
from memoryforge_graph.models.window import SMALL, SMALLEST

ISO_DATE = ["%Y-%m-%d"]
Detail = Annotated[inputs.Detail, Option(help="How much to write.")]
Language = Annotated[str | None, Option(help="The language to write in. By default, the brief's.")]
Tone = Annotated[
    str | None, Option(metavar="TEXT", help='Such as "comic" or "grim". By default, true to life.')
]
Seed = Annotated[int | None, Option(help="Another seed gives another person.")]
AsOf = Annotated[datetime | None, Option(formats=ISO_DATE, help="The life's present day.")]
EpisodeYears = Annotated[int, Option(help="Write scenes only for the last N years.")]
Setting = Annotated[
    Path | None, Option(metavar="FILE", help="The world's lore: text or a lorebook.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Estimate calls and tokens, and call nothing.")]
LifeFile = Annotated[Path, Argument(help="A life file, or example:NAME.")]
Model = Annotated[
    str, Option(envvar="MEMORYFORGE_MODEL", help="local, local:FILE.gguf or provider:name.")
]
BaseUrl = Annotated[
    str | None, Option(envvar="MEMORYFORGE_BASE_URL", help="An OpenAI-compatible server.")
]
Window = Annotated[
    int | None,
    Option(
        min=SMALLEST,
        metavar="N",
        help=f"The model's context in tokens. By default its profile's, or {SMALL:,}.",
    ),
]
MaxConcurrency = Annotated[int | None, Option(min=1, help="Maximum model calls at once.")]
Until = Annotated[
    str | None, Option(metavar="WHEN", help="Hide everything after this age, year or date.")
]
Qdrant = Annotated[
    str | None,
    Option(metavar="URL|FOLDER", help="Store the index in Qdrant. By default, in memory."),
]
Collection = Annotated[str, Option(help="The Qdrant collection.")]
RequestsPerMinute = Annotated[float | None, Option(help="Maximum requests per minute.")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long to wait for one reply. Usually 180.")
]
CallBudget = Annotated[int | None, Option(min=1, help="Stop after this many model calls.")]
TokenBudget = Annotated[int | None, Option(min=1, help="Stop after this many tokens.")]
InputPrice = Annotated[float | None, Option(min=0, help="Price per million prompt tokens.")]
OutputPrice = Annotated[float | None, Option(min=0, help="Price per million generated tokens.")]
ReusedPrice = Annotated[float | None, Option(min=0, help="Price per million cached prompt tokens.")]
Cache = Annotated[Path | None, Option(metavar="FILE", help="Cache validated replies in this file.")]
Prompts = Annotated[
    Path | None, Option(metavar="DIR", help="Templates that replace the built-in ones by name.")
]
Reveal = Annotated[bool, Option("--reveal", help="Do not hide the person's secrets.")]
FillGaps = Annotated[
    bool,
    Option("--fill-gaps", help="Write a missing memory when asked, into the life's file."),
]
Turns = Annotated[int, Option(min=1, help="Maximum messages from a simulated user.")]
Force = Annotated[bool, Option("--force", help="Overwrite the output if it exists.")]
Verbose = Annotated[bool, Option("--verbose", help="Print each prompt and reply.")]


def life_options(
    detail: inputs.Detail,
    language: str | None,
    seed: int | None,
    as_of: datetime | None,
    years: int,
    tone: str | None,
) -> inputs.Options:
    """Build `Options` from the flags."""
    day = as_of.date() if as_of else None
    return inputs.Options(
        detail=detail, language=language, seed=seed, as_of=day, episode_years=years, tone=tone
    )
