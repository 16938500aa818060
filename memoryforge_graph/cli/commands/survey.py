"""`memoryforge survey`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import cost_line
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.runs.prices import Prices

if TYPE_CHECKING:
    from memoryforge_graph.population.survey.summary import Comparison, QuestionSummary

_BAR_WIDTH, _FAILURES_SHOWN = 20, 5


def survey(
    files: Annotated[list[Path], typer.Argument(help="Folders of lives, or life files.")],
    questions: Annotated[
        Path, Option(metavar="FILE", help="A YAML list or a table: id, question, options, scale.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The answers: .csv or .xlsx.")],
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Print and chart the answers by this group.")
    ] = None,
    seed: Annotated[int, Option(help="Another seed gives another order of options.")] = 0,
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
    """Put questions to a population.

    Each person answers from their memories. A second run asks only what is missing. Answers are
    compared with real ones where the batch carried a column with a question's id.
    """
    prices = Prices(input_price, output_price, reused_price)
    with reporting(prices, verbose):
        from memoryforge_graph.population.survey.run import SurveyFiles, survey

        note_default_window(model, base_url, window)
        result = survey(
            files,
            questions,
            out,
            by=by,
            seed=seed,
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
            on_progress=lambda line: say(line, "dim"),
        )
    say(cost_line(result.usage, prices), "dim")
    for id, summary in result.summaries.items():
        results.print("", plain(f"{id}: {summary.question}", "bold"), sep="\n")
        results.print(_answers_table(summary, by))
        if summary.comparison:
            _print_comparison(summary.comparison)
    say("These people are synthetic. Unless checked, their answers say nothing of real ones.")
    for failure in result.failures[:_FAILURES_SHOWN]:
        say(failure, "red")
    if result.failures:
        say(f"{len(result.failures):,} answers failed. Run the same command to ask again.", "red")
    for file in filter(Path.exists, SurveyFiles.beside(out)):
        results.print(plain(file), soft_wrap=True)
    raise typer.Exit(int(bool(result.failures)))


def _answers_table(summary: "QuestionSummary", by: str | None) -> Table:
    from memoryforge_graph.population.survey.summary import EVERYONE

    table = Table(
        *([Column(plain(by))] if by else []), "Answer", "People", "", "", box=None, pad_edge=False
    )
    for name, counts in (*summary.groups.items(), (EVERYONE, summary.counts)):
        given = {choice: count for choice, count in counts.items() if count}
        for at, (choice, count) in enumerate(given.items()):
            share = count / sum(given.values())
            label = [plain("" if at else name)] if by else []
            bar = "#" * round(share * _BAR_WIDTH)
            table.add_row(*label, plain(choice), f"{count:,}", f"{share:.0%}", bar)
    return table


def _print_comparison(found: "Comparison") -> None:
    heading = f"{found.people:,} with a real answer"
    table = Table(heading, "Real", "Memories", "Brief alone", box=None, pad_edge=False)
    for choice in found.real:
        counts = (found.real, found.memories, found.brief_alone)
        table.add_row(plain(choice), *(f"{one[choice] / found.people:.0%}" for one in counts))
    distances = (found.distance, found.brief_alone_distance)
    table.add_row("Distance from the real", "", *(f"{distance:.2f}" for distance in distances))
    agreements = (found.agreement, found.brief_alone_agreement)
    table.add_row("Gave their real answer", "", *(f"{share:.0%}" for share in agreements))
    results.print()
    results.print(table)
    results.print(
        f"Distance is total variation, from 0 to 1. At this sample size, chance alone gives "
        f"about {found.chance_distance:.2f}."
    )
    if found.was_described:
        results.print("The real answers were part of the briefs, so this is no test.")
