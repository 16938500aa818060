from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.prompts.loader import Prompt
from tests.standin import StandInChat


def test_a_call_that_is_in_flight_is_not_made_again(tmp_path):
    lab, calls, twice = Lab(tmp_path, Roles({}, {}, {}), 0), [], Event()

    def call():
        calls.append(1)
        if len(calls) > 1:
            twice.set()
        twice.wait(0.2)
        return "reply", Usage(calls=1)

    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda _: lab.once("actor", "step", "prompt", {}, call), range(2))
    assert (list(replies), len(calls)) == (["reply"] * 2, 1)


def test_the_hash_of_the_prompts_covers_the_built_in_ones(tmp_path, monkeypatch):
    before = Lab(tmp_path, Roles({}), 0).prompts_hash
    (tmp_path / "stage").mkdir()
    monkeypatch.setattr("memoryforge_graph.prompts.loader._BUILT_IN_FOLDER", tmp_path)
    hashes = {before}
    for text in ("One", "Another"):
        (tmp_path / "stage/step.jinja").write_text(text)
        hashes.add(Lab(tmp_path, Roles({}), 0).prompts_hash)
    assert len(hashes) == 3


def test_unusable_replies_are_counted_in_the_cost_also_when_replayed(tmp_path):
    mute = StandInChat(edit=lambda *_: "")
    for _ in range(2):
        lab = Lab(tmp_path, Roles({"model": mute}), 0)
        with pytest.raises(UnusableError):
            lab.model("actor").speak(Prompt("step", "", "Hello?"))
        assert lab.usage["actor"].calls == len(mute.seen) == 3
