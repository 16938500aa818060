"""Character cards and settings, in and out."""

import base64
import json
import zipfile
from collections import Counter

import pytest
from PIL import Image, PngImagePlugin

from memoryforge_graph import Brief, Life, Options, forge
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.cards.export import to_card
from memoryforge_graph.formats.cards.reading import read_card
from memoryforge_graph.formats.setting import read_setting
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.opening import open_life
from memoryforge_graph.life.records import Lore
from memoryforge_graph.runs.request import forge_request
from memoryforge_graph.text.words import fold, names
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
    {"keys": [], "content": "Two moons rule the tides.", "constant": True, "insertion_order": 1},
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
        called = "Ilk" if card is THIRD else "Ilka Venn"
        assert (
            brief.text
            == f"{called} is a 30-year-old ferry pilot who owes the visitor money.\nGruff"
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
    keyed = [about(request, "Ilk sails the Heron.") for request in model.seen]
    assert 0 < sum(keyed) < len(keyed)
    assert not any(about(request, "Ferries can fly") for request in model.seen)

    card = to_card(life)
    book = card["data"].pop("character_book")
    own = {name: value for name, value in THIRD["data"].items() if name != "character_book"}
    assert (card["spec"], book["name"], book["entries"][:3]) == ("chara_card_v2", "Quays", ENTRIES)
    assert own.pop("mes_example") == ""
    assert card["data"]["mes_example"].startswith("<START>")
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


def third(**data):
    return {"spec": "chara_card_v3", "data": {"name": "Mara", "description": "A pilot."} | data}


def text_of(folder, description):
    return read_card(saved(folder, third(description=description))).brief().text


def lore_of(folder, *entries):
    return read_card(saved(folder, third(character_book={"entries": entries}))).lore()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Harbour Tales (v2)", "Mara"),
        ("Harbour Tales", "Mara"),
        ("Mara the Pilot", "Mara"),
        ("Mara's Tales", "Mara"),
        ("Mara | OC", "Mara"),
        ("Mara Voss", "Mara Voss"),
    ],
)
def test_a_nickname_is_the_name_unless_the_title_is_that_name_in_full(tmp_path, title, name):
    card = third(name=title, nickname="Mara", description="{{char}} and <BOT> sail.")
    assert read_card(saved(tmp_path, card)).brief() == Brief("Mara and Mara sail.", name=name)


@pytest.mark.parametrize(
    ("macro", "values"),
    [
        ("{{// a comment\non {{char}} and {{unknown}}}}", [""]),
        ("{{//tight}}{{Comment: x}}{{hidden_key:x}}", [""]),
        ("{{random:tea,rum}}", ["tea", "rum"]),
        (r"{{pick:tea\, hot,{{user}}}}", ["tea, hot", "the visitor"]),
        ("{{random::tea, hot::rum}}", ["tea, hot", "rum"]),
        ("{{roll:D2}}", ["1", "2"]),
        ("{{roll 2d1+3}}", ["5"]),
        ("{{reverse:mur}}", ["rum"]),
        ("{{ 7*7 }} }} {{roll:0}} {{", ["{{ 7*7 }} }} {{roll:0}} {{"]),
    ],
)
def test_macros_are_replaced_in_the_brief_and_the_lore_alike_each_time(tmp_path, macro, values):
    text, expected = f"She has <{macro}>.", [f"She has <{value}>." for value in values]
    [brief] = {text_of(tmp_path, text) for _ in range(6)}
    assert brief in expected
    assert lore_of(tmp_path, {"constant": True, "content": text})[0].text in expected


@pytest.mark.parametrize(
    ("entry", "cues"),
    [
        ({"keys": ["salt"], "content": "@@depth 4\r\n@@@role user\n\nSalt."}, ("salt",)),
        ({"keys": ["salt"], "content": "@@dont_activate\n@@activate\nSalt."}, ()),
        ({"keys": ["salt"], "content": "@@dont_activate\nSalt."}, None),
        ({"keys": ["salt"], "constant": True, "use_regex": True}, ()),
        ({"keys": []}, None),
        ({"keys": [" "], "constant": None}, None),
        ({"keys": ["/sal+t/i"]}, ("/sal+t/i",)),
        ({"keys": ["sal+t", "sea"], "use_regex": True}, ("/sal+t/i", "sea")),
        ({"keys": ["Sal+t"], "use_regex": True, "case_sensitive": True}, ("/Sal+t/",)),
        ({"keys": ["(salt"], "use_regex": True}, None),
        ({"keys": ["/(a{999}){999}/"]}, None),
        ({"keys": ["C++"], "use_regex": True, "extensions": {"display_index": 0}}, ("C++",)),
    ],
)
def test_an_entry_applies_as_the_specification_says(tmp_path, caplog, entry, cues):
    lore = lore_of(tmp_path, {"content": "Salt."} | entry)
    assert lore == (() if cues is None else (Lore(text="Salt.", cues=cues),))
    assert ("nothing can trigger" in caplog.text) == (cues is None)


def test_a_regex_key_matches_as_a_pattern_and_a_slow_one_is_given_up():
    cues = {"Oars.": r"/\bferr(y|ies)\b/i", "Gulls.": "/Quay/", "Never.": "/^(a|aa)+$/"}
    book = Lorebook([Lore(text=text, cues=(cue,)) for text, cue in cues.items()])
    assert book.about("Two FERRIES at the quay") == ["Oars."]
    assert book.about("A ferryman at the Quay") == ["Gulls."]
    assert book.about("a" * 80 + "!") == []


