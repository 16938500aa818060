"""How well and how fast recall works on the example lives, beside plain vector search.

uv run python -m benchmarks.recall            # the unseen questions
uv run python -m benchmarks.recall --tuning   # the tuning questions, with the misses
uv run python -m benchmarks.recall --speed    # ratios at 10,000 memories
"""

import argparse
import json
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.baselines import vector_search
from memoryforge_graph import Life, MemoryRetriever, remember
from memoryforge_graph.memory.recall import Recall

LIVES = {
    name: Life.load(f"example:{name}")
    for name in ("cook", "mara", "nurse", "scientist", "truck-driver")
}
K, LARGE = 5, 10_000
Question = dict[str, Any]


def questions(half: str) -> list[Question]:
    """The model-labelled questions of one half. Some have no answer in their life."""
    lines = (Path(__file__).parent / f"questions-{half}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def quality(half: str, show_misses: bool) -> None:
    """Print the hits at 5 by type of question, and how many unanswerable ones get no result."""
    recalls = {name: Recall(life, reveal=True) for name, life in LIVES.items()}
    plain = {name: vector_search(life, K) for name, life in LIVES.items()}
    tally = defaultdict(list)
    for item in questions(half):
        text, answers = item["question"], set(item["answers"])
        ours = [hit.memory.id for hit in recalls[item["life"]].search(text, K)]
        right = [
            bool(answers & set(found)) if answers else not found
            for found in (ours, plain[item["life"]](text))
        ]
        also = "all with an answer" if answers else "no answer, long" * (len(text) > 400)
        for row in filter(None, (item["type"], also)):
            tally[row].append(right)
        if show_misses and not right[0]:
            print(f"miss: {item}, got {ours}")
    print(f"\n| {half} questions | Asked | Recall | Plain vector search |\n|---|---|---|---|")
    for row, results in sorted(tally.items()):
        print(f"| {row} | {len(results)} | {' | '.join(map(str, np.sum(results, 0)))} |")


def enlarged(sentences_each: int) -> Life:
    """The scientist, with 10,000 memories spliced from the examples' sentences and her dates."""
    life, rng = LIVES["scientist"], Random(1)
    texts = (memory.text for example in LIVES.values() for memory in example.memories)
    sentences = [part for text in texts for part in re.findall(r"[^.!?]*[a-z]{3}[.!?]", text)]
    days_and_habits = [memory for memory in life.memories if memory.kind != "period"]
    memories = [
        rng.choice(days_and_habits).model_copy(
            update={
                "id": f"memory-{number}",
                "text": " ".join(map(str.strip, rng.sample(sentences, sentences_each))),
                **{"turns": (), "people": (), "milestone_id": None},
            }
        )
        for number in range(LARGE)
    ]
    return life.model_copy(update={"memories": tuple(memories), "details": (), "warnings": ()})


def seconds_of(action: Callable[..., object], *arguments: object) -> float:
    """How long one call takes."""
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def latency(life: Life) -> None:
    """Print each p95 over a bare query's. The searches take turns, so all meet the same load."""
    recall = Recall(life, reveal=True)
    searches: dict[str, Callable[[str], object]] = {
        "bare": vector_search(life, K),
        "no filter": lambda query: recall.search(query, K),
        "one kind": lambda query: recall.search(query, K, kind="event"),
        "a person and ages": lambda query: recall.search(query, K, person="father", max_age=12),
    }
    queries = [item["question"] for item in questions("unseen")]
    seconds = [[seconds_of(search, query) for search in searches.values()] for query in queries]
    bare, *ours = np.percentile(seconds, 95, axis=0)
    for name, p95 in zip(list(searches)[1:], ours, strict=True):
        print(f"| p95 with {name}, over a bare embedding and query | {p95 / bare:.2f} |")


def adding(life: Life) -> None:
    """Print what one more memory costs a retriever, over opening the life with vectors cached."""
    with tempfile.TemporaryDirectory() as folder:
        life.save(file := Path(folder) / "life.json")
        began = time.perf_counter()
        retriever = MemoryRetriever(life=file)
        retriever.invoke("the lab")
        opening = time.perf_counter() - began
        writing = seconds_of(lambda: remember(file, "I won a zither.", on_conflict="allow"))
        taking_in = seconds_of(retriever.invoke, "a zither")
        assert "zither" in retriever.invoke("a zither")[0].page_content
    print(f"| Taking in one new memory, over opening the life | {taking_in / opening:.3f} |")
    print(f"| The same, with writing it to the file | {(writing + taking_in) / opening:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--sentences", type=int, default=3, help="in each memory, for --speed")
    arguments = parser.parse_args()
    if arguments.speed:
        latency(life := enlarged(arguments.sentences))
        adding(life)
    else:
        quality("tuning" if arguments.tuning else "unseen", show_misses=arguments.tuning)


if __name__ == "__main__":
    main()
