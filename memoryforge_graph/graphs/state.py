"""What the graphs checkpoint: plain JSON data, so that moving a class breaks no unfinished run."""

from operator import or_
from typing import Annotated, Any, NotRequired

from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from memoryforge_graph.life.provenance import Usage

# Raise this whenever a node is renamed or the state changes shape.
GRAPH_VERSION = 4
Json = dict[str, Any]


def by_id(old: list[Json], new: list[Json]) -> list[Json]:
    """Add or replace records, keeping dated ones in date order."""
    merged = {record["id"]: record for record in (*old, *new)}
    return sorted(merged.values(), key=lambda record: record.get("start") or record.get("date", ""))


def with_years(old: Json, new: Json) -> Json:
    """Update the world, gathering the years that eras write side by side."""
    years = {year["year"]: year for part in (old, new) for year in part.get("years", ())}
    return {**old, **new, "years": [years[year] for year in sorted(years)]}


def add_usage(old: Json, new: Json) -> Json:
    """Add up calls and tokens by stage."""
    return old | {
        stage: (Usage(**old.get(stage, {})) + Usage(**used)).model_dump()
        for stage, used in new.items()
    }


Records = Annotated[list[Json], by_id]


class Input(TypedDict):
    """A brief's text or fields. `seed` and `today` are drawn and looked up when left out.

    `shared_facts` is private: what another life settles about this one.
    """

    brief: Any
    seed: NotRequired[int]
    today: NotRequired[str]
    shared_facts: NotRequired[Json]


class Output(TypedDict):
    """The life as JSON data, for `Life.model_validate`."""

    life: Json


class Results(TypedDict, total=False):
    """What branches that run side by side may hand back."""

    world: Annotated[Json, with_years]
    milestones: Records
    periods: Records
    memories: Records
    slots: Records
    established: Records
    aftermaths: Records
    doubts: Records
    usage: Annotated[Json, add_usage]  # By stage. Empty if the run has a `UsageMeter`.


class Branch(Results, total=False):
    """A branch sees its own task, and nothing else of the life."""

    seed: int
    task: Json


class Episode(Branch, total=False):
    """A scene's turns stay in here, out of the main graph's checkpoints."""

    script: Json
    turns: list[Json]
    hint: str
    ended: bool
    recalled: list[str]


class Synthesis(Results, total=False):
    """The main graph's state."""

    brief: Any
    seed: int
    today: str
    as_of: str
    language: str
    shared_facts: Json
    reading: Json
    facts: Records
    profile: Json
    basics: Json
    read_to: Json
    canon: Json
    births: list[str]
    likely_birth: str
    unnamed: list[str]
    cast: list[Json]
    people: Records
    spans: Records
    threads: Records
    secrets: Records
    thread_turns: list[Json]
    judged: list[str]
    found: list[Json]
    blamed: list[str]
    faults: list[Json]
    unmended: list[Json]
    rounds: int
    reviewed: bool
    life: Json


class Correction(Synthesis, total=False):
    """A finished `life`, taken apart again, and what the author says of it."""

    correction: str
    details: list[Json]
    edit: Json
    stale: list[str]


class Deepening(Results, total=False):
    """One round of new memories: at most `wanted`, and on the subject `about` if there is one."""

    seed: int
    wanted: int
    about: str


_PLANNED = ("facts", "people", "spans", "threads", "secrets")


def cleared() -> Json:
    """An update that empties the state, in which a thread may still hold an earlier life."""
    lists = Results.__annotations__.keys() - {"world", "usage"} | {*_PLANNED}
    emptied: Json = {name: {"__overwrite__": []} for name in sorted(lists)}
    emptied |= {name: {} for name in ("basics", "read_to", "canon")}
    emptied |= {name: [] for name in ("judged", "found", "blamed", "faults", "unmended")}
    emptied |= {name: {"__overwrite__": {}} for name in ("world", "usage")}
    return emptied | {"rounds": 0}


class DayResults(TypedDict, total=False):
    """What a day's branches hand back. A resident is in one branch at a time, so none collide."""

    diaries: Annotated[Json, or_]
    news: Annotated[Json, or_]
    talks: Records


class Day(DayResults, total=False):
    """One day's state. `diaries` and `news` are by resident."""

    seed: int
    day: str
    hour: int


class DayBranch(DayResults, total=False):
    """One resident's part of a day, or two residents' talk."""

    seed: int
    task: Json
    lines: list[Json]
    remembered: Json
