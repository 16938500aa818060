"""A survey's questions, from a YAML list, a table or Python."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import yaml

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.person_columns import as_answer, as_text
from memoryforge_graph.formats.tables import Cells, column_key, read_rows, warn_of_ignored
from memoryforge_graph.formats.yaml_errors import yaml_problem
from memoryforge_graph.text.words import fold

Questions = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]
MAX_QUESTIONS, MAX_CHOICES, MAX_LENGTH = 1000, 101, 2000
_FIELDS = ("id", "question", "options", "scale")
_OPTION_COLUMN = re.compile(r"option_?(\d+|[a-z])(?<!s)")
_WHOLE = r"[-+]?\d{1,6}"
_END = rf"({_WHOLE})(?:\.0)?(?: ?\((.+?)\)| ?[=:] ?(.+?))?"
_TO = r" ?(?:-|\u2013|\.\.\.?| to ) ?"
_RANGE = re.compile(rf"(?i)(?:from )?{_END}{_TO}{_END}")
_RANGE_WITH_LEGEND = re.compile(
    rf"(?i:from )?({_WHOLE}){_TO}({_WHOLE})[ ,;:(]+(?:where )?({_WHOLE}(?: ?=| is ).+?)\)?"
)
# "1 = Poor" or "1 - Poor", and neither "9:30" nor "1 - 2 times".
_LABELLED_POINT = re.compile(rf"({_WHOLE})(?: ?= ?| ?:(?!\d) ?| [-\u2013] (?!\d))(.+)")
# What YAML, R and people write for a field that they leave empty.
_EMPTY = ("", "-", "~", "null", "none", "na", "n/a", "nan")
_THOUSANDS = re.compile(r"(?<=\d),\d{3}\b")
_LOST_AS_A_COMMENT = re.compile(r"(?<=[^\W\d]) #(\d|.*\?)")


@dataclass(frozen=True)
class Question:
    """An open question has no `choices`. Those of a scale keep their order.

    `labels` explain some points of a scale of numbers. `codes` pair a panel's code for an option
    with that option, and are shown to nobody.
    """

    id: str
    text: str
    choices: tuple[str, ...] = ()
    is_scale: bool = False
    labels: tuple[tuple[str, str], ...] = ()
    has_own_id: bool = field(default=True, compare=False)
    codes: tuple[tuple[str, str], ...] = ()

    @property
    def is_numeric(self) -> bool:
        """Whether it is a scale of numbers."""
        return self.is_scale and all(re.fullmatch(_WHOLE, choice) for choice in self.choices)

    @property
    def is_range(self) -> bool:
        """Whether it has every whole number from its first to its last."""
        return self.is_numeric and all(int(a) + 1 == int(b) for a, b in pairwise(self.choices))

    def choices_for(self, rng: Random) -> list[str]:
        """Options are shuffled, since models favour some positions."""
        return list(self.choices) if self.is_scale else rng.sample(self.choices, len(self.choices))

    def choice_in(self, cell: object) -> str | None:
        """The choice that a table's cell means. A point of a scale has a number and a label."""
        return self._meanings.get(fold(as_text(cell))) or self._meanings.get(as_answer(cell))

    @cached_property
    def _meanings(self) -> dict[str, str]:
        """A scale's labels count from 1, or all begin with their numbers, as "3 or more" does."""
        meanings = {fold(label): point for point, label in self.labels}
        meanings |= {fold(code): choice for code, choice in self.codes}
        own = {n[0]: c for c in self.choices if (n := re.match(r"-?\d+([.,]\d+)*", c))}
        if self.is_scale and len(own) in (0, len(self.choices)):
            meanings |= own or {str(at): choice for at, choice in enumerate(self.choices, 1)}
        return meanings | {fold(choice): choice for choice in self.choices}


def read_questions(source: Questions) -> list[Question]:
    """All the questions, or an error that names the first faulty one."""
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    if path and path.suffix.lower() not in (".yaml", ".yml"):
        items: Iterable[tuple[str, object]] = _table_items(path)
    else:
        listed: Any = _yaml_items(path) if path else source
        listed = [listed] if isinstance(listed, Mapping) else listed
        items = ((f"question {number}", item) for number, item in enumerate(listed, 1))
    where, questions = f"{path}, " if path else "", list[Question]()
    for place, item in items:
        if len(questions) == MAX_QUESTIONS:
            raise InputError(f"A survey has at most {MAX_QUESTIONS:,} questions. Split it.")
        try:
            questions.append(_question(item, f"q{len(questions) + 1}"))
        except InputError as error:
            raise InputError(f"In {where}{place}: {error}") from None
    if not questions:
        raise InputError(f"There are no questions in {path or 'the list'}.")
    for id in _repeated(question.id for question in questions):
        raise InputError(f"Two questions have the id {id!r}. Rename one.")
    return questions


