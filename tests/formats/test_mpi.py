"""The paper's memory base, in and out, and the autobiography."""

import json
from datetime import date, time

import pytest
from markdown_it import MarkdownIt

from memoryforge_graph import Life, correct, create_memory_tool, create_persona_agent, forge
from memoryforge_graph.biography.markdown import markdown
from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.mpi_export import to_mpi
from memoryforge_graph.formats.mpi_import import from_mpi
from memoryforge_graph.life.checks import check
from tests.lives import memory, remembering
from tests.standin import StandInChat
from tests.support import ROOT

SAMPLE = ROOT / "tests/samples/M_pi.json"


@pytest.fixture
def imported(out):
    from_mpi(SAMPLE, None, None, "English").save(out)
    return Life.load(out)


def test_an_import_marks_what_it_lacks_and_invents_nothing(imported):
    assert (imported.origin, imported.profile.name, imported.age) == ("imported", None, None)
    assert (imported.profile.birth_date, imported.world) == (None, None)
    assert [(p.id, p.name) for p in imported.people] == [("P_001", None), ("P_002", None)]
    assert {memory.importance for memory in imported.memories} == {None}
    doubted = {finding.record for finding in imported.warnings}
    assert doubted == {"profile", "memory-of-LP10", "LP1_E001", "LP10_E002"}
    assert check(imported) == []


def test_an_import_goes_by_dates_and_turn_numbers(imported):
    assert [period.id for period in imported.periods] == ["LP1", "LP2", "LP10"]
    assert imported.as_of == date(2026, 1, 31)
    by_id = {memory.id: memory for memory in imported.memories}
    rowing, scene = by_id["LP2_E002"], by_id["LP10_E001"]
    assert (rowing.kind, rowing.start, rowing.end) == (
        "habit",
        date(2009, 9, 1),
        date(2012, 12, 31),
    )
    assert (scene.kind, scene.clock, scene.people) == ("episode", time(14, 30), ("P_002",))
    assert [turn.speaker_id for turn in scene.turns] == ["narrator", "P_002", "self"]


def test_recall_and_a_persona_use_an_import_without_ages(imported):
    tool = create_memory_tool(imported)
    assert tool.invoke({"query": "row the fjord"}).startswith("- 2009-2012: I used to row")
    assert "centrifuge" in tool.invoke({"query": "What happened in 2024?"})
    assert "no birth date" in tool.invoke({"query": "goats", "max_age": 9})
    create_persona_agent(imported, model := StandInChat()).invoke({"messages": "The goats?"})
    system, user = (message["content"] for message in model.seen[0])
    assert "A chemist from Norway" in system
    assert "None" not in system + user
    assert "milked the goats" in user


def test_a_given_name_and_birth_date_bring_ages():
    life = from_mpi(SAMPLE, "Sigrid Moe", date(1991, 3, 2), "English")
    assert "age 18-21" in create_memory_tool(life).invoke({"query": "fjord", "min_age": 18})
    with pytest.raises(InputError, match="after 1991-03-02"):
        from_mpi(SAMPLE, None, date(1995, 1, 1), "English")


def test_words_in_a_date_are_not_dropped_in_silence(tmp_path):
    period = {
        "period_id": "LP1",
        "time_period": "2019-03-02 to present",
        "first_person_memory": "I",
    }
    (tmp_path / "x.json").write_text(json.dumps({"L": [period]}))
    assert "to present" in from_mpi(tmp_path / "x.json", None, None, "English").warnings[0].message


def test_an_import_cannot_be_corrected_or_give_a_cast(imported, out):
    with pytest.raises(InputError, match="needs a forged life"):
        correct(out, "Her brother died in 1998", model=StandInChat())
    with pytest.raises(InputError, match="needs a forged life"):
        forge(from_life=out, person="P_001", model=StandInChat())


def test_a_forged_life_may_not_have_an_imports_gaps(nora):
    with pytest.raises(ValueError, match=r"profile\.name"):
        Life.model_validate(nora.model_dump() | {"profile": {"name": None}})


def test_an_export_comes_back_with_every_memory_and_line(life, tmp_path):
    base = to_mpi(life)
    assert [len(base[part]) for part in "LGE"] == list(base["metadata"].values())[:3]
    assert all(event["participants"][0] == "P_TARGET" for event in base["G"] + base["E"])
    (tmp_path / "M_pi.json").write_text(json.dumps(base))
    back = from_mpi(tmp_path / "M_pi.json", None, None, "English")

    def told(life):
        lines = {m.id: [(turn.text, turn.thought) for turn in m.turns] for m in life.memories}
        return sorted((m.text, m.kind, m.start, m.end, lines[m.id]) for m in life.memories)

    assert told(back) == told(life)
    assert to_mpi(back)["L"] == base["L"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "no periods under the key L"),
        ({"L": "many"}, "L: Input should be a valid list"),
        ({"L": [{"period_id": "LP1", "time_period": "03/02/1991"}]}, "LP1 has the time_period"),
        ({"L": [{"time_period": "1991 to 1999"}]}, "holds no memories"),
        ({"spec": "chara_card_v2", "data": {}}, "forge --card"),
        ({"format_version": 1}, "a life file already"),
    ],
)
def test_what_is_no_memory_base_is_refused(tmp_path, data, cause):
    (tmp_path / "x.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        from_mpi(tmp_path / "x.json", None, None, "English")


@pytest.mark.parametrize(
    "text",
    ["<script>x</script> *a* [b](c) `d` &amp;", "# Title", "1984. A year", "123) x", "- a\n\n---"],
)
def test_an_autobiography_shows_text_as_text(text):
    life = remembering([memory("period-1", text, "1986-03-10", "2009-12-31")])
    blocks = MarkdownIt().parse(markdown(life))
    inline = [block.children for block in blocks if block.type == "inline"]
    assert [("text", " ".join(text.split()))] in [[(c.type, c.content) for c in i] for i in inline]


def test_an_autobiography_has_every_memory_and_scene(nora):
    text = markdown(nora)
    assert all(memory.text in text for memory in nora.memories)
    assert "**Nora:** Then we sell the van. *(I thought: Not the van.)*" in text


def test_an_autobiography_lists_the_threads_if_there_are_any(life, nora):
    lines = [f"- **{thread.title}**: {thread.about}" for thread in life.threads]
    assert "\n".join(["## The threads of my life\n", *lines]) in markdown(life)
    assert (bool(lines), "threads" in markdown(nora)) == (True, False)
