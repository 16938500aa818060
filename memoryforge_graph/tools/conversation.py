"""One running conversation with a persona agent."""

from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from memoryforge_graph.errors import ModelError
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.models.specs import ModelSpec
from memoryforge_graph.tools.agent import create_persona_agent
from memoryforge_graph.tools.messages.streamed_answer import (
    MAX_STEPS,
    StreamedAnswer,
    explaining_failures,
)
from memoryforge_graph.tools.middleware import Records


class Conversation:
    """Keeps the message history and streams each reply.

    `on_recall` is called with the memories that are recalled, automatically or by the tool.
    """

    def __init__(
        self,
        life: LifeSource,
        model: ModelSpec,
        on_recall: Callable[[Records], object] | None = None,
        **options: Any,
    ) -> None:
        self._agent = create_persona_agent(life, model, on_recall=on_recall, **options)
        self._model = model if isinstance(model, str) else type(model).__name__
        self._on_recall = on_recall
        self._messages: list[AnyMessage] = []

    def reply(self, line: str) -> Iterator[str]:
        """Stream the answer to `line`. If it fails, the history is unchanged."""
        streamed, after = StreamedAnswer(), self._messages
        events: Iterator[Any] = self._agent.stream(
            {"messages": [*self._messages, HumanMessage(line)]},
            {"recursion_limit": MAX_STEPS},
            stream_mode=["messages", "values"],
        )
        with explaining_failures(self._model):
            for mode, event in events:
                if mode == "values":
                    after = event["messages"]
                elif isinstance(message := event[0], ToolMessage) and self._on_recall:
                    self._on_recall(message.artifact or [])
                elif isinstance(message, AIMessage) and (added := streamed.add(message)):
                    yield added
        if not streamed.shown:
            raise ModelError(f"{self._model} gave an empty answer.")
        self._messages = after
