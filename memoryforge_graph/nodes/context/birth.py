"""Fix today and the birth date, and refuse a brief that contradicts itself."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from memoryforge_graph.dates.brief_clues import Clues, read_clues
from memoryforge_graph.dates.calendar import (
    ADULT,
    DAY,
    FIRST_MEMORY_AGE,
    add_years,
    age_on,
    birth_range,
)
from memoryforge_graph.dates.reader import years_in
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.records import Fact, Gender
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.nodes.context.statements import Basics, BriefInput, Reading, guarded
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.birth_date import MAX_AGE, births_for, clues_of, draw_dates
from memoryforge_graph.planning.canon.limits import (
    Birth,
    Clash,
    keyed_records,
    limits_of,
    limits_or_raise,
)
from memoryforge_graph.planning.canon.records import (
    Canon,
    Dates,
    Planned,
    PlannedPerson,
    with_counts,
    with_marriage,
)
from memoryforge_graph.planning.canon.statements import end_of_part
from memoryforge_graph.planning.canon.times import BIRTH, is_dated, range_of, years
from memoryforge_graph.planning.canon.with_shared_facts import with_shared_facts
from memoryforge_graph.text.english.sexual_content import is_sexual

_LONGEST_DESCRIPTION = 700


class BirthInput(BriefInput):
    """The brief as read. `births` are the possible birth dates, and `likely_birth` is one."""

    basics: Basics
    as_of: date
    births: Birth
    likely_birth: date


class ClashReply(Reply):
    """Whether some statements of the brief really contradict each other."""

    reason: Annotated[str, sentences(2)]
    impossible: bool


def fix_today(state: BriefInput, context: StepContext) -> Update:
    """Today is in the brief's era, if it has one."""
    assert state.basics
    basics, clues = state.basics, _clues(state, state.basics, context)
    likely_age = min(max(basics.age, FIRST_MEMORY_AGE), 95) if basics.age else 40
    birth, as_of = draw_dates(clues, context.options.as_of, state.today, likely_age, context.rng)
    canon = with_counts(with_marriage(state.canon, state.facts), state.brief, state.facts)
    fits = not isinstance(limits_of(canon, _births(clues, as_of, state), as_of), Clash)
    if clues.era and not (fits or context.options.as_of):  # The brief's dates may fall late in it.
        last = date(clues.era[1], 12, 31)
        birth, as_of = draw_dates(clues, last, state.today, likely_age, context.rng)
    births = _births(clues, as_of, state)
    if age_on(birth, as_of) < ADULT and not _can_be_wed(canon, births, as_of):
        canon = _without_partners(canon)
    return {
        "as_of": as_of,
        "births": births,
        "likely_birth": birth,
        "language": context.options.language or basics.language,
        "canon": with_shared_facts(canon, state.shared_facts) if state.shared_facts else canon,
    }


def _dates_another(clues: Clues, state: BriefInput, basics: Basics, context: StepContext) -> bool:
    """Whether the birth that a pattern finds in the text is, as read, not the protagonist's.

    A small model may give the birth another kind, so its records must have a use for the year.
    """
    year = str(clues.birth_year)
    if not clues.birth_year or year in basics.anchors.get("age", ""):
        return False
    if not context.window.is_small:
        return True
    others = any(str(person.stated.born).startswith(year) for person in state.canon.people)
    dated = any(year in str(span.stated) for span in state.canon.spans)
    age = (context.options.as_of or state.today).year - clues.birth_year
    return others or (dated and "age" in basics.anchors and abs(age - basics.age) > 1)


