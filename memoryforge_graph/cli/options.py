"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

LifeFile = Annotated[Path, Argument(help="A life file.")]
Model = Annotated[
    str, Option(envvar="MEMORYFORGE_MODEL", help="local, local:FILE.gguf or provider:name.")
]
BaseUrl = Annotated[
    str | None, Option(envvar="MEMORYFORGE_BASE_URL", help="An OpenAI-compatible server.")
]
MaxConcurrency = Annotated[int | None, Option(min=1, help="The most calls at once.")]
Until = Annotated[
    str | None, Option(metavar="WHEN", help="Hide everything after this age, year or date.")
]
Qdrant = Annotated[
    str | None, Option(metavar="URL|FOLDER", help="Keep the index there, and not in memory.")
]
Collection = Annotated[str, Option(help="The Qdrant collection.")]
RequestsPerMinute = Annotated[float | None, Option(help="The most requests a minute.")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long to wait for one reply. Usually 180.")
]
CallBudget = Annotated[int | None, Option(min=1, help="Stop once the run has made so many calls.")]
TokenBudget = Annotated[int | None, Option(min=1, help="Stop once it has used so many tokens.")]
InputPrice = Annotated[float | None, Option(min=0, help="Of a million prompt tokens.")]
OutputPrice = Annotated[float | None, Option(min=0, help="Of a million generated tokens.")]
ReusedPrice = Annotated[float | None, Option(min=0, help="Of a million cached prompt tokens.")]
Cache = Annotated[Path | None, Option(metavar="FILE", help="Keep and reuse validated replies.")]
Prompts = Annotated[Path | None, Option(metavar="DIR", help="Templates that replace ours by name.")]
Verbose = Annotated[bool, Option("--verbose", help="Print each prompt and reply.")]
