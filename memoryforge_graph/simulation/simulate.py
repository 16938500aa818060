"""Run a population of simulated users against one assistant."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from memoryforge_graph.files import read_json, read_text, write_text
from memoryforge_graph.graphs.settings import Settings, open_service
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.runs.parallel import map_in_parallel
from memoryforge_graph.runs.unfinished import locked
from memoryforge_graph.simulation.assistants import resolved
from memoryforge_graph.simulation.goal import Goal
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

    A run that was cut short continues. A finished one is held again, since the assistant may
    have changed.
    """
    for file in lives:
        open_life(file)
    target, prompts, stop = resolved(assistant), Prompts(settings.get("prompts")), Event()
    with locked(out / "outcomes.jsonl"):
        service = open_service(settings, stop=stop)
        (folder := out / "transcripts").mkdir(exist_ok=True)
        marker, run = (
            out / "simulation.unfinished",
            _digest([assistant, service.backend.name, turns, seed]),
        )
        if not (marker.exists() and read_text(marker, 1) == run):
            for earlier in (
                *folder.glob("*--*.json"),
                out / "outcomes.jsonl",
                out / "summary.json",
            ):
                earlier.unlink(missing_ok=True)
            write_text(marker, run)

        def hold(case: tuple[Path, int]) -> Json:
            life, goal = open_life(case[0]), goals[case[1]]
            key = _digest([str(case[0]), case[1], goal.model_dump()])
            file = folder / f"{slug(case[0].stem)[:32]}--{case[1] + 1}-{key[:8]}.json"
            if not file.exists():
                mind = PersonaPrompt(Recall(life), prompts, disclose=False)
                model = Model(service, zlib.crc32(f"{seed} {life.id}".encode()))
                transcript = UserSimulator(mind, goal, model, prompts, turns).run(target)
                record = {"life": case[0].name, "goal": goal.goal, **dict(transcript)}
                write_text(file, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
            saved: Json = read_json(file)
            sent = (len(saved.pop("messages")) + 1) // 2
            return saved | {"turns": sent, "transcript": file.name}

        cases = [(file, at) for file in lives for at in range(len(goals))]
        held = map_in_parallel("conversations", hold, cases, settings, stop, tell)
        write_text(
            out / "outcomes.jsonl",
            "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in held),
        )
        counts = Counter(record["outcome"] for record in held)
        fair = len(held) - counts["simulator failed"]
        summary = {
            "outcomes": dict(counts),
            "errors": dict(Counter(r["error"] for r in held if r["error"]).most_common(3)),
            "success": counts["satisfied"] / fair if fair else None,
        }
        write_text(out / "summary.json", json.dumps(summary, indent=2) + "\n")
        marker.unlink()
    return summary


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
