"""Correct a finished life with a fact from its author."""

import hashlib
import os
import uuid
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Unpack

from memoryforge_graph.editing.graph import STAGE, correction
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change
from memoryforge_graph.life.opening import open_valid_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Memory, Milestone, Person
from memoryforge_graph.nodes.context.statements import Reading
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.unfinished import open_run
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import encodable

_LONGEST = 300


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
    settings are those of `forge`, and a stopped correction continues in the same way.

    Raises:
        MemoryForgeError: The fact cannot be true of the life, or the model failed.
    """
    validate_settings(settings, _Settings)
    fact, source = _checked(fact), Path(file).expanduser()
    target = Path(settings.get("out") or source).expanduser()
    before, copied = open_valid_life(source), target.resolve() != source.resolve()
    lore = draft_of(before).world.lore
    request = {"correction": fact, "digest": _digest(before)}
    options = Options.model_validate(before.provenance.options | {"seed": before.provenance.seed})
    with open_run(target, request, options, settings.get("force", False), new=copied) as run:
        driver = Driver(run, settings, Event(), lore=lore)
        start = None if run.saver.get_tuple(run.thread) else _as_graph_input(before, fact)
        life = Life.model_validate(
            driver.drive(correction(driver.bind, run.saver), start).values["life"]
        )
        usage = before.provenance.usage
        spent = usage.get(STAGE, Usage()) + driver.meter.total()
        provenance = life.provenance.model_copy(update={"usage": usage | {STAGE: spent}})
        copy = {"id": str(uuid.uuid4()), "copy_of": life.copy_of or life.id} if copied else {}
        life = life.model_copy(update={"provenance": provenance, **copy})

        def unless_edited(now: Life) -> Life:
            if now != before:
                raise InputError(
                    f"{source} was edited meanwhile, and is kept. Run again with --force."
                )
            return life

        if copied:
            life.save(target)
        else:
            change(source, unless_edited)
    parts = ("people", "milestones", "memories")
    return Corrected(life, before, *(_touched(getattr(before, p), getattr(life, p)) for p in parts))


def _checked(fact: str) -> str:
    fact = " ".join(encodable(fact).split())
    if not any(map(str.isalnum, fact)):
        raise InputError('The correction is empty. Try "Her brother died in 1998".')
    if len(fact) > _LONGEST:
        raise InputError(f"A correction is one fact, in at most {_LONGEST} characters.")
    if is_sexual(fact):
        raise InputError("A correction reaches memories of childhood too, so it cannot be sexual.")
    return fact


def _digest(life: Life) -> str:
    return hashlib.sha256(life.model_dump_json().encode()).hexdigest()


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
