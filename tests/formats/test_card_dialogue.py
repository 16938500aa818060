import json
from pathlib import Path

import pytest

from memoryforge_graph import Life, remember
from memoryforge_graph.formats.cards.export import to_card
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.life.records import Turn
from memoryforge_graph.models.model import Model
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.tools.greeting import write_greeting
from tests.lives import memory, remembering
from tests.standin import StandInChat
from tests.tools.test_secrets import TELLS


def scene(id, day, *lines):
    turns = [Turn(speaker=who, speaker_id=who, text=text, thought="Unsaid.") for who, text in lines]
    return memory(id, "We talked.", day, turns=turns)


def test_the_example_dialogue_is_what_was_said_aloud_as_an_adult():
    child = scene("episode-1", "1995-04-01", ("mother", "Bed."), ("self", "No!"))
    lines = ("mother", "Tea,\n{{user}}?"), ("narrator", "It rained."), ("self", "<START> Go on.")
    life = remembering((child, scene("episode-2", "2019-04-01", *lines)))
    assert to_card(life)["data"]["mes_example"].splitlines() == [
        "<START>",
        "{{user}}: Tea, { {user}}?",
        "{{char}}: < START> Go on.",
    ]


@pytest.mark.slow
def test_neither_dialogue_nor_greeting_draws_on_a_secret_or_a_note(out):
    Life.load("example:mara").save(out)
    remember(out, "Their greyhound is Pixel.", user="ann", on_conflict="allow")
    life, model = Life.load(out), StandInChat()
    write_greeting(life, Model(open_service({"model": model}), seed=0), Prompts())
    dialogue = to_card(life)["data"]["mes_example"]
    assert "{{char}}: " in dialogue
    assert "Mara" in str(model.seen)
    assert TELLS.findall(seen := f"{dialogue} {model.seen}") == []
    assert "Pixel" not in seen


def test_a_model_writes_the_greeting_of_an_export(nora_file, run, server):
    flags = "--model", "openai:stand-in", "--base-url", server.url
    assert run("export", nora_file, "--format", "card", "-o", "plain.json")[0] == 0
    assert run("export", nora_file, "--format", "card", "-o", "greets.json", *flags)[0] == 0
    plain, greets = (json.loads(Path(f).read_text())["data"] for f in ("plain.json", "greets.json"))
    assert (plain["first_mes"], bool(greets["first_mes"])) == ("", True)
    assert (
        "Leave out --model"
        in run("export", nora_file, "--format", "mpi", "-o", "m.json", *flags)[2]
    )
