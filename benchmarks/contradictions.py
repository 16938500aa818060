"""How often the default model refuses a new memory that it should, and one that it should not.

uv run python -m benchmarks.contradictions tuning
uv run python -m benchmarks.contradictions unseen
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from memoryforge_graph import remember
from memoryforge_graph.errors import ContradictionError

HERE = Path(__file__).parent


def refusal(life: str, claim: str) -> str:
    """Why a fresh copy of a sample life refuses the claim, if it does."""
    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copy(HERE.parent / "tests/samples" / f"{life}.json", folder)
        try:
            remember(file, claim, importance=5, model="local")
        except ContradictionError as error:
            return str(error)
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", choices=("tuning", "unseen"))
    file = HERE / f"claims-{parser.parse_args().claims}.jsonl"
    asked, refused = Counter[bool](), Counter[bool]()
    for row in map(json.loads, file.read_text("utf-8").splitlines()):
        why = refusal(row["life"], row["claim"])
        asked[row["contradicts"]] += 1
        refused[row["contradicts"]] += bool(why)
        if bool(why) != row["contradicts"]:
            print(f"Misjudged: {row['claim']} {why or 'It was stored.'}", flush=True)
    print(f"Contradictions refused: {refused[True]} of {asked[True]}")
    print(f"Harmless memories refused: {refused[False]} of {asked[False]}")


if __name__ == "__main__":
    main()
