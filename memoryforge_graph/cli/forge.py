"""`memoryforge forge`"""

import hashlib
import os
import re
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from memoryforge_graph.biography.timeline import finding_view, memory_view, plain
from memoryforge_graph.cli.options import BaseUrl, MaxConcurrency, Model
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.errors import ModelError
from memoryforge_graph.life.inputs import Brief, Detail, Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.records import Usage

if TYPE_CHECKING:
    from memoryforge_graph.runs.progress import Progress

_CONTINUE = "Run the same command to continue."
_ISO_DATE = ["%Y-%m-%d"]


def forge(
    brief: Annotated[str, typer.Argument(help='Who to forge: "a 35-year-old scientist".')],
    out: Annotated[
        Path | None, Option("--out", "-o", help="The life file. By default, named after the brief.")
    ] = None,
    detail: Annotated[Detail, Option(help="How much to write.")] = "standard",
    language: Annotated[str | None, Option(help="For all prose. By default, the brief's.")] = None,
    seed: Annotated[int | None, Option(help="Another seed gives another person.")] = None,
    as_of: Annotated[
        datetime | None, Option(formats=_ISO_DATE, help="Today, for this life.")
    ] = None,
    episode_years: Annotated[int, Option(help="Scenes fall within this many last years.")] = 5,
    name: Annotated[str | None, Option(help="Pin the name.")] = None,
    age: Annotated[int | None, Option(help="Pin the age.")] = None,
    birth_date: Annotated[
        datetime | None, Option(formats=_ISO_DATE, help="Pin the birth date.")
    ] = None,
    model: Model = "local",
    base_url: BaseUrl = None,
    max_concurrency: MaxConcurrency = None,
    force: Annotated[bool, Option("--force", help="Replace what is at the output.")] = False,
) -> None:
    """Forge a life from a brief. If it stops, the same command continues it."""
    request = Brief(brief, name=name, age=age, birth_date=birth_date and birth_date.date())
    options = Options(
        detail=detail,
        language=language,
        seed=seed,
        as_of=as_of.date() if as_of else None,
        episode_years=episode_years,
    )
    out, began = out or default_file(brief), time.monotonic()
    try:
        from memoryforge_graph.runs.forge import forge

        life = forge(
            request,
            model=model,
            out=out,
            options=options,
            force=force,
            base_url=base_url,
            max_concurrency=max_concurrency,
            on_progress=_Reporter(began),
        )
    except KeyboardInterrupt:
        say(f"Stopped. {_CONTINUE}", "yellow")
        # The checkpoints are closed. A normal exit would wait for the calls still in flight.
        os._exit(130)
    except ModelError as error:
        error.add_note(_CONTINUE)
        raise
    _summarize(life, out, began)
    raise typer.Exit(1 if any(found.severity == "error" for found in life.warnings) else 0)


def default_file(brief: str) -> Path:
    """The brief's first words, and a hash so that briefs that begin alike get different files."""
    words = "-".join(re.findall(r"[^\W_]+", brief.lower())[:8])[:48].rstrip("-")
    return Path(f"{words}-{hashlib.sha256(brief.encode()).hexdigest()[:4]}.json")


class _Reporter:
    """Prints each kind of step when it first begins, and each memory as it is written."""

    def __init__(self, began: float) -> None:
        self._began, self._seen = began, set[str]()

    def __call__(self, event: "Progress") -> None:
        if event.memory:
            progress.print(memory_view(event.memory, scene=True), width=min(progress.width, 100))
        elif event.step not in self._seen or event.step in _REPEATED:
            self._seen.add(event.step)
            say(f"{_clock(self._began)} {event.stage}: {event.step.replace('_', ' ')}", "dim")


# Steps that run many times and write no memory: without a line each, the run would look stuck.
_REPEATED = ("describe_era", "write_milestone", "plan_period", "outline_period", "modulator")


def _clock(began: float) -> str:
    minutes, seconds = divmod(round(time.monotonic() - began), 60)
    return f"{minutes:2}:{seconds:02}"


def _summarize(life: Life, out: Path, began: float) -> None:
    for finding in life.warnings:
        progress.print(finding_view(finding), soft_wrap=True)
    used = sum(life.provenance.usage.values(), Usage())
    say(
        f"{_clock(began)} Forged {life.profile.name}, {life.age}: {len(life.memories)} memories "
        f"from {used.calls} calls, seed {life.provenance.seed}. Read it with `memoryforge show`."
    )
    results.print(plain(out), soft_wrap=True)
