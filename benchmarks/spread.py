"""How much the people of one brief differ on the embedded model. It stops after their casts.

uv run python -m benchmarks.spread -n 50
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator

from langgraph.checkpoint.memory import InMemorySaver

from memoryforge_graph import build_graph
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.models.backend import Completion, Request
from memoryforge_graph.models.specs import open_model
from memoryforge_graph.planning.canon.records import PlannedPerson
from memoryforge_graph.text.english.relations import CLOSE_FAMILY

BRIEF = "a 35-year-old scientist in New York"


def profiles(brief: str, count: int) -> Iterator[Json]:
    """The state after the cast is planned, for the seeds from 1 to `count`."""
    engine = open_model("local")  # `build_graph` finds it still loaded.
    send, readings = engine.send, dict[str, Completion]()

    def send_a_reading_once(request: Request) -> Completion:
        """It is asked at temperature 0, so every seed would get the same."""
        if request.creative:
            return send(request)
        return readings.get(request.user) or readings.setdefault(request.user, send(request))

    engine.send = send_a_reading_once
    graph = build_graph(checkpointer=InMemorySaver())
    for seed in range(1, count + 1):
        thread = {"configurable": {"thread_id": seed}}
        graph.invoke({"brief": brief, "seed": seed}, thread, interrupt_after=["plan_cast"])
        state = graph.get_state(thread).values
        print(*(state["profile"][key] for key in ("name", "hometown")), file=sys.stderr)
        yield state


def family_of(state: Json) -> str:
    """How many partners, children and siblings the cast has."""
    roles = Counter(PlannedPerson.model_validate(person).role for person in state["cast"])
    return ", ".join(f"{role} {roles[role]}" for role in CLOSE_FAMILY if role != "parent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brief", nargs="?", default=BRIEF)
    parser.add_argument("-n", type=int, default=50)
    arguments = parser.parse_args()
    states = list(profiles(arguments.brief, arguments.n))
    counts = {
        field: Counter(state["profile"][field] for state in states)
        for field in ("name", "given_name", "birth_date", "hometown")
    }
    counts["family"] = Counter(map(family_of, states))
    print("| Of the profiles | Different | Commonest |\n|---|---|---|")
    for field, counted in counts.items():
        [(value, times)] = counted.most_common(1)
        print(f"| {field} | {len(counted)} of {len(states)} | {value}, {times} times |")


if __name__ == "__main__":
    main()
