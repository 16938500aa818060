"""The entry point. Exit 0 is success, 1 a failed run or check, 2 wrong usage or input."""

import io
import re
import sys
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from memoryforge_graph._version import VERSION
from memoryforge_graph.cli.commands.batch import batch
from memoryforge_graph.cli.commands.chat import chat
from memoryforge_graph.cli.commands.check import check
from memoryforge_graph.cli.commands.correct import correct
from memoryforge_graph.cli.commands.deepen import deepen
from memoryforge_graph.cli.commands.evaluate import eval_
from memoryforge_graph.cli.commands.export import export
from memoryforge_graph.cli.commands.forge import forge
from memoryforge_graph.cli.commands.importing import import_
from memoryforge_graph.cli.commands.index import index
from memoryforge_graph.cli.commands.live import live, town
from memoryforge_graph.cli.commands.recall import recall
from memoryforge_graph.cli.commands.remember import forget, remember, revise
from memoryforge_graph.cli.commands.serve import mcp, serve
from memoryforge_graph.cli.commands.show import show
from memoryforge_graph.cli.commands.simulate import simulate
from memoryforge_graph.cli.commands.survey import survey
from memoryforge_graph.cli.terminal import say
from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.examples import example_names

# Every command, under its heading in `--help`. A docstring's first line describes it there.
COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Create lives": [forge, batch],
    "Read a life, or talk to it": [show, recall, chat, check],
    "Edit a life": [correct, deepen, remember, revise, forget],
    "Simulate more days": [live, town],
    "Use lives in other tools": [serve, mcp, export, import_, index],
    "Test and measure": [simulate, survey, eval_],
}


def _command_name(function: Callable[..., None]) -> str:
    return function.__name__.rstrip("_")


class _GroupedHelp(TyperGroup):
    """Typer groups commands only in its Rich help, which would read brackets as markup."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, functions in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    (_command_name(f).ljust(width), (f.__doc__ or "").partition("\n")[0])
                    for f in functions
                )


class _PlainHelp(TyperCommand):
    """Typer shows a repeatable value as a Python type, such as `<list[Path]>`."""

    def get_help(self, ctx: Any) -> str:
        def as_one_value(found: re.Match[str]) -> str:
            return f"<{found[1].lower()}>".ljust(len(found[0]))

        return re.sub(r"<list\[(\w+)\]>", as_one_value, super().get_help(ctx))


app = typer.Typer(
    cls=_GroupedHelp,
    help="Forge a lifetime of dated, first-person memories from one line about a person.",
    epilog=(
        "Try `memoryforge show example:cook`, which needs no model. "
        f"The examples are {', '.join(example_names())}."
    ),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for function in chain(*COMMANDS.values()):
    app.command(_command_name(function), cls=_PlainHelp)(function)


def _show_version(requested: bool) -> None:
    if requested:
        typer.echo(f"memoryforge {VERSION}")
        raise typer.Exit


@app.callback()
def _global_options(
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
