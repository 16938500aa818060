from concurrent.futures import ThreadPoolExecutor
from threading import Event

from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.life.provenance import Usage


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
