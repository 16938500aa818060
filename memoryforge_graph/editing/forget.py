"""Erase memories from a life's file, its index and the caches."""

import logging
import os
from functools import partial
from pathlib import Path

from langgraph.store.base import BaseStore

from memoryforge_graph.editing.pending_notes import wait_for_notes
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change, editable_path
from memoryforge_graph.life.memory_edits import every_memory, user_notes, without_memories
from memoryforge_graph.life.opening import LifeSource, anchored, open_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory import vector_index, vectors
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.current_call import store_of
from memoryforge_graph.memory.entries import entries_of
from memoryforge_graph.memory.ranking.passages import passages
from memoryforge_graph.memory.stored_notes import (
    STORE_LAST_USED_FOR,
    delete_notes,
    read_notes,
    with_notes,
)
from memoryforge_graph.models.store.cache_file import CacheFile
from memoryforge_graph.runs.unfinished import checkpoint_file
from memoryforge_graph.text.words import encodable

File = str | os.PathLike[str]
_LOG = logging.getLogger("memoryforge_graph")


def forget(
    file: LifeSource,
    *memory_ids: str,
    user: str | None = None,
    qdrant: Qdrant = None,
    collection: str = vector_index.COLLECTION,
    cache: File | None = None,
    store: BaseStore | None = None,
) -> tuple[Memory, ...]:
    """Erase memories, their other versions, and the insights that rest on them alone.

    Returns all that was erased. With `user` and no id, that is all that this user said. Give the
    `qdrant` and the reply `cache` that were used with the life, and they are cleared as well.
    With a LangGraph `store`, end users' notes are erased from there too. By default that is the
    store in which this process last kept a note for the file, if there is one.
    """
    user = None if user is None else encodable(str(user))
    if not (memory_ids or user):
        raise InputError("Say what to forget: the ids of memories, or a user.")
    replies = CacheFile(cache, must_exist=True) if cache else None
    from_file = partial(_forget_in_file, file, qdrant, collection, replies)
    if (store := store_of(store)) is None and isinstance(path := anchored(file), Path):
        if user and not memory_ids:
            wait_for_notes(open_life(path).id, user)
        store = STORE_LAST_USED_FOR.get(path.resolve())
    if store is None:
        return from_file(memory_ids, user)
    life = open_life(file)
    if user and not memory_ids:
        wait_for_notes(life.id, user)
    whole = with_notes(life, user or "", notes := read_notes(store, life, user or None))
    gone = _difference(whole, without_memories(whole, _chosen(whole, memory_ids, user)))
    stored = {note.id for note in notes}
    # The file goes first, or a note there that a stored one replaced would be current again.
    if in_file := tuple(memory.id for memory in gone if memory.id not in stored):
        from_file(in_file, None)
    _discard_vectors(whole, gone)
    delete_notes(store, life, user or None, {memory.id for memory in gone})
    return gone


def _forget_in_file(
    file: LifeSource,
    qdrant: Qdrant,
    collection: str,
    replies: CacheFile | None,
    memory_ids: tuple[str, ...],
    user: str | None,
) -> tuple[Memory, ...]:
    path = editable_path(file)
    if user and not memory_ids:  # Or what they have just said would be stored afterwards.
        wait_for_notes(path, user)

    def erase(life: Life) -> Life:
        left = without_memories(life, _chosen(life, memory_ids, user))
        gone = _difference(life, left)
        # The copies go first: once the file has forgotten, a second try could not find them.
        if qdrant is not None:
            vector_index.remove(
                vector_index.IndexLocation(life.id, qdrant, collection), [m.id for m in gone]
            )
        if replies:
            details = [detail.text for detail in life.details if detail not in left.details]
            replies.discard([*(memory.text for memory in gone), *details])
        _discard_vectors(life, gone)
        return left

    before, after = change(path, erase)
    erased = _difference(before, after)
    # End users' notes never enter a checkpoint.
    if checkpoint_file(path).exists() and not set(erased) <= set(user_notes(before)):
        _LOG.warning("%s may hold the text until its run is finished.", checkpoint_file(path))
    return erased


def _discard_vectors(life: Life, gone: tuple[Memory, ...]) -> None:
    vectors.discard(text for entry in entries_of(life, gone) for text, _ in passages(entry))


def _chosen(life: Life, ids: tuple[str, ...], user: str | None) -> set[str]:
    known = {memory.id for memory in every_memory(life)}
    if user:
        known = {memory.id for memory in life.confided.get(user, ())}
        known |= {old.memory.id for old in life.superseded if old.user == user}
    for id in (id for id in ids if id not in known):
        raise InputError(f"No memory{f' kept for {user}' if user else ''} has the id {id!r}.")
    if not (ids or known):
        raise InputError(
            f"Nothing is kept for the user {user!r}. If an agent kept their notes in a LangGraph "
            "store, give that to Python's `forget` as `store=`."
        )
    return set(ids) or known


def _difference(before: Life, after: Life) -> tuple[Memory, ...]:
    left = {memory.id for memory in every_memory(after)}
    return tuple(memory for memory in every_memory(before) if memory.id not in left)
