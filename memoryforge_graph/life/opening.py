"""Open a life for an agent. `Life.load` is more lenient, so that `check` can list every fault."""

import os
from collections.abc import Iterator

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.checks import shared_ids
from memoryforge_graph.life.life import Life

LifeSource = Life | str | os.PathLike[str]


def open_life(source: LifeSource) -> Life:
    """A life or its file, unless an edit left dates or ids that recall would get wrong."""
    if not isinstance(source, Life | str | os.PathLike):
        raise InputError(f"A life is a Life or the path of its file, not {type(source).__name__}.")
    life = source if isinstance(source, Life) else Life.load(source)
    for record, fault in (*_impossible_dates(life), *shared_ids(life)):
        where = f"the life of {life.profile.name}" if life is source else source
        raise InputError(f"In {where}, {record} {fault}. `memoryforge check` lists every fault.")
    return life


def _impossible_dates(life: Life) -> Iterator[tuple[str, str]]:
    birth, today = life.profile.birth_date, life.as_of
    if today < birth:
        yield "as_of", f"is {today}, before the birth on {birth}"
    for memory in life.memories:
        if memory.start > memory.end:
            yield memory.id, f"ends on {memory.end}, before it starts on {memory.start}"
        elif memory.start < birth or memory.end > today:
            span = f"the life runs from {birth} to {today}"
            yield memory.id, f"runs from {memory.start} to {memory.end}, but {span}"
