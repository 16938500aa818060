"""The variables of `persona.jinja` that say who a person is on a given day."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.draft import Draft, draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import standing_on
from memoryforge_graph.life.lookup.company import lives_with
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import CORRECTION, Person
from memoryforge_graph.life.secrecy.traces import Trace
from memoryforge_graph.text.english.relations import CLOSE_FAMILY
from memoryforge_graph.text.words import names

Safety = Literal["polite", "frank", "blunt"]
_MAX_PEOPLE = 10


class ClosePerson(NamedTuple):
    """A relative or friend as of the given day. `died` is a year."""

    name: str
    relation: str
    age: int
    died: int | None


def identity_variables(life: Life, today: date, closed: Sequence[Trace] = ()) -> dict[str, object]:
    """What `persona.jinja` says of the person. Nothing in it is later than `today`.

    `life` is without the `closed` secrets, of which only the subjects are given.
    """
    # The brief describes its own date, so it would reveal the future to an earlier self.
    show_brief = today >= life.brief_date and not any(fact.withheld for fact in life.facts)
    kept = [trace for trace in closed if trace.since <= today]
    told = " ".join(secret.what for secret in life.secrets)
    subjects = (name for trace in kept for name in trace.public_subjects if not names(told, name))
    is_present = today >= life.brief_date
    common = {
        "today": today,
        "brief": life.brief if show_brief else "",
        "has_secrets": bool(kept),
        "avoided": list(dict.fromkeys(subjects)),
        "revealed": [secret.what for secret in life.secrets if is_present],
    }
    if life.origin == "imported":
        birth = life.profile.birth_date
        age = age_on(birth, today) if birth else None
        return common | {"moment": None, "name": life.profile.name, "birth_date": birth, "age": age}
    draft = draft_of(life)
    outlooks = [p.state.outlook for p in draft.periods if p.state and p.end <= today]
    return common | {
        "moment": moment_of(draft, today, today),
        "corrections": [
            f"{fact.text.rstrip('.')}."
            for fact in life.facts
            if fact.kind.startswith(CORRECTION) and (fact.since or life.brief_date) <= today
        ],
        "lore": Lorebook(draft.world.lore).core,
        "hometown": draft.profile.hometown,
        "path": _timeline(draft, today),
        "outlook": outlooks[-1] if outlooks else "",
        "standing": standing_on(life.living.absorptions if life.living else (), today),
        "people": [_describe_person(person, today) for person in _closest_people(draft, today)],
    }


def _timeline(draft: Draft, today: date) -> list[str]:
    """Moves, schools, jobs and marriages up to `today`, each with its year.

    They are listed because a memory seldom says which job was the first, or when it began.
    """
    changes: list[tuple[date | None, str]] = []
    jobs = [stretch for stretch in draft.world.skeleton if stretch.stage == "work"]
    for before, now in pairwise(draft.world.skeleton):
        if now.place != before.place:
            changes.append((now.start, f"moved to {now.place}"))
        if now.stage == "work":
            job = " at ".join(filter(None, [now.role or now.occupation, now.institution]))
            changes.append((now.start, f"{'first' if now is jobs[0] else 'new'} job, {job}"))
        elif now.stage == "custody":
            changes.append((now.start, "went into custody"))
        elif now.institution or now.stage == "retirement":
            changes.append(
                (now.start, f"{now.stage}, {now.institution}" if now.institution else "retired")
            )
    for spouse in (person for person in draft.people if day_of(person, "wedding")):
        changes.append((day_of(spouse, "wedding"), f"married {spouse.given_name}"))
        changes.append((spouse.parted, f"divorced {spouse.given_name}"))
    past = sorted((day, change) for day, change in changes if day and day <= today)
    return [f"{day.year} {change}" for day, change in past]


def _closest_people(draft: Draft, today: date) -> list[Person]:
    """Close family, living or dead, then those still around, the latest met first."""
    met = [person for person in draft.people if person.met <= today]
    family = [
        person for person in met if person.role in CLOSE_FAMILY or lives_with(person, draft, today)
    ]
    others = [person for person in met if person not in family and person.around_on(today)]
    others.sort(key=lambda person: person.met, reverse=True)
    return family + others[: max(2, _MAX_PEOPLE - len(family))]


def _describe_person(person: Person, today: date) -> ClosePerson:
    died = person.death_date.year if person.death_date and person.death_date <= today else None
    return ClosePerson(person.name, person.relation_on(today), person.age_on(today), died)
