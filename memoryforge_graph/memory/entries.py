"""A life's memories as the index holds them, labelled with their people, place and occasion."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.records import PASTIMES, Memory, Person
from memoryforge_graph.memory.ranking.passages import Entry
from memoryforge_graph.text.words import stems

# Milestones whose type is a word that people ask by.
_OCCASIONS = (
    *("higher education", "leaving school", "first job", "career change", "move", "retirement"),
    *("wedding", "birth of child", "divorce", "loss of spouse", "loss of parent"),
)
# What a period is asked for by, if its writer did not say.
_STAGES = {"early childhood": "where I grew up", "work": "my job, and who I work for"}


def entries_of(life: Life, memories: Iterable[Memory]) -> list[Entry]:
    """An entry for each of these memories of `life`."""
    people = {person.id: person for person in cast_of(life)}
    occasions = {m.id: m.type for m in life.milestones if m.type in _OCCASIONS}
    pastimes = [stems(fact.text) for fact in life.facts if fact.kind in PASTIMES]
    details = details_by_memory(life)

    def entry(memory: Memory) -> Entry:
        labels = [occasions.get(memory.milestone_id or "")]
        labels += [f"my {person}" for person in company_of(memory, people)]
        # A memory whose writer gave it no topics is asked for by its occasion, or as a hobby.
        topics = memory.topics or tuple(filter(None, [labels[0], _as_hobby(memory, pastimes)]))
        if memory.kind == "period" and life.world:
            stretch = stretch_on(life.world.skeleton, memory.start)
            topics = topics or (f"{_STAGES.get(stretch.stage, stretch.stage)}, {stretch.place}",)
            labels += [stretch.stage, stretch.role, stretch.institution, stretch.place]
        return Entry.of(
            memory,
            labels=", ".join(filter(None, labels)),
            topics=topics,
            details=tuple(details[memory.id]),
            looking_back=memory.hindsight or "",
            lines=tuple(f"{turn.speaker}: {turn.text}" for turn in memory.turns),
        )

    return list(map(entry, memories))


def details_by_memory(life: Life) -> defaultdict[str, list[str]]:
    """The texts of each memory's details, by its id."""
    texts = defaultdict(list)
    for detail in life.details:
        texts[detail.memory_id].append(detail.text)
    return texts


def _as_hobby(memory: Memory, pastimes: Iterable[frozenset[str]]) -> str | None:
    is_hobby = memory.kind == "habit" and any(
        words and words <= stems(memory.text) for words in pastimes
    )
    return "my hobbies" if is_hobby else None


def company_of(memory: Memory, people: Mapping[str, Person]) -> tuple[str, ...]:
    """Those present, as in "mother Maeve"."""
    present = (people[id] for id in memory.people if id in people)
    return tuple(f"{p.relation_on(memory.start)} {p.given_name}" for p in present)
