"""Render a prompt's template. Values are inserted as text, never read as template code."""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemLoader,
    StrictUndefined,
    TemplateSyntaxError,
)
from jinja2.sandbox import SandboxedEnvironment

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.lookup.as_of import spoken_day
from memoryforge_graph.life.lookup.company import home_of, lives_with
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import Milestone
from memoryforge_graph.text.words import is_english, keywords

_BUILT_IN_FOLDER = Path(__file__).parent
_PARTS = "_parts.jinja"
# Templates of earlier releases, whose step is gone or whose reply has changed.
RETIRED = (
    *("read_brief", "profile", "rules", "onsets", "pathway", "people", "milestone"),
    *("period", "judge", "correction", "outline", "outline_again", "episode_memory", "rewrite"),
    "contradiction",
)
# Not built in. A user's template of such a name replaces the writer's, for that kind of memory.
OPTIONAL = ("habit", "event", "period_memory")
_WARNING_LOCK = Lock()


@dataclass(frozen=True)
class Prompt:
    """A rendered prompt. `system` is the same for all calls of a step, so engines can cache it."""

    name: str
    system: str
    user: str


class Prompts:
    """The built-in templates. A file of the same name in `folder` overrides one.

    A `_parts.jinja` there overrides only the macros that it defines.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._folder = None if folder is None else Path(folder).expanduser()
        self._templates = _load_overrides(self._folder) if self._folder else _built_in_templates()

    def is_replaced(self, name: str) -> bool:
        """Whether the user's folder has a template of this name."""
        return bool(self._folder and (self._folder / f"{name}.jinja").exists())

    def fingerprint(self) -> str:
        """A hash of the templates in use, which changes when any of them does."""
        own = self._folder.glob("[!.]*.jinja") if self._folder else ()
        files = _built_in_files() | {path.name: path for path in own}
        parts = (
            name.encode() + hashlib.sha256(files[name].read_bytes()).digest()
            for name in sorted(files)
        )
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def render(self, name: str, /, **values: object) -> Prompt:
        """Render `<name>.jinja`. Its `system` variable and its body become the two messages."""
        if self.is_replaced(name):
            values = _with_legacy_variables(values)
        try:
            module = self._templates.get_template(f"{name}.jinja").make_module(values)
        except Exception as error:
            if not self._folder:
                raise
            raise InputError(
                f"The prompt {name} fails with the templates in {self._folder}: {error}. "
                f"It is given: {', '.join(sorted(values))}."
            ) from None
        return Prompt(name, _trim_lines(vars(module).get("system", "")), _trim_lines(module))


def _with_legacy_variables(values: dict[str, object]) -> dict[str, object]:
    """Fill in the fields of a milestone that a user's template for release 0.2 may read."""
    if not isinstance(milestone := values.get("milestone"), Milestone):
        return values
    turn = milestone.turning_point or milestone.summary
    parts = {"thing": milestone.thing or milestone.name, "turning_point": turn}
    parts_and_beats = parts | {"beats": milestone.beats or (milestone.motivation, turn)}
    return values | {"milestone": milestone.model_copy(update=parts_and_beats)}


def _built_in_files() -> dict[str, Path]:
    """Templates by file name, which must be unique across the folders."""
    return {path.name: path for path in _BUILT_IN_FOLDER.rglob("*.jinja")}


def _built_in_folders() -> set[Path]:
    return {path.parent for path in _built_in_files().values()}


def _environment(kind: type[Environment], *folders: Path) -> Environment:
    templates = kind(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    for function in (keywords, age_on, day_of, home_of, lives_with, spoken_day):
        templates.filters[function.__name__] = function
    templates.tests["english"] = is_english
    return templates


@cache
def _built_in_templates() -> Environment:
    return _environment(Environment, *_built_in_folders())


def _load_overrides(folder: Path) -> Environment:
    """Compile all the user's templates, so that a mistake is found before any model call."""
    built_in = sorted(_built_in_files())
    known = [*built_in, *(f"{name}.jinja" for name in OPTIONAL)]
    files = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix == ".jinja" or (f"{path.name.split('.')[0].lower()}.jinja" in known)
        if path.suffix not in (".jinja~", ".bak", ".orig")
    ]
    advice = (
        f"Copy any of these from the folders in {_BUILT_IN_FOLDER}, "
        f"and edit it: {', '.join(built_in)}."
    )
    if not files:
        raise InputError(f"{folder} is not a folder with prompts in it. {advice}")
    templates = _environment(SandboxedEnvironment, folder, *_built_in_folders())
    retired = [path for path in files if path.stem in RETIRED]
    for path in (path for path in files if path not in retired):
        if path.name not in known:
            raise InputError(f"{path} is not the name of a prompt. {advice}")
        try:
            templates.get_template(path.name)
        except TemplateSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.message}") from None
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if retired:
        with _WARNING_LOCK:
            _warn_of_retired(folder, ", ".join(path.name for path in retired))
    if folder / _PARTS in files:
        _add_built_in_macros(templates, folder / _PARTS)
    return templates


def _add_built_in_macros(templates: Environment, parts: Path) -> None:
    """Put our macros before the user's. The last definition wins, even inside earlier macros."""
    assert templates.loader
    both = "\n".join(path.read_text("utf-8-sig") for path in (_built_in_files()[_PARTS], parts))
    templates.loader = ChoiceLoader([DictLoader({_PARTS: both}), templates.loader])


@cache
def _warn_of_retired(folder: Path, names: str) -> None:
    """Cached so that it warns once, although each life of a batch opens the folder."""
    logging.getLogger("memoryforge_graph").warning(
        "These prompts in %s are skipped, since their steps are gone or have changed: %s. "
        "The present ones are in %s.",
        folder,
        names,
        _BUILT_IN_FOLDER,
    )


def _trim_lines(text: object) -> str:
    return "\n".join(line.rstrip() for line in str(text).strip().splitlines())
