"""Building blocks for terminal output. Text is never interpreted as markup or escape codes."""

from rich.console import Group
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from memoryforge_graph.text.words import printable


def plain(text: object, style: str = "") -> Text:
    """`text` with its control characters made harmless."""
    return Text(printable(str(text)), style)


def heading(title: str) -> Group:
    """A blank line, then the title on a rule."""
    return Group(Text(), Rule(plain(title, "bold"), align="left"))


def indented(text: Text, spaces: int) -> Padding:
    """`text` with every line indented."""
    return Padding(text, (0, 0, 0, spaces), expand=False)
