"""Infer the profile fields that the brief leaves open."""

from datetime import date
from random import Random
from typing import Any, get_args

from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.cast import ADULT, YOUNGEST_PARENT, Family
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.pins import Pins, profile_fields
from memoryforge_graph.life.records import Education, Fact, Gender, Profile, Record, Status
from memoryforge_graph.life.words import fold, full_name, is_english, keywords, split_name, stems
from memoryforge_graph.models.model import Check
from memoryforge_graph.models.shapes import TEXT, YES_OR_NO, Shape, number, one_of, several
from memoryforge_graph.nodes.context.reading import Reading
from memoryforge_graph.nodes.doubts import at_most
from memoryforge_graph.nodes.kit import Kit, Update

_MARITAL = ("widowed", "divorced", "married", "single")
_INITIALS = "ABCDEFGHJKLMNPRSTV"
_FIRST_NAMES = {"female": "girls_names", "male": "boys_names", "nonbinary": "unisex_names"}


class Read(Record):
    """The brief and what was read from it."""

    brief: Brief
    reading: Reading
    facts: tuple[Fact, ...]
    as_of: date
    language: str
    pins: Pins | None = None


def infer_profile(read: Read, kit: Kit) -> Update:
    """Ask for what is missing. Where several answers fit, the seed picks one."""
    reading, age = read.reading, age_on(read.reading.birth_date, read.as_of)
    facts = [fact for fact in read.facts if not fact.withheld]
    said = {fact.kind: fact.text for fact in reversed(facts)}
    given: dict[str, Any] = profile_fields(read.pins, facts) if read.pins else {}
    given |= read.brief.model_dump(
        include={"occupation", "education", "hometown", "home", "marital"}, exclude_none=True
    )
    if reading.name:
        given["name"] = reading.name
    settled = _implied(said, age) | given
    fields = _open_fields(settled, said, age, reading.gender)
    translate = facts and not _same_language(read.language, reading.brief_language)
    if translate:
        fields["translations"] = several(TEXT, len(facts))

    prompt = kit.render(
        "profile",
        **reading.model_dump(include={"description", "gender", "invented"}),
        age=age,
        birth_year=reading.birth_date.year,
        given=given,
        origin=said.get("comes from"),
        fields=fields,
        initials=_initials(reading.description, kit.rng),
        facts=[fact.text for fact in facts],
        language=read.language,
    )
    checks = {"hometowns": _is_in(said.get("comes from")), "home": _is_in(said.get("lives in"))}
    short = {
        field: [at_most(8)] for field in ("occupation", "earlier_occupation", "speciality", "voice")
    }
    known = kit.model.ask(prompt, fields, short if translate else short | checks) | settled
    translated = [
        fact.model_copy(update={"translation": words})
        for fact, words in zip(facts, known.get("translations", ()), strict=False)
    ]
    profile = _profile(known, reading, said, kit.rng)
    if read.pins:  # A given name of two words cannot be told from the full name.
        profile = profile.model_copy(update={"given_name": read.pins.own.given_name})
    return {
        "profile": profile,
        "family": _family(known, reading.gender, age, said, kit.rng),
        "facts": translated,
    }


def _initials(description: str, rng: Random) -> list[str]:
    """Three letters for first names to begin with, unless they are in another script."""
    latin = sum(map(str.isascii, description)) > len(description) / 2
    return rng.sample(_INITIALS, 3) if latin else []


def _same_language(first: str, second: str) -> bool:
    return fold(first) == fold(second) or (is_english(first) and is_english(second))


def _implied(said: dict[str, str], age: int) -> dict[str, Any]:
    """The fields that the facts and the age decide."""
    implied: dict[str, Any] = {}
    if age < 14 or (age < 18 and "job" not in said and "dropout" not in said):
        implied["status"] = "student"
    elif "retired" in said:
        implied["status"] = "retired"
    elif "job" in said or "studies" in said:
        implied["status"] = "working" if "job" in said else "student"
    # A short job title stays in the brief's own words; the model puts a longer phrase into one.
    if (job := keywords(said.get("job", ""))) and len(job.split()) <= 3:
        implied["occupation"] = job
    stated = [marital for marital in _MARITAL if marital in said]
    if stated or age < 24:
        implied["marital"] = stated[0] if stated else "single"
    return implied


