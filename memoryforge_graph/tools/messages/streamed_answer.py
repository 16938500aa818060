"""Turn the messages that a persona agent streams into the text that a user sees."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from langchain_core.messages import AIMessage

from memoryforge_graph.errors import MemoryForgeError, ModelError
from memoryforge_graph.models.failures import describe, is_too_long
from memoryforge_graph.models.window_size import TooLongError

# A model that keeps calling the tool is stopped after about five calls for one message.
MAX_STEPS = 12


@contextmanager
def explaining_failures(model: str) -> Iterator[None]:
    """Raise a provider's error as a `ModelError` that names the cause, and holds no key."""
    try:
        yield
    except MemoryForgeError:
        raise
    except Exception as error:
        kind = TooLongError if is_too_long(error) else ModelError
        raise kind(describe(error, model, "chat")) from None


class StreamedAnswer:
    """One answer, which may span several messages. `shown` is its text so far."""

    def __init__(self) -> None:
        self.shown = ""
        self._text_by_message: dict[str | None, str] = {}

    def add(self, chunk: AIMessage) -> str:
        """The text that this chunk adds to the answer, which may be none."""
        texts = self._text_by_message
        texts[chunk.id] = texts.get(chunk.id, "") + chunk.text
        answer = " ".join(filter(None, map(_without_reasoning, texts.values())))
        if added := answer[len(self.shown) :]:
            self.shown = answer
        return added


def _without_reasoning(text: str) -> str:
    """The answer so far, without the reasoning that some models put before it."""
    if "<think>".startswith(text.lstrip()):
        return ""
    return re.sub(r"^\s*<think>.*?(?:</think>|\Z)", "", text, flags=re.S).strip()
