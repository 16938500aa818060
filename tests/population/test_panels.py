"""A panel's table: no briefs, columns that are carried or described, and weighted samples."""

import json
from collections import Counter

import openpyxl
import pytest

from memoryforge_graph import Brief, Life, Options, forge, forge_many
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import read_briefs
from memoryforge_graph.formats.tables import find_column
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.population.requested_lives import Selection, requested_lives
from tests.standin import StandInChat
from tests.support import ROOT, TODAY

OPTIONS = Options(detail="quick", seed=1, as_of=TODAY)
GSS = ROOT.parent / "shared/data/gss/gss-2016.csv"
PANEL = (
    "Case ID,Age,Sex,Marital,Children,Sibs,Region,Faith,Vote\n"
    "007,47.0,Male,Married,3.0,0,Bavaria,None,zanzibar\n"
)
MAN = Brief(
    "A man of 47, married, with 3 children and no siblings. Lives in the Bavaria region.",
    age=47, gender="male", marital="married", children=3, siblings=0,
)  # fmt: skip


@pytest.fixture
def table(tmp_path):
    def table(text, name="panel.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return table


def drawn(file, size, weight=None, seed=1):
    lives = requested_lives(file, 1, None, Options(seed=seed), Selection((), size, weight))
    return [life.columns["id"] for life in lives]


@pytest.mark.parametrize(
    "text",
    [
        PANEL,
        "\ufeffWave 2,,\n\n" + PANEL.replace("\n", "\r\n"),
        PANEL.replace(",", ";").replace(".0", ",0"),
        "," + PANEL.replace("\n007", "\n0,007").replace("Children", "Number of children"),
        PANEL.replace("3.0,0", "Three or more,None").replace("Age", "AGE (years)"),
    ],
)
def test_a_row_without_a_brief_pins_its_fields_and_carries_the_rest(table, text):
    [row] = read_briefs(table(text))
    assert row.brief == MAN
    assert row.columns.items() >= {"Case ID": "007", "Faith": "None", "Vote": "zanzibar"}.items()


def test_json_rows_and_a_workbook_beside_its_codebook_read_the_same(table, tmp_path):
    header, cells = (line.split(",") for line in PANEL.splitlines())
    book = openpyxl.Workbook()
    for row in (["Variable", "Description"], ["Age", "Age at the interview"], ["Sex", "Sex"]):
        book.active.append(row)
    data = book.create_sheet("Data")
    data.append(header)
    data.append(cells)
    book.save(tmp_path / "panel.xlsx")
    as_json = table(json.dumps([dict(zip(header, cells, strict=True))]), "panel.json")
    for file in (as_json, tmp_path / "panel.xlsx"):
        assert [(row.brief, row.columns["Case ID"]) for row in read_briefs(file)] == [(MAN, "007")]


@pytest.mark.parametrize(
    ("describe", "words"),
    [("faith", "Faith: None."), (["AGE, faith=religion"], "Religion: None.")],
)
def test_a_described_column_joins_the_brief_and_none_is_an_answer(table, describe, words):
    [row] = read_briefs(table(PANEL), describe=describe)
    assert row.brief.text == f"{MAN.text} {words}"
    assert set(row.columns) - set(row.described) == {"Case ID", "Vote"}


def test_described_columns_alone_make_a_table(table):
    file = table("id,Income (2015),Income (2016),pet\n1,low,high,Refused\n")
    [row] = read_briefs(file, describe="Income (2016),pet")
    assert row.brief == Brief("A person. Income (2016): high.")


def test_moving_a_column_changes_no_brief(table):
    [one] = read_briefs(table("pet,car\ndog,van\n"), describe="car,pet")
    [other] = read_briefs(table("car,pet\nvan,dog\n"), describe="car,pet")
    assert one.brief == other.brief


def test_an_unknown_column_is_refused_with_those_that_exist(table):
    with pytest.raises(InputError, match=r"no column 'relig'.*Case ID, Age"):
        list(read_briefs(table(PANEL), describe="relig"))


def test_columns_with_no_name_or_much_the_same_name_are_all_carried(table):
    [row] = read_briefs(table(",age,sex,C++,C#,Other,Other\nR7,40,f,1,0,a,b\n"))
    assert (
        row.columns.items()
        >= {
            "column_1": "R7",
            "C++": "1",
            "C#": "0",
            "Other (column 6)": "a",
            "Other (column 7)": "b",
        }.items()
    )
    [row] = read_briefs(table('{"age": 40, "sex": "f", "ID": 1, "id": 2}', "panel.jsonl"))
    assert list(row.columns.values()) == [40, "f", 1, 2]


def test_a_name_finds_its_own_column_or_is_refused():
    headings = ["Weight (kg)", "Weight", "Q1(a)", "Q1(b)", "Pay ($)"]
    found = [find_column(name, headings) for name in ("weight", "q1_b", "q1(c)", "pay")]
    assert found == ["Weight", "Q1(b)", None, "Pay ($)"]
    with pytest.raises(InputError, match=r"'q1' could be 'Q1\(a\)' or 'Q1\(b\)'"):
        find_column("q1", headings)


def test_beside_a_brief_a_code_that_the_release_ignored_is_carried(table):
    [row] = read_briefs(table("brief,degree,kids\nA nun,3,-1\n"))
    assert (row.brief, row.described) == (Brief("A nun"), ())
    assert row.columns == {"degree": "3", "kids": "-1"}


def test_a_cell_that_shows_an_error_takes_no_other_cells_value(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["education", "marital"])
    book.active.append(["Bachelor", "#REF!"])
    book.save(tmp_path / "panel.xlsx")
    assert "marital shows #REF!" in next(read_briefs(tmp_path / "panel.xlsx")).fault


def test_lives_of_other_rows_in_the_folder_are_pointed_out(tmp_path, caplog):
    [life] = requested_lives(["A nun"], 1, None, OPTIONS)
    (tmp_path / life.file).touch()
    requested_lives(["A nun"], 1, None, OPTIONS, folder=tmp_path)
    assert not caplog.text
    requested_lives(["A monk"], 1, None, OPTIONS, folder=tmp_path)
    assert "are from other rows, columns or samples" in caplog.text


def test_a_value_that_fits_no_field_is_told_as_written(table):
    [row] = read_briefs(table("age,gender,degree,location\n30-39,Don't know,NVQ 3,Rural\n"))
    assert row.brief == Brief("A person. Location: Rural. Age: 30-39. Education: NVQ 3.")


@pytest.mark.parametrize(
    ("column", "code"), [("sex", "2"), ("children", "98"), ("region", "3"), ("job", "4110")]
)
def test_a_code_fails_its_row(table, column, code):
    [row] = read_briefs(table(f"age,{column}\n40,{code}\n"))
    assert f"'{code}'" in row.fault


def test_a_region_is_not_a_town(table):
    alone, with_town = read_briefs(table("brief,city,state\nA nun,,Ohio\nA nun,Akron,Ohio\n"))
    assert alone.brief == Brief("A nun\nLives in Ohio.")
    assert with_town.brief == Brief("A nun", home="Akron, Ohio")


@pytest.mark.slow
def test_rows_are_drawn_in_proportion_to_their_weights(table):
    rows = "".join(f'{"abc"[n % 3]},40,"{("4,5", "0,5", "0")[n % 3]}"\n' for n in range(90))
    file = table(f"id,age,Weight\n{rows}")
    counts = Counter(id for seed in range(100) for id in drawn(file, 10, "weight", seed))
    assert (counts["a"], counts["c"]) == (pytest.approx(900, abs=30), 0)
    assert Counter(drawn(file, 3000, "weight"))["a"] == pytest.approx(2700, abs=15)


def test_a_sample_has_no_repeats_and_a_larger_one_keeps_it(table):
    file = table("id,age\n" + "".join(f"{n},40\n" for n in range(50)))
    assert len(set(drawn(file, 50))) == 50
    assert drawn(file, 20)[:5] == drawn(file, 5) != drawn(file, 5, seed=2)
    assert drawn(file, 5, seed=None) == drawn(file, 5, seed=None)


@pytest.mark.parametrize(
    ("cell", "size", "column", "cause"),
    [
        ("-1", 1, "w", "row 2, w is '-1'"),
        ("heavy", 1, "w", "row 2, w is 'heavy'"),
        ("inf", 1, "w", "row 2, w is 'inf'"),
        ("", 1, "w", "No usable row has a w above 0"),
        ("1", 1, "wt", "no column 'wt'"),
        ("1", None, "w", "--sample"),
    ],
)
def test_weights_that_cannot_be_used_are_refused(table, cell, size, column, cause):
    with pytest.raises(InputError, match=cause):
        drawn(table(f"id,age,w\n1,40,{cell}\n"), size, column)


def weighted(table, cells):
    return table("id;age;w\n" + "".join(f"{at};40;{cell}\n" for at, cell in enumerate(cells)))


@pytest.mark.parametrize(
    "cells",
    [("1,500", "1", "0", ""), ("1.500,0", "1.000"), ("1 500", "1000"), ("1,500,000", "1e6", "NA")],
)
def test_weights_read_the_same_with_any_marks(table, cells):
    assert Counter(drawn(weighted(table, cells), 100, "w")) == {"0": 60, "1": 40}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("1,250", "950"), "could be 1.25 or 1250"),
        (("950", "1.250"), "row 3.*could be 1.25 or 1250"),
        (("2.5", "0.5", "1,5"), "row 4.*same decimal mark"),
    ],
)
def test_weights_whose_marks_leave_a_doubt_are_refused(table, cells, cause):
    with pytest.raises(InputError, match=cause):
        drawn(weighted(table, cells), 1, "w")


