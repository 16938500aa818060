"""Load and validate lives. `Life.load` is more lenient, so that `check` can list every fault."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import file_to_read
from memoryforge_graph.life.checks import check, shared_ids
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.lookup.as_of import first_day_of
from memoryforge_graph.life.memory_edits import every_memory

LifeSource = Life | str | os.PathLike[str]


def open_life(source: LifeSource) -> Life:
    """Load a life, and refuse impossible dates or duplicate ids, which would break recall."""
    if not isinstance(source, Life | str | os.PathLike):
        raise InputError(f"A life is a Life or the path of its file, not {type(source).__name__}.")
    life = source if isinstance(source, Life) else Life.load(source)
    for record, fault in (*_impossible_dates(life), *shared_ids(life)):
        where = _describe_source(life, source)
        raise InputError(f"In {where}, {record} {fault}. `memoryforge check` lists every fault.")
    return life


def anchored(source: LifeSource) -> LifeSource:
    """The same life from any working directory."""
    if not isinstance(source, str | os.PathLike):
        return source if isinstance(source, Life) else open_life(source)
    is_example = os.fspath(source).startswith("example:")
    return source if is_example else Path(source).expanduser().absolute()


def open_valid_life(source: LifeSource) -> Life:
    """Like `open_life`, but refuse any error that `check` finds. For runs that extend a life."""
    life = open_life(source)
    for error in (finding for finding in check(life) if finding.severity == "error"):
        raise InputError(
            f"In {_describe_source(life, source)}, {error.record} {error.message}. Fix that first; "
            "`memoryforge check` lists every fault."
        )
    return life


def life_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Expand folders to their `.json` files and `example:NAME` to its file. Drop duplicates."""
    files: list[Path] = []
    for path in map(file_to_read, paths):
        inside = json_files_in(path)
        if path.is_dir() and not inside:
            raise InputError(f"{path} has no .json files in it.")
        files += inside or [path]
    return list({file.resolve(): file for file in files}.values())


def json_files_in(folder: Path) -> list[Path]:
    """The files in a folder that may be lives."""
    return sorted(p for p in folder.glob("[!.]*.json") if not p.name.endswith(".plan.json"))


def _describe_source(life: Life, source: LifeSource) -> LifeSource:
    return f"the life of {name_of(life)}" if life is source else source


def _impossible_dates(life: Life) -> Iterator[tuple[str, str]]:
    birth, today = first_day_of(life), life.as_of
    if today < birth:
        yield "as_of", f"is {today}, before the birth on {birth}"
    for memory in every_memory(life):
        if memory.start > memory.end:
            yield memory.id, f"ends on {memory.end}, before it starts on {memory.start}"
        elif memory.start < birth or memory.end > today:
            span = f"the life runs from {birth} to {today}"
            yield memory.id, f"runs from {memory.start} to {memory.end}, but {span}"
