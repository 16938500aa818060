"""`memoryforge remember`, `revise` and `forget`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import memory_view
from memoryforge_graph.cli import options as flags
from memoryforge_graph.cli.reporting import reporting
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import ContradictionError
from memoryforge_graph.life.memory_edits import memories_from
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.runs.prices import Prices

Text = Annotated[str, Argument(help='In the first person: "I adopted a cat called Miso."')]
When = Annotated[str | None, Option("--date", metavar="WHEN", help="A day, a month or a year.")]
Source = Annotated[str, Option(help="Who or what it came from.")]
Importance = Annotated[int | None, Option(min=1, max=10, help="From 1, routine, to 10.")]
User = Annotated[str | None, Option(help="Recall it only for this end user.")]
OnConflict = Annotated[
    Literal["refuse", "flag", "allow"],
    Option(help="If it contradicts the life. allow skips the check, and needs no model."),
]


def remember(
    file: flags.LifeFile,
    text: Text,
    when: When = None,
    source: Source = "author",
    importance: Importance = None,
    user: User = None,
    on_conflict: OnConflict = "refuse",
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    window: flags.Window = None,
    max_concurrency: flags.MaxConcurrency = None,
    verbose: flags.Verbose = False,
) -> None:
    """Add a memory.

    It is dated the life's present day unless you give --date.
    """
    _remember_or_revise(**locals())


def revise(
    file: flags.LifeFile,
    memory_id: Annotated[str, Argument(help="As `memoryforge recall` shows it.")],
    text: Text,
    when: When = None,
    source: Source = "author",
    importance: Importance = None,
    user: User = None,
    on_conflict: OnConflict = "refuse",
    model: flags.Model = "local",
    base_url: flags.BaseUrl = None,
    window: flags.Window = None,
    max_concurrency: flags.MaxConcurrency = None,
    verbose: flags.Verbose = False,
) -> None:
    """Replace a memory.

    The old one stays in the file, marked as superseded.
    """
    _remember_or_revise(**locals())


def forget(
    file: flags.LifeFile,
    memory_ids: Annotated[list[str] | None, Argument(help="As `recall` shows them.")] = None,
    user: Annotated[str | None, Option(help="Without ids, all that this end user said.")] = None,
    source: Annotated[str | None, Option(help="All from this source, such as gap.")] = None,
    qdrant: Annotated[
        str | None, Option(metavar="URL|FOLDER", help="Clear this index too.")
    ] = None,
    collection: flags.Collection = "memoryforge",
    cache: Annotated[Path | None, Option(metavar="FILE", help="Clear this cache too.")] = None,
) -> None:
    """Erase memories permanently.

    Insights that are based only on them are erased too. Notes in a LangGraph store are not: erase
    those with Python's `forget`.
    """
    life, ids = open_life(file), memory_ids or []
    if source:
        ids += [memory.id for memory in memories_from(life, source, user)]
    with reporting(Prices(), verbose=False):
        from memoryforge_graph.editing.forget import forget

        erased = forget(file, *ids, user=user, qdrant=qdrant, collection=collection, cache=cache)
    results.print(plain(f"Forgot {', '.join(memory.id for memory in erased)}."), soft_wrap=True)


def _remember_or_revise(file: Path, when: str | None, verbose: bool, **given: Any) -> None:
    open_life(file)
    with reporting(Prices(), verbose):
        from memoryforge_graph.editing import remember

        write: Callable[..., Memory] = (
            remember.revise if "memory_id" in given else remember.remember
        )
        if given["on_conflict"] != "allow":
            note_default_window(given["model"], given["base_url"], given["window"])
        try:
            memory = write(file, date=when, **given)
        except ContradictionError as error:
            error.add_note("To change the past, use `memoryforge correct`; or --on-conflict flag.")
            raise
    when = f"{memory.id}  {memory.start}  importance {memory.importance}"
    results.print(memory_view(memory, when=when), width=min(results.width, 100))
    if memory.doubt:
        say(f"It is flagged: it {memory.doubt}.", "yellow")
