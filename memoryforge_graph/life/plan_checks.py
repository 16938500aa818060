"""Faults that only an edit can bring into a plan. `checks` finds those of any life."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from memoryforge_graph.life import prose
from memoryforge_graph.life.calendar import DAY, YEAR
from memoryforge_graph.life.checks import Faults
from memoryforge_graph.life.dating import clues_of, fits
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.occasions import OCCASIONS, day_of
from memoryforge_graph.life.records import Milestone
from memoryforge_graph.life.words import names

_STATED_IN = {"hometown": "comes from", "home": "lives in", "occupation": "job"}
_LAST_STAGE = {"working": "work", "retired": "retirement", "not working": "out of work"}
_LAST_SCHOOL = {
    **dict.fromkeys(("master", "doctorate"), "graduate school"),
    **dict.fromkeys(("bachelor", "unfinished university"), "university"),
    **dict.fromkeys(("secondary school", "unfinished secondary school"), "secondary school"),
    **{school: school for school in ("vocational training", "primary school")},
}


def plan_faults(old: Draft, new: Draft, brief: Brief) -> Faults:
    """Each record of `new` that the life cannot be built on, with the reason."""
    yield from (("profile", fault) for fault in _against_the_brief(old, new, brief))
    yield from (("profile", fault) for fault in _against_the_skeleton(old, new))
    yield from _skeleton(new)
    yield from _people(old, new)
    for milestone in new.milestones:
        yield from ((milestone.id, fault) for fault in _milestone(milestone, new))
    explained = {id for milestone in new.milestones for id in milestone.fact_ids}
    for id in sorted({id for milestone in old.milestones for id in milestone.fact_ids} - explained):
        yield id, f'is the brief\'s "{new.wordings([id])[0]}", and must keep its milestone'


def _against_the_brief(old: Draft, new: Draft, brief: Brief) -> Iterator[str]:
    was, now = old.profile, new.profile
    if not now.name.strip():
        yield "has no name"
    for field, value in brief:
        if value and getattr(was, field, None) != getattr(now, field, None):
            yield f"changes {field}, which the brief pins"
    if was.given_name != now.given_name and names(brief.text, was.given_name):
        yield "changes the name that the brief gives"
    if not fits(now.birth_date, clues_of(brief)):
        yield "changes the birth date that the brief gives"
    for field, kind in _STATED_IN.items():
        for fact in (fact.wording for fact in old.facts if fact.kind == kind):
            if prose.reflects(getattr(was, field), fact) > prose.reflects(
                getattr(now, field), fact
            ):
                yield f'changes {field}, but the brief says "{fact}"'


def _against_the_skeleton(old: Draft, new: Draft) -> Iterator[str]:
    was, now, skeleton = old.profile, new.profile, new.world.skeleton
    stages = [stretch.stage for stretch in skeleton]
    schools = [stage for stage in stages if stage in _LAST_SCHOOL.values()]
    later_starts = [[stretch.start for stretch in d.world.skeleton[1:]] for d in (old, new)]
    agreed = {
        "hometown": now.hometown == skeleton[0].place,
        "home": now.home == skeleton[-1].place,
        "status": stages[-1]
        in ([_LAST_STAGE[now.status]] if now.status in _LAST_STAGE else schools),
        "education": _LAST_SCHOOL.get(now.education) == next(reversed(schools), None),
        "birth_date": abs(now.birth_date - was.birth_date) <= YEAR
        or later_starts[0] != later_starts[1],
    }
    for field, agrees in agreed.items():
        if not agrees and getattr(was, field) != getattr(now, field):
            yield f"has a {field} that the skeleton's schools, jobs and places do not bear out"


def _skeleton(draft: Draft) -> Faults:
    skeleton = draft.world.skeleton
    if (skeleton[0].start, skeleton[-1].end) != (draft.profile.birth_date, draft.as_of):
        yield "skeleton", f"must run from {draft.profile.birth_date} to {draft.as_of}"
    for before, now in pairwise(skeleton):
        if not before.start <= before.end < now.start <= now.end or now.start - before.end > DAY:
            yield "skeleton", f"has a gap or an overlap at {now.start}"


def _people(old: Draft, new: Draft) -> Faults:
    for person in (person for person in new.people if person not in old.people):
        wedding = day_of(person, "wedding")
        if not person.given_name:
            yield person.id, "has no name"
        if not person.birth_date <= person.met <= new.as_of:
            yield person.id, f"is met on {person.met}, before being born or after {new.as_of}"
        if person.death_date and not person.birth_date <= person.death_date <= new.as_of:
            yield person.id, f"dies on {person.death_date}, before being born or after {new.as_of}"
        if wedding and wedding > person.last_day():
            yield person.id, f"marries on {wedding}, after dying or parting"
        if wedding and (wedding - max(person.birth_date, new.profile.birth_date)) < YEAR * 18:
            yield person.id, f"marries on {wedding}, when one of the two is under 18"
    for first, second in combinations(new.people, 2):
        if first.given_name == second.given_name and not {first, second} <= set(old.people):
            yield second.id, f"has the given name of {first.id}, and memories go by given names"


def _milestone(milestone: Milestone, draft: Draft) -> Iterator[str]:
    people = {person.id: person for person in draft.people}
    if not draft.profile.birth_date <= milestone.date <= draft.as_of:
        yield f"falls on {milestone.date}, outside the life"
    if not 1 <= milestone.importance <= 10:
        yield "needs an importance from 1 to 10"
    if milestone.id.startswith("own-") and not milestone.summary.strip():
        yield "needs a summary"
    for person in (people[id] for id in milestone.people if id in people):
        if person.birth_date <= milestone.date < person.met:
            yield f"has {person.name}, who is not met until {person.met}"
    if milestone.type in OCCASIONS:
        whose = people.get(milestone.people[0]) if milestone.people else None
        if not whose:
            yield f"is a {milestone.type}, so the first of its people must be whose it is"
        elif (day := day_of(whose, milestone.type)) != milestone.date:
            yield f"falls on {milestone.date}, but the record of {whose.id} has {day or 'no date'}"
