"""How well and how fast recall works, beside plain vector search with the same embedder.

uv run python -m benchmarks.recall            # every figure
uv run python -m benchmarks.recall --tuning   # the tuning half alone, with its misses
"""

import argparse
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings
from qdrant_client import QdrantClient, models

from memoryforge_graph import Life
from memoryforge_graph.memory.embedding import ENGLISH, default_embeddings
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.memory.vectors import Vectors

HERE = Path(__file__).parent
LIVES = {
    name: Life.load(HERE.parent / f"tests/samples/{name}.json")
    for name in ("nurse", "scientist", "truck-driver")
}
K = 5
Question = dict[str, Any]


class Counting(Embeddings):
    """The default embedder, counting the texts that it is given."""

    model_name, count = ENGLISH, 0

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        self.count += len(texts)
        return default_embeddings().embed_documents(texts)

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def plain_search(life: Life) -> Callable[[str], list[str]]:
    """One embedding and one unfiltered dense query, over the memories' texts."""
    embedder, client = default_embeddings(), QdrantClient(":memory:")
    vectors = Vectors(embedder, keep=True).of_passages([memory.text for memory in life.memories])
    shape = models.VectorParams(size=len(vectors[0]), distance=models.Distance.COSINE)
    client.create_collection("plain", shape)
    client.upload_collection("plain", np.array(vectors), ids=range(len(vectors)))

    def search(query: str) -> list[str]:
        vector = np.array(embedder.embed_query(query), np.float32)
        found = client.query_points("plain", vector, limit=K, with_payload=False)
        return [life.memories[int(point.id)].id for point in found.points]

    return search


def questions(half: str) -> list[Question]:
    """The labelled questions of one half. One with no answers is about nothing in its life."""
    lines = (HERE / f"questions-{half}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def quality(half: str, show_misses: bool) -> None:
    """Print the hits at 5 by type of question, and how many unanswerable ones get no result."""
    recalls = {name: Recall(life) for name, life in LIVES.items()}
    plain = {name: plain_search(life) for name, life in LIVES.items()}
    tally = defaultdict(list)
    for item in questions(half):
        text, answers = item["question"], set(item["answers"])
        ours = [hit.memory.id for hit in recalls[item["life"]].search(text, K)]
        right = [
            bool(answers & set(found)) if answers else not found
            for found in (ours, plain[item["life"]](text))
        ]
        for row in (item["type"], "hit@5, all") if answers else ("nothing relevant: no result",):
            tally[row].append(right)
        if show_misses and not right[0]:
            print(f"miss: {item}, got {ours}")
    print(f"\n| {half} half | Questions | Recall | Plain vector search |\n|---|---|---|---|")
    for row, results in sorted(tally.items()):
        print(
            f"| {row} | {len(results)} | "
            + " | ".join(str(right) for right in np.sum(results, 0))
            + " |"
        )


def enlarged(size: int) -> Life:
    """The scientist, with `size` memories spliced from these lives' clauses and dates."""
    life, rng = LIVES["scientist"], Random(size)
    texts = (memory.text for example in LIVES.values() for memory in example.memories)
    clauses = [clause for text in texts for clause in re.split(r"[,.] ", text.rstrip("."))]
    memories = [
        rng.choice(life.memories).model_copy(
            update={"id": f"memory-{n}", "text": ", ".join(rng.sample(clauses, 3)), "turns": ()}
        )
        for n in range(size)
    ]
    return life.model_copy(update={"memories": tuple(memories)})


def speed(size: int, queries: list[str]) -> Iterator[str]:
    """One row of ratios. The searches take turns, so that all meet the same load."""
    life = enlarged(size)
    recall, plain = Recall(life), plain_search(life)
    searches: list[Callable[[str], object]] = [
        plain,
        lambda query: recall.search(query, K),
        lambda query: recall.search(query, K, kind="habit"),
        lambda query: recall.search(query, K, person="father", max_age=12),
    ]
    seconds = np.zeros((len(queries), len(searches)))
    for row, query in enumerate(queries):
        for column, search in enumerate(searches):
            began = time.perf_counter()
            search(query)
            seconds[row, column] = time.perf_counter() - began
    bare, *ours = np.percentile(seconds, 95, axis=0)
    Recall(life, embeddings=(counting := Counting()))
    yield f"{size:,}"
    yield from (f"{p95 / bare:.2f}" for p95 in ours)
    yield str(counting.count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    only_tuning = parser.parse_args().tuning
    quality("tuning", show_misses=only_tuning)
    if only_tuning:
        return
    quality("unseen", show_misses=False)
    queries = [item["question"] for half in ("tuning", "unseen") for item in questions(half)]
    print("\n| Memories | p95, no filter | One kind | Person and ages | Embedded on reopening |")
    print("|---|---|---|---|---|")
    for size in (100, 1_000, 10_000):
        print(f"| {' | '.join(speed(size, queries))} |")


if __name__ == "__main__":
    main()
