"""What a query asks about, and about what time. Years apart, the cues are English."""

import re
from dataclasses import dataclass
from datetime import date

from memoryforge_graph.life.calendar import DAY, add_years
from memoryforge_graph.life.words import fold, stems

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
_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties")
_DECADES_OF_AGE = {word: 10 * tens for tens, word in enumerate((*_DECADES, "nineties"), 2)}
_WAS = r"(?:as|you were|i was)"
_TIMES_OF_LIFE = {
    rf"earliest|first memory|toddler|{_WAS} (?:very (?:little|young|small)|a baby)": (0, 6),
    r"childhood|gr[eo]w(?:ing)? up": (0, 12),
    rf"{_WAS} (?:little|small|a (?:\w+ )?(?:child|kid|boy|girl))": (0, 12),
    r"teens?|teenage(?:rs?)?|adolescen\w+": (13, 19),
    rf"youth|{_WAS} young(?:er)?": (6, 25),
    r"young (?:adult|man|woman)\w*": (18, 29),
    r"middle[- ]age\w*|midlife": (40, 60),
}
_AGE = re.compile(
    r"\b(?:aged?(?: of)?|you were|i was|turn(?:ed|ing)|at)(?: about| around)? (\d{1,3})\b"
    r"(?![:.]\d| ?(?:am|pm|o'clock))"
)
_AGE_DECADE = re.compile(
    rf"\b(?:your|my) (?:(early|mid|late)[- ])?({'|'.join(_DECADES_OF_AGE)}|\d0s)\b"
)
_DECADE = re.compile(
    rf"\bthe (?:(early|mid|late)[- ])?'?({'|'.join(_DECADES_OF_AGE)}|\d{{1,3}}0s)\b"
)
_YEAR = re.compile(r"(?<![\d$€£])(\d{4})(?![\ds])")
_PARTS_OF_DECADE = {None: (0, 9), "early": (0, 4), "mid": (3, 7), "late": (6, 9)}
_PRESENT = re.compile(
    r"\b(?:these days|nowadays|current(?:ly)?|lately|recent(?:ly)?|now|today|at present"
    r"|at the moment|(?:this|last) (?:week|weekend|month|year))\b"
)


@dataclass(frozen=True)
class Question:
    """`topics` are the stems asked about, each with its synonyms. `span` is the time it names."""

    topics: tuple[frozenset[str], ...]
    span: tuple[date, date] | None
    about_today: bool


def read_question(query: str, birth: date, today: date) -> Question:
    """Read a query put to someone born on `birth`."""
    text = fold(query)
    span, rest = _time(text, birth, today)
    rest = _ASKING.sub(" ", _PRESENT.sub(" ", rest))
    topics = []
    for word in dict.fromkeys(re.findall(r"\w+", rest)):
        if word in _KIN:
            topics.append(stems(" ".join([word, *_KIN[word]])))
        else:
            topics += [frozenset([stem]) for stem in sorted(stems(word))]
    return Question(tuple(topics), span, bool(_PRESENT.search(text)))


def relations_meant(word: str) -> tuple[str, ...]:
    """The relations that a word such as "mom" or "parents" stands for."""
    return _KIN.get(word, (word,))


def _time(text: str, birth: date, today: date) -> tuple[tuple[date, date] | None, str]:
    """The span that `text` names, and `text` without those words."""

    def aged(first: int, last: int) -> tuple[date, date]:
        return add_years(birth, min(first, 130)), add_years(birth, min(last, 130) + 1) - DAY

    def years(first: int, last: int) -> tuple[date, date]:
        return date(first, 1, 1), date(last, 12, 31)

    if lived := [y for y in map(int, _YEAR.findall(text)) if birth.year <= y <= today.year]:
        return years(min(lived), max(lived)), text
    if match := _AGE_DECADE.search(text):
        return aged(*_decade(match)), text.replace(match[0], " ")
    if match := _DECADE.search(text):
        first, last = _decade(match)
        century = (today.year - first) // 100 * 100 if first < 100 else 0
        if 1 <= first + century <= today.year:
            return years(first + century, last + century), text.replace(match[0], " ")
    if match := _AGE.search(text):
        return aged(int(match[1]), int(match[1])), text.replace(match[0], " ")
    for cue, ages in _TIMES_OF_LIFE.items():
        if match := re.search(rf"\b(?:{cue})\b", text):
            return aged(*ages), text.replace(match[0], " ")
    return None, text


def _decade(match: re.Match[str]) -> tuple[int, int]:
    start = _DECADES_OF_AGE.get(match[2]) or int(match[2].removesuffix("s"))
    first, last = _PARTS_OF_DECADE[match[1]]
    return start + first, start + last
