"""The people whom a survey asks, each with the columns that their batch carried."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.opening import LifeSource, life_files, open_life
from memoryforge_graph.population.manifest import Manifest, ManifestEntry


@dataclass(frozen=True, eq=False)
class Respondent:
    """A life that is opened again when it is asked, so that a population need not fit in memory.

    `version` changes whenever the life does. `profile` has what any life can be grouped by.
    """

    source: Life | Path
    id: str
    version: str
    name: str
    profile: Mapping[str, Any]
    columns: Mapping[str, Any]
    described: tuple[str, ...]

    @property
    def file(self) -> str:
        """The name of the life's file, or else the life's id."""
        return self.source.name if isinstance(self.source, Path) else self.id


def respondents_in(lives: LifeSource | Iterable[LifeSource]) -> list[Respondent]:
    """Everyone in these folders, files and lives. A batch's come in its manifest's order."""

    @cache
    def manifest_of(folder: Path) -> dict[str, ManifestEntry]:
        return Manifest(folder).earlier

    found: dict[object, Respondent] = {}
    for source in [lives] if isinstance(lives, Life | str | os.PathLike) else lives:
        if not isinstance(source, str | os.PathLike):
            found[id(source)] = _respondent(source, None)
            continue
        files = life_files([source])
        entries = manifest_of(files[0].parent)
        order = {name: at for at, name in enumerate(entries)} if files[1:] else {}
        for file in sorted(files, key=lambda file: order.get(file.name, len(order))):
            found[file.resolve()] = _respondent(file, entries.get(file.name))
    if not found:
        raise InputError("There are no lives to ask.")
    return list(found.values())


def _respondent(source: Life | Path, entry: ManifestEntry | None) -> Respondent:
    life = open_life(source)
    birth = life.profile.birth_date
    profile = life.profile.model_dump(include={"gender", "education", "occupation", "home"})
    return Respondent(
        source,
        life.id,
        hashlib.sha256(life.model_dump_json().encode()).hexdigest(),
        name_of(life),
        profile | {"age": birth and age_on(birth, life.as_of)},
        entry.columns if entry else {},
        entry.described if entry else (),
    )