def test_a_life_of_an_earlier_release_keeps_its_file(table, tmp_path):
    [old] = requested_lives([Brief("A nun", home="Bavaria")], 1, None, OPTIONS)
    (tmp_path / old.file).write_bytes((ROOT / "tests/samples/format-1.json").read_bytes())
    file = table("id,brief,region,children,degree\n7,A nun,Bavaria,2,3\n")
    for _ in range(2):
        [entry] = forge_many(file, tmp_path, model="openai:never-called", options=OPTIONS)
        assert (entry.file, entry.status, entry.columns["id"]) == (old.file, "done", "7")


def test_deleting_a_life_of_an_earlier_release_forges_only_that_one_again(table, tmp_path):
    _, kept = requested_lives(["A nun"], 2, None, OPTIONS)
    (tmp_path / kept.file).touch()
    file = table("brief,siblings\nA nun,1\nA nun,2\n")
    first, second = requested_lives(file, 1, None, OPTIONS, folder=tmp_path)
    assert (first.brief.siblings, second.file) == (1, kept.file)


@pytest.mark.slow
@pytest.mark.parametrize("window", [None, 128_000])
def test_counts_are_kept_and_a_carried_column_reaches_no_prompt(table, server, tmp_path, window):
    model = {"model": "openai:stand-in", "base_url": server.url, "window": window}
    [entry] = forge_many(table(PANEL), tmp_path / "out", options=OPTIONS, **model)
    life = Life.load(tmp_path / "out" / entry.file)
    roles = Counter(person.role for person in draft_of(life).people)
    assert (roles["child"], roles["sibling"]) == (3, 0)
    assert (
        "zanzibar" not in json.dumps(server.requests) + (tmp_path / "out" / entry.file).read_text()
    )
    assert json.loads((tmp_path / "out/manifest.jsonl").read_text())["columns"]["Age"] == "47.0"