@pytest.mark.parametrize(("name", "start"), [("a.charx", b""), ("a.jpeg", b"\xff\xd8\xff\xd9")])
def test_a_charx_archive_is_a_card_and_a_setting(tmp_path, name, start):
    (file := tmp_path / name).write_bytes(start)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("assets/icon/images/main.png", b"\x89PNG")
        archive.writestr("card.json", json.dumps(THIRD))
    assert read_card(file) == read_card(saved(tmp_path, THIRD))
    assert read_setting(file.rename(tmp_path / "b.charx"))[1].text == "Ilk sails the Heron."


@pytest.mark.parametrize(
    ("member", "size", "cause"),
    [("x/card.json", 1, "no card.json"), ("card.json", 10**6 + 1, "limit of 1 MB")],
)
def test_a_wrong_charx_archive_is_refused(tmp_path, monkeypatch, member, size, cause):
    monkeypatch.setattr("memoryforge_graph.formats.cards.reading._MAX_MEGABYTES", 1)
    with zipfile.ZipFile(file := tmp_path / "a.charx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, " " * size)
    with pytest.raises(InputError, match=cause):
        read_card(file)
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(InputError, match="damaged"):
        read_card(file)


def test_a_setting_has_its_placeholders_filled_as_a_card_has(tmp_path):
    entry = {"key": ["{{char}}"], "content": "@@depth 4\n{{Char}} owes {{user}}.{{// x}}"}
    setting = saved(tmp_path, {"entries": {"0": entry}}, "lore.json")
    (text := tmp_path / "lore.txt").write_text("{{char}} owes {{user}}.")

    def lore(brief, setting=setting, **files):
        return forge_request(brief, Options(), setting=setting, **files).lore

    named = (Lore(text="Mara owes the visitor.", cues=("Mara",)),)
    assert lore(Brief("A pilot", name="Mara")) == lore(None, card=saved(tmp_path, third())) == named
    assert lore("A pilot", text) == (Lore(text="the protagonist owes the visitor."),)


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ('[Mara\'s Personality= "bold", "wry"]', "Mara's Personality: bold, wry."),
        (
            "[{{char}}'s persona: bold, wry; body: hair(red), tall]",
            "Mara's persona: bold, wry.\nBody: hair (red), tall.",
        ),
        (
            '[character("Mara")\n{\nAge("30")\nMind("bold" +\n"wry")\n}]',
            "Character: Mara.\nAge: 30.\nMind: bold, wry.",
        ),
        ("[Age(30) Mind(bold + wry)]", "Age: 30.\nMind: bold, wry."),
        (
            'Mind("bold" + "wry")\nLikes = [tea, rum]\nAge=30',
            "Mind: bold, wry.\nLikes: tea, rum.\nAge: 30.",
        ),
        (
            "[Mind= \u201cbold\u201d, \u201cwry\u201d][Wakes: 6:30]",
            "Mind: bold, wry.\nWakes: 6:30.",
        ),
        ('{"Age": "30", "Mind": ["bold", "wry"]}', "Age: 30.\nMind: bold, wry."),
        ('Mind: "bold", "wry"', "Mind: bold, wry."),
    ],
)
def test_a_trait_list_becomes_plain_lines_after_the_prose(tmp_path, markup, lines):
    prose = "She was born in Cork. Her tug sank in 2009."
    assert text_of(tmp_path, f"{markup}\n{prose}") == f"{prose}\n{lines}"


@pytest.mark.parametrize(
    "prose",
    [
        'She says: "Mind the rope." Her tug [the Heron: a wreck] sank (in 2009).',
        "[A quiet woman]\nAge: 30\n\nShe thinks that, at sea, fog = death.",
    ],
)
def test_prose_is_not_taken_for_a_trait_list(tmp_path, prose):
    assert text_of(tmp_path, prose) == prose


def test_in_sillytavern_a_key_brings_up_few_memories_and_the_important_first():
    life = Life.load(ROOT / "tests/samples/truck-driver.json")
    book = to_card(life)["data"]["character_book"]
    entries = book["entries"]
    assert book["recursive_scanning"] is False
    assert all(e["extensions"]["exclude_recursion"] for e in entries)
    assert all(e["extensions"]["prevent_recursion"] for e in entries)
    assert [e["insertion_order"] for e in entries] == [10 * m.importance for m in life.memories]
    keys = {key for entry in entries for key in entry["keys"]}
    assert {"library", "country music", "fishing", "chores", "locket", "Linda"} <= keys
    assert keys.isdisjoint({"drifted", "acoustic", "patiently", "sizzling", "against", "Saturday"})


@pytest.mark.slow
def test_a_memory_with_no_occasion_or_people_has_a_key_from_its_own_words():
    life = open_life("example:mara")
    entries = to_card(life)["data"]["character_book"]["entries"]
    for told, entry in zip(life.memories, entries, strict=True):
        if not told.milestone_id and not told.people:
            text = fold(f"{told.title} {told.text} {told.start.year}")
            assert any(names(text, fold(key)) for key in entry["keys"])
