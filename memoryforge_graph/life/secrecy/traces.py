"""Find where a secret shows in a life. It needs no model, and errs towards hiding."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import Milestone, Person, Secret
from memoryforge_graph.text.english.relations import CLOSE_FAMILY
from memoryforge_graph.text.words import names, sentences_of, stems

# A milestone tells the secret if it has this share of the closest one's score.
_AS_CLOSE, _LOWEST_SCORE = 0.7, 3
# A word that more than this share of the forged memories have says nothing of a secret.
_COMMON, _FEWEST_FOR_COMMON = 0.12, 8
_FEW_WORDS = 2


@dataclass(frozen=True)
class Trace:
    """The marks that one secret leaves. It dates from `origin`, and what led to it from `since`.

    `words` are its uncommon stems that the brief's other facts lack. `subjects` are the names in
    it, and `public_subjects` those that the person can mention. The ids are of records that are
    hidden whole.
    """

    secret: Secret
    language: str
    origin: date
    since: date
    words: frozenset[str]
    subjects: tuple[str, ...]
    public_subjects: tuple[str, ...]
    milestone_ids: frozenset[str]
    thread_ids: frozenset[str]
    person_ids: frozenset[str]

    def is_told_in(self, text: str) -> bool:
        """Whether `text` has the secret's own words."""
        needed = 1 if len(self.words) <= _FEW_WORDS else 2
        return len(self.words & stems(text, self.language)) >= needed

    def is_touched_by(self, text: str, day: date = date.max, threads: Iterable[str] = ()) -> bool:
        """Whether a `text` about `day` has its words or, once it exists, names its subject.

        In one of the secret's own threads, a single word of it is then enough.
        """
        if day >= self.since:
            has_a_word = not self.words.isdisjoint(stems(text, self.language))
            if has_a_word and not self.thread_ids.isdisjoint(threads):
                return True
            if any(names(text, name) for name in self.subjects):
                return True
        return self.is_told_in(text)


def trace_of(secret: Secret, life: Life) -> Trace:
    """Follow the plan's links from the secret's facts, and its words where links are lacking."""
    facts, language = set(secret.fact_ids), life.language
    public = " ".join(fact.statement for fact in life.facts if fact.kind != "secret")
    said = " ".join([secret.what, *(f.translation or "" for f in life.facts if f.id in facts)])
    others = [person for person in cast_of(life) if person.id not in secret.known_by]
    hidden = [person for person in others if _exists_only_in(facts, person)]
    named = [p for p in others if p.is_named_in(said) and p.role not in CLOSE_FAMILY]
    everyone = " ".join([life.profile.name or "", *(person.name for person in cast_of(life))])
    things = [name for name in _proper_names(said, language) if not names(everyone, name)]
    subjects = [*(person.given_name for person in (*named, *hidden)), *things]
    threads = {thread.id for thread in life.threads if facts & set(thread.fact_ids)}
    words = _uncommon(stems(said, language) - stems(f"{public} {everyone}", language), life)
    roots = _milestones_that_tell(words, subjects, facts, threads, life)
    threads |= {id for root in roots[:1] for id in root.thread_ids}
    effects = [
        milestone
        for milestone in life.milestones
        if (roots and roots[0].id in milestone.causes and threads & set(milestone.thread_ids))
        or any(person.id in milestone.people for person in hidden)
    ]
    return Trace(
        secret=secret,
        language=language,
        origin=roots[0].date if roots else date.min,
        since=min((root.date for root in roots), default=date.min),
        words=words,
        subjects=tuple(dict.fromkeys(subjects)),
        public_subjects=tuple(name for name in dict.fromkeys(subjects) if names(public, name)),
        milestone_ids=frozenset(milestone.id for milestone in (*roots, *effects)),
        thread_ids=frozenset(threads),
        person_ids=frozenset(person.id for person in hidden),
    )


def _exists_only_in(facts: set[str], person: Person) -> bool:
    """Such as a lover, or a child given up. Anyone's parents, siblings and spouses are known."""
    is_known = person.role in ("parent", "sibling") or day_of(person, "wedding")
    return bool(person.fact_ids) and facts.issuperset(person.fact_ids) and not is_known


def _proper_names(text: str, language: str) -> list[str]:
    inner = (word for part in sentences_of(text) for word in re.findall(r"\w+", part)[1:])
    return [word for word in inner if word[0].isupper() and stems(word, language)]


def _uncommon(words: frozenset[str], life: Life) -> frozenset[str]:
    forged = [stems(memory.text, life.language) for memory in life.memories if not memory.source]
    most = max(_FEWEST_FOR_COMMON, _COMMON * len(forged))
    return frozenset(w for w in words if sum(w in own for own in forged) <= most) or words


def _milestones_that_tell(
    words: frozenset[str], subjects: list[str], facts: set[str], threads: set[str], life: Life
) -> list[Milestone]:
    """The closest first, and then those of its causes that are about the same subject.

    A thread may carry a secret's fact without saying which of its milestones has it.
    """

    def score(milestone: Milestone) -> int:
        return 2 * len(words & stems(_told(milestone), life.language)) + named(milestone)

    def named(milestone: Milestone) -> int:
        return sum(names(_told(milestone), name) for name in subjects)

    ranked = sorted(life.milestones, key=score, reverse=True)
    roots = [milestone for milestone in ranked if facts & set(milestone.fact_ids)]
    ranked = [m for m in ranked if not threads or threads & set(m.thread_ids)]
    lowest = max(_LOWEST_SCORE, _AS_CLOSE * score(ranked[0])) if ranked else 0
    roots += [m for m in ranked if score(m) >= lowest and m not in roots]
    return roots + [m for m in ranked if roots and m.id in roots[0].causes and named(m)]


def _told(milestone: Milestone) -> str:
    return f"{milestone.name} {milestone.summary} {milestone.outcome}"
