"""How much the people of one brief differ on the embedded model. It stops after their profiles.

uv run python -m benchmarks.spread -n 50
"""

import argparse
import json
import sys
from collections import Counter

from langgraph.checkpoint.memory import InMemorySaver

from memoryforge_graph import build_graph
from memoryforge_graph.graphs.state import Json

BRIEF = "a 35-year-old scientist in New York"


def profiles(brief: str, count: int, concurrency: int) -> list[Json]:
    """The state after the profile step, for the seeds from 1 to `count`."""
    graph = build_graph(checkpointer=InMemorySaver(), max_concurrency=concurrency)
    seeds, states = range(1, count + 1), []
    for index, _ in graph.batch_as_completed(
        [{"brief": brief, "seed": seed} for seed in seeds],
        [{"configurable": {"thread_id": seed}, "max_concurrency": concurrency} for seed in seeds],
        interrupt_after=["infer_profile"],
    ):
        states.append(graph.get_state({"configurable": {"thread_id": seeds[index]}}).values)
        print(*(states[-1]["profile"][key] for key in ("name", "hometown")), file=sys.stderr)
    return states


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brief", nargs="?", default=BRIEF)
    parser.add_argument("-n", type=int, default=50)
    parser.add_argument("--max-concurrency", type=int, default=4)
    arguments = parser.parse_args()
    states = profiles(arguments.brief, arguments.n, arguments.max_concurrency)
    counts = {
        field: Counter(state["profile"][field] for state in states)
        for field in ("name", "given_name", "birth_date", "hometown")
    }
    shapes = (
        [s["family"]["marital"], s["family"]["children"], len(s["family"]["siblings"])]
        for s in states
    )
    counts["family"] = Counter(map(json.dumps, shapes))
    print("| Of the profiles | Different | Commonest |\n|---|---|---|")
    for field, counted in counts.items():
        [(value, times)] = counted.most_common(1)
        print(f"| {field} | {len(counted)} of {len(states)} | {value}, {times} times |")


if __name__ == "__main__":
    main()
