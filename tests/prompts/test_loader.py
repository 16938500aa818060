"""A user's folder of prompts."""

import shutil

import pytest

from memoryforge_graph import Options, correct, create_persona_agent, forge, live
from memoryforge_graph.errors import InputError
from memoryforge_graph.prompts import loader
from memoryforge_graph.prompts.loader import Prompts
from tests.standin import StandInChat
from tests.support import ROOT, SCIENTIST, TODAY, each_window, errors

RELEASED = ROOT / "tests/samples/prompts-0.2"
OUR_PARTS = """
{% macro name() %}Ann{% endmacro %}
{% macro greeting() %}Hello, {{ name() }}{% endmacro %}
{% macro farewell() %}Goodbye{% endmacro %}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder of the user's, beside a template and three macros of ours."""
    (ours := tmp_path / "ours").mkdir()
    (ours / "_parts.jinja").write_text(OUR_PARTS)
    text = '{% import "_parts.jinja" as parts %}{{ parts.greeting() }}. {{ parts.farewell() }}.'
    (ours / "habit.jinja").write_text(text)
    monkeypatch.setattr(loader, "_BUILT_IN_FOLDER", ours)
    (tmp_path / "theirs").mkdir()
    return tmp_path / "theirs"


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ("{% macro name() %}Bo{% endmacro %}", "Hello, Bo. Goodbye."),
        ("{% macro farewell() %}Bye, {{ name() }}{% endmacro %}", "Hello, Ann. Bye, Ann."),
        ("", "Hello, Ann. Goodbye."),
    ],
)
def test_a_users_parts_replace_only_the_macros_that_they_define(folder, parts, text):
    (folder / "_parts.jinja").write_bytes(f"{{# Mine #}}\r\n{parts}".encode("utf-8-sig"))
    assert Prompts(folder).render("habit").user == text


def test_a_slip_in_a_users_parts_has_its_own_line_number(folder):
    (folder / "_parts.jinja").write_text("{# Mine #}\n{% macro name( %}")
    with pytest.raises(InputError, match=r"theirs._parts\.jinja, line 2:"):
        Prompts(folder)


def test_retired_prompts_are_skipped_with_one_warning(folder, caplog):
    for name in ("judge", "people"):
        (folder / f"{name}.jinja").write_text("{% not even Jinja")
    for _ in range(2):
        assert Prompts(folder).render("habit").user == "Hello, Ann. Goodbye."
    [warning] = caplog.messages
    assert "judge.jinja, people.jinja" in warning


def test_no_retired_name_is_in_use_again():
    """A user's old template of that name would be asked for a reply of another shape."""
    ours = {path.stem for path in (ROOT / "memoryforge_graph/prompts").rglob("*.jinja")}
    assert ours.isdisjoint(loader.RETIRED)
    assert {path.stem for path in RELEASED.iterdir()} - ours == {*loader.RETIRED, *loader.OPTIONAL}


@pytest.mark.slow
@each_window
def test_the_macros_of_release_0_2_still_work_with_todays_prompts(tmp_path, out, window):
    shutil.copy(RELEASED / "_parts.jinja", tmp_path)
    settings = {"model": StandInChat(), "prompts": tmp_path, "window": window}
    options = Options(detail="quick", seed=1, as_of=TODAY)
    assert errors(forge(SCIENTIST, out=out, options=options, **settings)) == []
    assert live(out, 1, detail="quick", seed=1, **settings).as_of > TODAY


@pytest.mark.slow
@each_window
def test_the_prompts_of_release_0_2_still_forge_correct_speak_and_live(out, window):
    settings = {"model": StandInChat(), "prompts": RELEASED}
    options = Options(detail="quick", seed=1, as_of=TODAY)
    assert errors(forge(SCIENTIST, out=out, options=options, window=window, **settings)) == []
    assert errors(correct(out, "Her mother died in 2020", **settings).life) == []
    assert create_persona_agent(out, **settings).invoke({"messages": "Hi"})["messages"][-1].text
    assert live(out, 1, detail="quick", seed=1, **settings).as_of > TODAY
