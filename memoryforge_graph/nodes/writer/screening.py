"""Have a small model weigh a question out of character, before it writes the answer."""

from typing import Literal

from pydantic import Field

from memoryforge_graph.life.records import Memory
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.nodes.step_context import StepContext
from memoryforge_graph.text.words import fold


class Screening(Reply):
    """What a question takes for granted, how likely that is, and if it was answered before."""

    assumes: str
    likelihood: Literal["common", "rare", "personal", "chat"] = Field(alias="is")
    subject: str
    same: bool


def screen_question(question: str, earlier: Memory | None, context: StepContext) -> Screening:
    """`earlier` is the nearest memory that was written for a question. Its first topic says why."""
    subject = earlier.topics[0] if earlier and earlier.topics else ""
    prompt = context.render("screen_question", question=question, earlier=subject)
    reply = context.model.ask(prompt, Screening, creative=False)
    is_same = bool(subject) and (reply.same or fold(reply.subject) == fold(subject))
    return reply.model_copy(update={"same": is_same})
