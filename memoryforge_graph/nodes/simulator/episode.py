"""Play one milestone as a scene: screenwriter, then modulator and protagonist turn by turn."""

from collections.abc import Iterator

from memoryforge_graph.life.lookup.company import SPEAKING_AGE
from memoryforge_graph.life.lookup.moment import Presence
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Record, Turn
from memoryforge_graph.memory.index import Entry
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import (
    TEXT,
    YES_OR_NO,
    Schema,
    number,
    one_of,
    sentences,
    several,
)
from memoryforge_graph.nodes.reply_checks import differs_from, knows_only
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.nodes.writer.assignment import (
    Assignment,
    Outlined,
    Overview,
    assignment_of,
    overview_of,
)
from memoryforge_graph.nodes.writer.writing import update_of, write

_RECALLED = 2
_FEWEST_BEATS = 5


class Script(Record):
    """The screenwriter's plan. `turns` is the budget of lines."""

    spot: str
    time_of_day: str
    opening: str
    main_character_wants: str
    other_wants: str
    beats: tuple[str, ...]
    feelings: tuple[str, ...]
    turns: int


class EpisodeTask(Assignment):
    """A slot to dramatise, and all that its protagonist can recall."""

    earlier: tuple[Entry, ...]
    overview: Overview | None = None


class Scene(EpisodeTask):
    """An episode under way."""

    script: Script
    turns: tuple[Turn, ...] = ()
    hint: str = ""
    ended: bool = False
    recalled: tuple[str, ...] = ()


class Aftermath(Record):
    """What an episode changed: the protagonist's outlook, and how things stand with someone."""

    id: str
    outlook: str
    person_id: str
    standing: str


def each_episode(draft: Outlined, context: StepContext) -> Iterator[EpisodeTask]:
    """One task an episode. Earlier episodes are being played too, so it recalls their outcomes."""
    outcomes = {m.id: f"{m.summary} {m.outcome}" for m in draft.milestones}
    episodes = [slot for slot in draft.slots if slot.kind == "episode"]
    overview = overview_of(draft)
    for slot in episodes:
        earlier = [
            Entry.of(memory)
            for memory in sorted(draft.memories, key=lambda memory: memory.id)
            if (memory.start if memory.kind == "habit" else memory.end) < slot.start
        ]
        earlier += [
            Entry.of(e, text=outcomes[e.milestone_id or ""]) for e in episodes if e.end < slot.start
        ]
        yield EpisodeTask(
            **dict(assignment_of(slot, overview)),
            earlier=tuple(earlier),
            overview=None if context.window.is_small else overview,
        )


def screenwriter(task: EpisodeTask, context: StepContext) -> Update:
    """Set the scene, its beats and its turn budget."""
    turns = context.size.turns
    fields = {
        "spot": TEXT,
        "time_of_day": one_of(["morning", "midday", "afternoon", "evening", "night"]),
        "opening": TEXT,
        "main_character_wants": TEXT,
        "other_wants": TEXT,
        "beats": several(TEXT, min(_FEWEST_BEATS, turns // 2), turns // 2),
        "feelings": several(TEXT, 2),
        "turns": number(turns - 2, turns),
    }
    checks = {field: [knows_only(task.moment)] for field in ("opening", "beats")}
    prompt = context.render("screenwriter", **_values(task, context), most_turns=turns)
    return {"script": Script(**context.model.ask_json(prompt, fields, checks))}


def modulator(scene: Scene, context: StepContext) -> Update:
    """Pick who acts next and what they say. Late in the scene, it may end it."""
    actors = {person.name: person.id for person in _speakers(scene)}
    may_end = len(scene.turns) >= scene.script.turns * 0.6
    fields = {"actor": one_of([*actors, NARRATOR]), "says": _line(context), "reply_should": TEXT}
    reply = context.model.ask_json(
        context.render("modulator", **_values(scene, context), beat=_beat(scene), may_end=may_end),
        fields | ({"end_scene": YES_OR_NO} if may_end else {}),
        {"says": _as_line(scene)},
    )
    actor = reply["actor"]
    turn = Turn(speaker=actor, speaker_id=actors.get(actor, NARRATOR), text=reply["says"])
    return {
        "turns": [*scene.turns, turn],
        "hint": reply["reply_should"],
        "ended": reply.get("end_scene", False),
    }


def recall(scene: Scene, context: StepContext) -> Update:
    """The memories that the last line brings to mind."""
    query = f"{scene.turns[-1].speaker}: {scene.turns[-1].text}"
    moment = scene.moment
    index = context.index(scene.earlier, moment.birth_date, moment.start, moment.language)
    hits = index.search(query, _RECALLED, relevant_only=False)
    return {"recalled": [scene.earlier[hit.position].id for hit in hits]}


def protagonist(scene: Scene, context: StepContext) -> Update:
    """Answer, with a thought, an emotion, an action and physical cues."""
    texts = {entry.id: entry.text for entry in scene.earlier}
    values = _values(scene, context) | {"recalled": [texts[id] for id in scene.recalled]}
    fields = {"says": _line(context), "thought": sentences(1), "emotion": TEXT, "action": TEXT}
    reply = context.model.ask_json(
        context.render("protagonist", **values, beat=_beat(scene)),
        fields | {"cues": several(TEXT, 2)},
        {"says": _as_line(scene)},
    )
    turn = Turn(
        speaker=scene.moment.given_name,
        speaker_id=PROTAGONIST,
        text=reply.pop("says"),
        recalled=scene.recalled,
        **reply,
    )
    return {"turns": [*scene.turns, turn]}


def scene_over(scene: Scene, _: StepContext) -> bool:
    """Whether the modulator has called the last exchange, or the budget is spent."""
    return scene.ended or len(scene.turns) >= scene.script.turns


def remember_scene(scene: Scene, context: StepContext) -> Update:
    """The memory of the scene, and what it changed."""
    spoke = [turn.speaker_id for turn in scene.turns]
    other = max(_speakers(scene), key=lambda person: spoke.count(person.id))
    setting = f"{scene.script.spot.rstrip('.')}, {scene.script.time_of_day}"
    slot = scene.slot.model_copy(update={"setting": setting})
    played = scene.model_copy(update={"slot": slot, "played": scene.turns, "other": other.name})
    [told] = write([played], context, scene.overview, also={"outlook": TEXT, "standing": TEXT})
    aftermath = Aftermath(
        id=scene.slot.id,
        person_id=other.id,
        outlook=told.reply["outlook"],
        standing=told.reply["standing"],
    )
    return update_of([told]) | {"aftermaths": [aftermath]}


def _values(task: EpisodeTask, context: StepContext) -> dict[str, object]:
    return dict(task) | {"in_full": not context.window.is_small}


def _line(context: StepContext) -> Schema:
    return sentences(2 if context.window.is_small else 4)


def _beat(scene: Scene) -> str:
    """The beat of the present exchange. The budget's last exchange gets the last beat."""
    beats, exchanges = scene.script.beats, (scene.script.turns + 1) // 2
    return beats[round(len(scene.turns) // 2 * (len(beats) - 1) / (exchanges - 1))]


def _speakers(scene: Scene) -> list[Presence]:
    dying = scene.milestone and scene.milestone.type.startswith("loss")
    able = [p for p in scene.moment.people if p.age >= SPEAKING_AGE and p.role != "pet"]
    return [p for p in able if not (dying and p == scene.moment.people[0])] or able


def _as_line(scene: Scene) -> list[Check]:
    said = (turn.text for turn in scene.turns)
    return [knows_only(scene.moment), differs_from(said)]
