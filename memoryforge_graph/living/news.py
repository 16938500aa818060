"""An intention in a town, and the record of how word of it spreads."""

from datetime import date

from memoryforge_graph.life.records import Record
from memoryforge_graph.text.words import stems

_HOURS = 2


class Intention(Record):
    """`what` the resident `host` means to hold, where and when."""

    what: str
    host: str
    place: str
    day: date
    hour: int

    @property
    def hours(self) -> range:
        """While it lasts."""
        return range(self.hour, self.hour + _HOURS)

    def is_in(self, text: str) -> bool:
        """Whether `text` speaks of it, by more than half of its meaningful words."""
        return 2 * len(stems(text) & stems(self.what)) > len(stems(self.what))


class Hearing(Record):
    """Who told a resident, when, and in what words. The host has no `source`."""

    source: str | None
    day: date
    hour: int
    words: str
    will_go: bool


class Line(Record):
    """One line of a talk."""

    who: str
    text: str


class Talk(Record):
    """Two residents' talk, and what each remembers of it."""

    id: str
    hour: int
    place: str
    lines: tuple[Line, ...]
    remembered: dict[str, str]
