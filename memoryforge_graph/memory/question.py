"""What a query asks about, and about what time. The cues are English."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice

from memoryforge_graph.dates.calendar import DAY, YEAR
from memoryforge_graph.dates.partial import DayRange, days_of_parts
from memoryforge_graph.dates.reader import OLDEST_AGE, Kind, Time, find_times
from memoryforge_graph.memory.ranking.keywords import Topic, terms
from memoryforge_graph.text.english import questions as english
from memoryforge_graph.text.english import times
from memoryforge_graph.text.words import VOWEL_SIGNS, encodable, fold, sentences_of

_LONGEST_QUERY, _LONGEST_FOCUS = 20_000, 2000
# A message of up to this many characters is searched for whole, with what leads up to its question.
_SHORT_MESSAGE = 300
_WORDS_OF_A_SEARCH = 4
_MOST_TOPICS_OF_A_FOLLOW_UP, _MOST_TIMES = 2, 20
_CALENDAR: tuple[Kind, ...] = ("date", "year", "decade", "short decade")
_OF_THE_LIFE: tuple[Kind, ...] = ("age", "life stage")
_NAMED_IN_TEXTS: tuple[Kind, ...] = ("date", "year", "day of the year")
_FROM_TODAY: tuple[Kind, ...] = (
    *("day of the year", "days ago", "weeks ago", "months ago", "years ago", "recent days"),
    *("weekday", "last season", "this season", "last year"),
)


@dataclass(frozen=True)
class Question:
    """`text` is the part of a query to search for, and `topics` its stems, each with its synonyms.

    `span` is the time that it names. A memory of another time counts too if it has all the
    `time_words`, such as "April 21". A question that `follows_up`, as "How old were you then?"
    does, is about what was said before it.
    """

    text: str
    topics: tuple[Topic, ...]
    span: DayRange | None
    time_words: tuple[Topic, ...]
    about_today: bool
    follows_up: bool


def read_question(
    query: str, birth: date | None, today: date, language: str = "English", whole: bool = False
) -> Question:
    """Read a query put to someone born on `birth`. Unless `whole`, a long one is cut down."""
    text = encodable(query[-_LONGEST_QUERY:])
    text = (text if whole else _focus(text, language))[-_LONGEST_FOCUS:]
    span, time_words, rest = None, "", []
    sentences = list(map(fold, sentences_of(text)))
    asked = " ".join(filter(english.ASKS.search, sentences))
    stands_alone = bool(asked) and not _refers_back(asked, _topics(asked, language))
    for sentence in sentences:
        # In "I married in 2015. What was your wedding like?", the year is the speaker's own.
        is_aside = not (english.ASKS.search(sentence) or english.YOU.search(sentence))
        if not (is_aside and stands_alone):
            if not _topics(times.IN_A_MONTH.split(sentence)[0], language):
                sentence = times.IN_A_MONTH.sub("last ", sentence)
            is_news = is_aside and not asked and _is_about_oneself(sentence)
            named, words, sentence = _time_named(sentence, birth, today, is_news)
            span, time_words = (named, words) if named else (span, time_words)
        rest.append(sentence)
    topics = _topics(" ".join(rest), language)
    about_today = bool(english.PRESENT_TIME.search(fold(text)))
    if about_today and not topics and not span:
        span = (today if "today" in fold(text) else today - YEAR, today)
    follows_up = not span and _refers_back(text, topics)
    return Question(text, topics, span, _topics(time_words, language), about_today, follows_up)


def relations_meant(word: str) -> tuple[str, ...]:
    """The relations that a word such as "mom" or "parents" stands for."""
    return english.FAMILIAR_RELATIONS.get(word, (word,))


def _focus(message: str, language: str) -> str:
    """A long message's questions, without the scene-setting that would drown them."""
    if len(message) <= _SHORT_MESSAGE:
        return message
    sentences = sentences_of(message)
    numbered = list(enumerate(sentences))
    asking = [at for at, sentence in numbered if english.ASKS.search(sentence)]
    addressed = [at for at, sentence in numbered if english.YOU.search(sentence)]
    with_a_topic = [at for at in asking if _topics(fold(sentences[at]), language)]
    chosen = [at for at in with_a_topic if at in addressed] or with_a_topic or asking or addressed
    text = " ".join(sentences[at] for at in chosen)
    topics = _topics(fold(text), language)
    if chosen and len(topics) <= 1 and _refers_back(text, topics):  # "What was it like?"
        return " ".join(sentences[max(0, chosen[-1] - 1) : chosen[-1] + 1])
    return text or message


