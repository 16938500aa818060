"""The agent files of TinyTroupe, and the characters of text-generation-webui."""

import json

import pytest

from memoryforge_graph import Brief, Options, forge
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_file import read_brief_file
from memoryforge_graph.formats.brief_rows import read_briefs
from memoryforge_graph.formats.cards.export import to_card
from memoryforge_graph.formats.cards.reading import read_card
from tests.formats.test_cards import SECOND, saved
from tests.standin import StandInChat

PERSONA = {
    "name": "Oda Brandvik",
    "age": 44,
    "gender": "Female",
    "country_of_residence": None,
    "residence": "Bergen, Norway",
    "occupation": {"title": "Piano tuner", "organization": "Own firm", "description": "You tune."},
    "personality": {"traits": ["You are patient.", "Dry"], "big_five": {"openness": "High."}},
    "behaviors": {"routines": {"morning": ["Swims."]}},
    "relationships": [{"name": "Per", "description": "Your brother."}],
    "other_facts": ["You grew up on a farm."],
}
AGENT = {"type": "TinyPerson", "mental_faculties": [], "persona": PERSONA}
ODA = Brief(
    "Name: Oda Brandvik.\nAge: 44.\nGender: Female.\nResidence: Bergen, Norway.\n"
    "Occupation: Piano tuner.\nOccupation, organization: Own firm.\nOccupation: You tune.\n"
    "Per: Your brother.\nOther facts: You grew up on a farm.\n"
    "Personality, traits: You are patient. Dry.\nPersonality, big five, openness: High.\n"
    "Behaviors, routines, morning: Swims.",
    name="Oda Brandvik", age=44, gender="female", occupation="Piano tuner", home="Bergen, Norway",
)  # fmt: skip
YAML = """name: Wren Achebe
greeting: |-
  *She waves.* Hello, {{user}}.
context: |-
  Wren Achebe's Persona: {{char}} keeps bees.

  She owes <USER> a jar.
  {{user}}: Do they sting?
  Wren Achebe: Only fools.
  And me.
"""
WREN = Brief("Wren Achebe keeps bees.\n\nShe owes the visitor a jar.", name="Wren Achebe")
PYGMALION = {
    "char_name": "Wren Achebe",
    "char_persona": "{{char}} keeps bees.\n\nShe owes {{user}} a jar.",
    "char_greeting": "Hello.",
    "world_scenario": "A market.",
    "example_dialogue": "You: Hi",
}


@pytest.mark.parametrize(
    ("name", "text", "brief"),
    [
        ("Oda.agent.json", json.dumps(AGENT), ODA),
        ("old.json", json.dumps({"_configuration": PERSONA | {"current_location": "Home"}}), ODA),
        ("wren.yaml", YAML, WREN),
        ("wren.YML", "\ufeff" + YAML.replace("name:", "bot:").replace("\n", "\r\n"), WREN),
        ("wren.json", json.dumps(PYGMALION), WREN),
    ],
)
def test_a_character_is_the_same_brief_wherever_it_is_given(tmp_path, name, text, brief):
    (file := tmp_path / name).write_bytes(text.encode())
    assert read_card(file).brief() == read_brief_file(file) == brief
    if name.endswith(".json"):
        assert [row.brief for row in read_briefs(file)] == [brief]


def test_a_batch_takes_a_list_of_characters(tmp_path):
    rows = read_briefs(saved(tmp_path, [AGENT, {"persona": {}}, PYGMALION]))
    assert [row.brief or row.fault for row in rows] == [ODA, "The agent's persona is empty.", WREN]


def test_flags_and_words_add_to_a_character_in_a_brief_file(tmp_path):
    brief = read_brief_file(saved(tmp_path, AGENT), "She has a cat.", {"age": 45, "name": None})
    assert brief == ODA.model_copy(update={"text": f"{ODA.text}\nShe has a cat.", "age": 45})


def test_a_card_as_a_brief_file_says_that_its_lore_is_unused(tmp_path, caplog):
    assert read_brief_file(saved(tmp_path, SECOND)).name == "Ilka Venn"
    assert "--card" in caplog.text


def test_a_field_told_as_a_story_is_not_pinned_and_a_long_persona_is_cut(tmp_path, caplog):
    story = {"age": "mid-40s", "gender": "Prefers not to say", "occupation": "You tune. " * 30}
    beliefs = {"beliefs": {f"on {n}": "You doubt it. " * 20 for n in range(100)}}
    brief = read_card(saved(tmp_path, {"persona": beliefs | PERSONA | story})).brief()
    assert (brief.age, brief.gender, brief.occupation) == (None, None, None)
    assert all(words in brief.text for words in ("mid-40s", "on a farm", "Per: Your brother"))
    assert "too long for a brief" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name: Wren\ncontext: a: b", "not valid YAML at line 2"), ("name: Wren", "and a context")],
)
def test_yaml_that_is_no_character_is_refused(tmp_path, text, cause):
    (file := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_card(file)


@pytest.mark.slow
def test_their_lives_export_as_cards(tmp_path):
    (tmp_path / "wren.yaml").write_text(YAML)
    wren, oda = (
        to_card(forge(card=file, model=StandInChat(), options=Options(detail="quick", seed=1)))[
            "data"
        ]
        for file in (tmp_path / "wren.yaml", saved(tmp_path, AGENT))
    )
    assert wren["first_mes"] == "*She waves.* Hello, {{user}}."
    assert wren["mes_example"] == "{{user}}: Do they sting?\nWren Achebe: Only fools.\nAnd me."
    assert (oda["name"], "Piano tuner" in oda["description"]) == ("Oda Brandvik", True)
