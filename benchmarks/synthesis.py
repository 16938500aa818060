"""What a life costs in calls, rounds, processor time, disk and memory, against the stand-in.

uv run python -m benchmarks.synthesis
"""

import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from memoryforge_graph import Life, Options, forge
from memoryforge_graph.life.checks import check
from tests.standin import Server
from tests.standin.server import completion
from tests.support import WordEmbeddings

BRIEF = "a {}-year-old scientist in New York"
DELAY, CONCURRENCY, WINDOW = 1.0, 32, 128_000
EXAMPLE = Path(__file__).parent.parent / "examples/scientist.json"


@dataclass
class Measured:
    """One life, as its process and the server saw it."""

    life: Life
    calls: int
    seconds: float
    largest_prompt: int
    processor: float
    checkpoint_bytes: int
    peak_bytes: int


def forge_in_a_process(url: str, age: int, out: Path, real_embedder: bool) -> tuple[float, int]:
    """The processor time of one life, and the process's peak memory."""
    options = Options(seed=1, as_of=date(2026, 6, 15))
    settings: dict[str, Any] = {"base_url": url, "max_concurrency": CONCURRENCY, "options": options}
    settings["window"] = WINDOW
    settings["embeddings"] = None if real_embedder else WordEmbeddings(size=384)
    # Libraries import parts of themselves on first use, so a small life goes first, uncounted.
    forge("a child of 6", model="openai:warm-up", **settings)
    began = time.process_time()
    forge(BRIEF.format(age), model="openai:stand-in", out=out, **settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - began, peak * (1 if sys.platform == "darwin" else 1024)


def measure(age: int, delay: float, real_embedder: bool) -> Measured:
    """Serve the stand-in here, and forge in a process of its own."""
    times: list[float] = []
    prompts: list[int] = []

    def slowly(body: dict[str, Any]) -> None:
        if body["model"] == "stand-in":
            times.append(time.monotonic())
            prompts.append(completion(body)["usage"]["prompt_tokens"])
            time.sleep(delay)
            times.append(time.monotonic())

    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with Server(intercept=slowly) as server, tempfile.TemporaryDirectory() as folder, pool:
        out, largest = Path(folder, "life.json"), 0
        done = pool.submit(forge_in_a_process, server.url, age, out, real_embedder)
        while not wait([done], timeout=0.02).done:
            largest = max(largest, sum(map(size_of, Path(folder).glob("*.unfinished*"))))
        processor, peak = done.result()
        span = max(times) - min(times)
        return Measured(Life.load(out), len(prompts), span, max(prompts), processor, largest, peak)


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def start_up() -> Iterator[tuple[str, float, float]]:
    """Each command's median time over that of importing Qdrant's client. They take turns."""
    command = str(Path(sys.executable).with_name("memoryforge"))
    commands = {
        "": [sys.executable, "-c", "import qdrant_client"],
        "--help": [command, "--help"],
        "show": [command, "show", str(EXAMPLE)],
        "check": [command, "check", str(EXAMPLE)],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(5):
        for name, arguments in commands.items():
            began = time.perf_counter()
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
            seconds[name].append(time.perf_counter() - began)
    qdrant = median(seconds.pop(""))
    for name, taken in seconds.items():
        yield f"`{name}`, over importing `qdrant_client`", median(taken) / qdrant, 0.3


def check_growth() -> float:
    """The example's sentences are dealt out again, so that many memories share words."""
    life, rng = Life.load(EXAMPLE), Random(0)
    told = [sentence for memory in life.memories for sentence in memory.text.split(". ")]
    seconds = []
    for count in (1000, 4000):
        memories = tuple(
            rng.choice(life.memories).model_copy(
                update={"id": f"copy-{number}", "text": ". ".join(rng.sample(told, 10))}
            )
            for number in range(count)
        )
        began = time.process_time()
        check(life.model_copy(update={"memories": (*life.memories, *memories)}))
        seconds.append(time.process_time() - began)
    return seconds[1] / seconds[0] / 4


def written(life: Life) -> int:
    return len(life.model_dump_json(exclude={"world": {"years"}}))


def main() -> None:
    young, old = measure(35, DELAY, real_embedder=True), measure(85, 0, real_embedder=False)
    unembedded = measure(35, DELAY, real_embedder=False)
    kinds = Counter(memory.kind for memory in young.life.memories)
    scenes = [len(memory.turns) for memory in young.life.memories if memory.kind == "episode"]
    assert (len(young.life.periods), kinds["habit"], scenes) == (8, 18, [10, 10, 10])
    assert len(old.life.periods) >= 12
    assert kinds["event"] >= 34
    realism = written(young.life) / written(Life.load(EXAMPLE))
    print(f"The stand-in's life is {realism:.2f} times as long as the real model's.\n")
    print("| Figure | Measured | Target, at most |\n|---|---|---|")
    for figure, value, target in [
        ("Model calls", young.calls, 130),
        ("Rounds", young.seconds / DELAY, 45),
        ("Calls at 85, over those at 35", old.calls / young.calls, 1.6),
        ("Largest prompt at 85, over that at 35", old.largest_prompt / young.largest_prompt, 1.25),
        ("Processor seconds", unembedded.processor, 3),
        ("Checkpoint files at their largest, MB", young.checkpoint_bytes / 1e6, 10),
        ("Peak memory, MB", young.peak_bytes / 1e6, 600),
        ("`check` at 4,000 memories, over four times that at 1,000", check_growth(), 1.25),
        *start_up(),
    ]:
        print(f"| {figure} | {value:.3g} | {target}{'' if value <= target else ', missed'} |")


if __name__ == "__main__":
    main()