def _clues(state: BriefInput, basics: Basics, context: StepContext) -> Clues:
    """The fields come first, then the model's reading. Digits in the text fill in what is left."""
    brief, clues = state.brief, read_clues(state.brief.text)
    is_anothers = _dates_another(clues, state, basics, context)
    clues = clues_of(brief, clues.without_birth() if is_anothers else clues)
    if words := basics.anchors.get("age"):
        if not (clues.ages or clues.birth_year) and (born := years_in(words)):
            clues = replace(clues, birth_year=(born[0] + born[1]) // 2)
        elif not (brief.age or brief.birth_date or clues.birth_year):
            within = clues.ages and clues.ages[0] <= basics.age <= clues.ages[1]
            misread = clues.ages and str(basics.age) not in words
            clues = clues if within or misread else replace(clues, ages=(basics.age, basics.age))
    if not (words := basics.anchors.get("era")):
        return clues
    if basics.year < 0 and not basics.invented:
        raise ImpossibleError(
            f'The brief is set "{words}", but the dates of a life cannot be BC, nor before AD 300. '
            "Set it later, or describe the time in a --setting file and leave the year out."
        )
    era = years_in(words) or ((basics.year, basics.year) if basics.year > 0 else clues.era)
    is_the_birth = era and clues.birth_year and era[0] <= clues.birth_year <= era[1]
    return clues if is_the_birth else replace(clues, era=era)


def _births(clues: Clues, as_of: date, state: BriefInput) -> Birth:
    brief, anchors = state.brief, state.basics.anchors if state.basics else {}
    if not (clues.ages or clues.birth_year):
        return Birth(birth_range(MAX_AGE, as_of)[0], birth_range(FIRST_MEMORY_AGE, as_of)[1])
    days = births_for(clues, as_of, *clues.ages or (FIRST_MEMORY_AGE, MAX_AGE))
    field = f"born {brief.birth_date}" if brief.birth_date else brief.age and f"age {brief.age}"
    return Birth(days[0], days[-1], field or anchors.get("age", f"born {days[0].year}"))


def _can_be_wed(canon: Canon, births: Birth, as_of: date) -> bool:
    """Whether the brief's dates allow an adult, as a year of birth may for part of it."""
    is_adult = bool(births.words) and age_on(births.first, as_of) >= ADULT
    return is_adult and not isinstance(limits_of(canon, births, as_of), Clash)


def _without_partners(canon: Canon) -> Canon:
    """Someone under 18 has friends."""
    partners = [person for person in canon.people if person.role == "partner"]
    for person in partners:
        canon = canon.not_using(person, f"nobody under {ADULT} has a partner, so this is a friend")
    as_friend = {"relation": "close friend", "meaning": None, "lives_with": False}
    people = (person.but(**as_friend) if person in partners else person for person in canon.people)
    return canon.but(people=tuple(people), marital=None)


def has_no_clash(state: BirthInput, _: StepContext) -> bool:
    """Whether all of the canon can hold together."""
    return not isinstance(limits_of(state.canon, state.births, state.as_of), Clash)


def weigh_clash(state: BirthInput, context: StepContext) -> Update:
    """Refuse the brief, unless the clash comes from how it was read."""
    canon, clash = state.canon, limits_of(state.canon, state.births, state.as_of)
    assert isinstance(clash, Clash)
    record = clash.record
    if record.exact and clash.rules:
        raise clash.error()
    reply = context.model.ask(
        context.render("weigh_clash", statements=clash.statements, today=state.as_of),
        ClashReply,
        creative=False,
    )
    # A small model's misreading of a single statement is likelier than an impossible one.
    if reply.impossible and (len(clash.statements) > 1 or not context.window.is_small):
        raise clash.error()
    if isinstance(record, PlannedPerson) and not clash.rules and record.role in canon.has_no:
        has_no = {role: words for role, words in canon.has_no.items() if role != record.role}
        why = f'it is kept, and so "{canon.has_no[record.role]}" is not taken to rule it out'
        return {"canon": canon.but(has_no=has_no).not_using(record, why)}
    undated = Dates(**{name: time for name, time in record.stated if not is_dated(time)})
    kept = None if undated == record.stated else record.but(stated=undated, wished=record.stated)
    why = "; ".join(clash.rules) or "it goes against the rest of the brief"
    what = "its dates, as read, are not kept" if kept else "it is left out"
    return {"canon": _replaced(canon, record, kept).not_using(record, f"{what}, since {why}")}


def _replaced(canon: Canon, old: Planned, new: Planned | None) -> Canon:
    def replaced(records: tuple[Planned, ...]) -> tuple[Planned, ...]:
        return tuple(filter(None, (new if record == old else record for record in records)))

    parts = {name: replaced(getattr(canon, name)) for name in ("people", "spans", "events")}
    return canon.but(**parts)


def fix_birth(state: BirthInput, context: StepContext) -> Update:
    """The possible birth date nearest to the likely one, and what prompts may see of the brief."""
    brief, basics, shared_facts = state.brief, state.basics, state.shared_facts
    birth = _birth(state)
    age = age_on(birth, state.as_of)
    if age < ADULT and is_sexual(brief.occupation or ""):
        raise ImpossibleError(f"Someone under {ADULT} cannot be given that occupation.")
    facts = guarded(list(state.facts), brief.text, age)
    of_childhood = _events_of_childhood(state.canon, birth, state.as_of)
    facts = [
        f.model_copy(update={"withheld": True}) if f.id in of_childhood and is_sexual(f.text) else f
        for f in facts
    ]
    twins = (
        p for p in state.canon.people if p.role == "sibling" and "identical" in p.kin.qualifiers
    )
    of_a_twin = next((twin.gender or twin.kin.gender for twin in twins), None)
    gender: Gender = (
        brief.gender or basics.gender or of_a_twin or context.rng.choice(("female", "male"))
    )
    whole = len(brief.text) <= _LONGEST_DESCRIPTION and not is_sexual(brief.text)
    description = " ".join(brief.text.split()) if whole else _digest(facts, basics)
    reading = Reading(
        description=f"{shared_facts.introduction} {description}" if shared_facts else description,
        is_whole=whole and not any(fact.id.startswith("record") for fact in facts),
        name=state.name,
        gender=gender,
        birth_date=birth,
        invented=shared_facts.world.invented if shared_facts else basics.invented,
    )
    canon = _without_sexual_jobs(_without_withheld(state.canon, facts), birth, state.as_of)
    return {"reading": reading, "facts": facts, "canon": canon}


def _events_of_childhood(canon: Canon, birth: date, as_of: date) -> set[str]:
    """The ids of the facts whose stated time begins before the age of 18."""
    return {
        id
        for event in canon.events
        if (time := event.stated.start) and is_dated(time)
        if range_of(time, birth, as_of)[0] < add_years(birth, ADULT)
        for id in event.fact_ids
    }


def _without_sexual_jobs(canon: Canon, birth: date, as_of: date) -> Canon:
    """Only someone whose birth date shows them to be an adult keeps one."""
    for person in (person for person in canon.people if is_sexual(person.occupation or "")):
        born = person.stated.born
        if not (
            born and is_dated(born) and age_on(range_of(born, birth, as_of)[1], as_of) >= ADULT
        ):
            why = "that occupation is left out, since no birth date shows them to be an adult"
            canon = _replaced(canon, person, person.but(occupation=None)).not_using(person, why)
    return canon


def _birth(state: BirthInput) -> date:
    limits = limits_or_raise(state.canon, state.births, state.as_of)
    if not state.births.words:  # The age is open, so let it suit the brief's other dates.
        for key, record in keyed_records(state.canon).items():
            role = record.role if isinstance(record, PlannedPerson) else getattr(record, "kind", "")
            if role in ("partner", "job") and is_dated(record.stated.start):
                limits.prefer(BIRTH, f"{key} start", years(21))
            elif role == "child" and is_dated(record.stated.born):
                limits.prefer(BIRTH, f"{key} born", years(21), years(42))
            elif role == "parent" and is_dated(record.stated.born):
                limits.prefer(f"{key} born", BIRTH, years(21), years(40))
    first, last = limits.bounds(BIRTH)
    clues, wish = read_clues(state.brief.text), state.likely_birth
    days = (first + DAY * offset for offset in range((last - first).days + 1))
    birthdays = [
        day for day in days if (day.month, day.day) == (clues.birth_month, clues.birth_day)
    ]
    return min(birthdays, key=lambda day: abs(day - wish), default=limits.fix(BIRTH, wish))


def _digest(facts: list[Fact], basics: Basics) -> str:
    """What says most about who someone is comes first."""
    era = [words for words in [basics.anchors.get("era")] if words and not is_sexual(words)]
    usable = (fact for fact in facts if not fact.withheld and fact.kind != "secret")
    ranked = sorted(usable, key=lambda fact: fact.kind not in ("identity", "trait", "hobby", "job"))
    digest = "; ".join([*era, *(fact.text for fact in ranked)])
    return digest[: end_of_part(digest, 0, _LONGEST_DESCRIPTION)].rstrip("; ")


def _without_withheld(canon: Canon, facts: list[Fact]) -> Canon:
    withheld = {fact.id for fact in facts if fact.withheld}
    parts = {
        name: tuple(r for r in getattr(canon, name) if not withheld.intersection(r.fact_ids))
        for name in ("people", "spans", "events", "secrets")
    }
    return canon.but(**parts)
