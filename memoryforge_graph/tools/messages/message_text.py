"""The text of a message, however many blocks it came in."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

# A reply with citations is split within its sentences, and so before their punctuation.
_NEEDS_A_SPACE = re.compile(r"[^\s(\[“][^\s.,;:!?)\]”]")


def text_of(message: BaseMessage) -> str:
    """`message.text` runs the last word of one block into the first of the next."""
    if isinstance(message.content, str):
        return message.content
    text = ""
    for block in message.content:
        part = message.model_copy(update={"content": [block]}).text
        text += f" {part}" if _NEEDS_A_SPACE.fullmatch(text[-1:] + part[:1]) else part
    return text


def last_human_index(messages: Sequence[BaseMessage]) -> int | None:
    """The position of the user's last message."""
    return max((at for at, message in enumerate(messages) if message.type == "human"), default=None)
