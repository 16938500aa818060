"""Store what an end user says, for their later conversations."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from langchain_core.messages import AnyMessage

from memoryforge_graph.editing.remember import LONGEST, MemoryWriter
from memoryforge_graph.errors import ContradictionError, InputError, MemoryForgeError, UnusableError
from memoryforge_graph.memory.current_call import user_of
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, sentences
from memoryforge_graph.text.prose_checks import near_duplicates
from memoryforge_graph.text.words import stems
from memoryforge_graph.tools.messages.message_text import text_of

SOURCE = "conversation"
# A user id may be an email address or a phone number, so prompts and memories never hold it.
_USER_LABEL = "The person I am talking with"
_MOST_READ, _OVERLAP = 50_000, 300
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。]")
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
        '{"configurable": {"user_id": "ann"}} or context={"user_id": "ann"}.'
    )


def remember_last_message(
    writer: MemoryWriter, recall: Recall, user: str, messages: Sequence[AnyMessage]
) -> None:
    """Store any news in the last of `messages`, which is the user's. A failure is logged."""
    *earlier, last = messages
    last_answer = next((text_of(m) for m in reversed(earlier) if m.type == "ai" and m.text), "")
    asked = "".join(re.findall(r"[^.!?]*\?", last_answer[-LONGEST:])[-1:]).strip()
    for said in filter(stems, _parts(text_of(last))):
        try:
            _remember(writer, recall, user, said, asked)
        except ContradictionError as error:
            _LOG.info("%s", error)
        except MemoryForgeError as error:
            _LOG.warning("That was not remembered. %s", error)
            if not isinstance(error, InputError | UnusableError):  # The other parts would fail too.
                return


def _remember(writer: MemoryWriter, recall: Recall, user: str, said: str, asked: str) -> None:
    prompt = writer.prompts.render("takeaway", who=_USER_LABEL, said=said, asked=asked)
    reply = writer.model_for(user).ask(prompt, _Takeaway, creative=False)
    life_memories = (m.text for m in recall.nearest(said, 3) if m.source != SOURCE)
    if reply.holds_news and not any(near_duplicates(said, text) for text in life_memories):
        writer.add(reply.note, source=SOURCE, user=user, importance=reply.importance)


def _parts(text: str) -> Iterator[str]:
    """Whole sentences, as many as a small window can read. Parts of a longer one overlap."""
    if len(text) > _MOST_READ:
        _LOG.warning("Only the first and last %d characters of that are noted.", _MOST_READ // 2)
        text = f"{text[: _MOST_READ // 2]}\n{text[-_MOST_READ // 2 :]}"
    while len(text) > LONGEST:
        ends = [end.end() for end in _SENTENCE_END.finditer(text, LONGEST // 2, LONGEST)]
        yield text[: ends[-1] if ends else LONGEST]
        text = text[ends[-1] if ends else LONGEST - _OVERLAP :]
    yield text
