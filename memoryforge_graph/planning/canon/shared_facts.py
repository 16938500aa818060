"""What another life settles about the one being forged."""

from datetime import date

from memoryforge_graph.life.records import Education, Milestone, Person, Record, Stretch, World


class SharedFacts(Record):
    """`own` is the new protagonist as the other life has them; `world` is that life's.

    `people` and `milestones` are already seen from the new side, with the new life's ids.
    `together` is the school or job that the two shared.
    """

    own: Person
    introduction: str
    as_of: date
    language: str
    hometown: str
    home: str
    moved: date | None
    education: Education | None
    together: Stretch | None
    people: tuple[Person, ...]
    milestones: tuple[Milestone, ...]
    world: World
