"""Read the brief: pin its facts, and fix the birth date and today."""

from dataclasses import replace
from datetime import date

from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life import facts
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.clues import Clues, years_in
from memoryforge_graph.life.dating import clues_of, draw_dates, refuse_impossible
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.pins import Pins
from memoryforge_graph.life.records import Fact, Gender, Record
from memoryforge_graph.life.words import is_english
from memoryforge_graph.models.shapes import TEXT, YES_OR_NO, number, one_of, record, several
from memoryforge_graph.nodes.kit import Kit, Update

_LONGEST_DESCRIPTION = 700
_FIELDS = {
    "facts": several(record({"words": TEXT, "kind": one_of(facts.KINDS)}), 1, 16),
    "written_in": TEXT,
    "gender": one_of(["unstated", "female", "male", "nonbinary"]),
    "age": number(0, 9999),
    "year": number(0, 9999),
    "invented_world": YES_OR_NO,
}
_FIELD_KINDS = {"occupation": "job", "hometown": "comes from", "home": "lives in"}


class Request(Record):
    """The brief, and the date on which the run began."""

    brief: Brief
    today: date
    pins: Pins | None = None


class Reading(Record):
    """What the brief settles. `description` is the part of it that prompts may see."""

    description: str
    brief_language: str
    name: str | None
    gender: Gender
    birth_date: date
    invented: bool


def read_brief(request: Request, kit: Kit) -> Update:
    """Ask the model what the brief says, and believe only what its words bear out."""
    brief, text = request.brief, request.brief.text
    refuse_impossible(brief, kit.options.as_of, request.today)
    prompt = kit.render("read_brief", brief=text, kinds=facts.KINDS)
    reply = kit.model.ask(prompt, _FIELDS, creative=False)

    language = "English" if facts.plainly_english(text) else reply["written_in"][:40]
    claims = ((claim["words"], claim["kind"]) for claim in reply["facts"])
    quotes = facts.locate(text, claims, is_english(language))
    said = {kind: text[start:end] for start, end, kind in reversed(quotes)}
    clues = _with_readings(clues_of(brief), said, reply["age"], reply["year"])
    likely_age = min(max(reply["age"], 3), 95) if reply["age"] else 40
    birth, as_of = draw_dates(clues, kit.options.as_of, request.today, likely_age, kit.rng)

    age = age_on(birth, as_of)
    if age < 18 and facts.is_sexual(brief.occupation or ""):
        raise ImpossibleError("Someone under 18 cannot be given that occupation.")
    pinned = facts.pin(text, quotes, age)
    name = brief.name or said.get("name")
    guessed = is_english(language) and not name and not facts.hints_at_gender(text)
    open_gender = guessed or reply["gender"] == "unstated"
    gender: Gender = kit.rng.choice(("female", "male")) if open_gender else reply["gender"]
    description, pins = _description(text, pinned, said.get("era")), request.pins
    reading = Reading(
        description=f"{pins.introduction} {description}" if pins else description,
        brief_language=language,
        name=name,
        gender=brief.gender or gender,
        birth_date=birth,
        invented=pins.world.invented if pins else reply["invented_world"],
    )
    return {
        "reading": reading,
        "facts": _with_fields(pinned, brief),
        "as_of": as_of,
        "language": kit.options.language or language,
    }


def _with_readings(clues: Clues, said: dict[str, str], age: int, year: int) -> Clues:
    """Fill the gaps in `clues` from the words that the model pointed to."""
    age_words = said.get("age", "")
    born = years_in(said.get("birth year", age_words))
    if born and not clues.birth_year and not (clues.ages and born[0] < born[1]):
        clues = replace(clues, birth_year=(born[0] + born[1]) // 2)
    if age_words and not (clues.ages or clues.birth_year):
        clues = replace(clues, ages=(age, age))
    if "era" in said and not clues.era:
        era = years_in(said["era"]) or ((year, year) if year else None)
        if not (era and clues.birth_year and era[0] <= clues.birth_year <= era[1]):
            clues = replace(clues, era=era)
    return clues


def _description(text: str, pinned: list[Fact], era: str | None) -> str:
    if len(text) <= _LONGEST_DESCRIPTION and not facts.is_sexual(text):
        return " ".join(text.split())
    parts = [fact.text for fact in pinned if not fact.withheld]
    return "; ".join([*parts, era] if era and not facts.is_sexual(era) else parts)[
        :_LONGEST_DESCRIPTION
    ]


def _with_fields(pinned: list[Fact], brief: Brief) -> list[Fact]:
    """Pin the given fields too, where the text has no fact of their kind."""
    stated = {fact.kind for fact in pinned}
    return pinned + [
        Fact(id=f"fact-{field}", text=value, kind=kind)
        for field, kind in _FIELD_KINDS.items()
        if (value := getattr(brief, field)) and kind not in stated
    ]
