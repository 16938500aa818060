"""`memoryforge correct`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.text import Text
from typer import Argument, Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import finding_view
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import progress, results
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.runs.prices import Prices

if TYPE_CHECKING:
    from memoryforge_graph.editing.correct import Corrected

# The fields whose changes are printed. The others are derived from them.
_SHOWN_FIELDS = {
    "people": (
        *("name", "relation", "birth_date", "death_date", "met", "parted"),
        *("occupation", "standing"),
    ),
    "milestones": ("date", "people", "summary"),
    "memories": ("start", "end", "people", "text"),
}


def correct(
    file: flags.LifeFile,
    fact: Annotated[str, Argument(help='What is true: "Her brother died in 1998".')],
    out: Annotated[
        Path | None, Option("--out", "-o", help="Write a corrected copy, and keep FILE.")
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
    force: Annotated[bool, Option("--force", help="Replace a copy or an unfinished run.")] = False,
) -> None:
    """Change a fact, and rewrite the memories that it affects."""
    prices = Prices(input_price, output_price, reused_price)
    with reporting(prices, verbose, show_memories=False) as reporter:
        from memoryforge_graph.editing.correct import correct

        note_default_window(model, base_url, window)
        result = correct(
            file,
            fact,
            out=out,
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
    for finding in result.life.warnings:
        progress.print(finding_view(finding), soft_wrap=True)
    results.print(plain(f"Pinned in {out or file}: {result.life.facts[-1].text}"), soft_wrap=True)
    for line in _diff_lines(result):
        results.print(line, soft_wrap=True)


def _diff_lines(result: "Corrected") -> Iterator[Text]:
    for part, fields in _SHOWN_FIELDS.items():
        old, new = ({r.id: r for r in getattr(life, part)} for life in (result.before, result.life))
        ids = getattr(result, part)
        yield Text(f"{part.capitalize()} touched: {len(ids)}", "bold")
        for id in ids:
            action = "added" if id not in old else "changed" if id in new else "removed"
            yield plain(f"  {id}, {action}", "cyan")
            for field in fields:
                was, now = (
                    _as_text(getattr(records.get(id), field, None)) for records in (old, new)
                )
                if was != now:
                    yield from (plain(f"    {field} was: {text}", "dim") for text in [was] if text)
                    yield from (plain(f"    {field}: {text}") for text in [now] if text)


def _as_text(value: Any) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value or "")
