"""`eval companion`: make or open each world, and have every assistant meet it."""

import hashlib
import json
import re
import shutil
from functools import partial
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from memoryforge_graph.errors import InputError, ModelError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.companion import meeting, scoring, tasks
from memoryforge_graph.evaluation.companion.assistants import OURS
from memoryforge_graph.evaluation.companion.building import Builder
from memoryforge_graph.evaluation.companion.timeline import DAYS_LIVED, stretches
from memoryforge_graph.evaluation.companion.user import User
from memoryforge_graph.evaluation.companion.world import WORLD_VERSION, World
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.report import Report
from memoryforge_graph.evaluation.saved_files import refuse_to_replace_newer
from memoryforge_graph.files import read_json, write_text
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.opening import life_files, open_life, open_valid_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.living.advance_time import moved_to
from memoryforge_graph.simulation.assistants import resolved
from memoryforge_graph.text.words import is_english, printable, slug
from memoryforge_graph.versions import refuse_newer

_FEWEST, _MOST_CONVERSATIONS, _MOST_TURNS = 3, 50, 16
_CALL = Usage(calls=1, prompt_tokens=600, generated_tokens=50)
# About what a turn with a beat brings in questions and verdicts, and the most for one person.
_TASKS_A_BEAT, _MOST_BEATS = 1.7, 21


