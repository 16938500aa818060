"""Many conversations at once with `memoryforge serve`, against the stand-in.

uv run python -m benchmarks.server [--lives 200 2000] [--messages 2000] [--at-once 50]

The server, the stand-in and the clients are three processes. Recall uses the real embedder.
It reads the peak memory from /proc, and so needs Linux.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import psutil

from memoryforge_graph import Life, create_memory_tool
from tests.standin import Server
from tests.standin.server import completion

DELAY, PAUSE, TURNS = 1.0, 5.0, 10
EXAMPLES = ("nurse", "cook", "scientist", "truck-driver")
QUESTIONS = (
    *("What is your earliest memory?", "Tell me about your mother.", "How was school for you?"),
    *("What was your first job?", "Who is your closest friend?", "Have you ever been in love?"),
    *("What do you do on a day off?", "What was the worst day of your life?"),
    *("Where did you live at 25?", "What do you remember of your father?"),
)
_MARK = re.compile(r"keepsake(\d+)")
_WORDS = "It was a long time ago, and I have not thought of it in years, but I remember it well."


@dataclass
class Exchange:
    """One message. `first_token` is None if it failed."""

    opens_the_life: bool
    first_token: float | None = None
    marks: frozenset[int] = frozenset()
    is_anothers: bool = False


def run_stand_in(address: multiprocessing.Queue) -> None:
    """After the delay, it answers with the marks that were in its prompt."""

    def answer(body: dict) -> tuple[int, dict]:
        time.sleep(DELAY)
        marks = {found[0] for found in _MARK.finditer(json.dumps(body["messages"][-1]))}
        return 200, completion(body, f"{_WORDS} {' '.join(marks)}.")

    server = Server(intercept=answer)
    server.requests = deque(maxlen=0)
    address.put(server.url)
    server.serve_forever()


def write_lives(folder: Path, count: int) -> None:
    """Copies of the examples. A memory with no hindsight gets one that names its life."""
    examples = [Life.load(f"example:{name}") for name in EXAMPLES]
    for n, life in zip(range(count), cycle(examples)):
        marked = tuple(
            memory.model_copy(update={"hindsight": memory.hindsight or f"I have keepsake{n}."})
            for memory in life.memories
        )
        copy = life.model_copy(update={"id": f"life-{n}", "memories": marked})
        (folder / f"{n}.json").write_text(copy.model_dump_json(), "utf-8")


@contextmanager
def serving(folder: Path, model_url: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-c", "from memoryforge_graph.cli.app import main; main()"]
    command += ["serve", str(folder), "--port=0", "--model=openai:x", f"--base-url={model_url}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[-1] for line in server.stderr if "/v1" in line)
            yield url, psutil.Process(server.pid)
        finally:
            server.terminate()
            print(server.communicate()[1].partition("\n")[2], end="", file=sys.stderr)


async def say(client: httpx.AsyncClient, life: int, messages: list[dict]) -> Exchange:
    exchange, answer, recalled = Exchange(opens_the_life=len(messages) == 1), "", None
    request = {"model": str(life), "messages": messages, "stream": True, "include_memories": True}
    start, first_token = time.perf_counter(), None
    async with client.stream("POST", "/chat/completions", json=request) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {") and "choices" in (chunk := json.loads(line[6:])):
                first_token = first_token or time.perf_counter() - start
                answer += chunk["choices"][0]["delta"].get("content", "")
                recalled = chunk.get("memories")
    if recalled is not None and answer.startswith(_WORDS):
        exchange.first_token = first_token
    exchange.marks = frozenset(map(int, _MARK.findall(f"{answer} {recalled}")))
    exchange.is_anothers = bool(exchange.marks - {life})
    messages.append({"role": "assistant", "content": answer})
    return exchange


async def converse(url: str, lives: int, total: int, at_once: int) -> list[Exchange]:
    """Each conversation is with the next life, and another begins as soon as it ends."""
    conversations, exchanges = iter(range(total // TURNS)), []

    async def talker(client: httpx.AsyncClient, number: int) -> None:
        await asyncio.sleep(number / at_once * (DELAY + PAUSE))
        for conversation in conversations:
            messages: list[dict] = []
            life = conversation % lives
            for question in random.Random(conversation).sample(QUESTIONS, TURNS):
                messages.append({"role": "user", "content": question})
                try:
                    exchanges.append(await say(client, life, messages))
                except httpx.HTTPError:
                    exchanges.append(Exchange(opens_the_life=len(messages) == 1))
                await asyncio.sleep(PAUSE)

    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    async with httpx.AsyncClient(base_url=url, timeout=600, limits=limits) as client:
        assert len((await client.get("/models")).json()["data"]) == lives
        await asyncio.gather(*(talker(client, number) for number in range(at_once)))
    return exchanges


def measure(lives: int, messages: int, at_once: int, model_url: str) -> str:
    """A row of the table."""
    with tempfile.TemporaryDirectory() as folder:
        write_lives(Path(folder), lives)
        with serving(Path(folder), model_url) as (url, server):
            exchanges = asyncio.run(converse(url, lives, messages, at_once))
            status = Path(f"/proc/{server.pid}/status").read_text()
            peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
            spent = sum(server.cpu_times()[:2])
    answered = [exchange for exchange in exchanges if exchange.first_token]
    median, p95 = np.percentile([e.first_token for e in answered if not e.opens_the_life], [50, 95])
    opening = np.median([e.first_token for e in answered if e.opens_the_life])
    cells = [
        *(f"{lives:,}", f"{len(exchanges):,}", len(exchanges) - len(answered)),
        f"{sum(e.is_anothers for e in exchanges)} of {sum(bool(e.marks) for e in exchanges):,}",
        *(f"{1 - DELAY / seconds:.1%} ({seconds - DELAY:.3f} s)" for seconds in (median, p95)),
        *(f"{opening:.1f}", f"{peak:.0f}", f"{spent:.0f}", f"{os.getloadavg()[1]:.1f}"),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lives", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--at-once", type=int, default=50)
    arguments = parser.parse_args()
    for name in EXAMPLES:  # Their vectors are cached, as after any earlier use.
        create_memory_tool(f"example:{name}")
    spawning = multiprocessing.get_context("spawn")
    address = spawning.Queue()
    spawning.Process(target=run_stand_in, args=(address,), daemon=True).start()
    model_url = address.get()
    print(
        "| Lives | Messages | Failed | With another's memories | Our share, median | p95 "
        "| First message, median s | Peak MB | Processor s | Load average |"
    )
    for lives in arguments.lives:
        print(measure(lives, arguments.messages, arguments.at_once, model_url), flush=True)


if __name__ == "__main__":
    main()
