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

# A model that keeps calling the tool is stopped after about five calls for one message.
_MAX_STEPS = 12


class Conversation:
    """Keeps the message history and streams each reply.

    `on_recall` is called with the memories that are recalled, automatically or by the tool.
    """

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
        """Stream the answer to `line`. If it fails, the history is unchanged."""
        messages, shown = [*self._messages, HumanMessage(line)], ""
        text_by_message: dict[str | None, str] = {}
        events: Iterator[Any] = self._agent.stream(
            {"messages": messages},
            {"recursion_limit": _MAX_STEPS},
            stream_mode=["messages", "values"],
        )
        try:
            for mode, event in events:
                if mode == "values":
                    messages = event["messages"]
                elif isinstance(message := event[0], ToolMessage) and self._on_recall:
                    self._on_recall(message.artifact or [])
                elif isinstance(message, AIMessage):
                    text_by_message[message.id] = text_by_message.get(message.id, "") + message.text
                    answer = " ".join(
                        filter(None, map(_without_reasoning, text_by_message.values()))
                    )
                    if len(answer) > len(shown):
                        yield answer[len(shown) :]
                        shown = answer
        except MemoryForgeError:
            raise
        except Exception as error:
            raise ModelError(describe(error, self._model, "chat")) from None
        if not shown:
            raise ModelError(f"{self._model} gave an empty answer.")
        self._messages = messages


def _without_reasoning(text: str) -> str:
    """The answer so far, without the reasoning that some models put before it."""
    if "<think>".startswith(text.lstrip()):
        return ""
    return re.sub(r"^\s*<think>.*?(?:</think>|\Z)", "", text, flags=re.S).strip()
