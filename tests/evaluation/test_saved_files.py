"""Versions of saved worlds, meetings and results. The sample was written by release 0.2.0."""

import json
import shutil
from pathlib import Path

import pytest

from memoryforge_graph.evaluation.companion.meeting import Meeting
from tests.support import ROOT

SAMPLE = ROOT / "tests/samples/companion-0.2"
WORLD, MEETINGS = (f"{name}/nora-quinn-0b8964adbe90.json" for name in ("worlds", "meetings"))


@pytest.fixture
def run_again(run, server, nora_file):
    shutil.copytree(SAMPLE, "out")
    model = ("--model", "openai:stand-in", "--base-url", server.url, "--detail", "quick")
    size = ("--conversations", 3, "--turns", 3, "--conditions", "no-memory")
    return lambda: run("eval", "companion", nora_file, "-o", "out", *model, *size)


def read(file):
    return json.loads(file.read_bytes())


def contents():
    return {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}


def test_meetings_without_a_version_open_whole_as_version_1():
    [theirs, ours] = read(SAMPLE / MEETINGS).values()
    for stored in (theirs, ours):
        opened = Meeting.model_validate(stored).model_dump(mode="json")
        assert opened == stored | {"format_version": 1}


@pytest.mark.slow
def test_a_run_in_an_earlier_folder_reuses_its_world_and_writes_versions(run_again):
    Path("out/results.json").write_text('{"cut sho')
    assert run_again()[0] == 0
    assert Path("out", WORLD).read_bytes() == (SAMPLE / WORLD).read_bytes()
    assert len(list(Path("out/worlds").iterdir())) == 1
    assert read(Path("out", MEETINGS))["no-memory"]["format_version"] == 1
    results = read(Path("out/results.json"))
    assert (results["format_version"], results["results_version"]) == (1, 1)
    assert results.keys() >= read(SAMPLE / "results.json").keys()


@pytest.mark.parametrize(
    ("name", "newer"),
    [
        (WORLD, {"format_version": 2}),
        (MEETINGS, {"format_version": 2}),
        (MEETINGS, {"retrieval": {"format_version": 2}}),
        ("results.json", {"format_version": 2}),
    ],
)
def test_a_newer_file_is_refused_before_any_call_and_left_untouched(run_again, server, name, newer):
    Path("out", name).write_text(json.dumps(newer))
    before = contents()
    code, _, error = run_again()
    assert (code, server.requests) == (2, [])
    assert "has format version 2, and this release reads up to 1. Upgrade" in error
    assert contents() == before
