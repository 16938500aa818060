"""How a life reads, in counts: its size, its stock words and its openings.

uv run python -m benchmarks.prose examples/*.json --stock-words slop_list.json

The list of stock words is that of sam-paech/slop-score. It is for measuring, and so is not shipped.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean, median

from memoryforge_graph import Life
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.life import cast_of

SAMPLE, DRAWS, WEIGHTY = 30, 200, 7


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:['\u2019][^\W_]+)*", text.lower())


def different_openings(texts: list[str]) -> float:
    """The share of different first two words in 30 of the texts, as a mean over seeded draws."""
    openings, rng = [tuple(words_of(text)[:2]) for text in texts], Random(0)
    size = min(SAMPLE, len(openings))
    return mean(len(set(rng.sample(openings, size))) / size for _ in range(DRAWS))


def stock_words(life: Life, stock: set[str]) -> Counter[str]:
    """Those in the memories' texts, but for the names of the life's people."""
    names = " ".join([life.profile.name or "", *(person.name for person in cast_of(life))])
    counted = stock - set(words_of(names))
    return Counter(w for memory in life.memories for w in words_of(memory.text) if w in counted)


def figures(life: Life, stock: set[str]) -> dict[str, object]:
    texts, birth = [memory.text for memory in life.memories], life.profile.birth_date
    lengths = [len(words_of(text)) for text in texts]
    days = [memory for memory in life.memories if memory.kind in ("event", "episode")]
    ages = [age_on(birth, m.start) for m in days if birth and (m.importance or 0) >= WEIGHTY]
    usage = life.provenance.usage.values()
    return {
        "Memories": len(texts),
        "Of one day": f"{len(days) / len(texts):.0%}",
        "Words": f"{sum(lengths):,}",
        "Median": round(median(lengths)),
        "Stock words in 1,000": f"{1000 * stock_words(life, stock).total() / sum(lengths):.1f}",
        "Different openings": f"{different_openings(texts):.0%}",
        "Weighty days at 10 to 30": f"{sum(10 <= age <= 30 for age in ages)} of {len(ages)}",
        "Calls": sum(used.calls for used in usage),
        "Evaluated": f"{sum(used.prompt_tokens - used.reused_tokens for used in usage):,}",
        "Generated": f"{sum(used.generated_tokens for used in usage):,}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", nargs="+", type=Path)
    parser.add_argument("--stock-words", type=Path, required=True)
    arguments = parser.parse_args()
    stock = {row[0] for row in json.loads(arguments.stock_words.read_text("utf-8"))}
    rows = [{"Life": file.stem} | figures(Life.load(file), stock) for file in arguments.lives]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
