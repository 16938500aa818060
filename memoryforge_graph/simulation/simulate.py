"""Run a population of simulated users against one assistant."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from memoryforge_graph.graphs.settings import Settings, open_service
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.store.reply_store import key_of
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.runs.parallel import map_in_parallel
from memoryforge_graph.runs.unfinished import locked
from memoryforge_graph.simulation.assistants import resolved
from memoryforge_graph.simulation.goal import Goal
from memoryforge_graph.simulation.output_files import SimulationFiles, conversation_key
from memoryforge_graph.simulation.user import UserSimulator
from memoryforge_graph.text.words import slug
from memoryforge_graph.tools.persona_prompt import PersonaPrompt

Json = dict[str, Any]


def simulate(
    lives: Sequence[Path],
    goals: Sequence[Goal],
    assistant: str,
    out: Path,
    settings: Settings,
    *,
    turns: int,
    seed: int,
    tell: Callable[[str], object],
) -> Json:
    """Every life pursues every goal. Returns the summary, which is also in `out`.

    A run that was cut short continues. A finished one is run again, since the assistant may
    have changed.
    """
    for file in lives:
        open_life(file)
    target, prompts, stop = resolved(assistant), Prompts(settings.get("prompts")), Event()
    files = SimulationFiles(out)
    with locked(files.outcomes):
        service = open_service(settings, stop=stop)
        run_key = key_of(assistant, service.backend.name, turns, seed)
        store = files.begin()

        def converse(file: Path, goal: Goal) -> tuple[Json, Usage]:
            life = open_life(file)
            persona = PersonaPrompt(Recall(life), prompts, disclose=False)
            model = Model(service, zlib.crc32(f"{seed} {life.id}".encode()))
            transcript = UserSimulator(persona, goal, model, prompts, turns).run(target)
            return {"life": file.name, "goal": goal.goal, **dict(transcript)}, model.usage

        def outcome_of(case: tuple[Path, int]) -> Json:
            file, at = case
            digest = key_of(str(file), at, goals[at].model_dump())
            name = f"{slug(file.stem)[:32]}--{at + 1}-{digest[:8]}.json"
            key = conversation_key(run_key, name)
            record = dict(store.get_or_call(key, lambda: converse(file, goals[at])).value())
            files.write_transcript(name, record)
            sent = (len(record.pop("messages")) + 1) // 2
            return record | {"turns": sent, "transcript": name}

        cases = [(file, at) for file in lives for at in range(len(goals))]
        outcomes = map_in_parallel("conversations", outcome_of, cases, settings, stop, tell)
        files.finish(outcomes, summary := _summary(outcomes))
    return summary


def _summary(outcomes: Sequence[Json]) -> Json:
    counts = Counter(record["outcome"] for record in outcomes)
    tested = len(outcomes) - counts["simulator failed"]
    return {
        "outcomes": dict(counts),
        "errors": dict(Counter(r["error"] for r in outcomes if r["error"]).most_common(3)),
        "success": counts["satisfied"] / tested if tested else None,
    }
