"""`memoryforge simulate`"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import cost_line
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.opening import life_files
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs.prices import Prices


def simulate(
    files: Annotated[list[Path], typer.Argument(help="Folders of lives, or life files.")],
    goals: Annotated[
        Path, Option(metavar="FILE", help="What the users want: text, JSON, CSV or .xlsx.")
    ],
    assistant: Annotated[
        str, Option(help="bot.py:agent, package.module:function, URL#model or provider:name.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="For the transcripts.")],
    min_success: Annotated[
        float, Option(min=0, max=1, help="Exit 1 if a smaller share is satisfied.")
    ] = 0,
    min_criteria: Annotated[
        float, Option(min=0, max=1, help="Exit 1 if any criterion passes in a smaller share.")
    ] = 0,
    turns: flags.Turns = 8,
    seed: Annotated[int, Option(help="Another seed gives other conversations.")] = 0,
    fill_gaps: flags.FillGaps = False,
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    window: flags.Window = None,
    max_concurrency: flags.MaxConcurrency = None,
    requests_per_minute: flags.RequestsPerMinute = None,
    timeout: flags.Timeout = None,
    call_budget: flags.CallBudget = None,
    token_budget: flags.TokenBudget = None,
    prompts: flags.Prompts = None,
    verbose: flags.Verbose = False,
) -> None:
    """Test a chatbot, with lives as its simulated users.

    Each life pursues each goal, and the share of satisfied users is reported, with the
    verdicts on the goals' criteria.
    """
    lives = life_files(files)
    with reporting(Prices(), verbose):
        from memoryforge_graph.graphs.settings import validate_settings
        from memoryforge_graph.runs.budgeted_calls import BudgetedSettings
        from memoryforge_graph.simulation.goal import read_goals
        from memoryforge_graph.simulation.simulate import simulate

        settings = BudgetedSettings(
            model=model,
            base_url=base_url,
            window=window,
            max_concurrency=max_concurrency,
            requests_per_minute=requests_per_minute,
            timeout=timeout,
            call_budget=call_budget,
            token_budget=token_budget,
            prompts=prompts,
        )
        validate_settings(settings, BudgetedSettings)
        wanted = read_goals(goals)
        if min_criteria and not any(goal.criteria for goal in wanted):
            raise InputError(f"No goal in {goals} has criteria. Add some, or drop --min-criteria.")
        note_default_window(model, base_url, window)
        summary = simulate(
            lives,
            wanted,
            assistant,
            out,
            settings,
            turns=turns,
            seed=seed,
            fill_gaps=fill_gaps,
            on_progress=lambda line: say(line, "dim"),
        )
    say(cost_line(Usage(**summary["usage"]), Prices()), "dim")
    for outcome, count in sorted(summary["outcomes"].items()):
        results.print(plain(f"{outcome}: {count}"))
    for error, count in summary["errors"].items():
        say(f"{count} failed with {error}", "yellow")
    if (success := summary["success"]) is None:
        say(
            f"The simulator failed every time, so nothing was tested. See {out}.",
            "red",
        )
    elif summary["outcomes"].keys() - {"simulator failed"} == {"assistant failed"}:
        say(f"The assistant failed in every conversation, as shown above. See {out}.", "red")
        raise typer.Exit(1)
    else:
        results.print(plain(f"Success: {success:.1%}, not counting the simulator's failures"))
    unmet = _report_criteria(summary["criteria"], min_criteria, out)
    raise typer.Exit(int(success is None or success < min_success or unmet))


def _report_criteria(criteria: list[dict[str, Any]], min_share: float, out: Path) -> bool:
    """Print each criterion's verdicts and first failure. Returns whether any passes too seldom."""
    unmet = False
    for one in criteria:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in one["verdicts"].items())
        results.print(plain(f"{one['criterion']}: {counts}"))
        if first := one["first_failure"]:
            file = out / "transcripts" / first["transcript"]
            turn = f", turn {first['turn']}" if first["turn"] else ""
            results.print(plain(f"  {file}{turn}: {first['reason']}"), soft_wrap=True)
        if one["pass_rate"] is not None and one["pass_rate"] < min_share:
            say(f"It passed in {one['pass_rate']:.1%}, below --min-criteria.", "red")
            unmet = True
    return unmet
