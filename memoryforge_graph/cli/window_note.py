"""Tell the user when a command falls back to the small default context window."""

from contextlib import suppress

from memoryforge_graph.cli.terminal import say
from memoryforge_graph.errors import InputError
from memoryforge_graph.models.window import SMALL


def note_default_window(model: str, base_url: str | None, window: int | None) -> None:
    """Print one line if neither `--window` nor the model's profile gives a size."""
    from memoryforge_graph.models.specs import stated_window

    # The run itself reports a bad model. Also, a cluster's workers may have a key that we lack.
    with suppress(InputError):
        if window is None and stated_window(model, base_url) is None:
            say(
                f"Using a small window of {SMALL:,} tokens. If the model has more, give --window N."
            )
