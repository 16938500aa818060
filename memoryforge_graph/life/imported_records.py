"""The records of an imported life, which say that something is unknown by leaving it null."""

from datetime import date

from memoryforge_graph.life.records import Record


class Sketch(Record):
    """The profile, as far as whoever imported the life gave it."""

    name: str | None = None
    given_name: str | None = None
    birth_date: date | None = None


class Participant(Record):
    """Someone known by an id alone."""

    id: str
    name: None = None
    relation: None = None
    birth_date: None = None
    death_date: None = None


class BarePeriod(Record):
    """A period without a plan."""

    id: str
    title: str
    start: date
    end: date
    summary: str = ""
