"""Tables in .xlsx workbooks. The sample was saved by LibreOffice, with its formulas' values."""

from datetime import date, datetime

import openpyxl
import pytest

from memoryforge_graph import Brief
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats import workbook
from memoryforge_graph.formats.brief_rows import read_briefs
from memoryforge_graph.simulation.goal import Goal, read_goals
from tests.support import ROOT

NUNS = [["brief", "age"], ["A nun", 35]]
NUN = Brief("A nun", age=35)


@pytest.fixture
def book(tmp_path):
    def book(change=None, **sheets):
        saved = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = saved.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if change:
            change(saved)
        saved.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return book


def briefs(file):
    return [row.brief or row.fault for row in read_briefs(file)]


def test_a_workbook_as_a_spreadsheet_program_saves_it():
    baker, pilot, broken = read_briefs(ROOT / "tests/samples/people.xlsx")
    assert baker.brief == Brief(
        "A baker in Cork", name="Zoë Adler", age=35, birth_date=date(1991, 3, 2), home="Cork"
    )
    assert (pilot.place, pilot.brief) == ("row 6", Brief("A pilot", age=60, home="Cork"))
    assert broken.fault == "Its age shows #DIV/0!. Mend or clear that cell."


def test_titles_blank_rows_and_remarks_are_passed_over(book, caplog):
    rows = [["Persona"], [], [None, "Brief", "Age (years)"], [None, " A nun ", 35.0, "check"]]
    rows += [[" "], [None, "Brief", "Age (years)"], [None, "A nun", "35"], [None, "Total:", 70]]
    assert briefs(book(People=rows)) == [NUN, NUN]
    assert "reach no prompt: column_4." in caplog.text


@pytest.mark.parametrize("born", [date(1991, 3, 2), "1991-03-02", "2-Mar-1991", "March 2, 1991"])
def test_a_birth_date_is_a_date_or_a_text_that_leaves_no_doubt(book, born):
    [brief] = briefs(book(People=[["brief", "dob"], ["A nun", born]]))
    assert brief.birth_date == date(1991, 3, 2)


def test_a_formula_without_a_value_is_a_fault_only_in_a_column_that_is_read(book):
    rows = [["brief", "age", "score"], ["A nun", "=30+5"], ["A nun", 35, "=1+1"]]
    fault, good = briefs(book(People=rows))
    assert ("age is a formula with no saved value" in fault, good) == (True, NUN)


def test_numbers_and_dates_are_the_text_that_the_sheet_shows(book):
    def style(saved):
        saved["Goals"]["C2"].number_format, saved["Goals"]["E2"].number_format = "00000", "0%"

    header = ["goal", "details", *(f"private {n}" for n in ("zip", "order", "off", "day", "sum"))]
    row = [
        "A refund",
        "Late_x000D_\nWet",
        501,
        123456789012.0,
        0.07,
        datetime(2024, 2, 1),
        0.1 + 0.2,
    ]
    private = {"zip": "00501", "order": "123456789012", "off": "7%", "day": "2024-02-01"}
    assert read_goals(book(style, Goals=[header, row])) == [
        Goal(goal="A refund", details=("Late", "Wet"), private=private | {"sum": "0.3"})
    ]


def test_the_sheet_with_the_table_is_found(book, caplog):
    def hide(saved):
        saved["Old"].sheet_state = "hidden"

    guide = [["column", "description"], ["age", "In years"]]
    assert briefs(book(hide, Guide=guide, Old=NUNS, Blank=NUNS[:1], People=NUNS)) == [NUN]
    assert "'Guide' is not" in caplog.text


def test_one_of_several_tables_must_be_named(book):
    file = book(Nuns=NUNS, Cooks=[["brief"], ["A cook"]])
    with pytest.raises(InputError, match=r"'Nuns', 'Cooks'.*a.xlsx#Nuns"):
        briefs(file)
    assert briefs(file.with_name("a.xlsx#cooks")) == [Brief("A cook")]
    with pytest.raises(InputError, match=r"no sheet 'Vets', only .*'Cooks'"):
        briefs(file.with_name("a.xlsx#Vets"))


def test_a_workbook_that_cannot_be_used_is_refused(book, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"Cannot read .*No such file"):
        briefs(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"no header with .*'who,age'"):
        briefs(book(People=[["who", "age"], ["A nun", 35]]))
    monkeypatch.setattr(workbook, "MAX_MEGABYTES", 0)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        briefs(book(People=NUNS))
