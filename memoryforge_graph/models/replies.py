"""Typed replies: a step declares what it wants as a class, and gets an instance back.

    class Script(Reply):
        opening: str
        summary: Annotated[str, sentences(1)]
        actor: str
        end_scene: bool = False

    script = model.ask(prompt, Script, {"actor": one_of(names)})

A field's JSON Schema comes from its annotation, unless the call gives one. A field with a default
is asked for only if the call gives its schema. Fields are asked for in the order of the class.
A key that is a Python keyword, such as "with", is a field's alias, and the call uses the alias.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, Protocol, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.fields import FieldInfo

from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, Schema, one_of, record

# A check returns what is wrong with a value, as a phrase such as "names the year 2031", or None.
Check = Callable[[Any], str | None]
Checks = Mapping[str, Sequence[Check]]


class Prompt(Protocol):
    """A rendered prompt."""

    @property
    def name(self) -> str: ...
    @property
    def system(self) -> str: ...
    @property
    def user(self) -> str: ...


class Reply(BaseModel):
    """The base class of a model's replies, and of the objects inside them."""

    model_config = ConfigDict(frozen=True, defer_build=True)


R = TypeVar("R", bound=Reply)
T = TypeVar("T")


def schema_of(reply: type[Reply], schemas: Mapping[str, Schema] | None = None) -> Schema:
    """The schema of a reply that is nested in another. `schemas` are as for `ask`."""
    return record(_field_schemas(reply, schemas or {}))


class TypedReplies(ABC):
    """Adds typed calls to a class that can ask a model for JSON."""

    @abstractmethod
    def ask_json(
        self,
        prompt: Prompt,
        fields: Mapping[str, Schema],
        checks: Checks | None = None,
        *,
        creative: bool = True,
    ) -> dict[str, Any]:
        """A JSON value for each field, valid under its schema. Steps use `ask` or `ask_each`."""

    def ask(
        self,
        prompt: Prompt,
        reply: type[R],
        schemas: Mapping[str, Schema] | None = None,
        checks: Checks | None = None,
        *,
        creative: bool = True,
    ) -> R:
        """A reply of this class. Each check is given its field's typed value."""
        fields = _field_schemas(reply, schemas or {})
        typed = {
            name: _typed(own, _fields_by_key(reply)[name].annotation)
            for name, own in (checks or {}).items()
        }
        return reply.model_validate(self.ask_json(prompt, fields, typed, creative=creative))

    def ask_each(
        self,
        prompt: Prompt,
        kind: type[T] | UnionType,
        schemas: Mapping[str, Schema],
        checks: Checks | None = None,
        *,
        creative: bool = True,
    ) -> dict[str, T]:
        """A value of type `kind` for each key of `schemas`, when keys differ from call to call.

        If the values differ in type, `kind` is their union.
        """
        typed = {key: _typed(own, kind) for key, own in (checks or {}).items()}
        values = self.ask_json(prompt, schemas, typed, creative=creative)
        return {key: _parser(kind)(value) for key, value in values.items()}


def _fields_by_key(reply: type[Reply]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in reply.model_fields.items()}


def _field_schemas(reply: type[Reply], given: Mapping[str, Schema]) -> dict[str, Schema]:
    if unknown := given.keys() - _fields_by_key(reply).keys():
        raise TypeError(f"{reply.__name__} has no field {min(unknown)!r}.")
    return {
        name: given.get(name) or _declared_schema(name, field)
        for name, field in _fields_by_key(reply).items()
        if name in given or field.is_required()
    }


def _declared_schema(name: str, field: FieldInfo) -> Schema:
    kind: object = field.annotation
    if declared := [schema for schema in field.metadata if isinstance(schema, dict)]:
        return declared[0]
    if kind is str:
        return TEXT
    if kind is bool:
        return YES_OR_NO
    if get_origin(kind) is Literal:
        return one_of(get_args(kind))
    if isinstance(kind, type) and issubclass(kind, Reply):
        return schema_of(kind)
    raise TypeError(f"The field {name!r} needs a schema, in its annotation or in the call.")


def _typed(checks: Sequence[Check], kind: Any) -> list[Check]:
    def on_parsed(check: Check) -> Check:
        return lambda value: check(_parser(kind)(value))

    return [on_parsed(check) for check in checks]


def _parser(kind: Any) -> Callable[[Any], Any]:
    return _adapter(kind).validate_python


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
