"""`memoryforge batch`"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import cost_line, cost_table
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs.prices import Prices

if TYPE_CHECKING:
    from memoryforge_graph.models.window import Window
    from memoryforge_graph.population.manifest import ManifestEntry
    from memoryforge_graph.population.requested_lives import RequestedLife

_DIVERSITY_LABELS = {
    "name": "Full names",
    "given_name": "First names",
    "birth_date": "Birthdays",
    "hometown": "Home towns",
    "family": "Families",
}


def batch(
    file: Annotated[
        Path, typer.Argument(help="Briefs or people: .txt, .jsonl, .json, .csv, .tsv or .xlsx.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder for the lives.")],
    n: Annotated[int, Option("-n", min=1, help="How many different people for each brief.")] = 1,
    column: Annotated[
        str | None, Option(help="The briefs' column, if not brief, persona or description.")
    ] = None,
    describe: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="More columns for the brief, such as race,relig=religion."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Forge only N rows, drawn with --seed.")
    ] = None,
    weight: Annotated[
        str | None, Option(metavar="COLUMN", help="Draw the sample by this column's weights.")
    ] = None,
    detail: flags.Detail = "standard",
    language: flags.Language = None,
    tone: flags.Tone = None,
    seed: flags.Seed = None,
    as_of: flags.AsOf = None,
    episode_years: flags.EpisodeYears = 5,
    setting: flags.Setting = None,
    dry_run: flags.DryRun = False,
    processes: Annotated[
        int, Option(metavar="N", min=1, help="Forge in N processes, if one cannot keep up.")
    ] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="tcp://HOST:PORT", help="Forge on this Dask cluster.")
    ] = None,
    checkpoints: Annotated[
        str | None,
        Option(
            metavar="URL", envvar="MEMORYFORGE_CHECKPOINTS", help="Postgres URL for checkpoints."
        ),
    ] = None,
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
    force: Annotated[
        bool, Option("--force", help="Discard unfinished lives begun with other options.")
    ] = False,
) -> None:
    """Generate a life for each row of a file.

    A second run generates only the lives that are missing.
    """
    options = flags.life_options(detail, language, seed, as_of, episode_years, tone)
    prices = Prices(input_price, output_price, reused_price)
    if dry_run:
        from memoryforge_graph.models.specs import likely_window
        from memoryforge_graph.population.requested_lives import Selection, requested_lives

        size = likely_window(model, base_url, window)
        selection = Selection(describe or (), sample, weight)
        wanted = requested_lives(file, n, column, options, selection, out)
        _dry_run(wanted, out, options, setting, prices, size)
        return
    batch_reporter = _BatchReporter(prices)
    with reporting(prices, verbose):
        from memoryforge_graph.population.batch import forge_many

        note_default_window(model, base_url, window)
        if scheduler and not checkpoints:
            say("Without --checkpoints, a life that is cut short begins again.", "yellow")
        try:
            entries = forge_many(
                file,
                out,
                n=n,
                column=column,
                describe=describe,
                sample=sample,
                weight=weight,
                options=options,
                setting=setting,
                processes=processes,
                scheduler=scheduler,
                checkpoints=checkpoints,
                model=model,
                base_url=base_url,
                window=window,
                max_concurrency=max_concurrency,
                requests_per_minute=requests_per_minute,
                timeout=timeout,
                call_budget=call_budget,
                token_budget=token_budget,
                prices=(input_price, output_price, reused_price),
                cache=cache,
                prompts=prompts,
                force=force,
                on_entry=batch_reporter.report_entry,
            )
        finally:
            batch_reporter.summarize()
    results.print(plain(out / "manifest.jsonl"), soft_wrap=True)
    raise typer.Exit(int(any(entry.status != "done" for entry in entries)))


def _dry_run(
    wanted: list["RequestedLife"],
    out: Path,
    options: Options,
    setting: Path | None,
    prices: Prices,
    window: "Window",
) -> None:
    from memoryforge_graph.runs.estimate import estimate
    from memoryforge_graph.runs.request import lore_in

    lore = lore_in(setting)
    missing = Counter(w.brief for w in wanted if w.brief and w.file and not (out / w.file).exists())
    for place, brief, fault in dict.fromkeys((w.place, w.brief, w.fault) for w in wanted):
        if brief and not fault:
            pinned = brief.model_dump(exclude={"text"}, exclude_none=True)
            fields = "".join(f" | {name}: {value}" for name, value in pinned.items())
            results.print(plain(f"{place}: {brief.text}{fields}"), soft_wrap=True)
        else:
            say(f"{place}: {fault}", "red")
    usage: dict[str, Usage] = {}
    for brief, copies in missing.items():
        for stage, used in estimate(brief, options, lore, window=window).items():
            usage[stage] = usage.get(stage, Usage()) + used * copies
    results.print(cost_table(usage, {}, prices))
    say(f"This is an estimate for the {missing.total():,} lives still to forge.")
    raise typer.Exit(2 * any(life.fault for life in wanted))


class _BatchReporter:
    """Prints each life as it finishes, then a summary of the batch and its cost."""

    def __init__(self, prices: Prices) -> None:
        self._prices, self._entries = prices, dict[str, "ManifestEntry"]()
        self._finished_count = 0

    def report_entry(self, entry: "ManifestEntry") -> None:
        known = (key := entry.file or entry.row) in self._entries
        self._entries[key] = entry
        self._finished_count += entry.status != "waiting"
        if entry.status == "failed":
            say(f"{entry.row} failed: {entry.error}", "red")
        elif known and entry.person:
            done = f"{self._finished_count:,}/{len(self._entries):,} {entry.person.name}"
            say(f"{done}: {entry.file}, {cost_line(entry.usage, self._prices)}")

    def summarize(self) -> None:
        from memoryforge_graph.population.manifest import count_values

        if not (entries := self._entries.values()):
            return
        people = [entry.person for entry in entries if entry.person]
        if len(people) > 1:
            table = Table("Spread", "Different", "Commonest", box=None, pad_edge=False)
            for field, counts in count_values(people).items():
                [(value, times)] = counts.most_common(1)
                commonest = plain(f"{value} ({times / len(people):.0%})")
                table.add_row(
                    _DIVERSITY_LABELS[field], f"{len(counts):,} of {len(people):,}", commonest
                )
            progress.print("", table)
        states = Counter(entry.status for entry in entries)
        used = cost_line(sum((entry.usage for entry in entries), Usage()), self._prices)
        counted = ", ".join(f"{count:,} {status}" for status, count in sorted(states.items()))
        say(f"{counted}: {used}.")
