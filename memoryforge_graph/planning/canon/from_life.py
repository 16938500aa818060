"""See a life from the side of one of its people, so that their own can be forged to agree."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from memoryforge_graph.dates.calendar import DAY, FIRST_MEMORY_AGE, add_years
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.life import Life, key_of
from memoryforge_graph.life.lookup.company import lives_with
from memoryforge_graph.life.lookup.kinship import Kinship, everyone
from memoryforge_graph.life.lookup.occasions import LOSSES, OCCASIONS
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.records import (
    PROTAGONIST,
    EarlierRelation,
    Education,
    Milestone,
    Person,
    Tie,
)
from memoryforge_graph.planning.canon.shared_facts import SharedFacts
from memoryforge_graph.planning.edits.revision import blanked
from memoryforge_graph.text.english.relations import Path, word_for
from memoryforge_graph.text.words import fold, names

SHARED = "shared"
# What the protagonist is to someone outside the family. Friends and colleagues are so both ways.
_IN_RETURN = {
    "supervisor": "student",
    "instructor": "trainee",
    "family's neighbour": "neighbours' child",
    "family friend": "friends' child",
}
_APART = ("friend", "family friend", "best friend", "close friend")
_MUTUAL = ("friend", "colleague", "cousin", "neighbour", "neighbor", "classmate", "partner")
_EDUCATION: dict[str, Education] = {"university friend": "bachelor", "supervisor": "doctorate"}
_SLOTS: dict[Path, tuple[str, ...]] = {("spouse",): ("spouse",), ("parent",): ("mother", "father")}
_LOSS_OF = {"parent": "loss of parent", "partner": "loss of spouse"}


def shared_facts_for(life: Life, person: str) -> SharedFacts:
    """What `life` settles about the person with this id or name. A dead person's life ends then."""
    draft = draft_of(life)
    own = _person_meant(draft, person)
    as_of = min(draft.as_of, (own.death_date or date.max) - DAY)
    if own.role == "pet":
        raise InputError(f"{own.name} is a pet. Name a person.")
    if own.age_on(as_of) < FIRST_MEMORY_AGE:
        raise InputError(f"{own.name} is under {FIRST_MEMORY_AGE}, and so has no memories yet.")
    first = add_years(own.birth_date, FIRST_MEMORY_AGE)
    events = [e for e in _events(life) if own.id in e.people and first <= e.date <= as_of]
    people = _Circle(life, draft, own, as_of, events).people()

    met_in = stretch_on(draft.world.skeleton, own.met)
    move = next(
        (s for s in draft.world.skeleton if s.start > own.met if s.place != met_in.place), None
    )
    if move and not lives_with(own, draft, move.start):
        move = None
    together = (
        met_in if own.role in ("friend", "colleague") and own.relation not in _APART else None
    )
    where = f" at {together.institution}" if together and together.institution else ""
    manner = f" ({own.trait})" if own.trait else ""
    return SharedFacts(
        own=own.model_copy(update={"same_as": key_of(life, own)}),
        introduction=f"{own.name}{manner} is the {own.relation}{where} of "
        f"{draft.profile.name}, {draft.profile.occupation}.",
        as_of=as_of,
        language=draft.language,
        hometown=met_in.place,
        home=(move or met_in).place,
        moved=move.start if move else None,
        education=_EDUCATION.get(own.relation),
        together=together if where else None,
        people=tuple(people.values()),
        milestones=tuple(_as_shared(event, life, own, people) for event in events),
        world=draft.world,
    )


def _person_meant(draft: Draft, words: str) -> Person:
    for person in draft.people:
        if fold(words) in map(fold, (person.id, person.name, person.given_name)):
            return person
    known = ", ".join(f"{p.id} ({p.name}, {p.relation})" for p in draft.people)
    raise InputError(f"Name one of the people of {draft.profile.name}'s life: {known}.")


def _events(life: Life) -> Iterator[Milestone]:
    """The milestones, and the small events in the shape of one."""
    yield from life.milestones
    for memory in life.memories:
        if memory.kind == "event" and memory.title and not memory.milestone_id:
            told = memory.model_dump(include={"id", "people", "importance"})
            # From the other side, the teller is not "I".
            own = life.profile.given_name or ""
            summary = (
                memory.title if names(memory.title, own) else f"In {own}'s words: {memory.text}"
            )
            # Left open, the place would differ between the lives of two who were there.
            place = stretch_on(life.world.skeleton, memory.start).place if life.world else ""
            yield Milestone(**told, type=SHARED, date=memory.start, summary=summary, place=place)


