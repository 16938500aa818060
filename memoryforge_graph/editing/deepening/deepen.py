"""Grow a life to a number of memories. Each round is saved as it ends."""

import hashlib
import os
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Unpack

from memoryforge_graph.editing.deepening.context import LifeSoFar, Round, RoundContext
from memoryforge_graph.editing.deepening.graph import STAGE, one_round
from memoryforge_graph.editing.deepening.slots import open_days
from memoryforge_graph.editing.deepening.writing import with_round
from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change, editable_path
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.life.opening import open_life, open_valid_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.vectors import Vectors
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.progress import Progress
from memoryforge_graph.runs.run import Run
from memoryforge_graph.runs.unfinished import open_run
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import encodable

_MOST_MEMORIES, _LONGEST_SUBJECT = 10_000, 300
# So many memories in a row may be dropped before the run gives up.
_MOST_DROPPED = 24


def deepen(
    file: str | os.PathLike[str],
    memories: int,
    *,
    about: str | None = None,
    seed: int | None = None,
    **settings: Unpack[RunSettings],
) -> Life:
    """Grow the life at `file` until it has so many `memories`, and return it.

    New memories go where the life is thinnest or, with `about`, are on that subject. They have
    the source "deepen". One that repeats or contradicts the life is dropped, and another is
    written. `seed` is by default the life's own. The other settings are those of `forge`.

    The file is saved after every few memories, and may be in use meanwhile. If the run stops,
    the same call continues it.

    Raises:
        MemoryForgeError: The input is wrong, or the model failed or has nothing new to tell.
    """
    validate_settings(settings, RunSettings)
    if type(memories) is not int or not 1 <= memories <= _MOST_MEMORIES:
        raise InputError(
            f"memories is how many the life should have in all, from 1 to {_MOST_MEMORIES:,}, "
            f"not {memories!r}."
        )
    path, subject = editable_path(file), _checked(about)
    life = open_valid_life(path)
    open_days(life)  # Refuses what cannot be deepened before a model is opened.
    if len(life.memories) >= memories:
        return life
    own_seed = life.provenance.seed if seed is None else Options(seed=seed).seed
    options = Options.model_validate(life.provenance.options | {"seed": own_seed})
    request = {
        "task": [f'deepen, about "{subject}"' if subject else "deepen", life.id],
        "spent_before": life.provenance.usage.get(STAGE, Usage()).model_dump(),
    }
    with open_run(path, request, options, settings.get("force", False), new=False) as run:
        rounds, dropped = _Rounds(run, life, subject, settings), 0
        while len((life := open_life(path)).memories) < memories and dropped < _MOST_DROPPED:
            made = rounds.next(life, memories - len(life.memories), dropped)
            before, after = change(path, partial(rounds.added, made=made, most=memories))
            rounds.report(before, after)
            dropped = 0 if after.memories != before.memories else dropped + len(made.slots)
    if len(life.memories) < memories:
        raise MemoryForgeError(
            f"{path} has {len(life.memories):,} memories, which are saved. The last {dropped} were "
            "dropped, as repeats or contradictions. Try another subject, seed or model."
        )
    return life


class _Rounds:
    """Each round is a thread of the run, known by the life that it begins from."""

    def __init__(self, run: Run, life: Life, about: str, settings: RunSettings) -> None:
        self._run, self._about, self._on_progress = run, about, settings.get("on_progress")
        embeddings = settings.get("embeddings") or embedding.default_embeddings(life.language)
        self._vectors = Vectors(embeddings, keep=False)
        own: RunSettings = {"embeddings": embeddings, "on_progress": self._unless_unsaved}
        self._driver = Driver(run, settings | own, Event(), lore=draft_of(life).world.lore)
        self._graph = one_round(self._driver.bind, run.saver)

    def next(self, life: Life, wanted: int, dropped: int) -> Round:
        """Write up to `wanted` memories, or go on with them if the run stopped there."""
        known, driver = without_user_notes(life), self._driver
        content = known.model_dump_json(exclude={"provenance"})
        id = hashlib.sha256(f"{dropped} {wanted} {content}".encode()).hexdigest()
        driver.run = replace(self._run, id=id)
        driver.bind.context = partial(RoundContext, so_far=LifeSoFar(known, self._vectors))
        seed = self._run.header["seed"] + _MOST_DROPPED * len(known.memories) + dropped
        start = {"seed": seed, "wanted": wanted, "about": self._about}
        is_begun = self._run.saver.get_tuple(driver.run.thread)
        state = driver.drive(self._graph, None if is_begun else start).values
        # Its replies are kept, so to run it again would cost no call.
        self._run.saver.delete_thread(id)
        return Round.model_validate({k: v for k, v in state.items() if k in Round.model_fields})

    def added(self, life: Life, made: Round, most: int) -> Life:
        """`life` with the round's memories, and with what the run has cost so far."""
        spent = Usage(**self._run.header["request"]["spent_before"]) + self._driver.meter.total()
        usage = life.provenance.usage | {STAGE: spent}
        provenance = life.provenance.model_copy(update={"usage": usage})
        return with_round(life, made, most).model_copy(update={"provenance": provenance})

    def report(self, before: Life, after: Life) -> None:
        """Tell the caller of each memory that was saved."""
        old = {memory.id for memory in before.memories}
        for memory in after.memories:
            if self._on_progress and memory.id not in old:
                self._on_progress(Progress(STAGE, "save", memory, *self._driver.meter.by_stage()))

    def _unless_unsaved(self, event: Progress) -> None:
        """A memory that was just written may yet be dropped."""
        if self._on_progress and not event.memory:
            self._on_progress(event)


def _checked(about: str | None) -> str:
    if about is None:
        return ""
    if not isinstance(about, str):
        raise InputError(f"about is one subject, as text, not {type(about).__name__}.")
    subject = " ".join(encodable(about).split())
    if not any(map(str.isalnum, subject)):
        raise InputError('The subject is empty. Try "her years at sea", or leave it out.')
    if len(subject) > _LONGEST_SUBJECT:
        raise InputError(f"A subject takes at most {_LONGEST_SUBJECT} characters.")
    if is_sexual(subject):
        raise InputError("A subject reaches memories of childhood too, so it cannot be sexual.")
    return subject
