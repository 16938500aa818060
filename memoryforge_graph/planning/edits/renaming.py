"""Carry a changed name, town or job into every text that has the old one."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Any, TypeVar

from memoryforge_graph.life.records import Person, Record
from memoryforge_graph.text.words import UNSPACED

R = TypeVar("R", bound=Record)
_NOT_PROSE = re.compile(
    r"(?:\w+_)?ids?|people|recalled|relation(?:ships)?|type|kind|stage|status|gender|education"
    r"|language|facts|years|lore|same_as|source|evidence|replaces|aspect|causes|known_by"
)


def renamed(record: R, renames: Mapping[str, str], only: Container[str] | None = None) -> R:
    """`record` with each whole old name replaced, in all its texts or in `only` these."""
    if not renames:
        return record
    names = "|".join(map(_whole, sorted(renames, key=len, reverse=True)))

    def walk(value: Any) -> Any:
        if isinstance(value, Record):
            fields = {name: walk(part) for name, part in value if _is_prose(value, name)}
            return value.model_copy(update=fields)
        if isinstance(value, tuple):
            return tuple(map(walk, value))
        if isinstance(value, str) and (only is None or value in only):
            return re.sub(names, lambda match: renames[match[0]], value)
        return value

    result: R = walk(record)
    return result


def _is_prose(record: Record, field: str) -> bool:
    return not (_NOT_PROSE.fullmatch(field) or (field == "role" and isinstance(record, Person)))


def texts_in(value: object) -> Iterator[str]:
    """Every string in a record."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Record | tuple):
        for part in dict(value).values() if isinstance(value, Record) else value:
            yield from texts_in(part)


def _whole(name: str) -> str:
    return (
        re.escape(name) if re.match(f"[{UNSPACED}]", name) else rf"(?<!\w){re.escape(name)}(?!\w)"
    )
