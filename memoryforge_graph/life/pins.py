"""What another life settles about the one being forged, and how the plan gives way to it."""

from collections.abc import Sequence
from datetime import date

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.calendar import DAY, YEAR
from memoryforge_graph.life.cast import Family
from memoryforge_graph.life.records import (
    Education,
    Fact,
    Milestone,
    Person,
    Profile,
    Record,
    Stretch,
    World,
)
from memoryforge_graph.life.words import stems

_PARENTS, _TEACHERS = ("mother", "father"), ("supervisor", "instructor")


class Pins(Record):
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

    def of_kind(self, *kinds: str) -> list[Person]:
        """The people whose ids begin with one of these."""
        return [person for person in self.people if person.id.startswith(kinds)]


def profile_fields(pins: Pins, facts: Sequence[Fact]) -> dict[str, str]:
    """The fields that the other life settles. The brief may still say where the person lives."""
    said = {fact.kind: fact.text for fact in facts}
    _refuse_another_family(pins, said)
    job = pins.own.occupation
    jobs = " ".join(fact.text for fact in facts if fact.kind in ("job", "former job"))
    if job and "job" in said and not stems(job) & stems(jobs):
        raise ImpossibleError(
            f'The brief says "{said["job"]}", but in the other life {pins.own.name} works as '
            f'{job}. Leave the job out, or add "former {job}".'
        )
    fields = {
        "occupation": "job" not in said and job,
        "education": pins.education,
        "hometown": "comes from" not in said and pins.hometown,
        "home": "lives in" not in said and pins.home,
    }
    return {name: value for name, value in fields.items() if value}


def _refuse_another_family(pins: Pins, said: dict[str, str]) -> None:
    false = ["no children"] if pins.of_kind("child") else []
    for spouse in pins.of_kind("spouse"):
        true = "divorced" if spouse.parted else "widowed" if spouse.death_date else "married"
        false += sorted({"married", "divorced", "widowed"} - {true})
        false += ["single"] * (true == "married") + ["has children"] * (not pins.of_kind("child"))
    for kind in (kind for kind in false if kind in said):
        raise ImpossibleError(
            f'The brief says "{said[kind]}", but the other life gives {pins.own.name} another '
            "family. Reword the brief, or correct that life first."
        )


def day_of_move(pins: Pins, profile: Profile) -> date:
    """A day that leaves the person in the right town for all that the two lives share."""
    if profile.hometown != pins.hometown:
        return pins.own.met - DAY
    return pins.moved or max([pins.own.met, *(m.date for m in pins.milestones)]) + YEAR


def with_shared_institution(skeleton: Sequence[Stretch], pins: Pins) -> tuple[Stretch, ...]:
    """Classmates had one school, and colleagues one employer. A teacher worked at the school."""
    if not (shared := pins.together):
        return tuple(skeleton)
    stage = "work" if pins.own.relation in _TEACHERS else shared.stage
    there = [
        s
        for s in skeleton
        if (s.stage, s.place) == (stage, shared.place)
        if s.start <= shared.end and shared.start <= s.end
    ]
    named = {"institution": shared.institution}
    return tuple(s.model_copy(update=named) if s in there else s for s in skeleton)


def missing_elders(planned: Sequence[Person], pins: Pins) -> list[Person]:
    """The planned elders that the other life leaves room for. It has a known parent's kin."""
    known = {person.id for person in pins.people}
    return [
        person.model_copy(update={"ties": ties})
        for person in planned
        for ties in [tuple(tie for tie in person.ties if tie.person_id not in known)]
        if person.id not in known and (ties or person.id in _PARENTS)
    ]


def missing_family(family: Family, pins: Pins) -> Family:
    """The family, less the parts that the other life has whole."""
    changes: dict[str, object] = {}
    if pins.of_kind("sibling", *_PARENTS):
        changes["siblings"] = ()
    if children := pins.of_kind("child"):
        changes |= {"children": 0, "wedding": children[0].birth_date - YEAR}
    if pins.of_kind("spouse"):
        changes |= {"children": 0, "marital": "single"}
    return family.model_copy(update=changes)
