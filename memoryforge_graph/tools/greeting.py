"""The first message of a character card."""

from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.life.secrecy.hiding import closed_secrets, without_secrets
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.identity import identity_variables
from memoryforge_graph.prompts.loader import Prompts


def write_greeting(life: Life, model: Model, prompts: Prompts) -> str:
    """What the person says to a stranger. The model sees no secret and no end user's notes."""
    public = without_secrets(without_user_notes(life), closed := closed_secrets(life))
    return model.speak(prompts.render("greeting", **identity_variables(public, life.as_of, closed)))
