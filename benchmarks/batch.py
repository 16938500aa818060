"""How full a batch keeps its slots, and how its memory grows, against the stand-in.

uv run python -m benchmarks.batch slots --processes 2
uv run python -m benchmarks.batch memory
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memoryforge_graph import Options, forge_many
from memoryforge_graph.life.inputs import Detail
from tests.standin import Server
from tests.support import SCIENTIST, WordEmbeddings

DELAY, SLOTS = 1.0, 32


class Measured(NamedTuple):
    """One batch, as its own process saw it."""

    processor: float
    peak_bytes: int
    file_bytes: int


class _Forgetful(WordEmbeddings):
    """The tests' embedder keeps what it has seen, which would count as the batch's memory."""

    def embed_query(self, text: str) -> list[float]:
        self.embedded.clear()
        return [float(hash((text, axis)) % 97) for axis in range(self.size)]


def forge_in_a_process(
    url: str, lives: int, detail: Detail, real_embedder: bool, processes: int
) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        entries = forge_many(
            [SCIENTIST],
            folder,
            n=lives,
            model="openai:stand-in",
            base_url=url,
            max_concurrency=SLOTS,
            processes=processes,
            options=Options(detail=detail, seed=1, as_of=date(2026, 6, 15)),
            embeddings=None if real_embedder else _Forgetful(size=384),
        )
        assert [entry.error for entry in entries if entry.status != "done"] == []
        written = sum(file.stat().st_size for file in Path(folder).glob("*.json"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # The first four are the user and system times of this process, and of its ended children.
    processor = sum(os.times()[:4])
    return Measured(processor, peak * (1 if sys.platform == "darwin" else 1024), written)


def measure(
    server: Server, lives: int, detail: Detail, real_embedder: bool, processes: int = 1
) -> Measured:
    server.requests = deque(maxlen=1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        arguments = server.url, lives, detail, real_embedder, processes
        return pool.submit(forge_in_a_process, *arguments).result()


def slots(lives: int, processes: int) -> None:
    """Each call counts for the delay alone, so that our own and the server's time count as idle."""
    starts: list[float] = []

    def slowly(_: Any) -> None:
        starts.append(time.monotonic())
        time.sleep(DELAY)

    with Server(intercept=slowly) as server:
        measured = measure(server, lives, "standard", real_embedder=True, processes=processes)
    busy = len(starts) * DELAY / (SLOTS * (max(starts) + DELAY - min(starts)))
    print(f"Slots busy: {busy:.1%} (target at least 85%)")
    print(f"Calls a life: {len(starts) / lives:.1f}")
    print(f"Processor seconds a life: {measured.processor / lives:.2f}")
    print(f"Kilobytes a life: {measured.file_bytes / lives / 1e3:.0f}")


def memory(lives: int) -> None:
    with Server() as server:
        few, many = (measure(server, n, "quick", False).peak_bytes for n in (lives, 10 * lives))
    print(f"Peak memory: {few / 1e6:.0f} MB for {lives}, {many / 1e6:.0f} MB for {10 * lives}")
    print(f"Ratio: {many / few:.2f} (target at most 1.5)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=("slots", "memory"))
    parser.add_argument("--lives", type=int, default=100)
    parser.add_argument("--processes", type=int, default=1, help="For slots only.")
    arguments = parser.parse_args()
    if arguments.figure == "slots":
        slots(arguments.lives, arguments.processes)
    else:
        memory(arguments.lives)


if __name__ == "__main__":
    main()
