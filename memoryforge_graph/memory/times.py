"""The time of a life that a query names. Years apart, the cues are English."""

import re
from datetime import date

from memoryforge_graph.dates.calendar import DAY, add_years

Span = tuple[date, date]
_OLDEST = 130
_SMALL = re.findall(
    r"\w+",
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: n for n, word in enumerate(_SMALL, 1)} | {
    w: 10 * n for n, w in enumerate(_TENS, 2)
}
_NUMBER = re.compile(rf"\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_NUMBERS)})\b(?! of\b)")
_DECADES = {f"{word[:-1]}ies": _NUMBERS[word] for word in _TENS}
_A_DECADE = rf"(?:(early|mid|late)[- ])?'?({'|'.join(_DECADES)}|\d{{1,3}}0s)\b"
_PARTS_OF_DECADE = {None: (0, 9), "early": (0, 4), "mid": (3, 7), "late": (6, 9)}
_WAS = r"(?:as|you were|i was)"
_TIMES_OF_LIFE = {
    rf"earliest|first memory|toddler|{_WAS} (?:very (?:little|young|small)|a baby)": (0, 6),
    r"childhood|gr[eo]w(?:ing)? up": (0, 12),
    rf"{_WAS} (?:little|small|a (?:\w+ )?(?:child|kid|boy|girl))": (0, 12),
    r"teens?|teenage(?:rs?)?|adolescen\w+": (13, 19),
    r"young (?:adult|man|woman)\w*": (18, 29),
    rf"youth|{_WAS} young(?:er)?": (6, 25),
    r"middle[- ]age\w*|midlife": (40, 60),
}
# A bare "at 6" is more often the clock's than an age.
_AGE = re.compile(
    r"\b(?:aged?(?: of)?|you were|i was|turn(?:ed|ing)|at(?! (?:about |around )?(?:\d|1[012])\b))"
    r"(?: about| around| only| just)? (\d{1,3})\b(?![:.]\d| ?(?:am|pm|o'clock))(?: years? old)?"
)
_AGO = re.compile(r"\b(?:(\d{1,3}) years? ago|a year ago|last year)\b")
_YEAR = re.compile(r"(?<![\d$€£])(\d{4})(?![\ds])")


def time_named(text: str, birth: date | None, today: date) -> tuple[Span | None, str]:
    """The span that folded `text` names, and `text` without those words. Ages need a `birth`."""
    first_year = birth.year if birth else today.year - _OLDEST

    def aged(first: int, last: int) -> Span | None:
        if not birth:
            return None
        return add_years(birth, min(first, _OLDEST)), add_years(birth, min(last, _OLDEST) + 1) - DAY

    def years(first: int, last: int) -> Span:
        return date(max(1, first), 1, 1), date(max(1, min(last, today.year)), 12, 31)

    text = _NUMBER.sub(lambda m: str(_NUMBERS.get(m[1], 0) + _NUMBERS[m[2]]), text)
    if lived := [
        year for year in map(int, _YEAR.findall(text)) if first_year <= year <= today.year
    ]:
        return years(min(lived), max(lived)), text
    if match := re.search(rf"\b(?:your|my) {_A_DECADE}", text):
        span = aged(*_decade(match))
    elif match := re.search(rf"\bthe {_A_DECADE}", text):
        first, last = _decade(match)
        century = (today.year - first) // 100 * 100 if first < 100 else 0
        span = years(first + century, last + century)
    elif match := _AGO.search(text):
        span = years(*[today.year - int(match[1] or 1)] * 2)
    elif match := _AGE.search(text):
        span = aged(int(match[1]), int(match[1]))
    else:
        found = ((re.search(rf"\b(?:{cue})\b", text), ages) for cue, ages in _TIMES_OF_LIFE.items())
        match, ages = next(((match, ages) for match, ages in found if match), (None, (0, 0)))
        span = aged(*ages)
    return (span, text.replace(match[0], " ")) if match and span else (None, text)


def _decade(match: re.Match[str]) -> tuple[int, int]:
    start = _DECADES.get(match[2]) or int(match[2].removesuffix("s"))
    first, last = _PARTS_OF_DECADE[match[1]]
    return start + first, start + last
