"""What each memory costs as a life grows from 100 to 1,000, in counts, against the stand-in.

uv run python -m benchmarks.deepen [--window N]

One memory in ten that the stand-in writes is a repeat. Every pair is compared at the end.
"""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

from memoryforge_graph import Life, deepen
from memoryforge_graph.life.checks import check
from memoryforge_graph.text.prose_checks import near_duplicates
from memoryforge_graph.text.words import rough_tokens
from tests.standin.repeating import Repeating
from tests.support import WordEmbeddings

STEP = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", type=int, default=128_000)
    window, standin = parser.parse_args().window, Repeating(every=10)
    settings = {"model": standin.model, "window": window, "embeddings": WordEmbeddings(size=128)}
    print("| Memories | Calls each | Prompt tokens each | Largest prompt | Repeats written |")
    with tempfile.TemporaryDirectory() as folder:
        Life.load("example:cook").save(file := Path(folder, "life.json"))
        deepen(file, STEP, max_concurrency=1, **settings)
        for total in range(2 * STEP, 10 * STEP + 1, STEP):
            standin.model.seen.clear()
            standin.repeats = 0
            life = deepen(file, total, max_concurrency=1, **settings)
            # The stand-in is sent each schema as text, which a provider is not.
            texts = ("".join(m["content"] for m in request) for request in standin.model.seen)
            sizes = [rough_tokens(text.partition("follows this schema:")[0]) for text in texts]
            print(
                f"| {total - STEP} to {len(life.memories)} | {len(sizes) / STEP:.2f} "
                f"| {sum(sizes) / STEP:.0f} | {max(sizes)} | {standin.repeats} |",
                flush=True,
            )
    pairs = list(combinations((memory.text for memory in life.memories), 2))
    repeats = sum(near_duplicates(*pair) for pair in pairs)
    print(f"Repeats among {len(pairs):,} pairs: {repeats}. Findings of check: {len(check(life))}.")


if __name__ == "__main__":
    main()
