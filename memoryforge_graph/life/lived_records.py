"""What a life gains as it goes on, apart from its current memories."""

from datetime import date
from typing import Literal, NamedTuple

from pydantic import Field

from memoryforge_graph.life.records import Memory, Record

Aspect = Literal["mood", "bond", "belief", "matter", "thread"]
# The `source` of an observation that only lists a day's doings.
ROUTINE = "plan"
# The `source` of a habit or a period that days were consolidated into.
DAYS = "days"
CLOSER, FURTHER, SETTLED = "closer", "further", "settled"
_BELIEFS_HELD = 3


class Superseded(Record):
    """A memory as it was until `on`. `user` is set if it was kept for one end user."""

    memory: Memory
    on: date
    user: str | None = None


class Absorption(Record):
    """One change of state, and the observations that it rests on.

    `about` is the person of a bond, or the words of a matter that waits for a decision.
    """

    date: date
    aspect: Aspect
    about: str = ""
    to: str
    evidence: tuple[str, ...] = Field(min_length=1)


class Living(Record):
    """The `days` lived so far. `unreflected` is the importance summed since the last reflection."""

    days: int = 0
    unreflected: int = 0
    observations: tuple[Memory, ...] = ()
    absorptions: tuple[Absorption, ...] = ()


class Standing(NamedTuple):
    """How things stand. `bonds` count steps closer or further, and `matters` times put off."""

    mood: str
    bonds: dict[str, int]
    beliefs: tuple[str, ...]
    matters: dict[str, int]
    thread: str


def standing_on(absorptions: tuple[Absorption, ...], day: date) -> Standing:
    """State is never stored, only read from the log, so nothing else can change it."""
    latest: dict[str, str] = {}
    bonds: dict[str, int] = {}
    matters: dict[str, int] = {}
    beliefs = []
    for change in (change for change in absorptions if change.date <= day):
        latest[change.aspect] = change.to
        if change.aspect == "bond":
            step = (change.to == CLOSER) - (change.to == FURTHER)
            bonds[change.about] = bonds.get(change.about, 0) + step
        elif change.aspect == "belief":
            beliefs.append(change.to)
        elif change.aspect == "matter" and change.to == SETTLED:
            matters.pop(change.about, None)
        elif change.aspect == "matter":
            matters[change.about] = matters.get(change.about, 0) + 1
    held = tuple(beliefs[-_BELIEFS_HELD:])
    return Standing(latest.get("mood", ""), bonds, held, matters, latest.get("thread", ""))
