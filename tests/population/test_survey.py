"""Questions to a population, and the check of its answers against real ones."""

import csv
import json

import openpyxl
import pytest

from memoryforge_graph import Life, survey
from memoryforge_graph.errors import BudgetError, InputError, ServiceError
from memoryforge_graph.population.manifest import Manifest, ManifestEntry
from memoryforge_graph.population.survey.summary import compare, group
from tests.lives import remembering
from tests.standin import StandInChat
from tests.support import ROOT

BEES = {"id": "bees", "question": "Do you keep bees?", "options": ["Yes", "No", "Once", "Soon"]}
MOOD = {"id": "mood", "question": "How are things?", "scale": "-1 to 1"}
WORRY = {"id": "worry", "question": "What worries you?"}
REAL = {"a": "yes", "b": "Yes", "c": "No", "d": ""}


@pytest.fixture
def panel(tmp_path):
    (folder := tmp_path / "panel").mkdir()
    for at, (name, real) in enumerate(REAL.items()):
        remembering(id=name).save(folder / f"{name}.json")
        columns = {"ID": f"00{at}", "Pay": ("$1 to $2", "=zanzibar")[at % 2], "BEES": real}
        columns |= {"Q1": "Yes", "Long id": 2**60}
        entry = {"row": name, "brief": "", "file": f"{name}.json", "status": "done"}
        Manifest(folder).add(ManifestEntry(**entry, columns=columns))
    return folder


@pytest.fixture
def ask(panel, server, tmp_path):
    def ask(questions=(BEES,), out="answers.csv", **settings):
        model = {"model": "openai:stand-in", "base_url": server.url}
        return survey(panel, questions, tmp_path / out, **model | settings)

    return ask


def table(file):
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines(keepends=True)))


def saying(with_memories, without=None):
    def edit(request, reply):
        if "phrases" in reply:
            return json.dumps({"phrases": ["a wedding", "school", "money", "a funeral"]})
        answer = with_memories if "</memories>" in str(request) else without
        return json.dumps({"reason": "I just do.", "answer": answer})

    return StandInChat(edit=edit)


@pytest.mark.slow
def test_each_person_is_a_row_with_answers_reasons_memories_and_carried_columns(ask, tmp_path):
    result = ask([BEES, MOOD, WORRY])
    rows, memories = table(tmp_path / "answers.csv"), {m.id for m in remembering().memories}
    assert [(row["life_file"], row["ID"], row["bees_real"]) for row in rows] == [
        (f"{name}.json", f"00{at}", real) for at, (name, real) in enumerate(REAL.items())
    ]
    for row, returned in zip(rows, result.rows, strict=True):
        assert row["bees"] == returned["bees"] in BEES["options"]
        assert int(row["mood"]) == returned["mood"] in (-1, 0, 1)
        assert all([row["worry"], row["worry_reason"]])
        assert set() < set(row["mood_memories"].split()) <= memories
    assert (list(result.summaries), result.usage.calls) == (["bees", "mood"], 3 + 4 * 3 + 3)


@pytest.mark.slow
def test_a_secret_is_kept_from_both_ways_of_asking(ask, panel, server):
    what = "She poisoned the hives of a rival."
    secret = {"id": "secret-1", "what": what}
    remembering(id="a", brief=f"A shy beekeeper. {what}", secrets=[secret]).save(panel / "a.json")
    ask()
    hers = [request for request in server.requests if "A shy beekeeper." in str(request)]
    assert (len(hers), "poisoned" in str(hers)) == (2, False)


@pytest.mark.slow
def test_options_are_in_a_seeded_order_and_no_carried_cell_is_shown(ask, server):
    def orders(out, seed):
        server.requests.clear()
        ask(out=out, seed=seed)
        assert "zanzibar" not in json.dumps(server.requests)
        texts = (request["messages"][-1]["content"] for request in server.requests[1:])
        return sorted(tuple(sorted(BEES["options"], key=lambda o: t.find(f"- {o}"))) for t in texts)

    first = orders("a.csv", 1)
    assert first == orders("b.csv", 1) != orders("c.csv", 2)
    assert len(set(first)) > 1


def test_real_answers_are_compared_beside_the_brief_alone(panel):
    model = saying("Yes", "Soon")
    found = survey(panel, [BEES], model=model).summaries["bees"].comparison
    assert (found.people, found.real) == (3, {"Yes": 2, "No": 1, "Once": 0, "Soon": 0})
    assert (found.distance, found.agreement) == pytest.approx((1 / 3, 2 / 3))
    assert (found.brief_alone_distance, found.brief_alone_agreement) == (1, 0)
    alone = [str(request) for request in model.seen[1:] if "</memories>" not in str(request)]
    assert len(alone) == 3
    assert all(remembering().brief in text for text in alone)
    assert not any(remembering().profile.hometown in text for text in alone)


@pytest.mark.parametrize(
    ("said", "choice"),
    [("++", "++"), ("null", "null"), ('"Woke"', '"Woke"'), (2, "2"), ("yes", "Yes")],
)
def test_any_option_can_be_chosen_at_the_first_try(said, choice):
    question = {"question": "Which?", "options": [choice, "Other"]}
    result = survey(remembering(), [question], model=saying(said))
    assert (result.rows[0]["q1"], result.usage.calls) == (choice, 2)


