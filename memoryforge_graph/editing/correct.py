"""Correct a finished life with a fact from its author."""

import hashlib
import os
import uuid
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Unpack

from memoryforge_graph.editing.graph import STAGE, correction
from memoryforge_graph.errors import InputError, StoreError
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change
from memoryforge_graph.life.memory_edits import copy_of, with_user_notes, without_user_notes
from memoryforge_graph.life.opening import open_life, open_valid_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Memory, Milestone, Person
from memoryforge_graph.nodes.context.statements import Reading
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.run import Run
from memoryforge_graph.runs.unfinished import open_run
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import encodable

_LONGEST, _ROUNDS = 300, 10


class _Settings(RunSettings, total=False):
    out: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Corrected:
    """The life `before` and now, and the ids of the records that were changed, added or removed."""

    life: Life
    before: Life
    people: tuple[str, ...]
    milestones: tuple[str, ...]
    memories: tuple[str, ...]


def correct(file: str | os.PathLike[str], fact: str, **settings: Unpack[_Settings]) -> Corrected:
    """Pin `fact` in the life at `file`, and rewrite only what it touches.

    With `out`, the corrected life goes there under a new id, and `file` stays as it is. The other
    settings are those of `forge`, and a stopped correction continues in the same way. If the file
    is edited meanwhile, the correction is applied to it as it then is.

    Raises:
        MemoryForgeError: The fact cannot be true of the life, or the model failed.
    """
    validate_settings(settings, _Settings)
    fact, source = _checked(fact), Path(file).expanduser()
    target = Path(settings.get("out") or source).expanduser()
    before, copied = open_valid_life(source), target.resolve() != source.resolve()
    request = {"correction": fact, "life": before.id}
    options = Options.model_validate(before.provenance.options | {"seed": before.provenance.seed})
    with open_run(target, request, options, settings.get("force", False), new=copied) as run:
        for _ in range(_ROUNDS):
            known = without_user_notes(open_valid_life(source))
            life = _corrected(known, fact, run, settings)
            if not copied:
                before, life = change(source, partial(_unless_edited, known=known, new=life))
            elif without_user_notes(before := open_life(source)) == known:
                (life := copy_of(life, str(uuid.uuid4()))).save(target)
            if without_user_notes(before) == known:
                break
        else:
            raise StoreError(
                f"{source} was edited during each of {_ROUNDS} tries, and is kept. "
                "Run again to continue."
            )
    parts = ("people", "milestones", "memories")
    return Corrected(life, before, *(_touched(getattr(before, p), getattr(life, p)) for p in parts))


def _corrected(life: Life, fact: str, run: Run, settings: _Settings) -> Life:
    """Each version of a life is a thread of the run, whose stored replies they all share.

    So after an edit the graph starts again, and pays only for the prompts that have changed.
    """
    run = replace(run, id=hashlib.sha256(life.model_dump_json().encode()).hexdigest())
    driver = Driver(run, settings, Event(), lore=draft_of(life).world.lore)
    start = None if run.saver.get_tuple(run.thread) else _as_graph_input(life, fact)
    new = Life.model_validate(
        driver.drive(correction(driver.bind, run.saver), start).values["life"]
    )
    usage = life.provenance.usage
    spent = usage.get(STAGE, Usage()) + driver.meter.total()
    provenance = new.provenance.model_copy(update={"usage": usage | {STAGE: spent}})
    return new.model_copy(update={"provenance": provenance})


def _unless_edited(now: Life, known: Life, new: Life) -> Life:
    return with_user_notes(new, now) if without_user_notes(now) == known else now


def _checked(fact: str) -> str:
    fact = " ".join(encodable(fact).split())
    if not any(map(str.isalnum, fact)):
        raise InputError('The correction is empty. Try "Her brother died in 1998".')
    if len(fact) > _LONGEST:
        raise InputError(f"A correction is one fact, in at most {_LONGEST} characters.")
    if is_sexual(fact):
        raise InputError("A correction reaches memories of childhood too, so it cannot be sexual.")
    return fact


def _as_graph_input(life: Life, fact: str) -> Json:
    """The state in which synthesis would have ended."""
    data = life.model_dump(mode="json")
    reading = Reading(
        description="; ".join(known.text for known in life.facts if not known.withheld),
        invented=draft_of(life).world.invented,
        **life.profile.model_dump(include={"name", "gender", "birth_date"}),
    )
    return {name: data[name] for name in (*Draft.model_fields, "memories", "details")} | {
        "brief": {"text": life.brief},
        "reading": reading.model_dump(mode="json"),
        "seed": life.provenance.seed,
        "life": data,
        "correction": fact,
    }


def _touched(
    old: tuple[Person | Milestone | Memory, ...], new: tuple[Person | Milestone | Memory, ...]
) -> tuple[str, ...]:
    differing = set(old) ^ set(new)
    return tuple(dict.fromkeys(record.id for record in (*new, *old) if record in differing))
