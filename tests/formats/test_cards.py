"""Character cards and settings, in and out."""

import base64
import json
from collections import Counter

import pytest
from PIL import Image, PngImagePlugin

from memoryforge_graph import Life, Options, forge
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.card_export import to_card
from memoryforge_graph.formats.card_import import read_card
from memoryforge_graph.formats.setting import read_setting
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.records import Lore
from memoryforge_graph.text.words import fold
from tests.lives import memory, remembering
from tests.standin import StandInChat
from tests.support import ROOT, TODAY, about, step_of

FIRST = {
    "name": "Ilka Venn",
    "description": "{{char}} is a 30-year-old ferry pilot who owes {{User}} money.",
    "personality": "Gruff",
    "scenario": "A foggy quay.",
    "first_mes": "Mind the rope, {{user}}.",
    "mes_example": "",
}
ENTRIES = [
    {"keys": [], "content": "Two moons rule the tides.", "enabled": True, "insertion_order": 1},
    {"keys": ["ferry"], "content": "{{char}} sails the Heron.", "id": 7, "extensions": {"x": 1}},
    {"keys": ["ferry"], "content": "Ferries can fly.", "enabled": False},
]
DATA = FIRST | {
    "tags": ["sea"],
    "extensions": {"depth_prompt": {"depth": 4}},
    "character_book": {"name": "Quays", "extensions": {}, "entries": ENTRIES},
}
SECOND = {"spec": "chara_card_v2", "spec_version": "2.0", "data": DATA}
THIRD = {"spec": "chara_card_v3", "spec_version": "3.0", "data": DATA | {"nickname": "Ilk"}}


def saved(folder, card, name="card.json"):
    (folder / name).write_text(json.dumps(card))
    return folder / name


def pictured(folder, **chunks):
    texts = PngImagePlugin.PngInfo()
    for name, card in chunks.items():
        texts.add_text(name, base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (4, 4)).save(folder / "card.png", pnginfo=texts)
    return folder / "card.png"


@pytest.mark.parametrize("card", [FIRST, SECOND, THIRD])
def test_each_version_gives_the_same_brief_as_json_and_as_png(tmp_path, card):
    for file in (saved(tmp_path, card), pictured(tmp_path, chara=card)):
        brief = read_card(file).brief()
        assert brief.name == "Ilka Venn"
        assert (
            brief.text
            == "Ilka Venn is a 30-year-old ferry pilot who owes the visitor money.\nGruff"
        )


def test_the_newer_chunk_of_a_png_wins(tmp_path):
    assert read_card(pictured(tmp_path, chara=FIRST, ccv3=THIRD)).fields["nickname"] == "Ilk"


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ([1], "not a character card"),
        (
            {"name": "a-package", "description": "Does things", "version": "1"},
            "not a character card",
        ),
        ({"spec": "chara_card_v9", "data": {}}, "version 1, 2 or 3"),
        ({"spec": "chara_card_v2"}, "not a valid character card"),
        (FIRST | {"description": 5}, "description"),
        (FIRST | {"first_mes": "\ud83d"}, "half a character"),
    ],
)
def test_what_is_no_card_is_refused(tmp_path, card, cause):
    with pytest.raises(InputError, match=cause):
        read_card(saved(tmp_path, card))


def test_a_plain_or_damaged_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match="no card in it"):
        read_card(file := pictured(tmp_path))
    file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(InputError, match="damaged PNG"):
        read_card(file)


@pytest.mark.slow
def test_a_life_from_a_card_keeps_to_its_lore_and_exports_it_whole(tmp_path, out):
    model, options = StandInChat(), Options(detail="quick", seed=1, as_of=TODAY)
    forge(card=saved(tmp_path, THIRD), model=model, options=options, out=out)
    life = Life.load(out)
    assert (life.profile.name, life.age) == ("Ilka Venn", 30)
    told = [request for request in model.seen if step_of(request) == "write_memory"]
    assert told
    assert all("Two moons rule the tides." in request[0]["content"] for request in told)
    keyed = [about(request, "Ilka Venn sails the Heron.") for request in model.seen]
    assert 0 < sum(keyed) < len(keyed)
    assert not any(about(request, "Ferries can fly") for request in model.seen)

    card = to_card(life)
    book = card["data"].pop("character_book")
    own = {name: value for name, value in THIRD["data"].items() if name != "character_book"}
    assert (card["spec"], book["name"], book["entries"][:3]) == ("chara_card_v2", "Quays", ENTRIES)
    assert own.items() <= card["data"].items()
    assert [entry["id"] for entry in book["entries"][3:]] == list(range(8, 8 + len(life.memories)))


