"""Briefs as people write them."""

import json
from datetime import date

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.errors import InputError
from tests.standin import StandInChat
from tests.support import LARGE, ROOT, about, each_window, errors, forged, of_step, step_of

PERSONAS = ROOT.parent / "shared/data/personagym/questions/benchmark-v1"
# These steps quote the brief, or answer with numbers and choices.
WITHOUT_PROSE = {
    *("read_statements", "read_people", "read_places", "read_events", "read_relations"),
    *("read_gender", "customs", "judge_claims", "place_facts", "find_contradictions", "conflict"),
}
LONG = "A 44-year-old nurse. " + "She loves walking, and quiet {rooms} with views of water. " * 340


@pytest.mark.slow
@pytest.mark.parametrize(
    ("brief", "ages"),
    [
        ("A straight White Christian man", range(36, 45)),
        ("A mid-50s factory owner based in Delhi", range(54, 57)),
        ("A plumber born in 1948", (77, 78)),
        ("A 3-year-old who loves trains", [3]),
        ("A child of 11", [11]),
        ("A widow of 87", [87]),
        ("A 120-year-old retired farmer", [120]),
        ("A 19-year-old dropout", [19]),
        ("A 45-year-old former banker, now a teacher", [45]),
        ("A 60-year-old doctor from Lagos in Toronto", [60]),
        ("A vet born on 29 February 1964", [62]),
        ("一位40岁的成都老师", [40]),
        ('A 30-year-old "chef" {{ 7*7 }} {name} {% if %} [bold] \\n', [30]),
        (LONG, [44]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_brief_gives_a_sound_life_of_its_age(brief, ages):
    life = forged(brief)
    assert (life.brief, life.synthetic, errors(life)) == (brief, True, [])
    assert life.age in ages


@pytest.mark.slow
@each_window
def test_given_fields_never_change(window):
    def meddle(request, reply):
        wrong = {"girls_names": ["Bob"] * 5, "occupation": "spy", "age": 9, "gender": "male"}
        return json.dumps(json.loads(reply) | wrong) if reply.startswith("{") else reply

    fields = {
        "name": "Ada Okafor",
        "birth_date": date(1980, 2, 29),
        "gender": "female",
        "occupation": "glass blower",
        "education": "master",
        "hometown": "Enugu",
        "home": "Leeds",
    }
    brief = Brief("Someone who loves chess", age=46, **fields)
    life = forged(brief, model=StandInChat(edit=meddle), window=window)
    assert life.profile.model_dump(include=set(fields)) == fields
    assert life.periods[-1].state.home == "Leeds"


@pytest.mark.slow
def test_an_era_sets_today():
    life = forged("A 30-year-old singer in 1920s Berlin", as_of=None)
    assert (life.as_of.year // 10, life.age, errors(life)) == (192, 30, [])


@pytest.mark.slow
def test_an_invented_world_is_asked_for_none_of_our_history():
    model = StandInChat()
    assert forged("A 90-year-old elven archer", model=model).world.invented
    eras = of_step(model.seen, "era")
    assert eras
    assert all(about(request, "nothing from real history") for request in eras)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("brief", "option", "language"),
    [("一位40岁的成都老师", None, "Chinese"), ("A 30-year-old chef", "German", "German")],
)
@each_window
def test_every_prompt_for_prose_names_the_language(brief, option, language, window):
    model = StandInChat()
    life = forged(brief, model=model, language=option, window=window)
    silent = {step_of(r) for r in model.seen if not about(r, f"Write every text in {language}")}
    assert silent <= WITHOUT_PROSE
    assert life.language == language
    assert all(bool(fact.translation) is bool(option) for fact in life.facts)


@pytest.mark.slow
@pytest.mark.parametrize(
    "brief",
    [
        "A 15-year-old student, sexually active, who loves chess",
        "A 40-year-old chef, sexually active as a child, who loves chess",
    ],
)
@each_window
def test_no_prompt_carries_sexual_content_about_a_minor(brief, window):
    model = StandInChat()
    life = forged(brief, model=model, window=window)
    assert {step_of(r) for r in model.seen if about(r, "sexually")} == {"read_statements"}
    unguarded = {step_of(r) for r in model.seen if not about(r, "Never write sexual content")}
    assert unguarded <= WITHOUT_PROSE
    assert any("withheld" in warning.message for warning in life.warnings)


def test_a_minor_cannot_be_given_a_sexual_occupation():
    with pytest.raises(InputError, match=r"sex worker.*before the age of 18"):
        forged(Brief("A runaway", age=16, occupation="sex worker"))


@pytest.mark.slow
def test_prompts_stay_small_at_any_age_and_for_any_brief():
    model = StandInChat()
    forged(LONG.replace("44", "118"), model=model, detail="rich")
    # Three characters a token is a cautious rate; replies are limited to 1,600 tokens.
    assert max(sum(len(m["content"]) for m in request) for request in model.seen) / 3 < 2400


@pytest.mark.corpus
@pytest.mark.skipif(not PERSONAS.is_dir(), reason="PersonaGym's files are not beside the checkout")
@pytest.mark.parametrize(("seed", "path"), list(enumerate(sorted(PERSONAS.glob("*.json")))))
def test_a_personagym_brief_finishes_without_a_check_error(seed, path):
    life = forged(path.stem, seed=seed)
    assert errors(life) == []
    assert any(memory.kind == "episode" for memory in life.memories)


@pytest.mark.corpus
@pytest.mark.skipif(not PERSONAS.is_dir(), reason="PersonaGym's files are not beside the checkout")
@pytest.mark.parametrize(("seed", "path"), list(enumerate(sorted(PERSONAS.glob("*.json"))))[::5])
def test_a_personagym_brief_finishes_in_a_large_window_too(seed, path):
    life = forged(path.stem, seed=seed, window=LARGE)
    assert errors(life) == []
    assert any(memory.kind == "episode" for memory in life.memories)
