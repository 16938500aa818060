"""What lived days cost, against the stand-in, and how much a real model's days repeat themselves.

uv run python -m benchmarks.living years
uv run python -m benchmarks.living town
uv run python -m benchmarks.living themes LIFE...
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import fmean

import numpy as np

from memoryforge_graph import Life, Memory, Options, forge, live, town
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.memory_edits import every_memory
from memoryforge_graph.memory.embedding import default_embeddings
from memoryforge_graph.text.words import rough_tokens
from tests.standin import StandInChat
from tests.support import ROOT, SCIENTIST, TODAY, WordEmbeddings

# The middle one counts. It was fixed before any day was lived.
SAME_THEME = (0.4, 0.5, 0.6)
DAYS_APART = 5


def _sizes(model: StandInChat) -> list[int]:
    """The tokens of each prompt since the last look, without the schema that the stand-in needs."""
    texts = ("".join(message["content"] for message in request) for request in model.seen)
    sizes = [rough_tokens(text.partition("follows this schema:")[0]) for text in texts]
    model.seen.clear()
    return sizes


def years(detail: str) -> None:
    print("| Year | Calls a day | Mean prompt | Largest prompt | Time, over year 1 | File, kB |")
    model, first = StandInChat(), 0.0
    with tempfile.TemporaryDirectory() as folder:
        Life.load(ROOT / "examples/truck-driver.json").save(file := Path(folder, "life.json"))
        for year in (1, 2, 3):
            start = time.process_time()
            life = live(file, 365, model=model, detail=detail, seed=1, embeddings=WordEmbeddings())
            spent, sizes = time.process_time() - start, _sizes(model)
            first = first or spent
            assert not [finding for finding in check(life) if finding.severity == "error"]
            print(
                f"| {year} | {len(sizes) / 365:.1f} | {fmean(sizes):.0f} | {max(sizes)} "
                f"| {spent / first:.2f} | {file.stat().st_size / 1e3:.0f} |"
            )
    print(f"Processor seconds a day, in year 1: {first / 365:.2f}")


def crowd(detail: str, people: int = 25, days: int = 2) -> None:
    def willing(_: object, reply: str) -> str:
        return reply.replace('"will_go": false', '"will_go": true')

    model = StandInChat(edit=willing)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.json") for number in range(people)]
        for number, file in enumerate(files):
            options = Options(detail="quick", seed=number, as_of=TODAY)
            forge(SCIENTIST, out=file, options=options, model=model, embeddings=WordEmbeddings())
        model.seen.clear()
        start, out = time.process_time(), Path(folder, "town")
        settings = {"model": model, "detail": detail, "seed": 1, "embeddings": WordEmbeddings()}
        told = town(files, days, out, intention="a harvest party", **settings)
        spent, sizes = time.process_time() - start, _sizes(model)
        grown = sum(f.stat().st_size for f in out.glob("lives/*.json"))
        grown -= sum(file.stat().st_size for file in files)
    print(f"Calls a person a day: {len(sizes) / people / days:.1f}")
    print(f"Prompt tokens: {fmean(sizes):.0f} on average, {max(sizes)} at most")
    print(f"Processor seconds a person a day: {spent / people / days:.2f}")
    print(f"Kilobytes added to a life a day: {grown / people / days / 1e3:.1f}")
    print(f"Talks: {sum(len(day.talks) for day in told.days)}")
    print(f"Heard: {len(told.heard)}; came: {len(told.came)}; unsourced: {len(told.unsourced)}")


def repetition(events: Sequence[Memory], vectors: np.ndarray, near: float) -> tuple[int, int]:
    """Events whose theme is five or more days old, and themes. A theme is its first event."""
    themes: list[tuple[date, np.ndarray]] = []
    repeated = 0
    for event, vector in zip(events, vectors, strict=True):
        likeness, began = max(((first @ vector, day) for day, first in themes), default=(0, None))
        if began and likeness >= near:
            repeated += (event.end - began).days >= DAYS_APART
        else:
            themes.append((event.end, vector))
    return repeated, len(themes)


def themes(files: Sequence[Path]) -> None:
    """Give lives of under 56 days: after that, they have shed their first observations."""
    for file in files:
        life = Life.load(file)
        events = sorted((m for m in every_memory(life) if m.source == "world"), key=lambda m: m.end)
        vectors = np.array(default_embeddings("English").embed_documents([m.text for m in events]))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        print(f"{file}: {len(events)} events, {sum(bool(m.doubt) for m in events)} doubted")
        for near in SAME_THEME:
            repeated, count = repetition(events, vectors, near)
            print(f"  At {near}: {repeated} again ({repeated / len(events):.1%}), {count} themes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=("years", "town", "themes"))
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--detail", default="standard")
    arguments = parser.parse_args()
    if arguments.figure == "themes":
        themes(arguments.files)
    else:
        {"years": years, "town": crowd}[arguments.figure](arguments.detail)


if __name__ == "__main__":
    main()
