import json

import pytest

from memoryforge_graph import Life, MemoryForgeError
from memoryforge_graph.life.checks import check
from tests.support import ROOT


def test_a_saved_life_is_readable_and_loads_equal(life, tmp_path):
    life = life.model_copy(update={"brief": "成都的老师"})
    life.save(tmp_path / "life.json")
    assert '\n  "brief": "成都的老师",\n' in (tmp_path / "life.json").read_text("utf-8")
    assert Life.load(tmp_path / "life.json") == life
    assert [path.name for path in tmp_path.iterdir()] == ["life.json"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_loads(life, tmp_path, encoding):
    path = tmp_path / "life.json"
    path.write_text(life.model_dump_json(indent=2), encoding, newline="\r\n")
    assert Life.load(path) == life


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "not valid JSON.*line"),
        (lambda text: "[]", "not a life file"),
        (lambda text: text.replace('"format_version":2', '"format_version":3'), "Upgrade"),
        (lambda text: text.replace('"synthetic":true', '"synthetic":false'), "synthetic"),
        (lambda text: text.replace('"birth_date":"', '"birth_date":"x', 1), "profile.birth_date"),
    ],
)
def test_a_damaged_file_names_the_place_and_cause(life, tmp_path, damage, message):
    (tmp_path / "life.json").write_text(damage(life.model_dump_json()), "utf-8")
    with pytest.raises(MemoryForgeError, match=message):
        Life.load(tmp_path / "life.json")


def test_a_failed_save_leaves_the_old_file(life, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "life.json").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(MemoryForgeError, match="No space left"):
        life.save(tmp_path / "life.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_sample_of_format_2_opens_whole_and_is_sound():
    """Release 0.3.0 made it, so never make it again. `test_earlier_release` has format 1."""
    life = Life.load(path := ROOT / "tests/samples/format-2.json")
    assert life.model_dump(mode="json") == json.loads(path.read_bytes())
    assert all([life.spans, life.threads, life.secrets, any(m.causes for m in life.memories)])
    assert check(life) == []


@pytest.mark.slow
def test_the_examples_have_no_check_error():
    lives = [Life.load(file) for file in ROOT.glob("examples/*.json")]
    assert len(lives) == 7
    assert [found for life in lives for found in check(life) if found.severity == "error"] == []