class _TextLoader(yaml.BaseLoader):
    """Loads values as text, since YAML's own types would read Yes and No as true and false."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = (key.value for key, _ in node.value if isinstance(key.value, str))
        for key in _repeated(keys):
            raise InputError(
                f"From line {node.start_mark.line + 1} of the questions, {key} is given twice. "
                'Begin each question with "- ".'
            )
        return super().construct_mapping(node, deep)

    def construct_sequence(self, node: Any, deep: bool = False) -> Any:
        source = node.start_mark.buffer[node.start_mark.pointer : node.end_mark.pointer]
        if node.flow_style and not re.fullmatch(r"\[[\d,]*\]", source):
            for item in node.value:
                _refuse_if_cut(item, _THOUSANDS)
        return super().construct_sequence(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        if " " in node.value:
            _refuse_if_cut(node, _LOST_AS_A_COMMENT)
        return super().construct_scalar(node)


def _refuse_if_cut(node: Any, rest: re.Pattern[str]) -> None:
    """YAML ends a text at the comma of "[under 1,000, more]", and at the # of "your #1 worry"."""
    end = node.end_mark
    if found := rest.match(end.buffer, end.pointer):
        raise InputError(
            f"In line {end.line + 1} of the questions, YAML would end {node.value[-40:]!r} "
            f"before {found[0][:40]!r}. Put quotes around the whole text."
        )


def _yaml_items(path: Path) -> object:
    try:
        content = yaml.load(read_text(path, 2), _TextLoader) or []
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {yaml_problem(error)}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a list of questions.") from None
    if isinstance(content, dict):
        content = {column_key(key): value for key, value in content.items()}.get(
            "questions", content
        )
    if isinstance(content, str):
        raise InputError(f'{path} must hold a list. Begin each question with "- ".')
    return content


def _table_items(path: Path) -> Iterator[tuple[str, object]]:
    ignored = dict[str, None]()
    for row in read_rows(path, ["question"]):
        try:
            if row.fault:
                raise InputError(row.fault)
            cells = Cells(row.cells)
            fields = {name: cells.get(name) for name in _FIELDS}
            numbered = [cells.get(key) for key in row.cells if _OPTION_COLUMN.fullmatch(key)]
        except InputError as error:
            raise InputError(f"In {path}, {row.place}: {error}") from None
        ignored |= dict.fromkeys(cells.unused_columns())
        options = _unless_empty(fields["options"]) or [*filter(as_text, numbered)]
        yield row.place, fields | {"options": options}
    warn_of_ignored(path, ignored, f"A question has {', '.join(_FIELDS)}.")


def _question(item: object, default_id: str) -> Question:
    given = item if isinstance(item, Mapping) else {"question": item}
    fields = {column_key(str(name)): value for name, value in given.items()}
    for name in (name for name in fields if name not in _FIELDS):
        raise InputError(
            f"{name[:40]!r} is none of {', '.join(_FIELDS)}. "
            "Put quotes around text that has a colon or a comma."
        )
    id, text = (_words(fields.get(name)) for name in ("id", "question"))
    options, scale = (_unless_empty(fields.get(name)) for name in ("options", "scale"))
    if not text:
        raise InputError("It has no question.")
    if options and scale:
        raise InputError("It has both options and a scale. Keep one.")
    codes = _codes(options)
    options = [*codes.values()] or options
    choices, labels = _scale(scale) if scale else (_listed(options) if options else [], {})
    if (options or scale) and not 2 <= len(choices) <= MAX_CHOICES:
        raise InputError(
            f"It has {len(choices):,} to choose from, and needs 2 to {MAX_CHOICES}. "
            "In one cell, separate options with |."
        )
    for choice in _repeated(choices):
        raise InputError(f"It lists {choice!r} twice.")
    return Question(
        id or default_id,
        text,
        tuple(choices),
        is_scale=bool(scale),
        labels=tuple(labels.items()),
        has_own_id=bool(id),
        codes=tuple(codes.items()),
    )


