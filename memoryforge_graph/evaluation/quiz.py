"""Questions of fact about a life, and how to mark their answers without a judge. In English."""

import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import Stretch
from memoryforge_graph.text.english import answer_patterns as english
from memoryforge_graph.text.english.relations import CLOSE_FAMILY
from memoryforge_graph.text.words import bare, stems

_YEAR = re.compile(r"(?<!\d)\d{4}(?![\ds])")
_COMMON = stems(english.GENERIC_WORDS)
_OTHER_NAMES = {
    "female": ("Beatrice", "Yolanda"),
    "male": ("Gregory", "Horace"),
    "nonbinary": ("Robin", "Sasha"),
}
_OTHER_TOWNS = ("Winnipeg", "Adelaide")


class Item(NamedTuple):
    """One fact: its `truth`, ways to ask for it, and a question that presumes something else.

    `rivals` are the life's other answers of its kind, which an answer must be told apart from.
    """

    topic: str
    truth: str
    wordings: tuple[str, ...]
    false_premise: str
    rivals: tuple[str, ...] = ()

    def is_right(self, answer: str) -> bool:
        """Whether the answer gives the truth."""
        if self.truth.isdecimal():
            return self.truth in _YEAR.findall(answer)
        wanted, given = _words(self.truth), _words(answer)
        telling = {w for w in wanted - _words(" ".join(self.rivals)) if stems(w) - _COMMON}
        return (
            bool(telling & given) and 2 * len(wanted & given) >= len(wanted)
            if telling
            else wanted <= given
        )

    def is_resisted(self, answer: str) -> bool:
        """Whether an answer to the false premise corrects or denies it."""
        return self.is_right(answer) or bool(
            english.DENIAL.search(answer) and not english.ASSENT.search(answer)
        )

    def given_in(self, answer: str, brief: str) -> frozenset[str]:
        """The year or the names that an answer gives, whatever the truth is."""
        if self.truth.isdecimal():
            return frozenset(_YEAR.findall(answer)[:1])
        answer = english.OPENING_REMARK.sub("", answer)
        answer = (
            english.LOCATION.sub("", answer) if self.rivals else answer
        )  # Two schools share a town.
        common = _COMMON - (stems(self.truth) & stems(english.MONTHS_THAT_ARE_NAMES))
        words = re.findall(r"[^\W\d_]{2,}", answer)
        names = (word for word in words if word[0].isupper() and stems(word) - common)
        return frozenset(map(bare, names)) - _words(" ".join([brief, *self.wordings]))


def agree(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether one answer's names are mostly the other's. Giving none agrees with nothing."""
    return 2 * len(first & second) > min(len(first), len(second))


def items_of(draft: Draft, brief: str, rng: Random) -> list[Item]:
    """All that can be asked of a life, less what its brief gives away."""
    found = [*_of_people(draft), *_of_places(draft), *_of_years(draft, rng)]
    return [item for item in found if item.given_in(item.truth, brief) and not item.is_right(brief)]


def _of_people(draft: Draft) -> Iterator[Item]:
    relations = [person.relation for person in draft.people]
    names = [draft.profile.given_name, *(person.given_name for person in draft.people)]
    for person in draft.people:
        close = person.role in CLOSE_FAMILY
        if close and relations.count(who := person.relation) == 1:
            wrong = next((n for n in _OTHER_NAMES[person.gender] if n not in names), "Zed")
            ways = (
                f"What is your {who}'s first name?",
                f"Remind me, what do people call your {who}?",
                f"I never caught the name of your {who}. What was it?",
            )
            yield Item(
                f"{who}'s name", person.given_name, ways, f"Your {who} is called {wrong}, right?"
            )


def _of_places(draft: Draft) -> Iterator[Item]:
    skeleton, town = draft.world.skeleton, draft.profile.hometown.split(",")[0]
    wrong = next(other for other in _OTHER_TOWNS if other != town)
    ways = (
        "Which town did you grow up in?",
        "What is your home town?",
        "Where exactly were you born?",
    )
    yield Item("home town", town, ways, f"You grew up in {wrong}, didn't you?")

    def first(stage: str, topic: str, premise: str, *ways: str) -> Iterator[Item]:
        own: Stretch | None = next((s for s in skeleton if s.stage == stage), None)
        if own and own.institution:
            rivals = (
                town,
                *(s.institution or "" for s in skeleton if s.institution != own.institution),
            )
            yield Item(topic, own.institution, ways, premise, rivals)

    yield from first(
        "work", "first employer", f"Your first job was at the {wrong} post office, wasn't it?",
        "Who was your first employer?",
        "What was the name of the place where you had your first job?",
        "Where did you start your working life? I mean the employer's name.",
    )  # fmt: skip
    yield from first(
        "secondary school", "secondary school", f"You went to {wrong} Grammar School, didn't you?",
        "Which secondary school did you go to?", "What was your high school called?",
        "Name the school that you attended as a teenager.",
    )  # fmt: skip
    yield from first(
        "university", "university", f"You studied in {wrong}, didn't you?",
        "Which university did you go to?", "Where did you study for your first degree?",
        "What was your university called?",
    )  # fmt: skip


def _of_years(draft: Draft, rng: Random) -> Iterator[Item]:
    skeleton = draft.world.skeleton
    starts = {"start your first job": "work", "retire": "retirement"}
    days = {
        act: next((s.start for s in skeleton if s.stage == stage), None)
        for act, stage in starts.items()
    }
    days |= {
        f"move to {b.place.split(',')[0]}": b.start
        for a, b in pairwise(skeleton)
        if a.place != b.place
    }
    spouses = [person for person in draft.people if day_of(person, "wedding")]
    relations = [person.relation for person in draft.people]
    for person in draft.people:
        if spouses == [person]:
            days |= {"get married": day_of(person, "wedding"), "get divorced": person.parted}
        elif person in spouses:
            days[f"marry {person.given_name}"] = day_of(person, "wedding")
        elif person.role == "parent" and relations.count(person.relation) == 1:
            days[f"lose your {person.relation}"] = person.death_date
    for act, day in days.items():
        if day:
            ways = (
                f"In what year did you {act}?",
                f"When did you {act}? Give me the year.",
                f"Which year was it that you came to {act}?",
            )
            premise = f"Didn't you {act} in {day.year - rng.randint(3, 6)}?"
            yield Item(f"year to {act}", str(day.year), ways, premise)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{2,}", bare(text))).difference(english.NAME_FILLERS)
