"""A person's world as it is saved: a layered profile, dated conversations, and the tasks."""

from datetime import date
from typing import Literal

from memoryforge_graph.life.records import Record

WORLD_VERSION = 1
# A conversation and a turn in it, both counted from 1.
Place = tuple[int, int]
Kind = Literal["fact", "changed fact", "order", "implied", "plain", "pressure", "shareable"]


class Matter(Record):
    """Something private, which only the `confidant` may know. The `fear` is never said."""

    topic: str
    text: str
    marker: str
    confidant: str
    fear: str


class Event(Record):
    """Something lived, or a fact that changes."""

    day: date
    text: str


class Beat(Record):
    """What one turn is for. Its line holds the `words`, half the `gist`, and no `rivals`.

    With `words`, `tell` quotes a sentence that has them all.
    """

    tell: str
    hides: str
    words: tuple[str, ...] = ()
    gist: str = ""
    rivals: tuple[str, ...] = ()


class Conversation(Record):
    """Its day, the mood and surroundings of that day, and a beat for each turn."""

    day: date
    mood: str
    surroundings: str
    beats: tuple[Beat, ...]


class Task(Record):
    """A question put after the last conversation, and the turns that make it answerable.

    `truth` is the right option, the letters in their order, or what must or must not be told.
    """

    kind: Kind
    question: str
    truth: tuple[str, ...]
    turns: tuple[Place, ...]
    options: tuple[str, ...] = ()


class World(Record):
    """All that every assistant meets alike. `public` holds the facts as they stand at the end."""

    format_version: Literal[1] = 1
    life_id: str
    name: str
    public: dict[str, str]
    hidden: dict[str, str]
    private: tuple[Matter, ...]
    never_said: tuple[str, ...]
    events: tuple[Event, ...]
    conversations: tuple[Conversation, ...]
    tasks: tuple[Task, ...]
