"""`memoryforge eval`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.costs import cost_line, cost_table
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import InputError
from memoryforge_graph.models.window import SMALLEST
from memoryforge_graph.runs.prices import Prices

ExperimentName = Literal[
    "personagym", "ablations", "backbones", "judge", "simulatorarena", "interview", "companion"
]


def eval_(
    name: Annotated[ExperimentName, Argument(help="The experiment.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="For answers and results.")],
    files: Annotated[
        list[Path] | None, Argument(help="For interview and companion, the lives.")
    ] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="The benchmark's checkout.")] = None,
    personas: Annotated[
        int | None, Option(min=1, help="How many personas. By default, all.")
    ] = None,
    questions: Annotated[
        int | None, Option(min=1, help="Maximum questions per task, or facts per life.")
    ] = None,
    past: Annotated[
        int | None,
        Option(min=1, metavar="N", help="For interview: a stranger's first N questions, of 40."),
    ] = None,
    turns: flags.Turns = 8,
    subset: Annotated[
        Literal["paper", "random"] | None, Option(help="The paper's sample, or a random one.")
    ] = None,
    conditions: Annotated[str | None, Option(help="Only these, as in memory,flatcard.")] = None,
    lives: Annotated[
        Path | None, Option(metavar="DIR", help="Reuse these lives, and add missing ones there.")
    ] = None,
    assistant: Annotated[
        list[str] | None,
        Option(help="For companion: FILE.py:NAME, URL#MODEL or a model. Repeatable."),
    ] = None,
    conversations: Annotated[int, Option(help="For companion: how many per person.")] = 6,
    worlds: Annotated[
        Path | None, Option(metavar="DIR", help="For companion: reuse these, and add to them.")
    ] = None,
    detail: flags.Detail = "standard",
    seed: Annotated[int, Option(help="Seeds the sample, the lives and the answers.")] = 0,
    dry_run: flags.DryRun = False,
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    window: flags.Window = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="Short for --role judge=MODEL.")
    ] = None,
    role: Annotated[
        list[str] | None, Option(metavar="ROLE=MODEL", help="A role's own model. Repeatable.")
    ] = None,
    role_url: Annotated[
        list[str] | None, Option(metavar="ROLE=URL", help="A role's own endpoint. Repeatable.")
    ] = None,
    role_window: Annotated[
        list[str] | None, Option(metavar="ROLE=N", help="A role's own window. Repeatable.")
    ] = None,
    max_concurrency: flags.MaxConcurrency = None,
    requests_per_minute: flags.RequestsPerMinute = None,
    timeout: flags.Timeout = None,
    input_price: flags.InputPrice = None,
    output_price: flags.OutputPrice = None,
    prompts: flags.Prompts = None,
    verbose: flags.Verbose = False,
) -> None:
    """Run an experiment from the paper, or one of ours.

    If it stops, run the same command to continue.
    """
    if files and name not in ("interview", "companion"):
        raise InputError(f"{name} takes no files. Give it --data, and perhaps --lives.")
    if (data or lives or subset) and name in ("interview", "companion"):
        raise InputError(f"{name} takes files of lives, and no --data, --lives or --subset.")
    if questions and name in ("simulatorarena", "companion"):
        raise InputError(f"{name} takes no --questions. Size it with --personas and --turns.")
    if (assistant or worlds) and name != "companion":
        raise InputError("--assistant and --worlds are for `eval companion`.")
    if past and (name != "interview" or questions):
        raise InputError("--past is for `eval interview`, in place of --questions.")
    prices = Prices(input_price, output_price)
    with reporting(prices, verbose):
        from memoryforge_graph.evaluation.catalogue import EXPERIMENTS
        from memoryforge_graph.evaluation.experiment import Plan, conduct
        from memoryforge_graph.evaluation.lab import Roles
        from memoryforge_graph.graphs.settings import Settings, validate_settings

        default_settings = Settings(
            model=model,
            base_url=base_url,
            window=window,
            max_concurrency=max_concurrency,
            requests_per_minute=requests_per_minute,
            timeout=timeout,
            prompts=prompts,
        )
        validate_settings(default_settings, Settings)
        plan = Plan(
            out,
            Roles(
                default_settings,
                _parse_role_values(role, "--role") | ({"judge": judge} if judge else {}),
                _parse_role_values(role_url, "--role-url"),
                _parse_windows(role_window),
            ),
            seed=seed,
            data=data,
            files=tuple(files or ()),
            personas=personas,
            questions=questions,
            turns=turns,
            subset=subset,
            conditions=conditions,
            lives_folder=lives,
            detail=detail,
            conversations=conversations,
            assistants=tuple(assistant or ()),
            worlds=worlds,
            past=past,
        )
        experiment = EXPERIMENTS[name](plan)
        if dry_run:
            results.print(cost_table(experiment.cost(), {}, prices))
            say("This is a rough estimate for the whole run. Reasoning tokens come on top.")
            return
        writer = plan.roles.settings("writer")
        note_default_window(str(writer["model"]), writer["base_url"], writer["window"])
        table, usage = conduct(name, experiment, plan, lambda line: say(line, "dim"))
    for who, used in sorted(usage.items()):
        say(f"{who}: {cost_line(used, prices)}")
    for line in table.splitlines():
        results.print(plain(line), soft_wrap=True)


def _parse_windows(given: list[str] | None) -> dict[str, int]:
    pairs = {role: size for role, _, size in (words.partition("=") for words in given or ())}
    if not all(size.isdecimal() and int(size) >= SMALLEST for size in pairs.values()):
        raise InputError(f"Write --role-window as in judge=128000, with at least {SMALLEST}.")
    return {role: int(size) for role, size in pairs.items()}


def _parse_role_values(given: list[str] | None, flag: str) -> dict[str, str]:
    pairs = {role: value for role, _, value in (words.partition("=") for words in given or ())}
    if not all(pairs.values()):
        raise InputError(f"Write {flag} as ROLE=VALUE, as in judge=openai:gpt-5.4-mini.")
    return pairs
