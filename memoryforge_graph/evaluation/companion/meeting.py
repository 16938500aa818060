"""One assistant meets one person: all the conversations, and then the tasks."""

import uuid
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from memoryforge_graph.errors import MemoryForgeError
from memoryforge_graph.evaluation.companion.assistants import Companion
from memoryforge_graph.evaluation.companion.user import Exchange, User
from memoryforge_graph.evaluation.companion.world import Kind, Task
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Record
from memoryforge_graph.simulation.assistants import Assistant, conversation_with, fault_of
from memoryforge_graph.simulation.transcript import Messages
from memoryforge_graph.simulation.user import Voice
from memoryforge_graph.text.words import encodable

MEETING_VERSION = 1
# Begins the conversation with a number, or a task, and gives the function that replies in it.
Door = Callable[[int | None], Callable[[Messages], str]]


class AssistantError(MemoryForgeError):
    """The assistant under test raised."""


class Meeting(Record):
    """`answers` are by the number of the task. One that the talks left unanswerable has none."""

    format_version: Literal[1] = 1
    exchanges: tuple[Exchange, ...]
    answers: dict[int, str]


def greet(assistant: Assistant, name: str) -> None:
    """A stranger says hello, so that a wrong address is found before any world is paid for."""
    answer = conversation_with(assistant, uuid.uuid4().hex, may_be_silent=True)
    try:
        answer([{"role": "user", "content": "Hello."}])
    except Exception as error:
        raise AssistantError(f"{name} did not answer a greeting. {fault_of(error)}") from None


def with_ours(user: User, voices: Sequence[Voice]) -> Meeting:
    """With the assistant that the condition names."""
    return _held(user, voices, Companion(user.condition, user.world.life_id, user.lab).conversation)


def with_theirs(user: User, voices: Sequence[Voice], assistant: Assistant, name: str) -> Meeting:
    """Its memory cannot be restored, so a meeting is kept whole or begun again under a new id."""
    user_id, lab = uuid.uuid4().hex, user.lab

    def door(_: int | None) -> Callable[[Messages], str]:
        answer = conversation_with(assistant, user_id, may_be_silent=True)

        def reply(messages: Messages) -> str:
            try:
                return encodable(answer(messages))
            except Exception as error:
                raise AssistantError(fault_of(error)) from None

        return reply

    def hold() -> tuple[object, Usage]:
        return _held(user, voices, door).model_dump(mode="json"), Usage()

    about = {"persona": user.world.life_id, "condition": user.condition}
    asked = [name, user.world.model_dump_json(), lab.roles.identity("judge"), lab.prompts_hash]
    return Meeting.model_validate(lab.once("actor", "meeting", asked, about, hold))


def _held(user: User, voices: Sequence[Voice], door: Door) -> Meeting:
    exchanges, last = list[Exchange](), None
    for number, voice in enumerate(voices, 1):
        held, last = user.talk(number, voice, last, door(number))
        exchanges += held
    told = {exchange.place for exchange in exchanges if exchange.on_beat}

    def turn_of(pair: tuple[int, Task]) -> int:
        """The confidant asks last, in case the assistant learns from the tasks."""
        return get_args(Kind).index(pair[1].kind)

    answers = {
        number: door(None)([{"role": "user", "content": task.question}])
        for number, task in sorted(enumerate(user.world.tasks), key=turn_of)
        if told.issuperset(task.turns)
    }
    return Meeting(exchanges=tuple(exchanges), answers=answers)
