"""What a query asks about, and about what time. The cues are English."""

import re
from dataclasses import dataclass
from datetime import date

from memoryforge_graph.dates.calendar import YEAR
from memoryforge_graph.memory.times import Span, time_named
from memoryforge_graph.text.words import fold, stems

# The words of asking, which say nothing of what is asked about.
_ASKING = re.compile(
    r"\b(?:you|your|yours|yourself|what|whats|where|why|how|whom|do|does|did|can|could|should|ever"
    r"|any|anything|anyone|some|something|tell|remember|recall|memory|memories|life|happen|happened"
    r"|please|describe|think|know|get|got|go|going|kind|sort|much|really|back|around|during|things?"
    r"|hi|hello|hey|thanks|yes|no|ok|okay|am|if|just|still|usually|doing)\b|(?<=\w)'\w+"
)
_MOTHER, _FATHER, _CHILDREN = ("mother",), ("father",), ("son", "daughter")
_KIN = {
    word: relations
    for words, relations in {
        "mom mum mama mommy mummy": _MOTHER,
        "dad papa daddy": _FATHER,
        "parent parents folks": _MOTHER + _FATHER,
        "grandma granny nana": ("grandmother",),
        "grandpa granddad grandad": ("grandfather",),
        "grandparent grandparents": ("grandmother", "grandfather"),
        "kid kids child children": _CHILDREN,
        "sibling siblings": ("brother", "sister"),
        "spouse partner ex": ("wife", "husband", "partner"),
        "coworker coworkers workmate": ("colleague",),
    }.items()
    for word in words.split()
}
_PRESENT = re.compile(
    r"\b(?:these days|nowadays|current(?:ly)?|lately|recent(?:ly)?|now|today|at present"
    r"|at the moment|this year|(?:this|last) (?:week|weekend|month))\b"
)
_BACK_REFERENCE = re.compile(r"\b(?:then|that|there|it|he|she|him|her|his|they|them)\b")
_MOST_TOPICS_OF_A_FOLLOW_UP = 2


@dataclass(frozen=True)
class Question:
    """`topics` are the stems asked about, each with its synonyms. `span` is the time it names.

    One that `follows_up`, as "How old were you then?" does, is about what was said before it.
    """

    topics: tuple[frozenset[str], ...]
    span: Span | None
    about_today: bool
    follows_up: bool


def read_question(query: str, birth: date | None, today: date) -> Question:
    """Read a query put to someone born on `birth`."""
    text = fold(query)
    span, rest = time_named(text, birth, today)
    rest = _ASKING.sub(" ", _PRESENT.sub(" ", rest))
    topics = []
    for word in dict.fromkeys(re.findall(r"\w+", rest)):
        if word in _KIN:
            topics.append(stems(" ".join([word, *_KIN[word]])))
        else:
            topics += [frozenset([stem]) for stem in sorted(stems(word))]
    about_today = bool(_PRESENT.search(text))
    if about_today and not topics and not span:
        span = (today - YEAR, today)
    refers_back = bool(_BACK_REFERENCE.search(text)) and len(topics) <= _MOST_TOPICS_OF_A_FOLLOW_UP
    return Question(tuple(topics), span, about_today, not span and (refers_back or not topics))


def relations_meant(word: str) -> tuple[str, ...]:
    """The relations that a word such as "mom" or "parents" stands for."""
    return _KIN.get(word, (word,))
