"""Follow an edit through a plan: one changed name or date changes all that depends on it."""

from collections.abc import Iterator
from datetime import date

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import OCCASIONS, day_of, redated
from memoryforge_graph.life.lookup.skeleton import IN_THE_SKELETON, own_spans, skeleton_of, spans_of
from memoryforge_graph.life.records import Milestone, Period, Person, Profile
from memoryforge_graph.planning.edits.renaming import R, renamed, texts_in
from memoryforge_graph.text.english.relations import CLOSE_FAMILY, read_relation
from memoryforge_graph.text.words import names, split_name

# What the model says of a milestone. It writes whichever of these are empty.
WRITTEN = ("name", "place", "summary", "motivation", "outcome")
# With the parts that only an editor or release 0.2 writes.
STORY = (*WRITTEN, "thing", "turning_point", "value", "emotional_arc", "beats")


def revised(old: Draft, edited: Draft) -> Draft:
    """`edited`, with the rest brought into line. Nothing that the editor changed is touched."""
    new = _named(old, _sync_skeleton_and_spans(old, _with_roles(old, edited)))
    new = new.model_copy(update={"milestones": tuple(_clear_outdated_stories(old, new))})
    new = _without_loose_ends(
        _follow_new_birth_date(old, _sync_occasion_dates(old, _renamed(old, new)))
    )
    milestones = tuple(sorted(new.milestones, key=lambda milestone: milestone.date))
    causes = {id: m.date for m in reversed(milestones) for id in m.fact_ids}
    before = {id: m.date for m in reversed(old.milestones) for id in m.fact_ids}
    facts = (
        fact.model_copy(update={"since": causes[fact.id]})
        if fact.id in causes
        and causes[fact.id] != before.get(fact.id)
        and fact.since != new.profile.birth_date
        else fact
        for fact in new.facts
    )
    periods = (
        p.model_copy(
            update={"milestone_ids": tuple(m.id for m in milestones if p.start <= m.date <= p.end)}
        )
        for p in sorted(new.periods, key=lambda period: period.start)
    )
    world = (
        new.world
        if _era_inputs(new) == _era_inputs(old)
        else new.world.model_copy(update={"years": ()})
    )
    parts = {"milestones": milestones, "facts": tuple(facts), "periods": tuple(periods)}
    return new.model_copy(update=parts | {"world": world})


def renames(old: Draft, new: Draft) -> dict[str, str]:
    """The new name for each old one, of people, towns and the occupation."""
    was, now = old.profile, new.profile
    before = {person.id: person for person in old.people}
    people: list[tuple[Profile | Person, Profile | Person]] = [(was, now)]
    people += [(before[person.id], person) for person in new.people if person.id in before]
    pairs = [(a.name, b.name) for a, b in people] + [
        (a.given_name, b.given_name) for a, b in people
    ]
    pairs.append((was.occupation, now.occupation))
    # If only one of two like towns changes, there must be a move, which the skeleton has to give.
    if was.hometown != was.home or now.hometown == now.home:
        for first, second in ((was.hometown, now.hometown), (was.home, now.home)):
            pairs += [(first, second), (first.split(",")[0], second.split(",")[0])]
    return {first: second for first, second in pairs if first and first != second}


def blanked(milestone: Milestone, *fields: str) -> Milestone:
    """The milestone with these parts of its story left for the model to write again."""
    return milestone.model_copy(update={f: Milestone.model_fields[f].default for f in fields})


def _with_roles(old: Draft, new: Draft) -> Draft:
    """A changed relation changes the role, unless the editor gave that too."""
    before = {person.id: person for person in old.people}

    def with_role(person: Person) -> Person:
        was = before.get(person.id, person)
        if was.relation == person.relation or was.role != person.role:
            return person
        return person.model_copy(update={"role": read_relation(person.relation).role or was.role})

    return new.model_copy(update={"people": tuple(map(with_role, new.people))})


def _sync_skeleton_and_spans(old: Draft, new: Draft) -> Draft:
    """Whichever of the skeleton and the spans was edited, the other follows."""
    path = own_spans(new.spans, *IN_THE_SKELETON)
    if new.world.skeleton != old.world.skeleton:
        facts = {(span.kind, span.what): span.fact_ids for span in path}
        made = (
            span.model_copy(update={"fact_ids": facts.get((span.kind, span.what), ())})
            for span in spans_of(new.world.skeleton)
        )
        return new.model_copy(update={"spans": (*made, *(s for s in new.spans if s not in path))})
    if path == own_spans(old.spans, *IN_THE_SKELETON) or not own_spans(path, "home"):
        return new
    skeleton = skeleton_of(path, new.profile.birth_date, new.as_of)
    return new.model_copy(update={"world": new.world.model_copy(update={"skeleton": skeleton})})


def with_known_links(record: R, draft: Draft) -> R:
    """A milestone, memory or secret, less its links to what the plan no longer has."""
    targets = {
        "causes": {milestone.id for milestone in draft.milestones},
        "thread_ids": {thread.id for thread in draft.threads},
        "known_by": {person.id for person in draft.people},
    }
    links = {
        field: tuple(id for id in ids if id in targets[field])
        for field, ids in record
        if field in targets
    }
    return record.model_copy(update=links)


