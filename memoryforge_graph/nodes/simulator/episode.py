"""Play one milestone as a scene, line by line, and then write the memory of it.

The screenwriter plans the scene. The modulator speaks for everyone else, and the protagonist
answers after recalling earlier memories.
"""

from collections.abc import Iterator
from typing import Annotated, Literal

from memoryforge_graph.life.lookup.company import SPEAKING_AGE
from memoryforge_graph.life.lookup.moment import Presence
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Record, Turn
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.models.replies import Check, Reply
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
    Overview,
    SimulatorInput,
    assignment_of,
    overview_of,
)
from memoryforge_graph.nodes.writer.writing import state_update, write

# A scene is shown only the start of a memory, so only that and its topics are searched. To embed
# the rest would take half of a life's processor time. `protagonist.jinja` prints a little less.
_SHOWN_IF_SMALL, _SHOWN = 100, 510
_MEMORIES_RECALLED = 2
_MIN_BEATS = 5
_SHARE_PLAYED_BEFORE_ENDING = 0.6


class Script(Reply):
    """The screenwriter's plan for a scene. `turns` is the most lines that it may have."""

    spot: str
    time_of_day: Literal["morning", "midday", "afternoon", "evening", "night"]
    opening: str
    main_character_wants: str
    other_wants: str
    beats: tuple[str, ...]
    feelings: Annotated[tuple[str, ...], several(TEXT, 2)]
    turns: int


class ModulatorReply(Reply):
    """The next line of someone other than the protagonist, and a hint for the answer to it."""

    actor: str
    says: str
    reply_should: str
    end_scene: bool = False


class ProtagonistReply(Reply):
    """The protagonist's next line, and what goes with it."""

    says: str
    thought: Annotated[str, sentences(1)]
    emotion: str
    action: str
    cues: Annotated[tuple[str, ...], several(TEXT, 2)]


class EpisodeTask(Assignment):
    """A slot to play as a scene. `earlier` has all that its protagonist can recall."""

    earlier: tuple[Entry, ...]
    overview: Overview | None = None


class SceneInput(EpisodeTask):
    """An episode in progress: its script, and the lines so far."""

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


def each_episode(draft: SimulatorInput, context: StepContext) -> Iterator[EpisodeTask]:
    """One task per episode.

    Episodes are played in parallel, so an earlier one is recalled by its milestone's summary.
    """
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
    schemas = {
        "beats": several(TEXT, min(_MIN_BEATS, turns // 2), turns // 2),
        "turns": number(turns - 2, turns),
    }
    checks = {field: [knows_only(task.moment)] for field in ("opening", "beats")}
    prompt = context.render("screenwriter", **_template_values(task, context), most_turns=turns)
    return {"script": context.model.ask(prompt, Script, schemas, checks)}


def modulator(scene: SceneInput, context: StepContext) -> Update:
    """Pick who acts next and what they say. Late in the scene, it may end it."""
    actors = {person.name: person.id for person in _speakers(scene)}
    may_end = len(scene.turns) >= scene.script.turns * _SHARE_PLAYED_BEFORE_ENDING
    values = _template_values(scene, context)
    schemas = {"actor": one_of([*actors, NARRATOR]), "says": _line_schema(context)}
    reply = context.model.ask(
        context.render("modulator", **values, beat=_current_beat(scene), may_end=may_end),
        ModulatorReply,
        schemas | ({"end_scene": YES_OR_NO} if may_end else {}),
        {"says": _line_checks(scene)},
    )
    turn = Turn(speaker=reply.actor, speaker_id=actors.get(reply.actor, NARRATOR), text=reply.says)
    return {"turns": [*scene.turns, turn], "hint": reply.reply_should, "ended": reply.end_scene}


def recall(scene: SceneInput, context: StepContext) -> Update:
    """Search the protagonist's earlier memories for the last line."""
    query = f"{scene.turns[-1].speaker}: {scene.turns[-1].text}"
    moment = scene.moment
    shown = _SHOWN_IF_SMALL if context.window.is_small else _SHOWN
    openings = tuple(e.model_copy(update={"text": e.text[:shown]}) for e in scene.earlier)
    index = context.index(openings, moment.birth_date, moment.start, moment.language)
    return {"recalled": [scene.earlier[at].id for at in index.nearest(query, _MEMORIES_RECALLED)]}


def protagonist(scene: SceneInput, context: StepContext) -> Update:
    """Answer, with a thought, an emotion, an action and physical cues."""
    texts = {entry.id: entry.text for entry in scene.earlier}
    values = _template_values(scene, context) | {"recalled": [texts[id] for id in scene.recalled]}
    reply = context.model.ask(
        context.render("protagonist", **values, beat=_current_beat(scene)),
        ProtagonistReply,
        {"says": _line_schema(context)},
        {"says": _line_checks(scene)},
    )
    turn = Turn(
        speaker=scene.moment.given_name,
        speaker_id=PROTAGONIST,
        text=reply.says,
        recalled=scene.recalled,
        **reply.model_dump(exclude={"says"}),
    )
    return {"turns": [*scene.turns, turn]}


def scene_over(scene: SceneInput, _: StepContext) -> bool:
    """Whether the modulator has ended the scene, or its turns are used up."""
    return scene.ended or len(scene.turns) >= scene.script.turns


def remember_scene(scene: SceneInput, context: StepContext) -> Update:
    """Write the memory of the scene, and record what it changed."""
    spoke = [turn.speaker_id for turn in scene.turns]
    other = max(_speakers(scene), key=lambda person: spoke.count(person.id))
    setting = f"{scene.script.spot.rstrip('.')}, {scene.script.time_of_day}"
    slot = scene.slot.model_copy(update={"setting": setting})
    played = scene.model_copy(update={"slot": slot, "played": scene.turns, "other": other.name})
    [written] = write([played], context, scene.overview, {"outlook": TEXT, "standing": TEXT})
    aftermath = Aftermath(
        id=scene.slot.id,
        person_id=other.id,
        outlook=written.reply.outlook,
        standing=written.reply.standing,
    )
    return state_update([written]) | {"aftermaths": [aftermath]}


def _template_values(task: EpisodeTask, context: StepContext) -> dict[str, object]:
    return dict(task) | {"in_full": not context.window.is_small}


def _line_schema(context: StepContext) -> Schema:
    return sentences(2 if context.window.is_small else 4)


def _current_beat(scene: SceneInput) -> str:
    """The beats are spread evenly over the exchanges, so the last exchange gets the last beat."""
    beats, exchanges = scene.script.beats, (scene.script.turns + 1) // 2
    return beats[round(len(scene.turns) // 2 * (len(beats) - 1) / (exchanges - 1))]


def _speakers(scene: SceneInput) -> list[Presence]:
    """Those present who can talk. At a death, the one who dies speaks only if nobody else can."""
    dying = scene.milestone and scene.milestone.type.startswith("loss")
    able = [p for p in scene.moment.people if p.age >= SPEAKING_AGE and p.role != "pet"]
    return [p for p in able if not (dying and p == scene.moment.people[0])] or able


def _line_checks(scene: SceneInput) -> list[Check]:
    said = (turn.text for turn in scene.turns)
    return [knows_only(scene.moment), differs_from(said)]
