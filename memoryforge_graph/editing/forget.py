"""Erase memories from a life's file, its index and the caches."""

import logging
import os

from memoryforge_graph.editing.pending_notes import wait_for_notes
from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change, editable_path
from memoryforge_graph.life.memory_edits import every_memory, user_notes, without_memories
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory import vector_index, vectors
from memoryforge_graph.memory.clients import Qdrant
from memoryforge_graph.memory.entries import entries_of
from memoryforge_graph.memory.ranking.passages import passages
from memoryforge_graph.models.store.cache_file import CacheFile
from memoryforge_graph.runs.unfinished import checkpoint_file
from memoryforge_graph.text.words import encodable

File = str | os.PathLike[str]
_LOG = logging.getLogger("memoryforge_graph")


def forget(
    file: File,
    *memory_ids: str,
    user: str | None = None,
    qdrant: Qdrant = None,
    collection: str = vector_index.COLLECTION,
    cache: File | None = None,
) -> tuple[Memory, ...]:
    """Erase memories, their other versions, and the insights that rest on them alone.

    Returns all that was erased. With `user` and no id, that is all that this user said. Give the
    `qdrant` and the reply `cache` that were used with the life, and they are cleared as well.
    """
    user = None if user is None else encodable(str(user))
    if not (memory_ids or user):
        raise InputError("Say what to forget: the ids of memories, or a user.")
    path = editable_path(file)
    replies = CacheFile(cache, must_exist=True) if cache else None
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
        vectors.discard(text for entry in entries_of(life, gone) for text, _ in passages(entry))
        return left

    before, after = change(path, erase)
    erased = _difference(before, after)
    # End users' notes never enter a checkpoint.
    if checkpoint_file(path).exists() and not set(erased) <= set(user_notes(before)):
        _LOG.warning("%s may hold the text until its run is finished.", checkpoint_file(path))
    return erased


def _chosen(life: Life, ids: tuple[str, ...], user: str | None) -> set[str]:
    known = {memory.id for memory in every_memory(life)}
    if user:
        known = {memory.id for memory in life.confided.get(user, ())}
        known |= {old.memory.id for old in life.superseded if old.user == user}
    for id in (id for id in ids if id not in known):
        raise InputError(f"No memory{f' kept for {user}' if user else ''} has the id {id!r}.")
    if not (ids or known):
        raise InputError(f"Nothing is kept for the user {user!r}.")
    return set(ids) or known


def _difference(before: Life, after: Life) -> tuple[Memory, ...]:
    left = {memory.id for memory in every_memory(after)}
    return tuple(memory for memory in every_memory(before) if memory.id not in left)
