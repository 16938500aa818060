"""One running conversation with a persona agent."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from memoryforge_graph.errors import MemoryForgeError, ModelError
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.models.failures import describe
from memoryforge_graph.models.specs import ModelSpec
from memoryforge_graph.tools.agent import create_persona_agent
from memoryforge_graph.tools.messages.streamed_answer import MAX_STEPS, StreamedAnswer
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
        self._messages = yield from self.answer([*self._messages, HumanMessage(line)])

    def answer(
        self, messages: Sequence[Any], **configurable: object
    ) -> Generator[str, None, list[AnyMessage]]:
        """Stream the answer to a conversation that the caller keeps, as a server's does.

        It is safe in several threads. `configurable` is for this call, as in `user_id="ann"`.
        """
        streamed, after = StreamedAnswer(), list[AnyMessage]()
        events: Iterator[Any] = self._agent.stream(
            {"messages": list(messages)},
            {"recursion_limit": MAX_STEPS, "configurable": configurable},
            stream_mode=["messages", "values"],
        )
        try:
            for mode, event in events:
                if mode == "values":
                    after = event["messages"]
                elif isinstance(message := event[0], ToolMessage) and self._on_recall:
                    self._on_recall(message.artifact or [])
                elif isinstance(message, AIMessage) and (added := streamed.add(message)):
                    yield added
        except MemoryForgeError:
            raise
        except Exception as error:
            raise ModelError(describe(error, self._model, "chat")) from None
        if not streamed.shown:
            raise ModelError(f"{self._model} gave an empty answer.")
        return after
