"""Make a survey's calls side by side, and store each reply so that none is paid for twice."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from threading import Event
from typing import Any, TypeVar

from memoryforge_graph.errors import BudgetError, ModelError, ServiceError
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.service import Stopped
from memoryforge_graph.models.store.reply_store import Storage, StoredReply, key_of
from memoryforge_graph.population.survey.asking import Ask, Interviewer
from memoryforge_graph.population.survey.questions import Question
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.runs.budgeted_calls import BudgetedCalls, BudgetedSettings
from memoryforge_graph.runs.parallel import map_in_parallel

T = TypeVar("T")


class SurveySettings(BudgetedSettings, total=False):
    """`survey` explains each."""

    by: str | None
    seed: int
    force: bool
    on_progress: Callable[[str], object] | None


class Fieldwork:
    """Collects the replies of one survey. Without `storage`, none is kept."""

    def __init__(self, settings: SurveySettings, storage: Storage | None) -> None:
        self._settings, self._storage, self._stop = settings, storage, Event()
        prompts, seed = Prompts(settings.get("prompts")), settings.get("seed", 0)
        self._calls = BudgetedCalls(settings, storage)
        service = open_service(settings, run=self._calls, stop=self._stop)
        self._interviewer = Interviewer(service, prompts, settings.get("embeddings"), seed)
        self._version = (service.backend.name, service.window.tokens, prompts.fingerprint(), seed)
        self._out_of_budget: BudgetError | None = None

    @property
    def usage(self) -> Usage:
        """What the survey has cost, over all its starts."""
        return self._calls.meter.total()

    def collect(self, asks: Sequence[Ask]) -> tuple[dict[Ask, Any], list[str]]:
        """The replies, and why each other one failed."""
        questions = list(dict.fromkeys(ask.question for ask in asks))
        cues = self._for_each("questions", self._cues, questions)
        outcomes = self._for_each("answers", partial(self._answer, cues), asks)
        failed = {ask: error for ask, error in outcomes.items() if isinstance(error, ModelError)}
        failures = [f"{a.person.file}, {a.question.id}: {error}" for a, error in failed.items()]
        return {ask: reply for ask, reply in outcomes.items() if ask not in failed}, failures

    def _cues(self, question: Question) -> Any:
        call = partial(self._interviewer.cues, question)
        return self._stored(call, [astuple(question)], question=question.id)

    def _answer(self, cues: dict[Question, Any], ask: Ask) -> Any:
        person, question, brief_alone = ask
        if isinstance(cues[question], ModelError):
            return cues[question]
        return self._stored(
            partial(self._interviewer.ask, ask, cues[question]),
            [astuple(question), person.version, brief_alone],
            life=person.file,
            question=question.id,
            brief_alone=brief_alone,
        )

    def _stored(
        self, call: Callable[[], tuple[Any, Usage]], depends_on: list[object], **labels: object
    ) -> Any:
        """The reply, or the error that befell this call alone."""
        key = key_of(self._version, depends_on)
        if self._storage and (found := self._storage.find(key)):
            return found[-1].reply
        if self._out_of_budget:
            return None
        try:
            reply, usage = call()
        except BudgetError as error:  # Raised later, so that the calls in flight are kept.
            self._out_of_budget = error
            return None
        except (ServiceError, Stopped):
            raise
        except ModelError as error:
            return error
        if self._storage:
            self._storage.add(StoredReply(key, reply, usage, labels=labels))
        return reply

    def _for_each(self, label: str, work: Callable[[T], Any], items: Sequence[T]) -> dict[T, Any]:
        def report(line: str) -> None:
            if (on_progress := self._settings.get("on_progress")) and not self._out_of_budget:
                on_progress(line)

        outcomes = map_in_parallel(label, work, items, self._settings, self._stop, report)
        if self._out_of_budget:
            raise self._out_of_budget
        return dict(zip(items, outcomes, strict=True))
