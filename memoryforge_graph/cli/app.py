"""The entry point. Exit 0 is success, 1 a failed run or check, 2 wrong usage or input."""

import io
import sys
from typing import Annotated

import typer

from memoryforge_graph._version import VERSION
from memoryforge_graph.cli.commands.batch import batch
from memoryforge_graph.cli.commands.chat import chat
from memoryforge_graph.cli.commands.check import check
from memoryforge_graph.cli.commands.correct import correct
from memoryforge_graph.cli.commands.evaluate import eval_
from memoryforge_graph.cli.commands.export import export
from memoryforge_graph.cli.commands.forge import forge
from memoryforge_graph.cli.commands.importing import import_
from memoryforge_graph.cli.commands.index import index
from memoryforge_graph.cli.commands.live import live, town
from memoryforge_graph.cli.commands.recall import recall
from memoryforge_graph.cli.commands.remember import forget, remember, revise
from memoryforge_graph.cli.commands.show import show
from memoryforge_graph.cli.commands.simulate import simulate
from memoryforge_graph.cli.terminal import say
from memoryforge_graph.errors import InputError, MemoryForgeError

app = typer.Typer(
    help="Forge a lifetime of dated, first-person memories from one line about a person.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    forge,
    batch,
    correct,
    show,
    check,
    recall,
    chat,
    remember,
    revise,
    forget,
    live,
    town,
    index,
    export,
    import_,
    simulate,
    eval_,
):
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"memoryforge {VERSION}")
        raise typer.Exit


@app.callback()
def _common(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line, turning our own errors into one message."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="memoryforge")
    except MemoryForgeError as error:
        # LangGraph adds a note with the id of its task, which means nothing to a user.
        notes = (n for n in getattr(error, "__notes__", ()) if not n.startswith("During task"))
        say(" ".join([f"Error: {error}", *notes]), "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
