import json
from pathlib import Path

import pytest
import yaml

from memoryforge_graph import Brief, Life
from memoryforge_graph.cli.commands.forge import default_file
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_file import read_brief_file
from tests.support import ROOT

YAML = (ROOT / "tests/samples/brief.yaml").read_text("utf-8")
FIELDS = yaml.safe_load(YAML)
MARA = Brief(**FIELDS)
PROSE = "# Mara\n\nA harbour pilot in Tromsø.\nTerse and dry."


@pytest.fixture
def read(tmp_path):
    def read(name, content, *more):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_brief_file(tmp_path / name, *more)

    return read


@pytest.fixture
def forge(run, server):
    flags = ("--detail", "quick", "--model", "openai:stand-in", "--base-url", server.url)
    return lambda *arguments: run("forge", *arguments, *flags)


@pytest.mark.parametrize(
    ("suffix", "content", "brief"),
    [
        (".yaml", YAML, MARA),
        (".yml", yaml.safe_dump(FIELDS), MARA),
        (".json", json.dumps(FIELDS, default=str, indent="\t"), MARA),
        (".json", MARA.model_dump_json(), MARA),
        (".txt", PROSE, Brief(PROSE)),
        (".md", PROSE, Brief(PROSE)),
    ],
    ids=["yaml", "dumped yaml", "json", "json with nulls", "txt", "md"],
)
def test_a_brief_is_the_same_however_it_was_saved(read, suffix, content, brief):
    from_windows = f"{content}\n\n".replace("\n", "\r\n").encode("utf-8-sig")
    assert read(f"a{suffix}", content) == read(f"b{suffix.upper()}", from_windows) == brief


@pytest.mark.parametrize("word", ["No", "NO", "on", "Yes", "Null", "1984", "007", "12:30"])
def test_yaml_keeps_a_word_as_it_was_typed(read, word):
    brief = read("a.yaml", f"name: {word}\nplaces: [{{place: {word}}}]")
    assert (brief.text, brief.name, brief.places[0].place) == (word, word, word)


def test_empty_values_are_left_out(read):
    content = (
        "text:\nname: Bo\nage: ~\njobs: []\nplaces:\npeople:\n- relation: son\n  end: null\n-\n"
    )
    assert read("a.yaml", content) == Brief(name="Bo", people=[{"relation": "son"}])


def test_a_fields_name_may_have_capitals_and_spaces(read):
    brief = read("a.yaml", "Text: A cook\nBirth date: 1990")
    assert brief == Brief("A cook", birth_date="1990")


@pytest.mark.parametrize("name", ["a.yaml", "a.json"])
def test_a_month_that_looks_like_a_number_is_not_misread(read, name):
    content = '{"jobs": [{"job": "cook", "start": 1999.10}]}'
    assert read(name, content).jobs[0].start == "1999-10"
    with pytest.raises(InputError, match=r"jobs\.0\.start.*'1999\.1' is not a date"):
        read(name, content.replace(".10", ".1"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", "A cook", "must end in one of .txt"),
        ("a.txt", " \n", "brief is empty"),
        ("a.txt", "A cook".encode("utf-16"), "not UTF-8"),
        ("a.txt", "cook " * 5000, "Shorten it to 20,000"),
        ("a.txt", " " * 1_000_001, "limit of 1 MB"),
        ("a.yaml", "", "fields of one brief"),
        ("a.yaml", "A cook", "Save plain words as .txt"),
        ("a.json", '["A cook", "A nurse"]', "memoryforge batch"),
        ("a.json", '{"text": "A cook",}', "not valid JSON.*line 1"),
        ("a.json", '{"text": "A cook", "text": "A nurse"}', "text is given twice"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.yaml", "jobs: [{job: cook}]\njobs: [{job: nurse}]", "jobs is given twice"),
        ("a.yaml", "jobs:\n\t- job: cook", "line 2.*in place of tabs"),
        ("a.yaml", "text: Her motto: never", "line 1.*quotes"),
        ("a.yaml", "text: A cook\n---\ntext: A nurse", "single document"),
        ("a.yaml", "text: A\x00cook", "not valid YAML"),
        ("a.yaml", "places: [{place: Duluth, Minnesota}]", "'Minnesota' is not a field.*comma"),
        ("a.yaml", "text: A cook\npepole: [{relation: son}]", "'pepole' is not a field.*people"),
        ("a.yaml", "text: [A cook]", "text must be words"),
        ("a.yaml", "people: [{name: Bo}]", r"people\.0\.relation: Field required"),
        (
            "a.yaml",
            "secrets: [{what: A debt, known_by: {name: Bo}}]",
            "known_by: Input should be a list",
        ),
        ("a.yaml", "events: [{what: A fire, date: 03/04/1999}]", "is not a date"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_is_named_with_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


@pytest.mark.slow
def test_the_command_line_adds_to_the_files_text_and_replaces_its_fields(forge):
    Path("cook.yaml").write_text("text: A cook\nname: Bo Lee\nage: 30")
    flags = ("--brief-file", "cook.yaml", "--name", "Al Roy", "--tone", "comic")
    code, file, _ = forge("who loves owls", *flags)
    life = Life.load(file)
    assert (code, life.brief, life.profile.name) == (0, "A cook\nwho loves owls", "Al Roy")
    assert (life.age, life.provenance.options["tone"]) == (30, "comic")


def test_records_without_text_go_by_the_name_that_is_pinned(read):
    assert read("a.yaml", "name: Bo\njobs: [{job: cook}]", None, {"name": "Al"}).text == "Al"


def test_the_life_never_replaces_its_brief(forge):
    Path("a.json").write_text(content := '{"text": "A cook"}')
    code, _, err = forge("--brief-file", "a.json", "-o", "./a.json", "--force")
    assert (code, "which it is made from" in err, Path("a.json").read_text()) == (2, True, content)
    assert forge("--brief-file", "missing.yaml")[0] == 2


def test_records_change_the_default_file_and_nothing_else_does():
    cook, nurse = (default_file(Brief("A parent", jobs=[{"job": j}])) for j in ("cook", "nurse"))
    plain = default_file(Brief("A parent", name="Bo", jobs=[]))
    assert len({cook, nurse, plain}) == 3
    assert plain == Path("a-parent-b4e7.json")


@pytest.mark.slow
def test_a_batch_takes_a_tone(run, server):
    Path("briefs.txt").write_text("a child of 6")
    flags = ("--detail", "quick", "--model", "openai:stand-in", "--base-url", server.url)
    assert run("batch", "briefs.txt", "-o", "lives", "--tone", "grim", *flags)[0] == 0
    [file] = Path("lives").glob("*.json")
    assert Life.load(file).provenance.options["tone"] == "grim"
