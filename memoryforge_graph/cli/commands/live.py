"""`memoryforge live` and `town`"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.lived_records import ROUTINE
from memoryforge_graph.life.records import Memory
from memoryforge_graph.runs.prices import Prices

Days = Annotated[int, Option(min=1, help="How many days to live.")]
Seed = Annotated[int | None, Option(help="Another seed gives other days.")]
World = Annotated[
    str | None, Option(metavar="FILE.py:NAME", help="Your function that gives a day's events.")
]
Masking = Annotated[
    bool, Option(help="Hide part of the context when inventing events, for variety.")
]
Divergence = Annotated[bool, Option(help="Steer each event away from the recent ones.")]
ReflectAt = Annotated[int, Option(min=1, help="Reflect once importance sums to more than this.")]


def live(
    file: flags.LifeFile,
    days: Days,
    out: Annotated[Path | None, Option("--out", "-o", help="Write a copy, and keep FILE.")] = None,
    detail: flags.Detail = "standard",
    seed: Seed = None,
    world: World = None,
    masking: Masking = True,
    divergence: Divergence = True,
    reflect_at: ReflectAt = 150,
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
    prompts: flags.Prompts = None,
    verbose: flags.Verbose = False,
    force: Annotated[bool, Option("--force", help="Replace a copy or an unfinished run.")] = False,
) -> None:
    """Simulate a person's next days, and add them to the life.

    Each day is saved as it ends. If it stops, run the same command to continue.
    """
    with _reported_run(**locals()) as arguments:
        from memoryforge_graph.living.live import live

        life = live(**arguments)
    results.print(plain(f"In {out or file}, today is now {life.as_of}."), soft_wrap=True)


def town(
    files: Annotated[list[Path], Argument(help="Folders of lives, or life files.")],
    days: Days,
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="For the report and copies.")],
    places: Annotated[
        list[str] | None, Option("--place", help="Where people can meet. Repeatable.")
    ] = None,
    intention: Annotated[
        str | None, Option(help='An event that one of them plans: "a harvest party".')
    ] = None,
    host: Annotated[str | None, Option(help="Who hosts it. By default, the first.")] = None,
    at: Annotated[str | None, Option(help="Where. By default, the first place.")] = None,
    on_day: Annotated[int | None, Option(help="Counted from 1. By default, the last.")] = None,
    hour: Annotated[int | None, Option(help="When it begins, from 8 to 21. Usually 19.")] = None,
    in_place: Annotated[
        bool, Option("--in-place", help="Change the lives themselves, and make no copies.")
    ] = False,
    detail: flags.Detail = "standard",
    seed: Seed = None,
    world: World = None,
    masking: Masking = True,
    divergence: Divergence = True,
    reflect_at: ReflectAt = 150,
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
    prompts: flags.Prompts = None,
    verbose: flags.Verbose = False,
    force: flags.Force = False,
) -> None:
    """Simulate days in which several people meet and share news.

    If it stops, run the same command to continue.
    """
    given: dict[str, Any] = dict(locals(), places=places or ())
    intention_flags = {
        "what": "intention",
        "host": "host",
        "place": "at",
        "day": "on_day",
        "hour": "hour",
    }
    intention_fields = {
        key: value
        for key, flag in intention_flags.items()
        if (value := given.pop(flag)) is not None
    }
    if intention_fields and intention is None:
        raise InputError("--host, --at, --on-day and --hour need an --intention.")
    with _reported_run(**given) as arguments:
        from memoryforge_graph.living.town import town
        from memoryforge_graph.living.town_page import town_text

        report = town(**arguments, intention=intention_fields or None)
    for line in (*town_text(report), f"The page is {out / 'town.html'}."):
        results.print(plain(line), soft_wrap=True)


@contextmanager
def _reported_run(
    input_price: float | None, output_price: float | None, verbose: bool, **arguments: Any
) -> Iterator[dict[str, Any]]:
    """Turn the flags into arguments for `live` or `town`, and report the run's progress."""
    with reporting(Prices(input_price, output_price), verbose) as reporter:
        if arguments["world"]:
            from memoryforge_graph.simulation.assistants import imported

            arguments["world"] = imported(arguments["world"])
        note_default_window(arguments["model"], arguments["base_url"], arguments["window"])
        yield arguments | {"on_progress": reporter, "on_day": _print_day}


def _print_day(who: str, day: date, memories: tuple[Memory, ...]) -> None:
    say(f"{day:%a} {day}  {who}", "bold")
    for memory in memories:
        label = f"{memory.clock:%H:%M}" if memory.clock else memory.kind
        routine = memory.source == ROUTINE
        say(f"  {'did' if routine else label:<7} {memory.text}", "dim" if routine else "")
