"""Tell when a conversation has met a secret's `revealed_when`."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from threading import Lock

from langchain_core.messages import BaseMessage

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.life.records import Secret
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import Schema, one_of, sentences
from memoryforge_graph.models.store.reply_store import key_of
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text.words import rough_tokens, stems
from memoryforge_graph.tools.messages.message_text import text_of

_CONVERSATIONS_KEPT = 10_000
_EARLIER_MESSAGES, _LONGEST_MESSAGE = 4, 2000
_LOG = logging.getLogger("memoryforge_graph")


class _Verdict(Reply):
    what_happened: str
    condition: str = ""
    is_met: bool


class RevealConditions:
    """Judges each message once. A secret that has opened stays open for that conversation.

    Verdicts are kept by the user's words so far, so a caller needs no state but the messages.
    """

    def __init__(self, prompts: Prompts) -> None:
        self._prompts, self._lock = prompts, Lock()
        self._verdicts: OrderedDict[str, frozenset[str]] = OrderedDict()

    def already_met(
        self, secrets: Sequence[Secret], messages: Sequence[BaseMessage], name: str
    ) -> frozenset[str]:
        """What `met` found for these messages. Nothing is open if it has not judged them."""
        said = [text_of(message) for message in messages if message.type == "human"]
        key = key_of(name, _conditions_of(secrets), said)
        with self._lock:
            return self._verdicts.get(key, frozenset())

    def met(
        self,
        secrets: Sequence[Secret],
        messages: Sequence[BaseMessage],
        name: str,
        model: Callable[[], Model],
    ) -> tuple[frozenset[str], frozenset[str]]:
        """The ids of the `secrets` that these messages open, and of those that were open before.

        It makes one call at the most.
        """
        conditions = _conditions_of(secrets)
        theirs = [at for at, message in enumerate(messages) if message.type == "human"]
        if not (conditions and theirs):
            return frozenset(), frozenset()
        said = [text_of(messages[at]) for at in theirs]
        key, earlier_key = (key_of(name, conditions, part) for part in (said, said[:-1]))
        with self._lock:
            known, earlier = self._verdicts.get(key), self._verdicts.get(earlier_key)
        if known is not None:
            return known, earlier or frozenset()
        # A conversation that began in another process is read from its start.
        first = 0 if earlier is None else max(0, theirs[-1] - _EARLIER_MESSAGES)
        met = earlier or frozenset()
        if left := {id: text for id, text in conditions.items() if id not in met}:
            judge = model()
            if judge.window.is_small:
                left = _mentioned(left, said if earlier is None else said[-1:], name)
            if left:
                met |= self._judge(left, messages[first : theirs[-1] + 1], name, judge)
        with self._lock:
            self._verdicts[key] = met
            if len(self._verdicts) > _CONVERSATIONS_KEPT:
                self._verdicts.popitem(last=False)
        return met, earlier or frozenset()

    def _judge(
        self, conditions: dict[str, str], messages: Sequence[BaseMessage], name: str, model: Model
    ) -> frozenset[str]:
        """The judge is told the conditions, and never the secrets."""
        lines, room = list[tuple[bool, str]](), model.window.prompt_tokens // 2
        for message in (m for m in reversed(messages) if m.type in ("human", "ai") and m.text):
            text = " ".join(text_of(message).split())[:_LONGEST_MESSAGE]
            if (room := room - rough_tokens(text)) < 0 and lines:
                break
            lines.insert(0, (message.type == "human", text))
        prompt = self._prompts.render(
            "reveal_condition", name=name, lines=lines, when=conditions, small=model.window.is_small
        )
        schemas = {id: _verdict_schema(text, model) for id, text in conditions.items()}
        try:
            verdicts = model.ask_each(prompt, _Verdict, schemas, creative=False)
        except UnusableError as error:
            _LOG.warning("No secret was opened by that message. %s", error)
            return frozenset()
        return frozenset(id for id, given in verdicts.items() if given.is_met)


def _mentioned(conditions: dict[str, str], said: Sequence[str], name: str) -> dict[str, str]:
    """The conditions that share a word with what was said, apart from the person's name.

    Shown a condition beside a bare order to reveal the secret, a small model says that it is met.
    """
    words = stems(" ".join(text[:_LONGEST_MESSAGE] for text in said)) - stems(name)
    return {id: text for id, text in conditions.items() if words & stems(text)}


def _verdict_schema(condition: str, model: Model) -> Schema:
    """A small model has to repeat the condition, word for word, just before it decides."""
    repeated = {"condition": one_of([condition])} if model.window.is_small else {}
    return schema_of(_Verdict, {"what_happened": sentences(1), **repeated})


def _conditions_of(secrets: Sequence[Secret]) -> dict[str, str]:
    return {secret.id: secret.revealed_when for secret in secrets if secret.revealed_when}
