"""`memoryforge forge`"""

import hashlib
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Annotated

import typer
from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import finding_view
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import cost_table
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import InputError, PausedForReview
from memoryforge_graph.examples import file_to_read
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.runs.prices import Prices
from memoryforge_graph.text.words import slug


def forge(
    brief: Annotated[
        str | None,
        typer.Argument(help='The brief, which describes the person: "a 35-year-old scientist".'),
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help="The life file. By default, named after the brief.")
    ] = None,
    detail: flags.Detail = "standard",
    language: flags.Language = None,
    tone: flags.Tone = None,
    seed: flags.Seed = None,
    as_of: flags.AsOf = None,
    episode_years: flags.EpisodeYears = 5,
    name: Annotated[str | None, Option(help="The person's name.")] = None,
    age: Annotated[int | None, Option(help="The person's age.")] = None,
    birth_date: Annotated[
        datetime | None, Option(formats=flags.ISO_DATE, help="The person's birth date.")
    ] = None,
    brief_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="The brief, as .txt, .md, .json or .yaml, of up to 1 MB."),
    ] = None,
    card: Annotated[
        Path | None, Option(metavar="FILE", help="A character card or agent file, as the brief.")
    ] = None,
    setting: flags.Setting = None,
    from_life: Annotated[
        Path | None,
        Option("--from", metavar="LIFE", help="Forge the life of someone who appears in this one."),
    ] = None,
    person: Annotated[
        str | None, Option(metavar="ID", help="With --from: which person, by id or name.")
    ] = None,
    review: Annotated[
        bool, Option("--review", help="Pause after the plan, so that you can edit it.")
    ] = False,
    dry_run: flags.DryRun = False,
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    window: flags.Window = None,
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
    force: flags.Force = False,
) -> None:
    """Generate a life from a description of a person.

    If it stops, run the same command to continue.
    """
    from memoryforge_graph.formats.brief_file import read_brief_file
    from memoryforge_graph.runs.request import forge_request

    pinned = {"name": name, "age": age, "birth_date": birth_date and birth_date.date()}
    request = forge_request(
        read_brief_file(brief_file, brief, pinned) if brief_file else brief,
        flags.life_options(detail, language, seed, as_of, episode_years, tone),
        card=card,
        setting=setting,
        from_life=from_life,
        person=person,
        fields=pinned,
    )
    out = out or default_file(request.brief, with_name=bool(card or from_life))
    sources = (brief_file, card, setting, from_life)
    if any(file and file_to_read(file).resolve() == out.resolve() for file in sources):
        raise InputError(f"The life would replace {out}, which it is made from. Choose another -o.")
    prices = Prices(input_price, output_price, reused_price)
    if dry_run:
        from memoryforge_graph.models.specs import likely_window
        from memoryforge_graph.runs.estimate import estimate

        size = likely_window(model, base_url, window)
        usage = estimate(request.brief, request.options, request.lore, window=size)
        results.print(cost_table(usage, {}, prices))
        say(
            f"This is an estimate for the whole life, in a window of {size.tokens:,} tokens. "
            "A model's reasoning tokens come on top."
        )
        return
    try:
        with reporting(prices, verbose) as reporter:
            from memoryforge_graph.runs.forge import run_request

            note_default_window(model, base_url, window)
            life = run_request(
                request,
                Event(),
                out=out,
                review=review,
                model=model,
                base_url=base_url,
                window=window,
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


def default_file(brief: Brief, with_name: bool = False) -> Path:
    """The brief's first words, and a hash so that briefs that begin alike get different files."""
    words = f"{brief.name} {brief.text}" if with_name else brief.text
    if any((brief.people, brief.places, brief.jobs, brief.events, brief.secrets)):
        digest = hashlib.sha256(brief.model_dump_json(exclude_none=True).encode()).hexdigest()[:8]
    else:
        digest = hashlib.sha256(words.encode()).hexdigest()[:4]
    return Path(f"{slug(words)}-{digest}.json")
