"""Who is meant by a name, and which memories they are in."""

import re
from collections.abc import Iterator
from datetime import date

import numpy as np

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.records import Person
from memoryforge_graph.memory.question import relations_meant
from memoryforge_graph.memory.ranking.keywords import Mask
from memoryforge_graph.text.english.questions import (
    GENDER_OF_TITLE,
    NAMES_THAT_ARE_WORDS,
    POSSESSIVE,
)
from memoryforge_graph.text.english.relations import read_relation
from memoryforge_graph.text.words import UNSPACED, bare, names, split_name


class People:
    """Those whom the protagonist has met by `today`, under all their names."""

    def __init__(self, life: Life, today: date) -> None:
        self._life, self._today = life, today
        self.met = [person for person in cast_of(life) if person.met <= today]
        self._memories_with: dict[str, Mask] = {}
        self._small_words: dict[str, bool] = {}

    def named_in(self, text: str) -> list[list[Person]]:
        """For each name in `text`, the people whom it can mean.

        A name is a given name, a surname or what someone is called.
        """
        found: dict[str, list[Person]] = {}
        for person in self.met:
            for name in filter(None, (person.called, person.given_name, _surname(person))):
                if self._is_name_in(text, name):
                    found.setdefault(bare(name), []).append(person)
                    break
        # "Linda McDonald" is not every McDonald, and "Mrs. McDonald" is no man.
        plain = bare(text)
        for name, people in list(found.items()):
            if before := re.search(rf"(\w+)\.? {re.escape(name)}", plain):
                gender = GENDER_OF_TITLE.get(before[1])
                found[name] = [p for p in people if gender in (None, p.gender)]
                if before[1] in found and before[1] != name:
                    del found[name]
        return list(filter(None, found.values()))

    def meant_by(self, words: str) -> list[Person]:
        """Those whom an id, a name, a relation or both together stand for."""
        wanted = POSSESSIVE.sub("", bare(words)).replace("-", " ")
        if exact := [
            p for p in self.met if {wanted, *relations_meant(wanted)} & set(self._titles(p))
        ]:
            return exact
        named = [person for people in self.named_in(words.title()) for person in people]
        # Every word must fit: "Linda Ronstadt" is not just any Linda.
        own = [w for w in re.findall(r"\w+", wanted) if w not in GENDER_OF_TITLE and not _is_kin(w)]
        named = [
            p for p in named if all(w in bare(f"{p.name} {p.called} {p.relation}") for w in own)
        ]
        relations = {relation for word in wanted.split() for relation in relations_meant(word)}
        return [person for person in named if relations & set(self._titles(person))] or named

    def memories_with(self, people: list[Person]) -> Mask:
        """The memories at which any of them is present, or that name one."""
        for person in (person for person in people if person.id not in self._memories_with):
            self._memories_with[person.id] = np.array(
                [person.id in m.people or person.is_named_in(m.text) for m in self._life.memories],
                bool,
            )
        return np.asarray(np.any([self._memories_with[person.id] for person in people], axis=0))

    def _titles(self, person: Person) -> Iterator[str]:
        relation = person.relation_on(self._today)
        titles = [person.id, person.name, person.given_name, person.called or person.name]
        for part in (relation, *relation.split(" and ")):
            short = re.split(r"[ -]", part)[-1]
            titles += [part, short, f"{short}s"]
        return (bare(title).replace("-", " ") for title in titles)

    def _is_name_in(self, text: str, name: str) -> bool:
        plain = bare(name)
        if not names(bare(text), plain):
            return False
        if re.match(f"[{UNSPACED}]", name) or re.search(rf"[\w,.] {re.escape(name)}\b", text):
            return True
        # Written small or opening a sentence, "brown" and "Will" are more likely everyday words.
        return plain not in NAMES_THAT_ARE_WORDS and not self._is_written_small(name)

    def _is_written_small(self, name: str) -> bool:
        word = name.lower()
        if word not in self._small_words:
            texts = (memory.text for memory in self._life.memories)
            self._small_words[word] = any(names(text, word) for text in texts)
        return self._small_words[word]


def _surname(person: Person) -> str:
    return split_name(person.name)[1]


def _is_kin(word: str) -> bool:
    return any(read_relation(relation).role for relation in relations_meant(word))
