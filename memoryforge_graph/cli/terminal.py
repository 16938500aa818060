"""Results go to standard output, and progress to standard error."""

from rich.console import Console

from memoryforge_graph.biography.terminal import plain

results = Console(highlight=False)
progress = Console(highlight=False, stderr=True)


def say(message: str, style: str = "") -> None:
    """Write one unwrapped line to standard error."""
    progress.print(plain(message, style), soft_wrap=True)
