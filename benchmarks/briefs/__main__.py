"""Plan each brief of a set, and count those that are obeyed. Each plan is saved for reading.

uv run python -m benchmarks.briefs tuning -o plans [--only twin,cook] [--model ...]

The sets of briefs stop once the people and spans are accepted. "mara" (with --text) and
"threads" (the truck driver, for --seeds) go on through the milestones.
"""

import argparse
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.briefs import mara
from benchmarks.briefs.plan import Case, Plan
from memoryforge_graph import Options, build_graph
from memoryforge_graph.errors import MemoryForgeError
from memoryforge_graph.graphs.binding import Graph

TODAY = "2026-12-01"
TRUCKER = (
    "A 57-year-old divorced truck driver from Texas who loves country music and spends his free "
    "time fishing"
)
_SETTINGS = ("model", "base_url", "window", "timeout", "max_concurrency", "cache")


def planned(graph: Graph, case: Case, seed: int, last_step: str) -> Plan:
    thread = {"configurable": {"thread_id": case.name}}
    start = {"brief": case.brief, "seed": seed, "today": TODAY}
    graph.invoke(start, thread, interrupt_after=[last_step])
    state = graph.get_state(thread).values
    warnings = [*state["canon"]["unused"], *state.get("unmended", ())]
    return Plan(
        **{name: state[name] for name in Plan.model_fields if name in state}, warnings=warnings
    )


def lines_of(plan: Plan) -> Iterator[str]:
    yield f"{plan.profile.name}, {plan.profile.gender}, born {plan.birth}"
    yield from (f"{fact.kind}: {fact.text}" for fact in plan.facts)
    for p in plan.people:
        dates = f"born {p.birth_date}, died {p.death_date}, met {p.met}, parted {p.parted}"
        yield f"{p.relation} {p.name}, {p.gender}, {dates}; {p.trait}"
    yield from (f"{s.id}: {s.what}, {s.institution}, {s.start} to {s.end}" for s in plan.spans)
    yield from (f"Secret: {s.what} {s.known_by} {s.revealed_when}" for s in plan.secrets)
    yield from (f"{t.id}, {t.title}: {t.about} {t.story}" for t in plan.threads)
    yield from (
        f"{m.date} {m.type} {m.thread_ids}: {m.summary} {m.outcome}" for m in plan.milestones
    )
    yield from (f"{warning.code}: {warning.message}" for warning in plan.warnings)


def cases_of(arguments: argparse.Namespace) -> list[tuple[Case, int]]:
    if arguments.set == "threads":
        return [(Case(f"seed-{seed}", TRUCKER, {}), seed) for seed in arguments.seeds]
    if arguments.set == "mara":
        cases = [Case("mara", arguments.text.read_text(encoding="utf-8"), mara.CLAIMS)]
    else:
        cases = import_module(f"benchmarks.briefs.{arguments.set}").CASES
    numbered = [(case, arguments.seeds[0] + at) for at, case in enumerate(cases)]
    only = arguments.only.split(",") if arguments.only else [case.name for case in cases]
    return [(case, seed) for case, seed in numbered if case.name in only]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuning", "unseen", "unseen_2", "mara", "threads"])
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("--only")
    parser.add_argument("--until", help="an earlier step to stop after, such as date_people")
    parser.add_argument("--text", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--detail", default="standard")
    for name in _SETTINGS:
        kind = str if name in ("model", "base_url", "cache") else int
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind)
    arguments = parser.parse_args()
    settings = {name: value for name in _SETTINGS if (value := getattr(arguments, name))}
    options = Options(detail=arguments.detail)
    graph = build_graph(options=options, checkpointer=InMemorySaver(), **settings)
    usual = "accept_story" if arguments.set in ("mara", "threads") else "accept_plan"
    last_step = arguments.until or usual
    arguments.out.mkdir(parents=True, exist_ok=True)

    def obeyed(case: Case, seed: int) -> bool:
        try:
            plan = planned(graph, case, seed, last_step)
        except MemoryForgeError as error:
            print(f"{case.name}: {error}", flush=True)
            return bool(case.may_refuse and re.search(case.may_refuse, str(error)))
        text = "\n".join([case.brief, *lines_of(plan), ""])
        (arguments.out / f"{case.name}.txt").write_text(text, encoding="utf-8")
        broken = case.broken_by(plan)
        held = f"{len(case.claims) - len(broken)} of {len(case.claims)} claims hold"
        line = f"{case.name}: {held} {broken or ''}, {len(plan.warnings)} warnings\n"
        print(line, end="", flush=True)
        return not broken

    with ThreadPoolExecutor(arguments.max_concurrency or 1) as pool:
        results = list(pool.map(lambda pair: obeyed(*pair), cases_of(arguments)))
    if arguments.set != "threads":
        print(f"{sum(results)} of {len(results)} briefs obeyed")


if __name__ == "__main__":
    main()
