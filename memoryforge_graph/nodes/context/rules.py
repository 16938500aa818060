"""Infer the institutions of the time and place, date the facts, and run the rule engine."""

import re
from calendar import month_name
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from memoryforge_graph.life.calendar import DAY, add_years, age_on, draw_day
from memoryforge_graph.life.cast import Family
from memoryforge_graph.life.clues import years_in
from memoryforge_graph.life.facts import is_sexual
from memoryforge_graph.life.pins import Pins, day_of_move
from memoryforge_graph.life.records import Fact, HardRules, Profile, Record, SoftRules, World
from memoryforge_graph.life.skeleton import build_skeleton
from memoryforge_graph.models.shapes import TEXT, number, one_of
from memoryforge_graph.nodes.context.reading import Reading
from memoryforge_graph.nodes.keys import keyed
from memoryforge_graph.nodes.kit import Kit, Update

_MONTHS = list(month_name)[1:]
_RULES = {
    "school_age": number(5, 8),
    "school_start_month": one_of(_MONTHS),
    "primary_years": number(4, 8),
    "graduation_age": number(16, 19),
    "degree_years": number(3, 6),
    "working_age": number(12, 18),
    "marriage_age": number(19, 33),
    "retirement_age": number(50, 70),
    "career_path": TEXT,
    "institutions": TEXT,
}
# The kinds of fact whose date only judgement can give, with the youngest age for each.
_DATED = {
    "identity": 0,
    "hobby": 6,
    "parent died": 3,
    "other": 6,
    "volunteering or cause": 14,
    "former job": 23,
    "divorced": 26,
    "widowed": 26,
}
_TIMES = [
    ("birth", 0, 0),
    ("childhood", 3, 12),
    ("teens", 13, 19),
    ("twenties", 20, 29),
    ("thirties", 30, 39),
    ("middle age", 40, 59),
    ("old age", 60, 120),
]


class Profiled(Record):
    """The state once the profile is known."""

    reading: Reading
    profile: Profile
    facts: tuple[Fact, ...]
    family: Family
    as_of: date
    language: str
    world: World | None = None
    pins: Pins | None = None


class Question(NamedTuple):
    """When a fact began: its words, and the span of days behind each possible answer."""

    fact: Fact
    words: str
    options: dict[str, tuple[date, date]]


def infer_rules(state: Profiled, kit: Kit) -> Update:
    """The hard rules and soft norms of the country and era."""
    prompt = kit.render(
        "rules", profile=state.profile, invented=state.reading.invented, language=state.language
    )
    rules = kit.model.ask(prompt, _RULES, creative=False)
    rules["school_start_month"] = _MONTHS.index(rules["school_start_month"]) + 1
    if state.pins and state.pins.world.skeleton[0].place == state.profile.hometown:
        rules |= dict(state.pins.world.hard_rules)
    world = World(
        invented=state.reading.invented,
        hard_rules=HardRules(**{name: rules[name] for name in HardRules.model_fields}),
        soft_rules=SoftRules(**{name: rules[name] for name in SoftRules.model_fields}),
        skeleton=(),
        lore=kit.lore.entries,
    )
    return {"world": world}


def date_facts(state: Profiled, kit: Kit) -> Update:
    """The model picks each fact's time of life, and the seed a day in it."""
    birth, spans = state.profile.birth_date, {}
    questions = keyed((question.fact.kind, question) for question in _questions(state))
    if questions:
        prompt = kit.render("onsets", description=state.reading.description, questions=questions)
        fields = {key: one_of(question.options) for key, question in questions.items()}
        answers = kit.model.ask(prompt, fields, creative=False)
        spans = {asked.fact.id: asked.options[answers[key]] for key, asked in questions.items()}
    for fact in state.facts:
        if fact.kind in ("comes from", "has siblings"):
            spans[fact.id] = (birth, birth)
        elif stated := _stated_time(fact, birth, state.as_of):
            spans[fact.id] = stated
    return {
        "facts": [
            fact.model_copy(update={"since": draw_day(*spans[fact.id], kit.rng)})
            for fact in state.facts
            if fact.id in spans
        ]
    }


def _questions(state: Profiled) -> Iterator[Question]:
    birth, as_of = state.profile.birth_date, state.as_of
    age = age_on(birth, as_of)
    for fact in state.facts:
        if fact.withheld or fact.kind not in _DATED or _stated_time(fact, birth, as_of):
            continue
        youngest = max(_DATED[fact.kind], 18 * is_sexual(fact.text))
        options = {}
        for time, low, high in _TIMES:
            first, last = max(low, youngest), min(high, age - 2)
            if first <= last:
                years = (
                    "" if state.reading.invented else f" ({birth.year + first}-{birth.year + last})"
                )
                options[time + years] = (add_years(birth, first), add_years(birth, last))
        options["the last two years"] = (max(add_years(as_of, -2), birth), as_of - DAY * 60)
        words = f'the end of "{fact.text}"' if fact.kind == "former job" else f'"{fact.text}"'
        yield Question(fact, words, options)


def _stated_time(fact: Fact, birth: date, as_of: date) -> tuple[date, date] | None:
    """The days meant by "in 1998", "since 2010" or "at 19" in a fact's own words."""
    if age := re.search(
        r"\bat (?:the )?(?:age )?(?:of )?(\d{1,2})\b(?!\s*[A-Z]|\s*[ap]m)", fact.text
    ):
        first, last = add_years(birth, int(age[1])), add_years(birth, int(age[1]) + 1) - DAY
    elif year := years_in("".join(re.findall(r"\b(?:in|since) \d{4}\b", fact.text)[:1])):
        first, last = date(max(year[0], 1), 1, 1), date(max(year[0], 1), 12, 31)
    else:
        return None
    return (max(first, birth), min(last, as_of)) if first <= as_of and birth <= last else None


def lay_skeleton(state: Profiled, kit: Kit) -> Update:
    """Run the rule engine, and give the family the dates that the facts and norms suggest."""
    assert state.world
    birth, norms, rng = state.profile.birth_date, state.world.soft_rules, kit.rng
    since = {fact.kind: fact.since for fact in reversed(state.facts) if fact.since}

    def around(age: int) -> date:
        return draw_day(add_years(birth, age - 2), add_years(birth, age + 3), rng)

    skeleton = build_skeleton(
        state.profile,
        state.world.hard_rules,
        state.as_of,
        rng,
        retirement=since.get("retired") or around(norms.retirement_age - 1),
        move=since.get("lives in") or around(min(25, age_on(birth, state.as_of) * 2 // 3)),
        fixed_move=day_of_move(state.pins, state.profile) if state.pins else None,
        career_change=since.get("former job"),
        job_years=kit.size.job_years,
    )
    dates = {
        "wedding": since.get("married") or around(norms.marriage_age),
        "marriage_end": since.get("divorced") or since.get("widowed"),
        "deaths": {
            parent: max(fact.since, birth + DAY)
            for fact in state.facts
            if fact.kind == "parent died" and fact.since
            for parent in _parents_in(fact.text)
        },
    }
    return {
        "world": state.world.model_copy(update={"skeleton": tuple(skeleton)}),
        "family": state.family.model_copy(update=dates),
    }


def _parents_in(words: str) -> list[str]:
    cues = {
        "mother": r"mother|\bm[ou]m\b|mutter|madre|mère|母|妈",
        "father": r"father|\bdad\b|vater|padre|père|父|爸",
    }
    return [parent for parent, cue in cues.items() if re.search(cue, words, re.I)] or list(cues)
