"""Name the people whom `life.cast` plans, and give each a job and a quirk."""

from collections.abc import Sequence
from typing import Any

from memoryforge_graph.life.cast import Family, plan_acquaintances, plan_elders, plan_kin
from memoryforge_graph.life.pins import missing_elders, missing_family
from memoryforge_graph.life.records import PROTAGONIST, Person
from memoryforge_graph.life.skeleton import stretch_on
from memoryforge_graph.life.words import fold, full_name
from memoryforge_graph.models.model import Check
from memoryforge_graph.models.shapes import TEXT, Shape, record
from memoryforge_graph.nodes.context.world import Described
from memoryforge_graph.nodes.doubts import at_most
from memoryforge_graph.nodes.keys import keyed
from memoryforge_graph.nodes.kit import Kit, Update

_SAME_SURNAME = ("father", "grandfather", "uncle", "grandmother-2", "sibling", "child")
_WITH_JOBS = ("mother", "father", "spouse")


class Casting(Described):
    """A draft, with the shape of its family."""

    family: Family


def create_elders(draft: Casting, kit: Kit) -> Update:
    """The people who were there at the birth, and any whom another life has. Parents come first."""
    birth = draft.profile.birth_date
    elders = plan_elders(birth, draft.as_of, draft.family, kit.size.elders, kit.rng)
    if draft.pins:
        elders = missing_elders(elders, draft.pins)
        draft = draft.model_copy(update={"people": draft.pins.people})
    people = [*draft.people, *_named(elders, draft, kit)]
    return {"people": sorted(people, key=lambda person: person.id not in ("mother", "father"))}


def create_later_people(draft: Casting, kit: Kit) -> Update:
    """Siblings, a spouse, children, friends and colleagues, each with the day they enter."""
    birth, skeleton = draft.profile.birth_date, draft.world.skeleton
    family = missing_family(draft.family, draft.pins) if draft.pins else draft.family
    people = [
        *plan_kin(birth, draft.as_of, family, kit.rng),
        *plan_acquaintances(birth, skeleton, kit.size.acquaintances, kit.rng),
    ]
    return {"people": _named(people, draft, kit)}


def _named(planned: Sequence[Person], draft: Casting, kit: Kit) -> list[Person]:
    if not planned:
        return []
    people = keyed((person.relation, person) for person in planned)
    places = {key: stretch_on(draft.world.skeleton, p.met).place for key, p in people.items()}
    prompt = kit.render(
        "people", draft=draft, description=draft.reading.description, people=people, places=places
    )
    owners = {fold(person.given_name): person.id for person in draft.people}
    owners[fold(draft.profile.given_name)] = PROTAGONIST
    reply = kit.model.ask(
        prompt,
        {key: _fields(person) for key, person in people.items()},
        {key: [_unique_name(key, owners), at_most(10)] for key in people},
    )
    return [
        person.model_copy(
            update={
                "name": full_name(
                    reply[key]["first_name"], reply[key].get("surname", draft.profile.family_name)
                ),
                "given_name": reply[key]["first_name"],
                "occupation": reply[key].get("job", "").removeprefix("retired ") or None,
                "trait": reply[key]["quirk"].rstrip("."),
            }
        )
        for key, person in people.items()
    ]


def _fields(person: Person) -> Shape:
    surname = {} if person.id.startswith(_SAME_SURNAME) else {"surname": TEXT}
    job = {"job": TEXT} if person.id in _WITH_JOBS else {}
    return record({"first_name": TEXT, **surname, **job, "quirk": TEXT})


def _unique_name(key: str, owners: dict[str, str]) -> Check:
    """Checks find people by given name, so no two may share one. The first to ask keeps it."""

    def check(answer: dict[str, Any]) -> str | None:
        if owners.setdefault(fold(answer["first_name"]), key) == key:
            return None
        # Told only that a name is taken, a small model offers it again.
        free = [letter for letter in "RNTPVHGF" if all(name[0] != fold(letter) for name in owners)]
        latin = free and answer["first_name"][0].isascii()
        return "is a different person, with a new name" + (
            f" beginning with {free[0]}" if latin else ""
        )

    return check
