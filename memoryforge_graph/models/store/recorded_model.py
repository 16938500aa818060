"""A model whose every answer goes through a store of replies, as an evaluation needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Checks, Prompt
from memoryforge_graph.models.schemas import Schema
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.store.reply_store import PaidUnusableError

# Takes the step, what is asked, and the call to make. Returns the stored or the new answer.
Recorder = Callable[[str, object, Callable[[], tuple[Any, Usage]]], Any]


class RecordedModel(Model):
    """Each answer is stored with the cost of all its tries."""

    def __init__(self, service: Service, seed: int, record: Recorder) -> None:
        super().__init__(service, seed)
        self._record = record

    def ask_json(
        self,
        prompt: Prompt,
        fields: Mapping[str, Schema],
        checks: Checks | None = None,
        *,
        creative: bool = True,
    ) -> dict[str, Any]:
        asked = [prompt.system, prompt.user, fields]
        return dict(
            self._recorded(
                prompt.name, asked, lambda m: m.ask_json(prompt, fields, checks, creative=creative)
            )
        )

    def speak(self, prompt: Prompt, *, most: int = 3, creative: bool = True) -> str:
        asked = [prompt.system, prompt.user, most]
        return str(
            self._recorded(
                prompt.name, asked, lambda model: model.speak(prompt, most=most, creative=creative)
            )
        )

    def chat(self, step: str, messages: Sequence[dict[str, str]]) -> str:
        return str(self._recorded(step, messages, lambda model: model.chat(step, messages)))

    def _recorded(self, step: str, asked: object, ask: Callable[[Model], object]) -> Any:
        model = Model(self._service, self._seed)  # A new one, so that its usage is this answer's.

        def call() -> tuple[object, Usage]:
            try:
                return ask(model), model.usage
            except UnusableError as error:
                raise PaidUnusableError(str(error), model.usage) from error

        return self._record(step, asked, call)
