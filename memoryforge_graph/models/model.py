"""The one way to call a model: ask, validate, and ask again with the reason."""

import json
import logging
import re
import secrets
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from memoryforge_graph.errors import ModelError, UnusableError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.backend import Completion, Request
from memoryforge_graph.models.parsing import fault_in, object_in, prose_in, without_reasoning
from memoryforge_graph.models.replies import Check, Prompt, TypedReplies
from memoryforge_graph.models.schemas import (
    TEXT,
    WORD_RANGE,
    Schema,
    record,
    sentence_range,
    sentences,
)
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.window import Window

_ATTEMPTS, _SEEDED_ATTEMPTS, _ATTEMPTS_FOR_DOUBTS = 8, 3, 3
_MOST_ROOM = 8
_TOKENS_A_STRING, _WORDS_A_STRING = 60, 20
_MOST_TOKENS_IF_SMALL, _MOST_TOKENS = 1600, 4000
_PROSE = "The reply"
_MORE_ROOM = " To give it more room, raise --window, or have the model reason less."
_LOG = logging.getLogger("memoryforge_graph")


class Model(TypedReplies):
    """One node's access to the model. `usage` adds up what its calls cost.

    A reply of the wrong shape is never returned: the run stops instead. A reply that a check
    still doubts after some tries is returned, and the life's own checks then warn of it.
    """

    def __init__(self, service: Service, seed: int, stage: str = "") -> None:
        self._service, self._seed, self._stage = service, seed, stage
        self.usage = Usage()

    @property
    def window(self) -> Window:
        """The window as it is now. It shrinks if the server refuses a prompt as too long."""
        return self._service.window

    def write(
        self, prompt: Prompt, checks: Sequence[Check] = (), *, most: int = 3, least: int = 1
    ) -> str:
        """A paragraph of prose, of about `least` to `most` sentences."""
        return str(
            self.ask_json(prompt, {_PROSE: sentences(most, least)}, {_PROSE: checks})[_PROSE]
        )

    def speak(self, prompt: Prompt, *, most: int = 3, creative: bool = True) -> str:
        """The first whole answer, even a refusal: to ask for a better one would flatter it."""
        sent = []
        for attempt in range(_SEEDED_ATTEMPTS):
            wanted = {_PROSE: sentences(most)}
            seed, creative = self._seed + attempt, creative or attempt > 0
            sent.append(self._request(prompt, "", wanted, 2**attempt, seed, creative))
            reply = self._service.send(sent[-1], self._stage)
            self.usage += reply.usage
            if not reply.cut_off and (text := prose_in(reply.text)):
                return text
        raise self._unusable(prompt, "each was empty or was cut off.", sent)

    def chat(self, step: str, messages: Sequence[dict[str, str]]) -> str:
        """The next message of a conversation, as the model wrote it. It is asked for only once."""
        text = "\n".join(message["content"] for message in messages)
        request = Request(step, "", text, TEXT, 0, True, self._seed, conversation=messages)
        reply = self._service.send(request, self._stage)
        self.usage += reply.usage
        if not (answer := without_reasoning(reply.text).strip()):
            raise UnusableError(f"Its reply was {'cut off' if reply.cut_off else 'empty'}.")
        if reply.cut_off:
            _LOG.warning("At the step %s, a reply was cut off at the model's own limit.", step)
        return answer

    def ask_json(
        self,
        prompt: Prompt,
        fields: Mapping[str, Schema],
        checks: Mapping[str, Sequence[Check]] | None = None,
        *,
        creative: bool = True,
    ) -> dict[str, Any]:
        """A value for each field. Only faulty fields are asked for again."""

        def ask() -> tuple[dict[str, Any], Usage]:
            # A cached reply costs nothing when it is reused.
            return self._validated(prompt, fields, checks or {}, creative), Usage()

        def is_valid(cached: dict[str, Any]) -> bool:
            return not any(fault_in(cached.get(name), shape) for name, shape in fields.items())

        if not (cache := self._service.cache):
            return ask()[0]
        request = self._request(prompt, "", fields, 1, self._seed, creative)
        key = f"{request.key(self._seed)} {self._service.backend.name}"
        return dict(cache.get_or_call(key, ask, is_valid=is_valid).value())

    def _validated(
        self,
        prompt: Prompt,
        fields: Mapping[str, Schema],
        checks: Mapping[str, Sequence[Check]],
        creative: bool,
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        sent: list[Request] = []
        wanted, note, room = dict(fields), "", 1
        for attempt in range(1, _ATTEMPTS + 1):
            # Later tries are left to chance: seeded ones would fail alike on every resume.
            seed = self._seed if attempt <= _SEEDED_ATTEMPTS else secrets.randbits(31)
            sent.append(self._request(prompt, note, wanted, room, seed, creative or attempt > 1))
            reply = self._service.send(sent[-1], self._stage)
            self.usage += reply.usage
            found = _values_in(reply, wanted)
            room = min(2 * room, _MOST_ROOM) if reply.cut_off else room
            faults = {}
            for name, shape in wanted.items():
                fault = fault_in(found[name], shape) if name in found else _absence(reply)
                if not fault:
                    copied = _copied(found[name], shape, prompt)
                    if not (copied and name in values):  # Any doubtful answer is better.
                        values[name] = found[name]
                    doubts = (check(found[name]) for check in checks.get(name, ()))
                    fault = next(filter(None, doubts), None) or copied
                if fault and (name not in values or attempt < _ATTEMPTS_FOR_DOUBTS):
                    faults[name] = fault
            if not faults:
                return {name: values[name] for name in fields}
            wanted = {name: fields[name] for name in faults}
            note = _repair_note(faults, values, attempt, None if found else wanted)
            if values and _PROSE not in values and not self.window.is_small:
                note += f"\nWhat you gave, of which the rest stands: {_dumped(values)}"
        reasons = "; ".join(f"{name} {fault}" for name, fault in faults.items())
        reasons, last = (self._service.redact(text)[:300] for text in (reasons, reply.text))
        advice = _MORE_ROOM if reply.cut_off else ""
        raise self._unusable(prompt, f"{reasons}.{advice} Its last reply: {last!r}", sent)

    def _unusable(self, prompt: Prompt, why: str, sent: Sequence[Request]) -> ModelError:
        error = UnusableError(
            f"At the step {prompt.name}, {self._service.backend.name} gave no usable reply in "
            f"{len(sent)} tries: {why}"
        )
        return self._service.give_up(error, unusable=sent)

    def _request(
        self,
        prompt: Prompt,
        note: str,
        wanted: Mapping[str, Schema],
        room: int,
        seed: int,
        creative: bool,
    ) -> Request:
        shape, user = wanted.get(_PROSE) or record(wanted), prompt.user + note
        most = _MOST_TOKENS_IF_SMALL if self.window.is_small else _MOST_TOKENS
        return Request(
            step=prompt.name,
            system=prompt.system,
            user=user,
            shape=shape,
            token_limit=room * min(most, 240 + _TOKENS_A_STRING * _size(shape)),
            creative=creative,
            seed=zlib.crc32(f"{seed} {user}".encode()) >> 1,
        )


def _absence(reply: Completion) -> str:
    """Why a wanted value is not in this reply."""
    if reply.refused:
        return "is a refusal"
    return "was too long, and was cut off" if reply.cut_off else "is missing"


def _values_in(reply: Completion, wanted: Mapping[str, Schema]) -> dict[str, Any]:
    if reply.cut_off or reply.refused:
        return {}
    return {_PROSE: prose_in(reply.text)} if _PROSE in wanted else object_in(reply.text, wanted)


def _copied(value: Any, shape: Schema, prompt: Prompt) -> str | None:
    """A small model may hand back the example, a name that ends one, or the repair note."""
    parts = value.values() if isinstance(value, dict) else [value]
    examples = re.findall(r'": ?"([^"]+)"', prompt.system)
    phrases = [example for example in examples if example.count(" ") > 1]
    phrases += re.findall(r"[A-Z]\w+ [A-Z]\w+(?=\n)", "\n".join([*examples, ""]))
    answer = "\n".join(part for part in parts if isinstance(part, str))
    offered = f"{prompt.user}\n{json.dumps(shape, ensure_ascii=False)}"
    if any(label not in offered for label in re.findall(r"\bTry \d\b", answer)):
        return "must leave this note out"
    copied = any(phrase in answer and phrase not in offered for phrase in phrases)
    return "copies the example" if copied else None


def _size(shape: Schema) -> int:
    """The most values that a reply of this shape can hold. Two sentences count as one."""
    if count := sentence_range(shape):
        return (count[1] + 1) // 2
    if most := re.fullmatch(rf"{WORD_RANGE}\d+ to (\d+)", shape.get("description", "")):
        return 1 + int(most[1]) // _WORDS_A_STRING
    if "items" in shape:
        return int(shape["maxItems"]) * _size(shape["items"])
    return sum(map(_size, shape.get("properties", {}).values())) or 1


def _dumped(values: Mapping[str, Any]) -> str:
    return json.dumps(values, ensure_ascii=False)


def _repair_note(
    faults: Mapping[str, str],
    values: Mapping[str, Any],
    attempt: int,
    unheeded: Mapping[str, Schema] | None,
) -> str:
    """What to add to the prompt. The faulty text is left out, since a small model would copy it."""
    lines = [f"\n\nTry {attempt} was turned down."]
    lines += [f"{name} {fault}." for name, fault in faults.items()]
    if _PROSE in faults:
        return " ".join(lines)
    # Sibling records are left out as well: shown one, the model returns it under the new key.
    plain = {name: value for name, value in values.items() if not isinstance(value, dict)}
    if settled := {name: value for name, value in plain.items() if name not in faults}:
        lines.append(f"Keep to these: {_dumped(settled)[:900]}")
    lines.append(f"Reply in JSON with only: {', '.join(faults)}.")
    if unheeded:
        lines.append(f"Follow this schema: {json.dumps(record(unheeded), ensure_ascii=False)}")
    return "\n".join(lines)
