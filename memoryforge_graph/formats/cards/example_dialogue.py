"""Choose the lines of a life's scenes that show how the person talks."""

from itertools import pairwise

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Memory
from memoryforge_graph.life.secrecy.hiding import without_secrets

Exchange = tuple[str, str]
_SCENES, _EXCHANGES_A_SCENE, _ADULT = 3, 2, 18


def example_exchanges(life: Life) -> list[list[Exchange]]:
    """For each of the latest scenes, what someone said and what the person answered.

    An adult's childhood is left out, since a front end would have them talk as that child.
    """
    life, birth = without_secrets(without_user_notes(life)), life.profile.birth_date
    youngest = _ADULT if birth and age_on(birth, life.as_of) >= _ADULT else 0
    scenes = (m for m in life.memories if not birth or age_on(birth, m.start) >= youngest)
    latest = sorted(scenes, key=lambda memory: memory.start, reverse=True)
    return list(filter(None, map(_exchanges, latest)))[:_SCENES]


def _exchanges(scene: Memory) -> list[Exchange]:
    spoken = (turn for turn in scene.turns if turn.speaker_id != NARRATOR and turn.text.strip())
    return [
        (heard.text, said.text)
        for heard, said in pairwise(spoken)
        if heard.speaker_id != PROTAGONIST and said.speaker_id == PROTAGONIST
    ][:_EXCHANGES_A_SCENE]