def _without_loose_ends(draft: Draft) -> Draft:
    """Drop what format 2 keeps about a person, milestone or thread that has been taken out."""
    owners = {None, *(person.id for person in draft.people)}

    def with_known_people(period: Period) -> Period:
        if not (state := period.state):
            return period
        known = {id: words for id, words in state.relationships.items() if id in owners}
        return period.model_copy(
            update={"state": state.model_copy(update={"relationships": known})}
        )

    return draft.model_copy(
        update={
            "periods": tuple(map(with_known_people, draft.periods)),
            "spans": tuple(span for span in draft.spans if span.person_id in owners),
            "secrets": tuple(with_known_links(secret, draft) for secret in draft.secrets),
            "milestones": tuple(with_known_links(m, draft) for m in draft.milestones),
        }
    )


def _named(old: Draft, new: Draft) -> Draft:
    """Derive given names from changed names. Relatives who shared the surname still do."""
    before, profile = {person.id: person.name for person in old.people}, new.profile
    surname = {}
    if profile.name != old.profile.name and profile.name.strip():
        given, family = split_name(profile.name)
        profile = profile.model_copy(update={"given_name": given, "family_name": family})
        surname = {old.profile.family_name: family} if family and old.profile.family_name else {}

    def named(person: Person) -> Person:
        if before.get(person.id) == person.name:
            kin = person.role in (*CLOSE_FAMILY, "relative")
            return renamed(person, surname, only={person.name}) if kin else person
        given = split_name(person.name)[0] if person.name.strip() else ""
        return person.model_copy(update={"given_name": given})

    return new.model_copy(update={"profile": profile, "people": tuple(map(named, new.people))})


def _renamed(old: Draft, new: Draft) -> Draft:
    swaps = renames(old, new)
    # Where an old name is in use again, only the editor knows whom it means in an edited text.
    in_use = {*texts_in(new.profile), *(person.given_name for person in new.people)}
    changed = renamed(new, swaps, only=set(texts_in(old)) if in_use & swaps.keys() else None)
    people = tuple(
        person.model_copy(update=typed.model_dump(include={"name", "given_name"}))
        for person, typed in zip(changed.people, new.people, strict=True)
    )
    return changed.model_copy(update={"profile": new.profile, "people": people})


def _clear_outdated_stories(old: Draft, new: Draft) -> Iterator[Milestone]:
    """A milestone whose gist or company has changed keeps only what the editor wrote."""
    before = {milestone.id: milestone for milestone in old.milestones}
    roles = {(person.id, person.gender, person.relation) for person in new.people}
    changed = [p for p in old.people if (p.id, p.gender, p.relation) not in roles]
    everything = any(
        getattr(old.profile, field) != getattr(new.profile, field)
        for field in ("gender", "occupation")
    )
    for now in new.milestones:
        was = before.get(now.id, now)
        story = " ".join(texts_in(tuple(getattr(was, field) for field in STORY)))
        concerned = any(p.id in now.people or names(story, p.given_name) for p in changed)
        recast = (was.summary, was.people, was.type) != (now.summary, now.people, now.type)
        if was is not now and (recast or concerned or everything):
            yield blanked(now, *(f for f in STORY if getattr(was, f) == getattr(now, f)))
        else:
            beats = (now.turning_point if b == was.turning_point else b for b in now.beats)
            yield now.model_copy(update={"beats": tuple(filter(None, beats))})


def _sync_occasion_dates(old: Draft, new: Draft) -> Draft:
    """Whichever of a person's date and its milestone's was edited, the other follows."""
    dates = {milestone.id: milestone.date for milestone in old.milestones}
    people, milestones = {person.id: person for person in new.people}, []
    for milestone in new.milestones:
        person = people.get(milestone.people[0]) if milestone.people else None
        if person and milestone.type in OCCASIONS:
            theirs, before = day_of(person, milestone.type), dates.get(milestone.id)
            if milestone.date == before and not theirs:
                continue
            day = theirs if milestone.date == before and theirs else milestone.date
            if day != before and theirs in (before, day):
                people[person.id] = redated(person, milestone.type, day)
                milestone = milestone.model_copy(update={"date": day})
        milestones.append(milestone)
    # Read by position, so that two people with one id both reach the checks.
    cast = tuple(people.values()) if len(people) == len(new.people) else new.people
    return new.model_copy(update={"people": cast, "milestones": tuple(milestones)})


def _follow_new_birth_date(old: Draft, new: Draft) -> Draft:
    """Whatever began at the old birth date begins at the new one."""
    was, now = old.profile.birth_date, new.profile.birth_date

    def moved(records: tuple[R, ...], field: str) -> tuple[R, ...]:
        return tuple(
            record.model_copy(update={field: now}) if getattr(record, field) == was else record
            for record in records
        )

    world = new.world.model_copy(update={"skeleton": moved(new.world.skeleton, "start")})
    parts = {"people": moved(new.people, "met"), "periods": moved(new.periods, "start")}
    dated = {"facts": moved(new.facts, "since"), "spans": moved(new.spans, "start")}
    return new.model_copy(update=parts | dated | {"world": world})


def _era_inputs(draft: Draft) -> list[tuple[date, str, str | None]]:
    """All that the years' background rests on."""
    return [(stretch.start, stretch.place, stretch.occupation) for stretch in draft.world.skeleton]