def _codes(options: object) -> dict[str, str]:
    """The options by their codes, if they are given as a codebook does: {1: Yes, 2: No}."""
    pairs = options.items() if isinstance(options, Mapping) else ()
    codes = {_words(code): _words(option) for code, option in pairs}
    if not all(re.fullmatch(_WHOLE, code) and option for code, option in codes.items()):
        raise InputError("Write its options as [Yes, No], or with their codes as {1: Yes, 2: No}.")
    return codes


def _unless_empty(value: object) -> object:
    return None if str(value).strip().casefold() in _EMPTY else value


def _scale(scale: object) -> tuple[list[str], dict[str, str]]:
    """Its points, and the labels of any that are numbers."""
    if isinstance(scale, Mapping):
        labels = {_words(point).casefold(): _words(label) for point, label in scale.items()}
        for low, high in (("min", "max"), ("from", "to")):
            if labels.keys() == {low, high}:
                return _points({labels[low]: "", labels[high]: ""})
        return _points(labels)
    points = _listed(scale)
    if points[1:] and all(pairs := [_LABELLED_POINT.fullmatch(point) for point in points]):
        return _points({pair[1]: pair[2] for pair in pairs if pair})
    words = _words(scale) if isinstance(scale, str | int | float) else ""
    if found := _RANGE_WITH_LEGEND.fullmatch(words):
        _, *parts = re.split(rf"(?:^|[,;] ?|,? and )({_WHOLE})(?: ?= ?| is )", found[3])
        legend = dict(zip(parts[::2], parts[1::2], strict=True))
        return _points({found[1]: "", found[2]: ""} | legend)
    if found := _RANGE.fullmatch(words):
        return _points({found[1]: found[2] or found[3], found[4]: found[5] or found[6]})
    if re.fullmatch(r"\d\d?", as_answer(words)):
        return _points({"1": "", as_answer(words): ""})
    if len(points) < 2:
        raise InputError(
            f'Its scale is {" ".join(points)[:40]!r}. Write "1 to 5", which a spreadsheet does '
            "not turn into a date, or list the points with | between them."
        )
    if not all(re.fullmatch(_WHOLE, point) for point in points):
        return points, {}
    return ([str(int(p)) for p in points], {}) if points[2:] else _points(dict.fromkeys(points, ""))


def _points(given: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The numbers from the lowest to the highest, but for a code such as 9 for "Don't know"."""
    if not all(re.fullmatch(_WHOLE, point) for point in given):
        raise InputError('Its scale needs whole numbers, as in "1 to 5" or {1: Poor, 5: Great}.')
    labels = {int(point): label or "" for point, label in given.items()}
    codes = {p for p, label in labels.items() if re.search(r"\w", label) and not as_answer(label)}
    ends = labels.keys() - codes if len(labels) - len(codes) > 1 else labels.keys()
    points = sorted({*labels, *range(min(ends), max(ends) + 1)})
    return [*map(str, points)], {str(point): label for point, label in labels.items() if label}


def _listed(value: object) -> list[str]:
    """A list's items, or a cell's, parted by the strongest separator that it has."""
    if isinstance(value, str):
        text = re.sub(r"(?s)\A\[(.*)\]\Z", r"\1", value.strip())
        if re.fullmatch(r"""(\s*("[^"]*"|'[^']*')\s*,?)+""", text):
            value = [quoted[1:-1] for quoted in re.findall(r""""[^"]*"|'[^']*'""", text)]
        else:
            # The comma of 1,000 parts nothing.
            separators = (r"\|", r"[\r\n]", ";", r"(?<!\d),|,(?!\d{3}\b)")
            value = re.split(next((s for s in separators if re.search(s, text)), " / "), text)
    items = value if isinstance(value, list | tuple | range) else [value]
    return list(filter(None, map(_words, items)))


def _words(value: object) -> str:
    if not isinstance(value, str | int | float | None):
        raise InputError(
            "It has a list or a record where text belongs. Put quotes around text that has a colon."
        )
    if len(words := as_text(value)) > MAX_LENGTH:
        raise InputError(f"It has a text of more than {MAX_LENGTH:,} characters. Shorten it.")
    return words


def _repeated(texts: Iterable[str]) -> list[str]:
    return [text for text, count in Counter(map(str.casefold, texts)).items() if count > 1]
