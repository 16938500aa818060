"""Store what an end user says, for their later conversations."""

import logging
import re
from collections.abc import Sequence
from typing import Annotated

from langchain_core.messages import AnyMessage

from memoryforge_graph.editing.remember import LONGEST, MemoryWriter
from memoryforge_graph.errors import ContradictionError, InputError, MemoryForgeError
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.memory.reloading import user_of
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, sentences
from memoryforge_graph.text.prose_checks import near_duplicates
from memoryforge_graph.text.words import stems

SOURCE = "conversation"
# A user id may be an email address or a phone number, so prompts and memories never hold it.
_USER_LABEL = "The person I am talking with"
_LOG = logging.getLogger("memoryforge_graph")


class _Takeaway(Reply):
    holds_news: bool
    note: Annotated[str, sentences(2)]
    importance: Annotated[int, number(1, 10)]


def require_user(user_option: str | None) -> str:
    """The end user's id, from the option or the call's config. Raises if there is none."""
    if user := user_of(user_option):
        return user
    raise InputError(
        'To remember, the agent must know who is talking. Give it user="ann", or call it with '
        '{"configurable": {"user_id": "ann"}}.'
    )


def remember_last_message(
    writer: MemoryWriter, recall: Recall, user: str, messages: Sequence[AnyMessage]
) -> Memory | None:
    """Store any news in the last of `messages`, which is the user's.

    A failure is logged and not raised, so that the agent's answer is not lost.
    """
    *earlier, last = messages
    last_answer = next((m.text for m in reversed(earlier) if m.type == "ai" and m.text), "")
    questions = re.findall(r"[^.!?]*\?", last_answer[-LONGEST:])
    said = last.text[:LONGEST]
    if not stems(said):
        return None
    try:
        reply = writer.model_for(user).ask(
            writer.prompts.render(
                "takeaway", who=_USER_LABEL, said=said, asked="".join(questions[-1:]).strip()
            ),
            _Takeaway,
            creative=False,
        )
        life_memories = (m.text for m in recall.nearest(said, 3) if m.source != SOURCE)
        if not reply.holds_news or any(near_duplicates(said, text) for text in life_memories):
            return None
        return writer.add(reply.note, source=SOURCE, user=user, importance=reply.importance)
    except ContradictionError as error:
        _LOG.info("%s", error)
    except MemoryForgeError as error:
        _LOG.warning("That was not remembered. %s", error)
    return None
