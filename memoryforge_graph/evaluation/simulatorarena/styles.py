"""A person's style of writing to a chatbot, where the benchmark's own profile is missing.

It is counted. Asked to describe a style, a small model retells the messages, which hands them to
the simulator, and asked to choose among styles, it chooses the same for everyone.
"""

import re
from collections.abc import Sequence
from statistics import median

from memoryforge_graph.text.english.answer_patterns import COURTESY


def derived(messages: Sequence[str]) -> dict[str, list[str]]:
    """Three features of each style, none of which tells what the messages were about."""

    def share(pattern: str) -> float:
        return sum(bool(re.search(pattern, message)) for message in messages) / len(messages)

    lengths = [len(message.split()) for message in messages]
    return {
        "writing_style": [
            f"Writes messages of about {round(median(lengths))} words.",
            "Mostly begins a message in lower case."
            if share(r"^\W*[a-z]") > 0.5
            else "Mostly begins a message with a capital.",
            "Mostly ends a message with punctuation."
            if share(r"[.!?]\W*$") >= 0.5
            else "Mostly ends a message without punctuation.",
        ],
        "interaction_style": [
            "Often puts requests as questions."
            if share(r"\?") >= 1 / 3
            else "Mostly gives statements and commands, not questions.",
            "Gives most of the information in one message."
            if 2 * max(lengths) > sum(lengths)
            else "Gives information bit by bit, over several messages.",
            "Says please or thanks." if share(COURTESY) else "Says neither please nor thanks.",
        ],
    }
