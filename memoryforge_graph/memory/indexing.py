"""Index a life's memories, reusing what was indexed before they were added to."""

from collections.abc import Collection
from dataclasses import dataclass

from langchain_core.embeddings import Embeddings

from memoryforge_graph.life.life import Life
from memoryforge_graph.memory import embedding
from memoryforge_graph.memory.entries import details_by_memory, entries_of
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.memory.ranking.segment import Segment
from memoryforge_graph.memory.vector_index import IndexLocation
from memoryforge_graph.memory.vectors import Vectors

# The added memories are indexed again at each change, until they are this many.
_MOST_ADDED = 200
# What an entry is made from, besides its memory and its details.
_LABELLED_BY = ("id", "language", "people", "milestones", "facts", "world")


@dataclass(frozen=True)
class IndexedLife:
    """An entry for each of the life's memories, in their order.

    The first segment is in Qdrant. Others hold what was added since, and what a user said.
    """

    life: Life
    entries: list[Entry]
    segments: list[Segment]
    hide_later: bool


def index_life(
    life: Life,
    private: Collection[str],
    hide_later: bool,
    embeddings: Embeddings | None,
    place: IndexLocation | None,
    earlier: IndexedLife | None,
) -> IndexedLife:
    """The `private` memories never enter Qdrant, where others may search, or the disk cache."""
    if earlier and (earlier.hide_later != hide_later or not _has_only_grown(earlier.life, life)):
        earlier = None
    known = {entry.id: entry for entry in earlier.entries} if earlier else {}
    new = [memory for memory in life.memories if memory.id not in known]
    known |= {entry.id: entry for entry in entries_of(life, new)}
    entries = [known[memory.id] for memory in life.memories]
    shared = [entry for entry in entries if entry.id not in private]
    if earlier and len(shared) - len(earlier.segments[0].entries) <= _MOST_ADDED:
        main = earlier.segments[0]
    else:
        vectors = Vectors(embeddings or embedding.default_embeddings(life.language), keep=True)
        main = Segment(shared, vectors, life.language, place, hide_later)
    in_main = {entry.id for entry in main.entries}
    added = [entry for entry in shared if entry.id not in in_main]
    main.store_too(added)
    own = [entry for entry in entries if entry.id in private]
    others = (
        Segment(some, vectors, life.language, None, hide_later)
        for some, vectors in ((added, main.vectors), (own, main.vectors.off_disk))
        if some
    )
    return IndexedLife(life, entries, [main, *others], hide_later)


def _has_only_grown(before: Life, now: Life) -> bool:
    """Whether each memory that there was is still there, as it was and with the same details."""
    if any(getattr(before, part) != getattr(now, part) for part in _LABELLED_BY):
        return False
    memories = {memory.id: memory for memory in now.memories}
    old, new = details_by_memory(before), details_by_memory(now)
    return all(
        (memories.get(m.id) is m or memories.get(m.id) == m) and old.get(m.id) == new.get(m.id)
        for m in before.memories
    )
