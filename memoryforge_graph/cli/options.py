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
