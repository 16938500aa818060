"""What a query asks about, and about what time. The cues are English."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from memoryforge_graph.dates.calendar import YEAR
from memoryforge_graph.dates.partial import DayRange, days_of_parts
from memoryforge_graph.dates.reader import OLDEST_AGE, Kind, find_times, first_time
from memoryforge_graph.text.english.questions import (
    ASKING_WORDS,
    BACK_REFERENCE,
    FAMILIAR_RELATIONS,
    PRESENT_TIME,
)
from memoryforge_graph.text.english.times import with_digits
from memoryforge_graph.text.words import VOWEL_SIGNS, fold, stems

_MOST_TOPICS_OF_A_FOLLOW_UP = 2
_TIME_KINDS: tuple[Kind, ...] = (
    "decade",
    "short decade",
    "years ago",
    "last year",
    "age",
    "life stage",
)


@dataclass(frozen=True)
class Question:
    """`topics` are the stems asked about, each with its synonyms. `span` is the time it names.

    One that `follows_up`, as "How old were you then?" does, is about what was said before it.
    """

    topics: tuple[frozenset[str], ...]
    span: DayRange | None
    about_today: bool
    follows_up: bool


def read_question(
    query: str, birth: date | None, today: date, language: str = "English"
) -> Question:
    """Read a query put to someone born on `birth`."""
    text = fold(query)
    span, rest = _time_asked_about(with_digits(text), birth, today)
    rest = ASKING_WORDS.sub(" ", PRESENT_TIME.sub(" ", rest))
    topics = []
    for word in dict.fromkeys(re.findall(rf"[\w{VOWEL_SIGNS}]+", rest)):
        if word in FAMILIAR_RELATIONS:
            topics.append(stems(" ".join([word, *FAMILIAR_RELATIONS[word]]), language))
        else:
            topics += [frozenset([stem]) for stem in sorted(stems(word, language))]
    about_today = bool(PRESENT_TIME.search(text))
    if about_today and not topics and not span:
        span = (today - YEAR, today)
    refers_back = bool(BACK_REFERENCE.search(text)) and len(topics) <= _MOST_TOPICS_OF_A_FOLLOW_UP
    return Question(tuple(topics), span, about_today, not span and (refers_back or not topics))


def _time_asked_about(text: str, birth: date | None, today: date) -> tuple[DayRange | None, str]:
    """The days that a query is about, and the rest of the query.

    People misremember months, so a date counts as its whole year.
    """
    first_year = birth.year if birth else max(1, today.year - OLDEST_AGE)
    years = [time.first for time in find_times(text, "year")]
    if lived := [year for year in years if first_year <= year <= today.year]:
        return (date(min(lived), 1, 1), date(max(lived), 12, 31)), text
    if time := first_time(text, *_TIME_KINDS):
        with suppress(ValueError):  # An age without a birth date, or a year before the year 1.
            first, last = time.days(today, birth)
            span = days_of_parts(last.year) if time.kind == "years ago" else (first, last)
            return span, text.replace(time.words, " ")
    return None, text


def relations_meant(word: str) -> tuple[str, ...]:
    """The relations that a word such as "mom" or "parents" stands for."""
    return FAMILIAR_RELATIONS.get(word, (word,))