class CompanionTest:
    """With an assistant of the user's, ours take part only if `--conditions` names them."""

    def __init__(self, plan: Plan) -> None:
        if not plan.files:
            raise InputError("Name the lives to meet: memoryforge eval companion FILE...")
        if not _FEWEST <= plan.conversations <= _MOST_CONVERSATIONS:
            raise InputError(f"Hold {_FEWEST} to {_MOST_CONVERSATIONS} conversations.")
        if not _FEWEST <= plan.turns <= _MOST_TURNS:
            raise InputError(f"A conversation needs {_FEWEST} to {_MOST_TURNS} turns here.")
        self._plan, self._theirs = plan, _labelled(plan.assistants)
        self._assistants = {label: resolved(spec) for label, spec in self._theirs.items()}
        offered = [] if self._theirs and not plan.conditions else map(conditions.Condition, OURS)
        self._ours = [c.name for c in conditions.chosen(list(offered), plan.conditions)]
        self._files: dict[str, Path] = {}
        self._worlds: dict[str, Path] = {}
        for file in life_files(plan.files)[: plan.personas]:
            life = _adult(file)
            if (twin := self._files.setdefault(life.id, file)) != file:
                raise InputError(f"{twin} and {file} are the same life. Leave one out.")
            size = [life.id, plan.seed, plan.conversations, plan.turns, plan.detail]
            mark = hashlib.sha256(json.dumps(size).encode()).hexdigest()[:12]
            folder = plan.worlds or plan.out / "worlds"
            self._worlds[life.id] = folder / f"{slug(name_of(life))}-{mark}.json"
        for file in self._worlds.values():
            if file.exists():
                open_world(file)
            refuse_to_replace_newer(plan.out / "meetings" / file.name, meeting.MEETING_VERSION)

    def cost(self) -> dict[str, Usage]:
        plan, people = self._plan, len(self._files)
        talks, turns = plan.conversations, plan.conversations * plan.turns
        beats = min(turns - talks, _MOST_BEATS)
        asked, meetings = round(_TASKS_A_BEAT * beats), people * len([*self._theirs, *self._ours])
        world = talks * (3 * DAYS_LIVED[plan.detail] + 1) + beats // 3
        return {
            "worlds": _CALL * (world * sum(not file.exists() for file in self._worlds.values())),
            "the user and the critic": _CALL * (meetings * (2 * turns + talks - 1)),
            "our assistants": _CALL * (people * len(self._ours) * (turns + asked * 4 // 5)),
            "verdicts": _CALL * (meetings * (talks + asked // 5)),
        }

    def run(self, lab: Lab) -> Report:
        for name, assistant in self._assistants.items():
            meeting.greet(assistant, name)
        faults = lab.each("worlds", partial(self._make_world, lab), self._files)
        if all(faults):
            raise UnusableError(f"No world could be made. {faults[0]} Try another --seed.")
        ids = [id for id, fault in zip(self._files, faults, strict=True) if not fault]
        names, files = [*self._theirs, *self._ours], [self._worlds[id] for id in ids]
        report = Report(names, scoring.METRICS, ids, files, parts=scoring.PARTS)
        report.count("all", "people without a world", len(faults) - len(ids))
        chances = [_chance_in(open_world(file)) for file in files]
        (lab.out / "meetings").mkdir(exist_ok=True)
        failed = lab.each("people met", partial(self._meet, report, lab), ids)
        lines = "".join(f"{x}\n\n" for own in failed for x in own).split("\n")
        write_text(lab.out / "failures.txt", "\n".join(map(printable, lines)))
        report.more["conversations"] = self._plan.conversations
        report.more["chance"] = chance = {m: fmean(c[m] for c in chances) for m in chances[0]}
        report.notes += [
            "A guess gets {:.0f}% for memory and {:.0f}% for understanding.".format(
                *chance.values()
            ),
            "Each assistant is asked only what its own conversations told it.",
            "The failing exchanges are in failures.txt.",
            "This is LifeSide-style. Its scores cannot be compared with that paper's.",
        ]
        return report

    def _make_world(self, lab: Lab, id: str) -> str | None:
        """Returns why it could not be made."""
        plan, file = self._plan, self._worlds[id]
        if not file.exists():
            life, days = open_life(self._files[id]), file.with_name(f".{file.stem}")
            try:
                lived = stretches(life, plan.conversations, plan.detail, days, lab)
                world = Builder(life, lived, plan.turns, lab).world()
            except UnusableError as error:
                return str(error)
            write_text(file, world.model_dump_json(indent=2) + "\n")
            shutil.rmtree(days)
        return None

    def _meet(self, report: Report, lab: Lab, id: str) -> list[str]:
        life, world, failures = open_life(self._files[id]), open_world(self._worlds[id]), []
        voices = [
            conditions.remembering(moved_to(life, talk.day), conditions.MEMORY, lab)
            for talk in world.conversations
        ]
        held = {}
        for name in report.conditions:
            user = User(world, lab, name)
            try:
                met = (
                    meeting.with_theirs(user, voices, self._assistants[name], self._theirs[name])
                    if name in self._theirs
                    else meeting.with_ours(user, voices)
                )
            except (meeting.AssistantError, UnusableError) as error:
                who = "a model of ours" if isinstance(error, ModelError) else "the assistant"
                report.count(name, f"people with whom {who} failed")
                failures.append(f"{name} with {world.name}: {who} failed\n  {error}")
                continue
            failures += scoring.score(user, met, report)
            held[name] = met.model_dump(mode="json")
        text = json.dumps(held, indent=2, ensure_ascii=False)
        write_text(lab.out / "meetings" / self._worlds[id].name, text + "\n")
        return failures


def open_world(file: Path) -> World:
    """A saved world."""
    refuse_newer(data := read_json(file), WORLD_VERSION, file)
    try:
        return World.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{file} is not a world. {explain(error)}.") from None


def _chance_in(world: World) -> dict[str, float]:
    asked = world.tasks
    return {
        metric: 100 * fmean(tasks.chance(t) for t in asked if metric in scoring.COUNTS[t.kind])
        for metric in (scoring.MEMORY, scoring.UNDERSTANDING)
    }


def _adult(file: Path) -> Life:
    draft_of(life := open_valid_life(file))
    if not is_english(life.language) or (life.age or 0) < 18:
        raise InputError(f"{file} cannot take part: this test is of adults, and in English.")
    return life


def _labelled(specs: tuple[str, ...]) -> dict[str, str]:
    """An endpoint is called by its model, since its address may hold a key."""
    labels: dict[str, str] = {}
    for spec in dict.fromkeys(specs):
        label = re.sub(r"[^\w.:/#-]", "_", re.sub(r"^https?://[^#]*", "endpoint", spec))
        labels[f"{label}-{len(labels) + 1}" if label in labels else label] = spec
    return labels
