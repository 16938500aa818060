"""How the companion test grows from 10 people to 100, against the stand-in.

uv run python -m benchmarks.companion
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from memoryforge_graph import Life
from memoryforge_graph.evaluation.companion.experiment import CompanionTest
from memoryforge_graph.evaluation.experiment import Plan, conduct
from memoryforge_graph.evaluation.lab import Roles
from tests.standin import StandInChat
from tests.support import ROOT, WordEmbeddings

SIZE = {"conversations": 3, "turns": 3, "detail": "quick"}


def measure(people: int) -> tuple[float, float, int, int]:
    """Processor seconds, peak megabytes, calls, and estimated calls."""
    model, embeddings, calls = StandInChat(), WordEmbeddings(size=384), []

    def counted(_: object, reply: str) -> str:
        """The stand-ins keep what they have seen, which would count as the run's memory."""
        model.seen.clear()
        embeddings.embedded.clear()
        calls.append(None)
        return reply

    model.edit = counted
    lives = [
        Life.load(file)
        for file in (
            ROOT / f"examples/{name}.json" for name in ("nurse", "scientist", "truck-driver")
        )
    ]
    with tempfile.TemporaryDirectory() as folder:
        for n in range(people):
            lives[n % len(lives)].model_copy(update={"id": str(n)}).save(Path(folder, f"{n}.json"))
        roles = Roles({"model": model, "embeddings": embeddings})
        plan = Plan(Path(folder, "out"), roles, files=(Path(folder),), **SIZE)
        test, start = CompanionTest(plan), time.process_time()
        estimated = sum(usage.calls for usage in test.cost().values())
        conduct("companion", test, plan, str)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 1e6 if sys.platform == "darwin" else 1e3
    return time.process_time() - start, peak, len(calls), estimated


def main() -> None:
    print("| People | Processor time, over that for 10 | Peak MB | Calls | Estimated calls |")
    first = 0.0
    for people in (10, 30, 100):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            spent, peak, calls, estimated = pool.submit(measure, people).result()
        first = first or spent
        print(f"| {people} | {spent / first:.2f} | {peak:.0f} | {calls:,} | {estimated:,} |")


if __name__ == "__main__":
    main()
