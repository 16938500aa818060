"""A life's tokens and wall time on the embedded model, beside the time of the engine alone.

uv run python -m benchmarks.embedded quick -o scientist.json
"""

import argparse
import time
from typing import Any

from memoryforge_graph import Options, forge
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models import open_chat

BRIEF = "a 35-year-old scientist in New York"
BUDGETS = {"quick": (3_000, 2_000), "standard": (10_000, 5_500)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detail", choices=BUDGETS)
    parser.add_argument("-o", "--out", help="Keep the life in this file.")
    arguments, engine_seconds = parser.parse_args(), []

    def note_the_engines_clock(response: Any) -> None:
        response.read()
        timings = response.json()["timings"]
        engine_seconds.append((timings["prompt_ms"] + timings["predicted_ms"]) / 1000)

    chat: Any = open_chat("local")  # `forge` finds this engine still loaded.
    chat.http_client.event_hooks["response"].append(note_the_engines_clock)
    began = time.monotonic()
    life = forge(BRIEF, out=arguments.out, options=Options(detail=arguments.detail, seed=4))
    wall, engine = time.monotonic() - began, sum(engine_seconds)
    used = sum(life.provenance.usage.values(), Usage())
    assert used.calls == len(engine_seconds), "A continued run cannot be timed."
    evaluated, generated = BUDGETS[arguments.detail]
    print(f"Calls: {used.calls}")
    print(
        f"Prompt tokens evaluated: {used.prompt_tokens - used.reused_tokens} (budget {evaluated})"
    )
    print(f"Prompt tokens reused: {used.reused_tokens}")
    print(f"Generated tokens: {used.generated_tokens} (budget {generated})")
    print(f"Wall time: {wall:.0f} s, {wall / engine:.2f} times the engine's {engine:.0f} s")


if __name__ == "__main__":
    main()