def _is_about_oneself(sentence: str) -> bool:
    """Whether it is a statement such as "I broke my leg yesterday", and no search for "my leg"."""
    words = sentence.split()
    return len(words) > _WORDS_OF_A_SEARCH and bool(english.ONESELF.search(" ".join(words[:4])))


def _topics(text: str, language: str) -> tuple[Topic, ...]:
    rest = english.ASKING_WORDS.sub(" ", english.PRESENT_TIME.sub(" ", text))
    topics: list[Topic] = []
    for word in re.findall(rf"[\w{VOWEL_SIGNS}]+", rest):
        if synonyms := english.synonyms_of(word):
            topics.append(frozenset(terms(" ".join(synonyms), language)))
        else:
            topics += [frozenset([term]) for term in terms(word, language)]
    return tuple(dict.fromkeys(topics))


def _refers_back(text: str, topics: tuple[Topic, ...]) -> bool:
    few = len(topics) <= _MOST_TOPICS_OF_A_FOLLOW_UP
    return not topics or (few and bool(english.BACK_REFERENCE.search(fold(text))))


def _time_named(
    sentence: str, birth: date | None, today: date, is_news: bool
) -> tuple[DayRange | None, str, str]:
    """The days that a sentence asks about, their name if a memory may have it, and the rest.

    In the speaker's own news, a time such as "yesterday" is not asked about.
    """
    text = times.QUANTITY.sub("", times.with_digits(sentence))
    first_day = birth or date(max(1, today.year - OLDEST_AGE), 1, 1)
    for kind in (*_CALENDAR, *_OF_THE_LIFE, *(() if is_news else _FROM_TODAY)):
        found = {time.words: _days(time, birth, today) for time in _longest_times(text, kind)}
        if lived := {w: d for w, d in found.items() if first_day <= d[1] and d[0] <= today}:
            named = min(days[0] for days in lived.values()), max(days[1] for days in lived.values())
            limits = [
                limit
                for words, days in lived.items()
                if (limit := _as_limit(days, text.partition(words)[0], first_day, today)) != days
            ]
            before, words, after = text.partition(next(iter(lived)))
            if len(limits) == len(lived):
                span = max(first for first, _ in limits), min(last for _, last in limits)
                return span, "", f"{before} {after}"
            is_a_name = kind in _NAMED_IN_TEXTS or (kind == "life stage" and words.isalpha())
            return named, words if is_a_name else "", f"{before} {after}"
    return None, "", sentence


def _longest_times(text: str, kind: Kind) -> list[Time]:
    """Without those that are part of another, as "May 2023" is of "8 May 2023"."""
    found = list(islice(find_times(text, kind), _MOST_TIMES))
    return [t for t in found if not any(t.words in o.words and t.words != o.words for o in found)]


def _days(time: Time, birth: date | None, today: date) -> DayRange:
    with suppress(ValueError, OverflowError):  # An age without a birth date, or no such day.
        first, last = time.days(today, birth)
        return days_of_parts(last.year) if time.kind == "years ago" else (first, last)
    return date.max, date.max


def _as_limit(span: DayRange, words_before: str, first_day: date, today: date) -> DayRange:
    """The days before or after `span`, if the words that lead up to it say so."""
    first, last = span
    if times.BEFORE.search(words_before):
        return first_day, first - DAY
    if times.UNTIL.search(words_before):
        return first_day, last
    if times.AFTER.search(words_before):
        # "After you turned 40" begins on that birthday.
        return first if words_before.endswith((" you ", " i ")) else last + DAY, today
    return (first, today) if times.SINCE.search(words_before) else span