@pytest.mark.slow
def test_a_setting_beside_a_card_is_exported_once(tmp_path):
    (tmp_path / "lore.txt").write_text("Salt is money.")
    given = {"card": saved(tmp_path, SECOND), "setting": tmp_path / "lore.txt"}
    life = forge(**given, model=StandInChat(), options=Options(detail="quick"))
    entries = to_card(life)["data"]["character_book"]["entries"]
    assert [e["content"] for e in entries[3 : -len(life.memories)]] == ["Salt is money."]


def test_an_exported_card_read_again_has_no_memories_for_lore(tmp_path, nora):
    card = read_card(saved(tmp_path, to_card(nora)))
    assert (card.brief().name, card.entries) == ("Nora Quinn", [])


@pytest.mark.parametrize("name", ["truck-driver", "scientist", "nurse"])
def test_each_memory_has_keys_that_few_others_hold(name):
    life = Life.load(ROOT / "examples" / f"{name}.json")
    entries = to_card(life)["data"]["character_book"]["entries"]
    texts = [fold(memory.text) for memory in life.memories]
    keys = Counter(fold(key) for entry in entries for key in entry["keys"])
    assert len(entries) == len(texts)
    for entry in entries:
        assert {"keys", "content", "extensions", "enabled", "insertion_order"} <= entry.keys()
        assert entry["keys"]
    assert max(keys.values()) <= len(texts) / 7
    assert {"mother", "first job"} <= keys.keys()
    assert keys.keys().isdisjoint(
        {"left", "near", "room", "home", "the", fold(life.profile.given_name)}
    )


def test_our_text_is_no_macro_in_a_card():
    life = remembering([memory("event-1", "I typed {{{setvar::x::1}}} to <USER>.", "2020-01-01")])
    [entry] = to_card(life)["data"]["character_book"]["entries"]
    assert entry["content"].count("{{") == 1
    assert "<USER>" not in entry["content"]


def test_a_setting_is_text_or_a_lorebook(tmp_path):
    (tmp_path / "lore.md").write_text("\ufeffTwo moons\r\nrule.\r\n \r\nSalt is money.", "utf-8")
    assert read_setting(tmp_path / "lore.md") == (
        Lore(text="Two moons rule."),
        Lore(text="Salt is money."),
    )
    info = {
        "0": {"key": ["salt"], "content": "Salt is money."},
        "1": {"content": "No.", "disable": True},
    }
    book = {
        "spec": "lorebook_v3",
        "data": {"entries": [{"keys": ["salt"], "content": "Salt is money."}]},
    }
    for found in ({"entries": info}, book):
        assert read_setting(saved(tmp_path, found)) == (
            Lore(text="Salt is money.", cues=("salt",)),
        )
    with pytest.raises(InputError, match="neither a lorebook nor a card"):
        read_setting(saved(tmp_path, {"moons": 2}))


@pytest.mark.parametrize(
    "sentence", ["The salt guild taxes barge {}. ", "盐商行会向第{}艘驳船征税。"]
)
def test_a_prompt_gets_a_bounded_part_of_a_long_setting(tmp_path, sentence):
    text = "".join(map(sentence.format, range(3000))) + "\n\nOwls carry letters at dusk."
    (tmp_path / "lore.txt").write_text(text, "utf-8")
    book = Lorebook(read_setting(tmp_path / "lore.txt"))
    assert 0 < len("".join([*book.core, *book.about(sentence)]).encode()) <= 1600
    assert book.about("Write of owls at dusk") == ["Owls carry letters at dusk."]


def test_sexual_lore_reaches_no_prompt():
    book = Lorebook(
        [Lore(text="The brothel is by the quay."), Lore(text="Nude rites.", cues=("quay",))]
    )
    assert (book.core, book.about("the brothel by the quay")) == ([], [])
