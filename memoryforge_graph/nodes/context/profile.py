"""Infer the profile fields that the brief leaves open."""

from datetime import date
from random import Random
from typing import Any, get_args

from memoryforge_graph.dates.calendar import ADULT, age_on
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Education, Fact, Profile, Record, Status
from memoryforge_graph.models.replies import Check, Reply
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, Schema, one_of, several
from memoryforge_graph.nodes.context.statements import Reading
from memoryforge_graph.nodes.reply_checks import at_most
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext, Update
from memoryforge_graph.planning.canon.records import Canon, PlannedSpan
from memoryforge_graph.planning.canon.shared_facts import SharedFacts
from memoryforge_graph.planning.canon.times import is_dated
from memoryforge_graph.planning.path import origin_in, present_in
from memoryforge_graph.planning.suggestions import suggest_initials
from memoryforge_graph.text.words import fold, full_name, split_name, stems

_FIRST_NAMES = {"female": "girls_names", "male": "boys_names", "nonbinary": "unisex_names"}
_COPIED = {"native_language", "education", "status", "occupation", "speciality", "values", "voice"}


class ProfileInput(Record):
    """The brief and what was read from it."""

    brief: Brief
    reading: Reading
    canon: Canon = Canon()
    facts: tuple[Fact, ...] = ()
    as_of: date
    language: str
    shared_facts: SharedFacts | None = None

    def more_of_the_brief(self, context: StepContext) -> KeepFirst:
        """What the brief says beyond its description. A small model gets the description alone."""
        if self.reading.is_whole or context.window.is_small:
            return KeepFirst()
        return KeepFirst(fact.statement for fact in self.facts if not fact.withheld)


class ProfileReply(Reply):
    """The profile's fields, and lists of candidates from which the seed picks.

    Only what the brief leaves open is asked for. `name` and `hometown` come from the brief alone.
    """

    name: str | None = None
    hometown: str | None = None
    hometowns: tuple[str, ...] = ()
    home: str | None = None
    native_language: str
    girls_names: tuple[str, ...] = ()
    boys_names: tuple[str, ...] = ()
    unisex_names: tuple[str, ...] = ()
    family_names: tuple[str, ...] = ()
    occupation: str | None = None
    speciality: str
    education: Education | None = None
    status: Status | None = None
    celibate: bool = False
    values: str
    voice: str


def infer_profile(state: ProfileInput, context: StepContext) -> Update:
    """Ask for what is missing. Where several answers fit, the seed picks one."""
    reading, spans = state.reading, state.canon.spans
    birth, age = reading.birth_date, age_on(reading.birth_date, state.as_of)
    origin, home = origin_in(spans), present_in(spans, "home", birth, state.as_of)
    given = _given(state, age, origin, home)
    stays = origin and (origin is home or not (origin.stated.end or home))
    wanted: dict[str, Schema | bool] = {
        "hometowns": "hometown" not in given and several(TEXT, 3),
        "home": not stays and TEXT,
        "native_language": TEXT,
        _FIRST_NAMES[reading.gender]: "name" not in given and several(TEXT, 5),
        "family_names": "name" not in given and several(TEXT, 5),
        "occupation": TEXT,
        "speciality": TEXT,
        "education": one_of(get_args(Education)),
        "status": one_of(get_args(Status)),
        "celibate": age >= ADULT
        and not (state.canon.marital or state.brief.children)
        and YES_OR_NO,
        "values": TEXT,
        "voice": TEXT,
    }
    fields = {key: s for key, s in wanted.items() if isinstance(s, dict) and key not in given}
    prompt = context.render(
        "open_fields",
        **reading.model_dump(include={"description", "gender", "invented"}),
        statements=state.more_of_the_brief(context),
        age=age,
        birth_year=birth.year,
        given=given,
        origin=origin and origin.what,
        present=home and home.what,
        fields=fields,
        initials=suggest_initials(reading.description, 3, context.rng),
        # A small model would make up towns to fit.
        town_initials=suggest_initials(
            reading.description, 3 * (not context.window.is_small), context.rng
        ),
        language=state.language,
    )
    checks = {field: [at_most(8)] for field in ("occupation", "speciality")}
    if context.window.is_small and not context.options.language:
        checks |= {"hometowns": _is_in(origin), "home": _is_in(home)}
    reply = context.model.ask(prompt, ProfileReply, fields, checks | {"voice": [at_most(24)]})
    known = reply.model_copy(update=given)
    profile = _profile(known, reading, origin, context.rng)
    if state.shared_facts:  # A given name of two words cannot be told from the full name.
        profile = profile.model_copy(update={"given_name": state.shared_facts.own.given_name})
    vows = dict.fromkeys(("partner", "child"), profile.occupation) if known.celibate else {}
    return {"profile": profile, "canon": state.canon.but(has_no=vows | state.canon.has_no)}


def _given(
    state: ProfileInput, age: int, origin: PlannedSpan | None, home: PlannedSpan | None
) -> dict[str, Any]:
    """The fields that the brief's records and the age decide."""
    job = present_in(state.canon.spans, "job", state.reading.birth_date, state.as_of)
    works = job and job.exact and is_dated(job.stated.start)
    at_school = age < 14 or (age < 16 and not job)
    given = {
        "name": state.reading.name,
        "hometown": state.brief.hometown or (origin and origin.exact and origin.what),
        "home": home and home.exact and home.what,
        "occupation": state.brief.occupation or (job and job.what),
        "education": state.brief.education or (state.shared_facts and state.shared_facts.education),
        "status": "student" if at_school else works and "working",
    }
    return {name: value for name, value in given.items() if value}


def _is_in(home: PlannedSpan | None) -> list[Check]:
    def check(answer: str | tuple[str, ...]) -> str | None:
        return None if _names(home, str(answer)) else f'must name "{home and home.what}"'

    return [check] if home else []


def _names(home: PlannedSpan | None, place: str) -> bool:
    return bool(home and stems(home.what.split(",")[0]) & stems(place))


def _profile(
    known: ProfileReply, reading: Reading, origin: PlannedSpan | None, rng: Random
) -> Profile:
    hometown = known.hometown
    if not hometown:
        fitting = [town for town in known.hometowns if _names(origin, town)]
        hometown = rng.choice(fitting or known.hometowns)
    home = known.home or hometown
    if fold(home).split(",")[0] == fold(hometown).split(",")[0] and not known.hometown:
        hometown = home
    if known.name:
        name, (given, family) = known.name, split_name(known.name)
    else:
        given = rng.choice(known.girls_names or known.boys_names or known.unisex_names).split()[0]
        family = rng.choice(known.family_names)
        name = full_name(given, family)
    return Profile(
        name=name,
        given_name=given,
        family_name=family,
        hometown=hometown,
        home=home,
        **reading.model_dump(include={"gender", "birth_date"}),
        **known.model_dump(include=_COPIED),
    )
