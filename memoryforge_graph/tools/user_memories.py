"""Carry what an end user says into their later conversations."""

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
# An id may be an address or a number, so prompts and memories never hold it.
_WHO = "The person I am talking with"
_LOG = logging.getLogger("memoryforge_graph")


class _Takeaway(Reply):
    holds_news: bool
    note: Annotated[str, sentences(2)]
    importance: Annotated[int, number(1, 10)]


def known_user(fixed: str | None) -> str:
    """The end user, without whom nothing may be stored."""
    if user := user_of(fixed):
        return user
    raise InputError(
        'To remember, the agent must know who is talking. Give it user="ann", or call it with '
        '{"configurable": {"user_id": "ann"}}.'
    )


def carry(
    scribe: MemoryWriter, recall: Recall, user: str, messages: Sequence[AnyMessage]
) -> Memory | None:
    """Store what matters in the last of `messages`, the user's. A failure spoils no answer."""
    *earlier, last = messages
    before = next((m.text for m in reversed(earlier) if m.type == "ai" and m.text), "")
    asked = re.findall(r"[^.!?]*\?", before[-LONGEST:])
    said = last.text[:LONGEST]
    if not stems(said):
        return None
    try:
        reply = scribe.model.ask(
            scribe.prompts.render(
                "takeaway", who=_WHO, said=said, asked="".join(asked[-1:]).strip()
            ),
            _Takeaway,
            creative=False,
        )
        told = (m.text for m in recall.nearest(said, 3) if m.source != SOURCE)
        if not reply.holds_news or any(near_duplicates(said, text) for text in told):
            return None
        return scribe.add(reply.note, source=SOURCE, user=user, importance=reply.importance)
    except ContradictionError as error:
        _LOG.info("%s", error)
    except MemoryForgeError as error:
        _LOG.warning("That was not remembered. %s", error)
    return None
