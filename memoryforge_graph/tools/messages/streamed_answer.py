"""Turn the messages that a persona agent streams into the text that a user sees."""

import re

from langchain_core.messages import AIMessage

# A model that keeps calling the tool is stopped after about five calls for one message.
MAX_STEPS = 12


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
