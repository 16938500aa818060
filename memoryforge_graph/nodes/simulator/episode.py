"""Play one milestone as a scene: screenwriter, then modulator and protagonist turn by turn."""

from collections.abc import Iterator

from memoryforge_graph.life.company import SPEAKING_AGE
from memoryforge_graph.life.moment import Presence
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Record, Turn
from memoryforge_graph.memory.index import Entry
from memoryforge_graph.models.model import Check
from memoryforge_graph.models.shapes import TEXT, YES_OR_NO, number, one_of, sentences, several
from memoryforge_graph.nodes.doubts import (
    as_memory,
    at_most,
    differs_from,
    keeps_friends_friends,
    keeps_to_company,
    knows_only,
)
from memoryforge_graph.nodes.kit import Kit, Update
from memoryforge_graph.nodes.simulator.outline import Outlined
from memoryforge_graph.nodes.simulator.writing import SlotTask, slot_task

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


class EpisodeTask(SlotTask):
    """A slot to dramatise, and all that its protagonist can recall."""

    earlier: tuple[Entry, ...]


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


def each_episode(draft: Outlined, _: Kit) -> Iterator[EpisodeTask]:
    """One task an episode. Earlier episodes are being played too, so it recalls their outcomes."""
    outcomes = {m.id: f"{m.summary} {m.outcome}" for m in draft.milestones}
    episodes = [slot for slot in draft.slots if slot.kind == "episode"]
    for slot in episodes:
        earlier = [
            Entry.of(memory)
            for memory in sorted(draft.memories, key=lambda memory: memory.id)
            if (memory.start if memory.kind == "habit" else memory.end) < slot.start
        ]
        earlier += [
            Entry.of(e, text=outcomes[e.milestone_id or ""]) for e in episodes if e.end < slot.start
        ]
        yield EpisodeTask(**dict(slot_task(slot, draft)), earlier=tuple(earlier))


def screenwriter(task: EpisodeTask, kit: Kit) -> Update:
    """Set the scene, its beats and its turn budget."""
    turns = kit.size.turns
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
    return {
        "script": Script(
            **kit.model.ask(
                kit.render("screenwriter", **dict(task), most_turns=turns), fields, checks
            )
        )
    }


def modulator(scene: Scene, kit: Kit) -> Update:
    """Pick who acts next and what they say. Late in the scene, it may end it."""
    actors = {person.name: person.id for person in _speakers(scene)}
    may_end = len(scene.turns) >= scene.script.turns * 0.6
    fields = {"actor": one_of([*actors, NARRATOR]), "says": sentences(2), "reply_should": TEXT}
    reply = kit.model.ask(
        kit.render("modulator", **dict(scene), beat=_beat(scene), may_end=may_end),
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


def recall(scene: Scene, kit: Kit) -> Update:
    """The memories that the last line brings to mind."""
    query = f"{scene.turns[-1].speaker}: {scene.turns[-1].text}"
    moment = scene.moment
    index = kit.index(scene.earlier, moment.birth_date, moment.start, moment.language)
    hits = index.search(query, _RECALLED, relevant_only=False)
    return {"recalled": [scene.earlier[hit.position].id for hit in hits]}


def protagonist(scene: Scene, kit: Kit) -> Update:
    """Answer, with a thought, an emotion, an action and physical cues."""
    texts = {entry.id: entry.text for entry in scene.earlier}
    values = dict(scene) | {"recalled": [texts[id] for id in scene.recalled], "beat": _beat(scene)}
    fields = {"says": sentences(2), "thought": sentences(1), "emotion": TEXT, "action": TEXT}
    reply = kit.model.ask(
        kit.render("protagonist", **values),
        fields | {"cues": several(TEXT, 2)},
        {"says": _as_line(scene), "action": [keeps_to_company(scene.moment)]},
    )
    turn = Turn(
        speaker=scene.moment.given_name,
        speaker_id=PROTAGONIST,
        text=reply.pop("says"),
        recalled=scene.recalled,
        **reply,
    )
    return {"turns": [*scene.turns, turn]}


def scene_over(scene: Scene, _: Kit) -> bool:
    """Whether the modulator has called the last exchange, or the budget is spent."""
    return scene.ended or len(scene.turns) >= scene.script.turns


def remember_scene(scene: Scene, kit: Kit) -> Update:
    """The memory of the scene, and what it changed."""
    other, first_words = _speakers(scene)[0], scene.opening(kit.rng)
    reply = kit.model.ask(
        kit.render("episode_memory", **dict(scene), other=other.name, opening=first_words),
        {"memory": sentences(3), "outlook": TEXT, "standing": TEXT},
        {"memory": [*as_memory(scene.moment), keeps_to_company(scene.moment)]}
        | {field: [at_most(24)] for field in ("outlook", "standing")},
    )
    setting = f"{scene.script.spot.rstrip('.')}, {scene.script.time_of_day}"
    return {
        "memories": [scene.memory(reply.pop("memory"), setting=setting, turns=scene.turns)],
        "aftermaths": [Aftermath(id=scene.slot.id, person_id=other.id, **reply)],
    }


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
    checks = (knows_only, keeps_to_company, keeps_friends_friends)
    return [*(check(scene.moment) for check in checks), differs_from(said, 0.5)]
