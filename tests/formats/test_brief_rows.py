"""Files of briefs, as people and spreadsheets save them."""

import json
from datetime import date

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats import tables
from memoryforge_graph.formats.brief_rows import read_briefs

BAKER = Brief("A baker, fond of owls", name="Zoë Adler", age=35, gender="female", home="Cork")
PILOT = Brief("A pilot", age=60)
CLEAN = 'brief,name,age,sex,city\n"A baker, fond of owls",Zoë Adler,35,female,Cork\nA pilot,,60,,\n'


@pytest.fixture
def read(tmp_path):
    def read(text, name="people.csv", column=None):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_briefs(tmp_path / name, column))

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nPERSONA;Name;Age;Sex;City\nA baker, fond of owls;Zoë Adler;35,0;F;Cork\n"
        "A pilot;;60",
        "Persona,,,,\n\n" + CLEAN.replace("age", "Age (years)"),
        CLEAN.replace("Cork", "Cork,").replace("60,,", "60,,,"),
        "Description\tname\tage\tgender\ttown\nA baker, fond of owls\tZoë Adler\t3.50E+01\tWoman\tCork\nA pilot\tN/A\t60",  # noqa: E501
        "Our people,,,,\nExported today,,,,\n,,,,\n" + CLEAN.replace("\nA p", "\n\n,,,,\nA p"),
        CLEAN.replace("\n", ",,\n").replace(",35", ", 35 ").replace("ë", "e\u0308"),
        CLEAN.replace("fond of", "fond\nof") + "brief,name,age,sex,city\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert [row.brief for row in read(text)] == [BAKER, PILOT]


@pytest.mark.parametrize("name", ["people.json", "people.JSONL"])
def test_json_rows_may_be_texts_or_objects(read, name):
    rows = [{"Persona": BAKER.text, "name": "Zoë Adler", "age": 35.0, "sex": "F", "city": "Cork"}]
    rows.append("A nun")
    text = (
        json.dumps({"people": rows})
        if name.endswith("json")
        else "\n\n".join(map(json.dumps, rows))
    )
    assert [row.brief for row in read(text, name)] == [BAKER, Brief("A nun")]


def test_text_has_one_brief_a_line(read):
    rows = read('\ufeffA baker, "retired"\r\n\r\n  A nun \r\n', "people.txt")
    assert [(row.place, row.brief.text) for row in rows] == [
        ("line 1", 'A baker, "retired"'),
        ("line 3", "A nun"),
    ]


def test_a_single_column_keeps_its_commas(read):
    assert read("brief\nA baker, on 1,000 a month\n")[0].brief.text == "A baker, on 1,000 a month"


def test_a_name_is_not_taken_for_a_blank(read):
    [row] = read("brief,first name,last name,city,age\nA nun,Nan,Na,NaN,NA\n")
    assert row.brief == Brief("A nun", name="Nan Na")


def test_a_single_object_is_a_row_whatever_lists_it_has(read):
    text = json.dumps({"persona": "A pilot", "age": 60, "pets": [{"description": "a dog"}]})
    assert [row.brief for row in read(text, "a.json")] == [PILOT]


def test_carried_columns_are_named(read, caplog):
    read("Persona,Age,Description,Shoe size\nBudget Betty,35,A thrifty mother,5\n")
    assert "reach no prompt: Description, Shoe size." in caplog.text


def test_the_column_can_be_named(read):
    assert (
        read("Short bio,description\nA nun,ignored\n", column="short_bio")[0].brief.text == "A nun"
    )


def test_a_census_style_row_pins_its_fields(read):
    row = {"persona": "Keeps owls", "sex": "Male", "age": 41, "marital_status": "never_married"}
    row |= {"education_level": "some_college", "occupation": "bus_driver", "city": "Waco"}
    row |= {
        "state": "TX",
        "country": "USA",
        "skills": ["owls"],
        "birth_date": "1985-03-02 00:00:00",
    }
    assert read(json.dumps(row), "a.jsonl")[0].brief == Brief(
        "Keeps owls", gender="male", age=41, marital="single", education="unfinished university",
        occupation="bus driver", home="Waco, TX, USA", birth_date=date(1985, 3, 2),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("A nun,35.5,,", "age is '35.5'"),
        ("A nun,30-39,,", "age is '30-39'"),
        ("A nun,,2,", "sex is '2'"),
        ("A nun,,,01/02/1990", "year first"),
        (",35,,", "no text under brief"),
        ("A nun, a cook,35,f,1990-01-01", "more cells than the header"),
        ("A nun, who sings,,,", "more cells than the header"),
    ],
)
def test_an_ambiguous_row_names_its_place_and_cause_and_spares_the_others(read, cells, cause):
    bad, good = read(f"Title\nbrief,age,sex,dob\n{cells}\nA pilot,60,,\n")
    assert (bad.place, bad.brief, good.brief) == ("row 3", None, PILOT)
    assert cause in bad.fault


def test_a_broken_json_line_spares_the_others(read):
    rows = read('{"brief": "A\n[1]\n"A nun"', "a.jsonl")
    assert [bool(row.fault) for row in rows] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "who,age\nA nun,35\n", "no header with .*'who,age'.*--column"),
        ("a.csv", "a,b\n1,2\n", "no header with .*'a,b'.*--describe"),
        ("a.csv", 'brief,age\nA nun,35\n"A cook,40\nA vet,50\n', "row 3: .*quotation mark"),
        ("a.csv", "brief,age,Age\nA nun,35,36\n", "two columns are called age"),
        ("a.csv", "brief\nZoë\n".encode("cp1252"), "Save it as UTF-8"),
        ("a.xls", "PK", "Save a spreadsheet as .xlsx or CSV"),
        ("a.xlsx", "PK", "damaged, has a password, or is not a workbook"),
        ("a.json", '{"a": [], "b": []}', "must hold one list"),
        ("a.json", "[", "not valid JSON"),
    ],
)
def test_a_fault_of_the_whole_file_is_refused(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(tables.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(InputError, match="limit of 1,000 MB"):
        list(read_briefs(tmp_path / "a.txt"))


def labelled(column, labels=("math problem",)):
    rows = (
        {column: f"A nun of order {n}", "description": labels[n % len(labels)]} for n in range(9)
    )
    return "\n".join(map(json.dumps, rows))


def test_personahubs_input_persona_wins_over_its_task_label(read):
    assert read(labelled("input persona"), "a.jsonl")[3].brief == Brief("A nun of order 3")


@pytest.mark.parametrize("labels", [["math problem"], ["math", "logic"]])
def test_a_column_of_labels_is_refused_unless_it_is_named(read, labels):
    with pytest.raises(InputError, match=r"description repeats labels.*--column who"):
        read(labelled("who", labels), "a.jsonl")
    assert len({row.brief for row in read(labelled("who", labels), "a.jsonl", "who")}) == 9
    assert read(labelled("who", labels), "a.jsonl", "description")[0].brief.text == labels[0]


def test_one_description_may_serve_many_people(read):
    rows = read("id,description,name\n" + "".join(f"u-{c},A nun,Ann {c}\n" for c in "ABCD"))
    assert [row.brief.name for row in rows] == ["Ann A", "Ann B", "Ann C", "Ann D"]
