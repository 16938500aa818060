"""Fill a gap: write, check and store the memory that a question did not find."""

import logging
import secrets
import zlib
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any, NoReturn, Unpack

from memoryforge_graph.editing.contradictions import find_contradictions
from memoryforge_graph.errors import InputError, StoreError, UnusableError
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change, editable_path, locked
from memoryforge_graph.life.lookup.details import details_of
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.memory_edits import with_memory, without_user_notes
from memoryforge_graph.life.opening import LifeSource, open_life
from memoryforge_graph.life.records import GAP, Memory
from memoryforge_graph.life.secrecy.hiding import without_secrets
from memoryforge_graph.memory.recall import Recall, Settings
from memoryforge_graph.memory.reloading import ReloadingRecall, recall_for_editing
from memoryforge_graph.models.model import Model
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.nodes.writer.unplanned import Answer, OpenQuestion, write_unplanned
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text.words import encodable, fold, printable

MAX_FILLED = 500
_LONGEST_QUESTION = 300
_NEAREST, _IN_SHORT, _CHECKED = 8, 100, 12
_LOG = logging.getLogger("memoryforge_graph")


class GapFiller:
    """Fills the gaps of one life's file, up to `max_filled` memories.

    What it writes is for everyone, so it reads no secret, and nothing that an end user said.
    """

    def __init__(
        self, file: LifeSource, prompts: Prompts, max_filled: int, **settings: Unpack[Settings]
    ) -> None:
        if not isinstance(max_filled, int) or max_filled < 1:
            raise InputError(f"max_filled is a whole number from 1, not {max_filled!r}.")
        self._path, self._prompts, self._most = editable_path(file).absolute(), prompts, max_filled
        self._embeddings, self._has_warned = settings.get("embeddings"), False
        self._recall = ReloadingRecall(
            self._path,
            until=settings.get("until"),
            embeddings=self._embeddings,
            user="",
            reveal=False,
            qdrant=False,
        )

    def has_room(self) -> bool:
        """Whether the life is under its cap. The first time that it is not, this warns."""
        if sum(memory.source == GAP for memory in self._recall().life.memories) < self._most:
            return True
        if not self._has_warned:
            self._has_warned = True
            _LOG.warning(
                "%s has %d filled memories, so no more gaps are filled. Raise max_filled, or run "
                "`memoryforge forget FILE --source gap`.",
                self._path,
                self._most,
            )
        return False

    def fill(self, question: str, model: Model) -> str | None:
        """The id of the memory that answers `question`, or None if none could be made.

        One gap is filled at a time, in any number of processes, so each knows those before it.
        """
        question = " ".join(printable(encodable(question)).split())
        if len(question) > _LONGEST_QUESTION or not any(map(str.isalnum, question)):
            return None
        try:
            with locked(self._path, "gaps.lock"):
                return self._fill(question, model)
        except (StoreError, UnusableError) as error:
            _LOG.warning("A gap was left unfilled. %s", error)
            return None

    def _fill(self, question: str, model: Model) -> str | None:
        recall = self._recall()
        known = [recall.open(m.id).memory for m in recall.nearest(question, _NEAREST + _IN_SHORT)]
        if same := _filled_for(question, known):
            return same.id
        if not self.has_room() or any(s.is_touched_by(question) for s in recall.closed_secrets):
            return None
        id, context = _id_prefix(question) + secrets.token_hex(2), self._context(recall.life, model)
        answer = write_unplanned(_with_context(question, known, recall, model), id, context)
        if answer and answer.memory.id == id:
            if _would_be_hidden(answer, recall) or self._contradicts(answer, model):
                return None
            change(self._path, partial(_with_answer, answer))
        return answer.memory.id if answer else None

    def _contradicts(self, answer: Answer, model: Model) -> bool:
        """It is read against the whole life, even the years that `until` hides from the writer."""
        life, memory = without_user_notes(open_life(self._path)), answer.memory
        about = f"{memory.topics[0]} {memory.text}"
        similar = recall_for_editing(life, None, self._embeddings).nearest(about, _CHECKED)
        facts = f" [{' '.join(answer.details)}]" if answer.details else ""
        claim = memory.model_copy(update={"text": memory.text + facts})
        found = find_contradictions([claim], life, similar, model, self._prompts, in_one_call=True)
        for contradiction in found.values():
            _LOG.info("A gap was left unfilled, since its memory %s.", contradiction.reason)
        return bool(found)

    def _context(self, life: Life, model: Model) -> StepContext:
        lore = Lorebook(life.world.lore if life.world else ())
        return StepContext(model, "", Options(), self._prompts, lore, Random(), _no_index)


def _no_index(*_: Any) -> NoReturn:
    raise NotImplementedError("The writer searches nothing.")


def _id_prefix(question: str) -> str:
    """It finds a question's memory again, even if the question's words were not kept."""
    return f"{GAP}-{zlib.crc32(fold(question).encode()):08x}"


def _filled_for(question: str, memories: Sequence[Memory]) -> Memory | None:
    prefix, asked = _id_prefix(question), fold(question)
    filled = (memory for memory in memories if memory.source == GAP)
    return next(
        (m for m in filled if m.id.startswith(prefix) or asked in map(fold, m.topics)), None
    )


def _would_be_hidden(answer: Answer, recall: Recall) -> bool:
    return (
        answer.memory
        not in without_secrets(_with_answer(answer, recall.life), recall.closed_secrets).memories
    )


def _with_context(
    question: str, known: Sequence[Memory], recall: Recall, model: Model
) -> OpenQuestion:
    life, today = recall.life, recall.today
    asked = partial(OpenQuestion, question, life, today, recall.closed_secrets)
    if model.window.is_small:
        # Shown a memory, a small model retells it. So it only compares this one's subject.
        return asked([m for m in known[:_CHECKED] if m.source == GAP][:1], (), ())
    rank = {memory.id: at for at, memory in enumerate(known)}
    # Details were noted on the day of the forging, and may tell of later years than their own.
    details = [d for d in life.details if d.memory_id in rank and today >= life.brief_date]
    details.sort(key=lambda detail: rank[detail.memory_id])
    return asked(known[:_NEAREST], known[_NEAREST:], details)


def _with_answer(answer: Answer, life: Life) -> Life:
    details = (*life.details, *details_of(answer.memory, answer.details))
    return with_memory(life, answer.memory, None).model_copy(update={"details": details})
