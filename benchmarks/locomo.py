"""How much of a question's evidence recall finds in LoCoMo's conversations, beside two baselines.

uv run python -m benchmarks.locomo locomo10.json            # the last five conversations
uv run python -m benchmarks.locomo locomo10.json --tuning   # the first five
uv run --with sentence-transformers python -m benchmarks.locomo locomo10.json \
    --reranker cross-encoder/ms-marco-MiniLM-L6-v2

LoCoMo is by Maharana et al. (2024), at https://github.com/snap-research/locomo.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.baselines import Search, bm25_search, vector_search
from memoryforge_graph import Life, Memory, MemoryRetriever

K = 10
_CATEGORIES = {1: "Several turns", 2: "Time", 3: "Open domain", 4: "One turn"}
Sample = dict[str, Any]


def life_of(sample: Sample) -> Life:
    """An imported life with one memory for each turn, on its conversation's date."""
    talk, memories = sample["conversation"], []
    for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        day = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").date()
        for turn in talk[session]:
            text = f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip()
            memories.append(
                Memory(
                    id=turn["dia_id"], kind="event", text=text, start=day, end=day,
                    period_id="all", importance=None,
                )
            )  # fmt: skip
    first, last = min(m.start for m in memories), max(m.start for m in memories)
    provenance = {"version": "", "model": None, "seed": None, "options": {}, "usage": {}}
    return Life(
        format_version=2, id=sample["sample_id"], synthetic=True, origin="imported", brief="",
        brief_date=last, brief_age=None, as_of=last, language="English", profile={}, facts=(),
        people=(), milestones=(), memories=memories, world=None, provenance=provenance,
        periods=[{"id": "all", "title": "All", "start": first, "end": last}],
    )  # fmt: skip


def questions_of(sample: Sample, life: Life) -> Iterator[tuple[str, str, set[str]]]:
    """Each question with its category and evidence, but for the adversarial ones."""
    ids = {memory.id for memory in life.memories}
    for item in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(item["evidence"]))) & ids
        if evidence and item["category"] in _CATEGORIES:
            yield item["question"], _CATEGORIES[item["category"]], evidence


def retriever_search(life: Life, **settings: Any) -> Search:
    """The product's own search, as a user calls it."""
    retriever = MemoryRetriever(life=life, k=K, **settings)
    return lambda query: [str(document.id) for document in retriever.invoke(query)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--reranker", help="a cross-encoder's name on Hugging Face")
    arguments = parser.parse_args()
    samples = json.loads(arguments.file.read_text("utf-8"))
    half = len(samples) // 2
    if arguments.reranker:
        from langchain_community.cross_encoders import HuggingFaceCrossEncoder

        reranker = HuggingFaceCrossEncoder(model_name=arguments.reranker)
    shares = defaultdict(list)
    for sample in samples[:half] if arguments.tuning else samples[half:]:
        life = life_of(sample)
        searches = {
            "Plain vector search": vector_search(life, K),
            "BM25": bm25_search(life, K),
            "Recall": retriever_search(life),
        }
        if arguments.reranker:
            searches["With the reranker"] = retriever_search(life, reranker=reranker)
        for question, category, evidence in questions_of(sample, life):
            found = [len(evidence.intersection(search(question))) for search in searches.values()]
            for row in (category, "All"):
                shares[row].append(np.array(found) / len(evidence))
    print(f"| Evidence in the first {K} | Questions | {' | '.join(searches)} |")
    print("|---" * (2 + len(searches)) + "|")
    for row in (*_CATEGORIES.values(), "All"):
        means = " | ".join(f"{mean:.3f}" for mean in np.mean(shares[row], 0))
        print(f"| {row} | {len(shares[row])} | {means} |")


if __name__ == "__main__":
    main()
