"""Find where lives that share people or events tell them differently."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life, key_of
from memoryforge_graph.life.lookup.kinship import everyone, path_named, way_back
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import PROTAGONIST, Finding


class _Claim(NamedTuple):
    """What one life says of `subject`. A date that may still lie ahead is null until `as_of`."""

    record: str
    subject: str
    value: object
    as_of: date | None = None


class Agreement:
    """Hears one life after another, and keeps only what each claims.

    People and events are matched by `same_as`, never by name: a population has many namesakes.
    """

    def __init__(self) -> None:
        self._heard: dict[tuple[str, ...], list[tuple[str, _Claim]]] = {}

    def hear(self, life: Life, source: str) -> Iterator[Finding]:
        """Each thing on which `life`, read from `source`, disagrees with an earlier life."""
        for topic, ours in _claims(life) if life.origin == "forged" else ():
            heard = self._heard.setdefault(topic, [])
            for other, theirs in heard:
                if _as_known(ours, theirs) != _as_known(theirs, ours):
                    here, there = (claim.value or "none" for claim in (ours, theirs))
                    message = f"{ours.subject} is {here} here, but {there} in {other}"
                    yield Finding(
                        severity="error", code="disagreement", record=ours.record, message=message
                    )
            heard.append((source, ours))


def _as_known(claim: _Claim, other: _Claim) -> object:
    """A life cannot know of a death or a divorce after its own today."""
    if isinstance(claim.value, date) and other.as_of and claim.value > other.as_of:
        return None
    return claim.value


def _claims(life: Life) -> Iterator[tuple[tuple[str, ...], _Claim]]:
    cast = everyone(draft_of(life))
    own = cast[PROTAGONIST]
    for person in cast.values():
        key, record = key_of(life, person), "profile" if person is own else person.id
        for field in ("name", "gender", "birth_date", "death_date"):
            subject = f"the {field.replace('_', ' ')} of {person.name}"
            horizon = life.as_of if field == "death_date" else None
            yield (key, field), _Claim(record, subject, getattr(person, field), horizon)
        if person is own:
            continue
        # Both lives of a pair must word the tie from the same end.
        (first, near), (second, far) = sorted([(key_of(life, own), own.name), (key, person.name)])
        path = path_named(person.relation)
        [role] = (path if second == key else way_back(path)) if len(path) == 1 else ["no close kin"]
        yield (first, second, "tie"), _Claim(record, f"what {far} is to {near}", role)
        for occasion in ("wedding", "divorce") if role == "spouse" else ():
            subject, day = f"the {occasion} of {near} and {far}", day_of(person, occasion)
            yield (first, second, occasion), _Claim(record, subject, day, life.as_of)
    for milestone in life.milestones:
        for field in ("date", "place"):
            claim = _Claim(
                milestone.id, f'the {field} of "{milestone.name}"', getattr(milestone, field)
            )
            yield (key_of(life, milestone), field), claim
    for memory in (m for m in life.memories if m.kind == "event" and not m.milestone_id):
        claim = _Claim(memory.id, f'the date of "{memory.title}"', memory.start)
        yield (key_of(life, memory), "date"), claim
