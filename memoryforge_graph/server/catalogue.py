"""The lives that are served, by name. A name is looked up here, and never becomes a path."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import display_name, file_to_read
from memoryforge_graph.files import read_json
from memoryforge_graph.life.opening import json_files_in, open_life
from memoryforge_graph.text.words import encodable

_LOG = logging.getLogger("memoryforge_graph")


class UnknownLifeError(InputError):
    """No life is served under this name."""


@dataclass(frozen=True)
class Listing:
    """What a list shows of a life. `id` is its name here, and `name` the person's."""

    id: str
    name: str
    age: int | None
    occupation: str
    home: str
    modified: int


class _Profile(BaseModel):
    name: str | None = None
    birth_date: date | None = None
    occupation: str | None = None
    home: str | None = None


class _Outline(BaseModel):
    """Far quicker to read than a `Life`."""

    format_version: int
    synthetic: Literal[True]
    as_of: date
    profile: _Profile


class Catalogue:
    """Files, examples and folders. Lives may come and go in a folder while it is served."""

    def __init__(self, paths: Sequence[Path], may_be_empty: bool = False) -> None:
        self._paths = [file_to_read(path) for path in paths]
        self.folders = [path for path in self._paths if path.is_dir()]
        self.named_files = [path for path in self._paths if path not in self.folders]
        for file in self.named_files:
            open_life(file)
        self._files = self._scan(refuse_namesakes=True)
        self._listings: dict[Path, tuple[object, Listing | None]] = {}
        if not may_be_empty and not any(self._listing(*item) for item in self._files.items()):
            raise InputError(
                f"There is no life in {', '.join(map(str, paths))}. Forge one there, or try "
                "example:nurse."
            )

    def listings(self) -> list[Listing]:
        """Every life, by name. Only new and changed files are read."""
        self._files = files = self._scan()
        present = set(files.values())
        self._listings = {f: kept for f, kept in self._listings.copy().items() if f in present}
        return [found for name in sorted(files) if (found := self._listing(name, files[name]))]

    def find(self, name: str) -> tuple[Listing, Path] | None:
        """The life of this name, with or without `.json`."""
        for is_fresh in (False, True):
            if is_fresh:
                self._files = self._scan()
            for id in (name, name.removesuffix(".json")):
                if (file := self._files.get(id)) and (listing := self._listing(id, file)):
                    return listing, file
        return None

    def has_seen(self, name: str) -> bool:
        """Whether a file had this name at the last look. Unlike `find`, it reads no folder."""
        return name in self._files

    def file_of(self, name: str) -> Path:
        """The file of a life that must exist."""
        if found := self.find(name):
            return found[1]
        raise self.unknown(name)

    def unknown(self, name: str) -> UnknownLifeError:
        """The error for a name that `find` does not know."""
        some = [id for id, file in list(self._files.items())[:5] if self._listing(id, file)]
        hint = f" Try {', '.join(some)}." if some else ""
        return UnknownLifeError(f"No life is served as {name[:100]!r}.{hint}")

    def _scan(self, refuse_namesakes: bool = False) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for path in self._paths:
            for file in json_files_in(path) if path in self.folders else [path]:
                first = files.setdefault(encodable(file.name.removesuffix(".json")), file)
                if refuse_namesakes and first is not file and first.resolve() != file.resolve():
                    raise InputError(
                        f"{display_name(first)} and {display_name(file)} would both be served as "
                        f"{file.stem}. Rename one of them."
                    )
        return files

    def _listing(self, name: str, file: Path) -> Listing | None:
        try:
            status = file.stat()
        except OSError:
            return None
        mark = status.st_ino, status.st_mtime_ns, status.st_size
        seen, listing = self._listings.get(file, (None, None))
        if seen != mark:
            listing = _read_listing(name, file, status) if file.is_file() else None
            self._listings[file] = mark, listing
        return listing


def _read_listing(name: str, file: Path, status: os.stat_result) -> Listing | None:
    try:
        outline = _Outline.model_validate(read_json(file))
    except (InputError, ValidationError) as error:
        reason = error if isinstance(error, InputError) else f"{file} is not a life file."
        _LOG.warning("%s It is not served.", reason)
        return None
    profile = outline.profile
    return Listing(
        id=name,
        name=profile.name or name,
        age=age_on(profile.birth_date, outline.as_of) if profile.birth_date else None,
        occupation=profile.occupation or "",
        home=profile.home or "",
        modified=int(status.st_mtime),
    )