def _open_fields(
    settled: dict[str, Any], said: dict[str, str], age: int, gender: Gender
) -> dict[str, Shape]:
    levels = get_args(Education)
    if "dropout" in said:
        levels = tuple(level for level in levels if level.startswith("unfinished"))
    parent = "has children" in said and age > YOUNGEST_PARENT
    fields = {
        "hometowns": "hometown" not in settled and several(TEXT, 3),
        "home": ("lives in" in said or "comes from" not in said) and TEXT,
        "native_language": TEXT,
        _FIRST_NAMES[gender]: "name" not in settled and several(TEXT, 5),
        "family_names": "name" not in settled and several(TEXT, 5),
        "occupation": TEXT,
        "speciality": TEXT,
        "earlier_occupation": "former job" in said and "job" in said and TEXT,
        "education": one_of(levels),
        "status": one_of(get_args(Status)),
        "celibate": "marital" not in settled and YES_OR_NO,
        "spouse_gender": age >= ADULT
        and bool(said.keys() & {"married", "identity"})
        and one_of(["female", "male"]),
        "children": parent and number(1, 9),
        "youngest_child_age": parent and number(0, age - YOUNGEST_PARENT - 1),
        "brothers": "has siblings" in said and number(0, 5),
        "sisters": "has siblings" in said and number(0, 5),
        "values": TEXT,
        "voice": TEXT,
    }
    return {
        name: shape
        for name, shape in fields.items()
        if isinstance(shape, dict) and name not in settled
    }


def _is_in(place: str | None) -> list[Check]:
    def check(answer: str | list[str]) -> str | None:
        found = stems(place or "") & stems(str(answer))
        return None if found else f'must name the place in "{keywords(place or "")}"'

    return [check] if place else []


def _profile(known: dict[str, Any], reading: Reading, said: dict[str, str], rng: Random) -> Profile:
    hometown = known.get("hometown")
    if not hometown:
        origin = stems(said.get("comes from", ""))
        fitting = [town for town in known["hometowns"] if origin & stems(town)]
        hometown = rng.choice(fitting or known["hometowns"])
    home = known.get("home", hometown)
    if fold(home).split(",")[0] == fold(hometown).split(",")[0] and "hometown" not in known:
        hometown = home
    if "name" in known:
        name, (given, family) = known["name"], split_name(known["name"])
    else:
        given, family = (
            rng.choice(known[_FIRST_NAMES[reading.gender]]).split()[0],
            rng.choice(known["family_names"]),
        )
        name = full_name(given, family)
    return Profile(
        name=name,
        given_name=given,
        family_name=family,
        gender=reading.gender,
        birth_date=reading.birth_date,
        hometown=hometown,
        home=home,
        earlier_occupation=known.get("earlier_occupation"),
        **{
            field: known[field]
            for field in (
                "native_language",
                "education",
                "status",
                "occupation",
                "speciality",
                "values",
                "voice",
            )
        },
    )


def _family(
    known: dict[str, Any], gender: Gender, age: int, said: dict[str, str], rng: Random
) -> Family:
    siblings = ["male"] * known.get("brothers", 0) + ["female"] * known.get("sisters", 0)
    if "has siblings" not in said:
        siblings = rng.choices(["female", "male"], k=rng.choice([0, 1, 1, 1, 2, 2]))
    marries = not known.get("celibate") and rng.random() < min(0.8, (age - 20) / 25)
    marital = known.get("marital", "married" if marries else "single")
    children = 0 if marital == "single" or "no children" in said else rng.choice([0, 1, 1, 2, 2, 3])
    return Family.model_validate(
        {
            "marital": marital,
            "spouse_gender": known.get("spouse_gender", "female" if gender == "male" else "male"),
            "children": known.get("children", children),
            "children_pinned": "has children" in said,
            "youngest_child_age": known.get("youngest_child_age"),
            "siblings": siblings,
        }
    )
