"""`memoryforge deepen`"""

from typing import Annotated

from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.runs.prices import Prices


def deepen(
    file: flags.LifeFile,
    memories: Annotated[int, Option(metavar="N", help="How many the life should have in all.")],
    about: Annotated[
        str | None, Option(metavar="TEXT", help="Their subject. By default, where it is thinnest.")
    ] = None,
    seed: Annotated[int | None, Option(help="Another seed gives other memories.")] = None,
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
    force: Annotated[bool, Option("--force", help="Discard another unfinished run.")] = False,
) -> None:
    """Grow a life to more memories.

    If it stops, run the same command to continue.
    """
    had = len(open_life(file).memories)
    with reporting(Prices(input_price, output_price, reused_price), verbose) as reporter:
        from memoryforge_graph.editing.deepening.deepen import deepen

        if had < memories:
            note_default_window(model, base_url, window)
        life = deepen(
            file,
            memories,
            about=about,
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
            on_progress=reporter,
        )
    has = len(life.memories)
    outcome = f", and had {had:,}." if had < memories else " already. --memories is the total."
    results.print(plain(f"{file} has {has:,} memories{outcome}"), soft_wrap=True)
