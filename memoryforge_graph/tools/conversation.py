"""One running conversation with a persona agent."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from memoryforge_graph.errors import MemoryForgeError, ModelError
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.models.failures import describe
from memoryforge_graph.tools.agent import create_persona_agent
from memoryforge_graph.tools.middleware import Records

# A model that keeps calling the tool is stopped after about five calls for one line.
_MOST_STEPS = 12


class Conversation:
    """Keeps what was said. `on_recall` hears of automatic recall and of the tool's alike."""

    def __init__(
        self,
        life: LifeSource,
        model: str,
        on_recall: Callable[[Records], object] | None,
        **options: Any,
    ) -> None:
        self._agent = create_persona_agent(life, model, on_recall=on_recall, **options)
        self._model, self._on_recall = model, on_recall
        self._messages: list[AnyMessage] = []

    def reply(self, line: str) -> Iterator[str]:
        """The answer, piece by piece. If it fails, the conversation stays as it was."""
        messages, shown = [*self._messages, HumanMessage(line)], ""
        written: dict[str | None, str] = {}
        events: Iterator[Any] = self._agent.stream(
            {"messages": messages},
            {"recursion_limit": _MOST_STEPS},
            stream_mode=["messages", "values"],
        )
        try:
            for mode, event in events:
                if mode == "values":
                    messages = event["messages"]
                elif isinstance(message := event[0], ToolMessage) and self._on_recall:
                    self._on_recall(message.artifact or [])
                elif isinstance(message, AIMessage):
                    written[message.id] = written.get(message.id, "") + message.text
                    spoken = " ".join(filter(None, map(_spoken, written.values())))
                    if len(spoken) > len(shown):
                        yield spoken[len(shown) :]
                        shown = spoken
        except MemoryForgeError:
            raise
        except Exception as error:
            raise ModelError(describe(error, self._model, "chat")) from None
        if not shown:
            raise ModelError(f"{self._model} gave an empty answer.")
        self._messages = messages


def _spoken(text: str) -> str:
    """The answer so far, without the reasoning that some models put before it."""
    if "<think>".startswith(text.lstrip()):
        return ""
    return re.sub(r"^\s*<think>.*?(?:</think>|\Z)", "", text, flags=re.S).strip()