def test_a_question_without_an_id_is_compared_with_no_column(panel):
    result = survey(panel, [BEES | {"id": ""}], model=saying("No"))
    assert (result.summaries["q1"].comparison, result.rows[0]["Q1"]) == (None, "Yes")


def test_a_long_scale_with_gaps_is_listed():
    question = {"question": "How likely?", "scale": range(0, 101, 5)}
    assert survey(remembering(), [question], model=(model := saying(35))).rows[0]["q1"] == 35
    assert "one of 0, 5, 10," in str(model.seen[-1])


def test_chance_is_the_distance_of_as_many_real_answers():
    found = compare("ab", [("a", "a", "a"), ("b", "a", "a")], was_described=False)
    assert found.chance_distance == pytest.approx(0.25, abs=0.04)


def test_real_answers_that_are_no_choice_are_named(panel, caplog):
    survey(panel, [BEES | {"options": ["Yes", "Never"]}], model=StandInChat())
    assert "1 real answers under BEES are none of the question's choices" in caplog.text


@pytest.mark.slow
def test_a_second_run_asks_only_what_is_missing_or_changed(ask, panel, server):
    with pytest.raises(BudgetError):
        ask(call_budget=3)
    assert len(server.requests) == 3
    first = ask()
    assert len(server.requests) == 1 + 7
    assert ask().rows == first.rows
    Life.load(panel / "d.json").model_copy(update={"brief": "A spy"}).save(panel / "d.json")
    ask([BEES, WORRY])
    assert len(server.requests) == 8 + 1 + 5


@pytest.mark.slow
def test_one_failure_leaves_a_gap_and_a_bad_key_stops_all(ask, server):
    blocked = (400, {"error": {"message": "Blocked", "code": "content_filter"}})
    server.intercept = lambda body: "What worries" in str(body) and blocked
    result = ask([MOOD, WORRY])
    assert [(row["worry"], row["mood"] is None) for row in result.rows] == [(None, False)] * 4
    assert "a.json, worry" in result.failures[0]
    server.intercept = lambda _: (401, {"error": {"message": "Bad key"}})
    with pytest.raises(ServiceError):
        ask([MOOD, WORRY])
    server.intercept = None
    assert ask([MOOD, WORRY]).failures == []


def test_cells_stay_text_in_a_spreadsheet(panel, tmp_path):
    for name in ("answers.csv", "answers.xlsx"):
        survey(panel, [WORRY | {"id": "@id"}], tmp_path / name, model=saying("=1+1"))
    row = table(tmp_path / "answers.csv")[1]
    assert (row["'@id"], row["Pay"]) == ("'=1+1", "'=zanzibar")
    cells = openpyxl.load_workbook(tmp_path / "answers.xlsx").active[3]
    assert {(c.value, c.data_type) for c in cells} >= {
        ("=1+1", "s"),
        ("001", "s"),
        (str(2**60), "s"),
    }


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"by": "height"}, "no column 'height'.*Pay"),
        ({"out": "answers.txt"}, "must end in .csv or .xlsx"),
        ({"out": "mine.csv"}, "no survey wrote it"),
        ({"questions": [BEES, WORRY | {"id": "bees_reason"}]}, "called bees_reason"),
    ],
)
def test_bad_input_is_refused_before_any_call(ask, server, tmp_path, settings, cause):
    (tmp_path / "mine.csv").write_text("id,age\n")
    with pytest.raises(InputError, match=cause):
        ask(**settings)
    assert (server.requests, (tmp_path / "mine.csv").read_text()) == ([], "id,age\n")


def test_the_questions_are_never_replaced(ask, tmp_path):
    (tmp_path / "q.csv").write_text("question\nWell?\n")
    with pytest.raises(InputError, match="holds the questions"):
        ask(tmp_path / "q.csv", "q.csv", force=True)


def test_groups_join_spellings_and_band_many_numbers():
    assert group(["b", "A", "a ", "", "None"]) == {
        "A": [1, 2],
        "None": [4],
        "b": [0],
        "(no value)": [3],
    }
    assert list(group([10, "9.0", 9])) == ["9", "10"]
    assert list(group(range(20, 60))) == ["20 to 29", "30 to 39", "40 to 49", "50 to 59"]


@pytest.mark.slow
def test_lives_of_any_origin_answer_without_a_batch():
    lives = ["example:cook", remembering(), ROOT / "tests/samples/format-1-imported.json"]
    result = survey(lives, [BEES], model=StandInChat(), by="gender")
    assert sum(sum(counts.values()) for counts in result.summaries["bees"].groups.values()) == 3


@pytest.mark.slow
def test_the_command_prints_and_charts_by_group(run, panel, server, tmp_path):
    (tmp_path / "q.json").write_text(json.dumps([BEES]))
    model = ("--model", "openai:stand-in", "--base-url", server.url)
    command = ("survey", panel, "--questions", "q.json", "-o", panel / "answers.csv", *model)
    code, printed, _ = run(*command, "--by", "pay")
    assert code == 0
    assert all(words in printed for words in ("$1 to $2", "Brief alone", "Distance from the real"))
    assert (panel / "answers.png").read_bytes().startswith(b"\x89PNG")
    assert (run(*command)[0], len(server.requests)) == (0, 8)
    assert not (panel / "answers.png").exists()