def _as_shared(event: Milestone, life: Life, own: Person, people: dict[str, Person]) -> Milestone:
    """What happened stays. What it meant was the other's, and is left for the model to write."""
    others = [id for id in event.people if id != own.id and id in people]
    whose = people[others[0]].role if others and others[0] == event.people[0] else ""
    type, present = SHARED, [PROTAGONIST, *others]
    if event.type in LOSSES and whose:
        type, present = _LOSS_OF.get(whose, "loss"), [*others, PROTAGONIST]
    elif event.type in OCCASIONS and people[PROTAGONIST].role == "partner":
        type, present = event.type, [*others, PROTAGONIST]
    return blanked(event, "motivation", "value", "emotional_arc").model_copy(
        update={
            "type": type,
            "people": tuple(people[id].id for id in present),
            **dict.fromkeys(("fact_ids", "thread_ids", "causes"), ()),
            "same_as": key_of(life, event),
        }
    )


class _Circle:
    """Those of a life whom one of its people knows: kin, the protagonist, and fellow guests."""

    def __init__(
        self, life: Life, draft: Draft, own: Person, as_of: date, events: list[Milestone]
    ) -> None:
        self._life, self._own, self._as_of, self._events = life, own, as_of, events
        self._everyone, self._kin = everyone(draft), Kinship(draft)
        self._taken: Counter[str] = Counter()

    def people(self) -> dict[str, Person]:
        """Each as the new life has them, oldest first, under their id in the old one."""
        by_age = sorted(self._everyone.values(), key=lambda person: person.birth_date)
        seen = {p.id: new for p in by_age if p is not self._own and (new := self._seen(p))}
        return {
            id: person.model_copy(update={"ties": tuple(self._ties(id, seen))})
            for id, person in seen.items()
        }

    def _seen(self, other: Person) -> Person | None:
        own, path = self._own, self._kin.path(self._own.id, other.id)
        marriage = self._kin.marriage_along(own.id, path, other.id)
        born = max(own.birth_date, other.birth_date)
        meetings = [event.date for event in self._events if other.id in event.people]
        if marriage:
            meetings.append(max(born, marriage.met if len(path) == 1 else marriage.wedding))
        elif path or other.id == PROTAGONIST:
            meetings.append(born if path else own.met)
        met = min(meetings, default=date.max)
        if met > min(self._as_of, other.death_date or date.max):
            return None

        relation = self._relation(other, path)
        parted = self._unless_future(marriage.divorce if marriage else None if path else own.parted)
        earlier = []
        if marriage and len(path) == 1:
            earlier.append(EarlierRelation(relation="partner", before=marriage.wedding))
            if parted:
                earlier.append(EarlierRelation(relation=relation, before=parted))
                relation = f"ex-{relation}"
        return Person(
            **other.model_dump(
                include={"name", "given_name", "gender", "birth_date", "occupation", "trait"}
            ),
            id=self._new_id(other, path),
            relation=relation,
            death_date=self._unless_future(other.death_date),
            met=met,
            parted=parted,
            earlier_relations=tuple(earlier),
            same_as=key_of(self._life, other),
        )

    def _relation(self, other: Person, path: Path) -> str:
        if path == ("sibling",):
            order = "older" if other.birth_date < self._own.birth_date else "younger"
            return f"{order} {word_for(path, other.gender)}"
        if path:
            return word_for(path, other.gender)
        if other.id != PROTAGONIST:
            return "acquaintance"
        was = self._own.relation
        return _IN_RETURN.get(was, was if was.endswith(_MUTUAL) else "acquaintance")

    def _new_id(self, other: Person, path: Path) -> str:
        """A label that says something to a reader."""
        slots = _SLOTS.get(path, ())
        for slot in slots if other.gender == "female" else reversed(slots):
            if not self._taken[slot]:
                self._taken[slot] = 1
                return slot
        kind = path[0] if path in (("child",), ("sibling",)) else "relative"
        kind = kind if path else "acquaintance-known"
        self._taken[kind] += 1
        return f"{kind}-{self._taken[kind]}"

    def _ties(self, id: str, seen: dict[str, Person]) -> Iterator[Tie]:
        for other_id, other in seen.items():
            if (path := self._kin.path(id, other_id)) in (("parent",), ("spouse",)):
                marriage = self._kin.marriage_along(id, path, other_id)
                divorce = marriage and self._unless_future(marriage.divorce)
                yield Tie(
                    person_id=other.id,
                    relation="ex-" * bool(divorce) + word_for(path, other.gender),
                    marriage=marriage and marriage.model_copy(update={"divorce": divorce}),
                )

    def _unless_future(self, day: date | None) -> date | None:
        return day if day and day <= self._as_of else None
