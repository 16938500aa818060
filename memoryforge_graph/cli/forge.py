"""`memoryforge forge`"""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memoryforge_graph.biography.timeline import finding_view, plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import Prices, cost_table
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.errors import PausedForReview
from memoryforge_graph.life.inputs import Brief, Detail, Options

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
    review: Annotated[
        bool, Option("--review", help="Pause after the plan, so that you can edit it.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate calls and tokens, and call nothing.")
    ] = False,
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    max_concurrency: flags.MaxConcurrency = None,
    requests_per_minute: flags.RequestsPerMinute = None,
    timeout: flags.Timeout = None,
    call_budget: flags.CallBudget = None,
    token_budget: flags.TokenBudget = None,
    input_price: flags.InputPrice = None,
    output_price: flags.OutputPrice = None,
    reused_price: flags.ReusedPrice = None,
    cache: flags.Cache = None,
    prompts: flags.Prompts = None,
    verbose: flags.Verbose = False,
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
    out, prices = out or default_file(brief), Prices(input_price, output_price, reused_price)
    if dry_run:
        from memoryforge_graph.runs.estimate import estimate

        results.print(cost_table(estimate(request, options), {}, prices))
        say("This is an estimate for the whole life. A model's reasoning tokens come on top.")
        return
    try:
        with reporting(prices, verbose) as reporter:
            from memoryforge_graph.runs.forge import forge

            life = forge(
                request,
                out=out,
                options=options,
                review=review,
                model=model,
                base_url=base_url,
                max_concurrency=max_concurrency,
                requests_per_minute=requests_per_minute,
                timeout=timeout,
                call_budget=call_budget,
                token_budget=token_budget,
                cache=cache,
                prompts=prompts,
                force=force,
                on_progress=reporter,
            )
    except PausedForReview as pause:
        say("Paused. Edit the plan in this file, then run the same command to continue.")
        results.print(plain(pause.path), soft_wrap=True)
        return
    for finding in life.warnings:
        progress.print(finding_view(finding), soft_wrap=True)
    say(
        f"Forged {life.profile.name}, {life.age}: {len(life.memories)} memories, "
        f"seed {life.provenance.seed}. Read it with `memoryforge show`."
    )
    results.print(plain(out), soft_wrap=True)
    raise typer.Exit(1 if any(found.severity == "error" for found in life.warnings) else 0)


def default_file(brief: str) -> Path:
    """The brief's first words, and a hash so that briefs that begin alike get different files."""
    words = "-".join(re.findall(r"[^\W_]+", brief.lower())[:8])[:48].rstrip("-")
    return Path(f"{words}-{hashlib.sha256(brief.encode()).hexdigest()[:4]}.json")
