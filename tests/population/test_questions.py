"""Files of questions, as people type and save them."""

import pytest

from memoryforge_graph.errors import InputError
from memoryforge_graph.population.survey.questions import Question, read_questions
from tests.support import ROOT

QUESTIONS = [
    Question("car", "Own a car?", ("Yes", "No")),
    Question("trust", "Trust banks?", ("1", "2", "3"), is_scale=True),
    Question("worry", "Any worries?"),
]
YAML = """
- id: car
  question: Own a car?
  options: [Yes, No]
- {id: trust, question: "Trust banks?", scale: 1-3}
- id: worry
  question: Any worries?
  options:
"""
CSV = "id,question,options,scale\ncar,Own a car?,Yes|No,\ntrust,Trust banks?,,1 to 3\nworry,Any worries?,,\n"  # noqa: E501


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return read_questions(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.yaml", YAML),
        ("q.YML", "\ufeffQuestions:" + YAML.replace("\n", "\r\n").replace("id:", "ID:")),
        ("q.csv", CSV),
        ("q.csv", CSV.replace(",", ";").replace("Yes|No", '"Yes; No"').replace("1 to 3", "3,0")),
        ("q.csv", CSV.replace("Yes|No", "\"['Yes', 'No']\"")),
        ("q.csv", CSV.replace("Yes|No", '"Yes\nNo"')),
        ("q.csv", CSV.replace(",,", ",NA,").replace(",\n", ",NA\n")),
        ("q.yaml", YAML.replace("options:\n", "options: null\n  scale: ~ # or 1-5?\n")),
        (
            "q.csv",
            CSV.replace("options", "Option 1,Option 2").replace("|", ",").replace("?,,", "?,,,"),
        ),
    ],
)
def test_questions_read_the_same_however_they_were_saved(read, name, text):
    assert read(name, text) == QUESTIONS


@pytest.mark.parametrize(
    "scale",
    [
        {0: "Bad", "+2": "Good"},
        "0 (Bad) to 2 (Good)",
        "0=Bad; 2=Good",
        "0 = Bad - 2 = Good",
        "0 - Bad, 2 - Good",
        "0-2 (0 = Bad, 2 = Good)",
        "0 to 2, where 0 is Bad and 2 is Good",
    ],
)
def test_a_scale_may_label_its_points(scale):
    [question] = read_questions([{"question": "Well?", "scale": scale}])
    assert question == Question("q1", "Well?", ("0", "1", "2"), True, (("0", "Bad"), ("2", "Good")))
    assert [question.choice_in(cell) for cell in ("good", "1.0", 0, "9")] == ["2", "1", "0", None]


@pytest.mark.parametrize(
    "scale", [[-1, 1], {"min": -1, "max": 1}, "-1..1", "-1 to +1", range(-1, 2)]
)
def test_a_scale_may_be_negative(scale):
    assert read_questions([{"question": "Well?", "scale": scale}])[0].choices == ("-1", "0", "1")


@pytest.mark.parametrize(
    ("scale", "choices", "three"),
    [
        ({1: "Poor", 3: "Great", 9: "Don't know"}, ("1", "2", "3", "9"), "3"),
        ("1 = under 18, 2 = 18-29, 3 = 30-44", ("1", "2", "3"), "3"),
        ([0, 1, 2, "3 or more"], ("0", "1", "2", "3 or more"), "3 or more"),
        ("None|1|2|More", ("None", "1", "2", "More"), None),
        ("9:00|12:00|17:00", ("9:00", "12:00", "17:00"), None),
        ("--|-|+|++", ("--", "-", "+", "++"), "+"),
    ],
)
def test_a_scale_gains_no_points_and_a_real_answer_keeps_its_number(scale, choices, three):
    [question] = read_questions([{"question": "Well?", "scale": scale}])
    assert (question.choices, question.choice_in(3)) == (choices, three)


def test_yaml_options_stay_as_typed(read):
    words, numbers = read(
        "q.yaml",
        "- {question: A, options: [no, None, null, 010]}\n- {question: B, options: [100,200]}",
    )
    assert (words.choices, numbers.choices) == (("no", "None", "null", "010"), ("100", "200"))


def test_options_may_have_the_codes_by_which_a_panel_stores_real_answers(read):
    [question] = read("q.yaml", "- question: Own a car?\n  options: {2: Yes, 1: No}")
    assert (question.choices, question.is_scale) == (("Yes", "No"), False)
    assert [question.choice_in(cell) for cell in (1, "2.0", "yes", 3)] == ["No", "Yes", "Yes", None]
    with pytest.raises(InputError, match="with their codes"):
        read("q.yaml", "- question: Own a car?\n  options: {Yes, No}")


def test_a_comma_inside_a_number_parts_no_options():
    [question] = read_questions([{"question": "Pay?", "options": "under 1,000, more, None"}])
    assert question.choices == ("under 1,000", "more", "None")
    assert question.choice_in("none") == "None"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no questions"),
        ("Own a car?", "must hold a list"),
        ("- {id: a}", "question 1: It has no question"),
        ("- {question: A, option: [x, y]}", "'option' is none of"),
        ("- {question: A, options: [x, y], scale: 5}", "both options and a scale"),
        ("- {question: A, options: [x]}", "needs 2 to 101"),
        ("- {question: A, options: [x, X]}", "lists 'x' twice"),
        ("- {question: A, options: [a: b, c]}", "quotes around"),
        ("- {question: A, scale: 1-5000}", "needs 2 to 101"),
        ("- {question: A, scale: 2026-01-05}", "turn into a date"),
        ("- {id: a, question: A}\n- {id: A, question: B}", "Two questions have the id"),
        ("- question: A\n  question: B", "given twice"),
        ("- question: A: B", "line 1"),
        ("- {question: Well?, scale: 5}", "quotes around text that has a question mark"),
        ("- {question: A, options: [under 1,000, more]}", "end 'under 1' before ',000'"),
        ("- question: What is your #1 worry?", "end 'What is your' before ' #1'"),
        ("- A\n" * 1001, "at most 1,000"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read("q.yaml", text)


def test_the_example_has_options_and_a_scale_of_words():
    happy, views = read_questions(ROOT / "examples/gss-questions.yaml")
    assert (happy.is_scale, views.is_scale, views.choice_in("4.0")) == (False, True, "Moderate")
