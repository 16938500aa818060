"""End users' notes in a LangGraph store.

A store has no transactions, so each note is an item that is never rewritten. It is superseded once
another names it in `replaces`. Processes that write at the same time therefore lose nothing.
"""

from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from langgraph.store.base import BaseStore, SearchItem

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lived_records import Superseded
from memoryforge_graph.life.lookup.as_of import first_day_of
from memoryforge_graph.life.memory_edits import in_order, period_on
from memoryforge_graph.life.records import Memory

_FORMAT_VERSION = 1
_FIRST_READ = 1000
# A graph's store is used without being named, so `forget(file, user=...)` must find it too.
STORE_LAST_USED_FOR: WeakValueDictionary[Path, BaseStore] = WeakValueDictionary()


def read_notes(store: BaseStore | None, life: Life, user: str | None) -> tuple[Memory, ...]:
    """Every version of the notes of `user`, or with None of all users, oldest first."""
    items = [] if store is None else _items(store, life, user)
    if any(item.value["format_version"] > _FORMAT_VERSION for item in items):
        raise InputError("A newer release stored these notes. Upgrade memoryforge-graph.")
    items.sort(key=lambda item: (item.created_at, item.key))
    return tuple(Memory.model_validate(item.value["memory"]) for item in items)


def add_note(store: BaseStore, life: Life, user: str, note: Memory) -> None:
    """It is left out of the store's own search by meaning, which other code may use."""
    value = {"format_version": _FORMAT_VERSION, "memory": note.model_dump(mode="json")}
    store.put(_namespace(life, user), note.id, value, index=False)


def delete_notes(store: BaseStore, life: Life, user: str | None, ids: Collection[str]) -> None:
    """The oldest goes first, so that an interruption brings no superseded note back."""
    for item in sorted(_items(store, life, user), key=lambda item: item.created_at):
        if item.key in ids:
            store.delete(item.namespace, item.key)


def with_notes(life: Life, user: str, notes: Sequence[Memory]) -> Life:
    """The life as if its file held these notes too, beside any that it has for `user`."""
    if not notes:
        return life
    told = [*life.confided.get(user, ()), *(_fitted(note, life) for note in notes)]
    replaced = {note.replaces for note in told}
    old = (Superseded(memory=m, on=life.as_of, user=user) for m in told if m.id in replaced)
    current = in_order(note for note in told if note.id not in replaced)
    return life.model_copy(
        update={"confided": life.confided | {user: current}, "superseded": (*life.superseded, *old)}
    )


def _fitted(note: Memory, life: Life) -> Memory:
    """The life may have been corrected since the note was stored."""
    cast, first = {person.id for person in cast_of(life)}, first_day_of(life)
    start, end = (min(max(day, first), life.as_of) for day in (note.start, note.end))
    people = tuple(id for id in note.people if id in cast)
    return note.model_copy(
        update={"start": start, "end": end, "period_id": period_on(life, start), "people": people}
    )


def _items(store: BaseStore, life: Life, user: str | None) -> list[SearchItem]:
    # One read of everything, since pages would shift while another process writes.
    limit = _FIRST_READ
    while len(items := store.search(_namespace(life, user), limit=limit)) >= limit:
        limit *= 10
    return items


def _namespace(life: Life, user: str | None) -> tuple[str, ...]:
    """Ids are hashed: a label cannot hold a full stop, and some stores match labels by prefix."""
    ids = [life.id] if user is None else [life.id, user]
    return ("memoryforge", "notes", *(sha256(id.encode()).hexdigest() for id in ids))
