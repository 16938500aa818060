"""Run a population of simulated users against one assistant."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.life.memory_edits import in_order, without_memories
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import GAP
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.store.reply_store import ReplyStore, key_of
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.runs.budgeted_calls import BudgetedCalls, BudgetedSettings
from memoryforge_graph.runs.parallel import map_in_parallel
from memoryforge_graph.runs.unfinished import locked
from memoryforge_graph.simulation.assistants import resolved, source_of
from memoryforge_graph.simulation.goal import Goal
from memoryforge_graph.simulation.output_files import SimulationFiles, transcript_name
from memoryforge_graph.simulation.summary import summarize
from memoryforge_graph.simulation.transcript import count_turns
from memoryforge_graph.simulation.user import UserSimulator, voice_of

Json = dict[str, Any]
# What a conversation of release 0.2 lacks.
_ADDED_FIELDS: Json = {"reason": None, "verdicts": [], "tool_calls": []}


def simulate(
    lives: Sequence[Path],
    goals: Sequence[Goal],
    assistant: str,
    out: Path,
    settings: BudgetedSettings,
    *,
    turns: int,
    seed: int,
    on_progress: Callable[[str], object],
    fill_gaps: bool = False,
) -> Json:
    """Every life pursues every goal. Returns the summary, which is also in `out`.

    A run that was cut short keeps each conversation that had no error, unless its life, its goal,
    the prompts or the assistant's file has changed. A finished one is run again, since the
    assistant may have changed.
    """
    for file in lives:
        open_life(file)
    life_hashes = {
        file: _hash(_before_gaps(file) if fill_gaps else file.read_bytes()) for file in lives
    }
    target, prompts, stop = resolved(assistant), Prompts(settings.get("prompts")), Event()
    cases = {
        transcript_name(file, at, goal): (file, goal)
        for file in lives
        for at, goal in enumerate(goals)
    }
    files = SimulationFiles(out)
    with locked(files.outcomes):
        files.check()
        service = open_service(settings, stop=stop)
        run_key = key_of(assistant, service.backend.name, turns, seed)
        version = key_of(run_key, prompts.fingerprint(), _hash(source_of(assistant)))
        keys = {name: key_of(version, life_hashes[file], name) for name, (file, _) in cases.items()}
        unfinished = files.open_unfinished(run_key, keys)
        store, calls = ReplyStore(unfinished), BudgetedCalls(settings, unfinished)
        service.run = calls

        def converse(file: Path, goal: Goal) -> tuple[Json, Usage]:
            life = open_life(file)
            persona = voice_of(file if fill_gaps else life, prompts, fill_gaps)
            model = Model(service, zlib.crc32(f"{seed} {life.id}".encode()))
            transcript = UserSimulator(persona, goal, model, prompts, turns).run(target)
            return {"life": file.name, "goal": goal.goal} | transcript.model_dump(), model.usage

        def record_of(name: str) -> Json:
            stored = store.get_or_call(
                keys[name],
                lambda: converse(*cases[name]),
                is_valid=lambda record: record and not record.get("error"),
            )
            record = dict(stored.value())
            record |= {key: empty for key, empty in _ADDED_FIELDS.items() if key not in record}
            files.preview_transcript(name, record)
            return record

        records = map_in_parallel("conversations", record_of, cases, settings, stop, on_progress)
        transcripts = dict(zip(cases, records, strict=True))
        outcomes = [_outcome_line(*item) for item in transcripts.items()]
        summary = summarize(outcomes) | {"usage": calls.meter.total().model_dump()}
        files.finish(transcripts, outcomes, summary)
    return summary


def _outcome_line(name: str, record: Json) -> Json:
    short = {key: value for key, value in record.items() if key not in ("messages", "tool_calls")}
    return short | {"turns": count_turns(record["messages"]), "transcript": name}


def _before_gaps(file: Path) -> bytes:
    """The life less what was filled, so that a stopped run's own memories are no change to it."""
    life = open_life(editable_path(file))
    life = without_memories(life, [memory.id for memory in life.memories if memory.source == GAP])
    return life.model_copy(update={"memories": in_order(life.memories)}).model_dump_json().encode()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
