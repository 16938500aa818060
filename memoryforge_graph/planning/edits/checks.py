"""Faults that only an edit can bring into a plan. `checks` finds those of any life."""

import operator
from collections.abc import Iterator
from itertools import pairwise

from memoryforge_graph.dates.calendar import DAY, YEAR, age_on
from memoryforge_graph.life.checks import Faults
from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.lookup.occasions import OCCASIONS, day_of
from memoryforge_graph.life.lookup.skeleton import HIGHER_EDUCATION, stretch_on
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Milestone, Person
from memoryforge_graph.planning.birth_date import clues_of, fits
from memoryforge_graph.planning.edits.plan_file import OWN_MILESTONE
from memoryforge_graph.planning.edits.renaming import texts_in
from memoryforge_graph.text import prose_checks
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import names

_STATED_IN = {
    "hometown": ("home", "comes from"),
    "home": ("home", "lives in"),
    "occupation": ("job",),
}
_OLDEST = 115
_STAGES = {
    **dict.fromkeys(("first job", "career change"), ("work",)),
    "higher education": HIGHER_EDUCATION,
    "retirement": ("work", "retirement"),
}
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
    # The rule engine bends some rules to fit a brief, and those are not the editor's fault.
    before = set(_inner_faults(old))
    yield from (fault for fault in _inner_faults(new) if fault not in before)
    later_starts = [[stretch.start for stretch in d.world.skeleton[1:]] for d in (old, new)]
    if abs(new.profile.birth_date - old.profile.birth_date) > YEAR and operator.eq(*later_starts):
        yield "profile", "moves the birth by over a year, so the skeleton's dates must move too"
    for text in sorted(set(texts_in(new)) - set(texts_in(old))):
        if is_sexual(text):
            yield f'"{text[:60]}"', "is sexual, and a plan also reaches memories of childhood"
    explained = {id for milestone in new.milestones for id in milestone.fact_ids}
    stated = {id for milestone in old.milestones for id in milestone.fact_ids}
    for id in sorted(stated.intersection(fact.id for fact in new.facts) - explained):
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
    for field, kinds in _STATED_IN.items():
        for fact in (fact.wording for fact in old.facts if fact.kind in kinds):
            if prose_checks.reflects(getattr(was, field), fact) > prose_checks.reflects(
                getattr(now, field), fact
            ):
                yield f'changes {field}, but the brief says "{fact}"'


def _inner_faults(draft: Draft) -> Faults:
    yield from (("profile", fault) for fault in _against_the_skeleton(draft))
    yield from _skeleton(draft)
    for span in draft.spans:
        if not draft.profile.birth_date <= span.start <= (span.end or draft.as_of) <= draft.as_of:
            yield span.id, "must begin and end, in that order, within the life"
    for person in draft.people:
        yield from ((person.id, fault) for fault in _person(person, draft))
    for milestone in draft.milestones:
        yield from ((milestone.id, fault) for fault in _milestone(milestone, draft))


def _against_the_skeleton(draft: Draft) -> Iterator[str]:
    profile, skeleton = draft.profile, draft.world.skeleton
    schools = [stretch.stage for stretch in skeleton if stretch.stage in _LAST_SCHOOL.values()]
    jobs = [stretch.occupation for stretch in skeleton if stretch.occupation]
    last_stages = [_LAST_STAGE[profile.status]] if profile.status in _LAST_STAGE else schools
    agreed = {
        "hometown": profile.hometown == skeleton[0].place,
        "home": profile.home == skeleton[-1].place,
        "status": skeleton[-1].stage in last_stages,
        "education": _LAST_SCHOOL.get(profile.education) == next(reversed(schools), None),
        "occupation": jobs[-1:] in ([], [profile.occupation]),
    }
    for field in (field for field, agrees in agreed.items() if not agrees):
        yield f"its {field} does not agree with the skeleton's schools, jobs and places"


def _skeleton(draft: Draft) -> Faults:
    skeleton = draft.world.skeleton
    if (skeleton[0].start, skeleton[-1].end) != (draft.profile.birth_date, draft.as_of):
        yield "skeleton", f"must run from {draft.profile.birth_date} to {draft.as_of}"
    for before, now in pairwise(skeleton):
        if not before.start <= before.end < now.start <= now.end or now.start - before.end > DAY:
            yield "skeleton", f"has a gap or an overlap at {now.start}"


def _person(person: Person, draft: Draft) -> Iterator[str]:
    own, today, wedding = draft.profile, draft.as_of, day_of(person, "wedding")
    if person.id in (PROTAGONIST, NARRATOR):
        yield "is an id that scenes use; choose another"
    if not person.given_name:
        yield "has no name"
    others = {p.given_name: p.id for p in draft.people if p is not person}
    if namesake := (others | {own.given_name: own.name}).get(person.given_name):
        yield f"has the given name of {namesake}, and memories go by given names"
    if not person.birth_date <= person.met <= min(today, person.parted or today):
        yield f"is met on {person.met}, before being born, or after parting or {today}"
    if person.death_date and not person.birth_date <= person.death_date <= today:
        yield f"dies on {person.death_date}, before being born or after {today}"
    if (age := person.age_on(person.death_date or today)) > _OLDEST:
        yield f"would live to {age}"
    if person.relation.startswith("younger" if person.birth_date < own.birth_date else "older"):
        yield f"is born on {person.birth_date}, and so cannot be the {person.relation}"
    if wedding and wedding > person.last_day():
        yield f"marries on {wedding}, after dying or parting"
    if wedding and (wedding - max(person.birth_date, own.birth_date)) < YEAR * 18:
        yield f"marries on {wedding}, when one of the two is under 18"


def _milestone(milestone: Milestone, draft: Draft) -> Iterator[str]:
    people = {person.id: person for person in draft.people}
    if not draft.profile.birth_date <= milestone.date <= draft.as_of:
        yield f"falls on {milestone.date}, outside the life"
    stage = stretch_on(draft.world.skeleton, milestone.date).stage
    if stage not in _STAGES.get(milestone.type, [stage]):
        yield f"is a {milestone.type}, but on {milestone.date} the skeleton has {stage}"
    minor = age_on(draft.profile.birth_date, milestone.date) < 18
    if minor and any(map(is_sexual, draft.wordings(milestone.fact_ids))):
        yield "is about a fact with sexual wording, and cannot fall before the age of 18"
    if not 1 <= milestone.importance <= 10:
        yield "needs an importance from 1 to 10"
    if milestone.type == OWN_MILESTONE and not milestone.summary.strip():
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
