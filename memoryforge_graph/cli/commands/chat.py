"""`memoryforge chat`"""

import getpass
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.text import Text
from typer import Option

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli import options
from memoryforge_graph.cli.terminal import progress, results, say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import ModelError
from memoryforge_graph.life.life import name_of
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.life.lookup.as_of import today_of
from memoryforge_graph.life.opening import open_life

if TYPE_CHECKING:
    from memoryforge_graph.tools.conversation import Conversation


def chat(
    file: options.LifeFile,
    until: options.Until = None,
    safety: Annotated[
        Literal["polite", "frank", "blunt"], Option(help="How the person answers provocation.")
    ] = "polite",
    show_recall: Annotated[
        bool, Option("--show-recall", help="Print the memories behind each answer.")
    ] = False,
    remember: Annotated[
        bool, Option("--remember", help="Keep what matters in FILE, for this user's next chat.")
    ] = False,
    fill_gaps: options.FillGaps = False,
    reveal: options.Reveal = False,
    user: Annotated[
        str | None, Option(help="Who is talking. With --remember, by default your login.")
    ] = None,
    model: options.Model = "local",
    base_url: options.BaseUrl = None,
    window: Annotated[
        int | None,
        Option(metavar="N", help="The model's context in tokens. By default it is found out."),
    ] = None,
    max_concurrency: options.MaxConcurrency = None,  # Unused: chat makes one call at a time.
    prompts: options.Prompts = None,
    qdrant: options.Qdrant = None,
    collection: options.Collection = "memoryforge",
) -> None:
    """Chat with the person in the terminal.

    /quit or Ctrl-D ends the chat.
    """
    life = open_life(file)
    today = today_of(life, until)
    from memoryforge_graph.editing.pending_notes import wait_for_notes
    from memoryforge_graph.tools.conversation import Conversation

    if fill_gaps:
        editable_path(file)
        note_default_window(model, base_url, window)
    user = user or (getpass.getuser() if remember else None)
    conversation = Conversation(
        file,
        model,
        base_url=base_url,
        window=window,
        on_recall=_print_recalled if show_recall else None,
        until=until,
        safety=safety,
        remember=remember,
        fill_gaps=fill_gaps,
        reveal=reveal,
        note_wait=0,
        user=user,
        prompts=prompts,
        qdrant=qdrant,
        collection=collection,
    )
    age = f", {age_on(birth, today)}," if (birth := life.profile.birth_date) else ""
    say(f"{name_of(life)}{age} is a synthetic person. Today is {today}.", "dim")
    try:
        for line in _input_lines():
            _print_answer(conversation, line, life.profile.given_name or "They")
        if user:
            wait_for_notes(file.expanduser(), user)
    except KeyboardInterrupt:
        progress.print()
        raise typer.Exit(130) from None


def _input_lines() -> Iterator[str]:
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  It gives `input` editing and history.
    with suppress(EOFError):
        while (line := input("\nYou: " if interactive else "").strip()) not in ("/quit", "/exit"):
            if line:
                yield line


def _print_answer(conversation: "Conversation", line: str, name: str) -> None:
    label = plain(f"{name}: ", "bold")
    try:
        for piece in conversation.reply(line):
            lines = Text("\n").join(map(plain, piece.split("\n")))
            results.print(Text.assemble(label, lines), end="", soft_wrap=True)
            label = plain("")
        results.print()
    except ModelError as error:
        if not sys.stdin.isatty():
            raise
        say(f"Error: {error} The conversation is kept; that line was left out of it.", "red")


def _print_recalled(records: list[dict[str, Any]]) -> None:
    for record in records:
        say(f"  recalls {record['when']}: {record['text']}", "dim")
    if not records:
        say("  recalls nothing", "dim")
