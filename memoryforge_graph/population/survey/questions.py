"""A survey's questions, from a YAML list, a table or Python."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import yaml

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_text
from memoryforge_graph.formats.person_columns import as_answer, as_text
from memoryforge_graph.formats.tables import Cells, column_key, read_rows, warn_of_ignored
from memoryforge_graph.formats.yaml_errors import yaml_problem

Questions = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]
MAX_QUESTIONS, MAX_CHOICES, MAX_LENGTH = 1000, 101, 2000
_FIELDS = ("id", "question", "options", "scale")
_OPTION_COLUMN = re.compile(r"option_?(\d+|[a-z])(?<!s)")
_WHOLE = r"[-+]?\d{1,6}"
_END = rf"({_WHOLE})(?:\.0)?(?: ?\((.+?)\)| ?[=:] ?(.+?))?"
_RANGE = re.compile(rf"(?:from )?{_END} ?(?:-|\u2013|\.\.\.?| to ) ?{_END}")


@dataclass(frozen=True)
class Question:
    """An open question has no `choices`. Those of a scale keep their order.

    `labels` explain some points of a scale of numbers.
    """

    id: str
    text: str
    choices: tuple[str, ...] = ()
    is_scale: bool = False
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def is_numeric(self) -> bool:
        """Whether it is a scale of numbers."""
        return self.is_scale and all(re.fullmatch(_WHOLE, choice) for choice in self.choices)

    def choices_for(self, rng: Random) -> list[str]:
        """Options are shuffled, since models favour some positions."""
        return list(self.choices) if self.is_scale else rng.sample(self.choices, len(self.choices))

    def choice_in(self, cell: object) -> str | None:
        """The choice that a table's cell means. A point of a scale has a number and a label."""
        meanings = {label.casefold(): point for point, label in self.labels}
        if self.is_scale and not self.is_numeric:
            meanings |= {str(number): choice for number, choice in enumerate(self.choices, 1)}
        meanings |= {choice.casefold(): choice for choice in self.choices}
        return meanings.get(as_text(cell).casefold()) or meanings.get(as_answer(cell))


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
        yield row.place, fields | {"options": fields["options"] or [*filter(as_text, numbered)]}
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
    options, scale = fields.get("options"), fields.get("scale")
    options, scale = (v.strip() if isinstance(v, str) else v for v in (options, scale))
    if not text:
        raise InputError("It has no question.")
    if options and scale:
        raise InputError("It has both options and a scale. Keep one.")
    choices, labels = _scale(scale) if scale else (_listed(options) if options else [], {})
    if (options or scale) and not 2 <= len(choices) <= MAX_CHOICES:
        raise InputError(
            f"It has {len(choices):,} to choose from, and needs 2 to {MAX_CHOICES}. "
            "In one cell, separate options with |."
        )
    for choice in _repeated(choices):
        raise InputError(f"It lists {choice!r} twice.")
    return Question(id or default_id, text, tuple(choices), bool(scale), tuple(labels.items()))


def _scale(scale: object) -> tuple[list[str], dict[str, str]]:
    """Its points, and the labels of any that are numbers."""
    if isinstance(scale, Mapping):
        labels = {_words(point).casefold(): _words(label) for point, label in scale.items()}
        for low, high in (("min", "max"), ("from", "to")):
            if labels.keys() == {low, high}:
                return _points([labels[low], labels[high]]), {}
        return _points(list(labels)), labels
    if isinstance(scale, str | int | float):
        if found := _RANGE.fullmatch(words := _words(scale)):
            ends = {found[1]: found[2] or found[3], found[4]: found[5] or found[6]}
            return _points(list(ends)), {point: label for point, label in ends.items() if label}
        if re.fullmatch(r"\d\d?", as_answer(words)):
            return _points(["1", as_answer(words)]), {}
    if len(points := _listed(scale)) < 2:
        raise InputError(
            f'Its scale is {" ".join(points)[:40]!r}. Write "1 to 5", which a spreadsheet does '
            "not turn into a date, or list the points with | between them."
        )
    if all(re.fullmatch(_WHOLE, point) for point in points):
        return _points(points) if len(points) == 2 else [str(int(p)) for p in points], {}
    pairs = [re.fullmatch(rf"({_WHOLE}) ?[=:] ?(.+)", point) for point in points]
    return _scale({pair[1]: pair[2] for pair in pairs if pair}) if all(pairs) else (points, {})


def _points(ends: list[str]) -> list[str]:
    if not all(re.fullmatch(_WHOLE, end) for end in ends):
        raise InputError('Its scale needs whole numbers, as in "1 to 5" or {1: Poor, 5: Great}.')
    return [str(point) for point in range(min(map(int, ends)), max(map(int, ends)) + 1)]


def _listed(value: object) -> list[str]:
    """A list's items, or a cell's, parted by the strongest separator that it has."""
    if isinstance(value, str):
        text = value.strip().removeprefix("[").removesuffix("]")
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
