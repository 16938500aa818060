"""The manifest's format version. The sample was written by release 0.2.0."""

import json
import shutil

import pytest

from memoryforge_graph import Options, forge_many
from memoryforge_graph.errors import InputError
from memoryforge_graph.population.manifest import Manifest
from tests.standin import StandInChat
from tests.support import ROOT, TODAY


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/samples/batch-0.2", tmp_path / "batch") / "lives"


def lines(folder):
    return list(map(json.loads, (folder / "manifest.jsonl").read_bytes().splitlines()))


def run_again(folder, **settings):
    options = Options(detail="quick", seed=1, as_of=TODAY)
    briefs = folder.parent / "briefs.jsonl"
    return forge_many(briefs, folder, model=StandInChat(), options=options, **settings)


def test_a_manifest_without_a_version_opens_whole_as_version_1(folder):
    opened = [entry.model_dump(mode="json") for entry in Manifest(folder).earlier.values()]
    assert opened == [line | {"format_version": 1} for line in lines(folder)]


@pytest.mark.parametrize("damage", [b'{"row": "cut sho', b"[]", b"\xff", b'{"row": 3}'])
def test_a_rewritten_manifest_gains_the_version_and_loses_only_a_damaged_line(folder, damage):
    before = lines(folder)
    with (folder / "manifest.jsonl").open("ab") as file:
        file.write(damage)
    run_again(folder)
    for line, earlier in zip(lines(folder), before, strict=True):
        assert line.items() >= (earlier | {"format_version": 1}).items()


@pytest.mark.parametrize("force", [False, True])
def test_a_newer_manifest_is_refused_and_its_folder_is_left_untouched(folder, force):
    with (folder / "manifest.jsonl").open("a") as file:
        file.write('{"format_version": 2, "life": "a.json"}\n')
    (folder / ".batch").write_text("0123")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError, match=r"manifest\.jsonl has format version 2.*Upgrade"):
        run_again(folder, force=force)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