@pytest.mark.slow
def test_a_count_includes_those_who_are_listed():
    brief = Brief("A baker", age=50, siblings=14, people=[{"name": "Tom", "relation": "brother"}])
    life = forge(brief, model=StandInChat(), options=OPTIONS)
    siblings = [person for person in draft_of(life).people if person.role == "sibling"]
    assert len(siblings) == 14
    assert any(person.name == "Tom" for person in siblings)


def test_more_listed_than_counted_is_refused():
    brief = Brief("A baker", children=0, people=[{"name": "Tom", "relation": "son"}])
    [life] = requested_lives([brief], 1, None, OPTIONS)
    assert '"children: 0" and "son Tom" cannot both be true' in life.fault


@pytest.mark.slow
@pytest.mark.skipif(not GSS.exists(), reason="The survey's file is not beside the checkout")
def test_every_respondent_of_the_general_social_survey_has_a_brief():
    lives = requested_lives(GSS, 1, None, OPTIONS, Selection("race,income16,relig"))
    assert len({life.file for life in lives} - {None}) == len(lives) == 2867
    assert sum("Relig: None." in life.brief.text for life in lives) == 619
    assert sum(life.brief.education is None for life in lives) == 8
    assert not any(life.brief.home or "Happy" in life.brief.text for life in lives)
