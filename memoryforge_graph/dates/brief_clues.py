"""Read ages, birth dates and eras out of a brief's words, where the wording leaves no doubt."""

import re
import unicodedata
from calendar import month_abbr
from dataclasses import dataclass

Range = tuple[int, int]

_PARTS = {"": (0, 9), "early": (0, 3), "mid": (4, 6), "late": (7, 9)}
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties"]
_DECADES.append("nineties")
_PART = r"(?:(?P<part>early|mid|late)[- ]?)?"
_DECADE = rf"(?P<decade>\d0'?s|{'|'.join(_DECADES)})\b"
_YEARS_OLD = r"(?P<age>-?\d{1,5})(?:\.\d+)?[- ]*(?:(?:years?|yrs?)[- ]*old|y/?o)\b(?!'s)"

# An age is the protagonist's only if no other noun phrase has begun before it, as one has in
# "the mother of a 2-year-old" and "an innkeeper with a 200-year-old house".
_PLAIN_WORD = r"(?!(?:an?|the|of|with|whose|who|and|has|his|her|their|my|to|for|\w+ing)\b)[^\W\d]+"
_SUBJECT = (
    rf"^[^\w-]*(?:(?:{_PLAIN_WORD} ?){{1,3}}(?:,| is| am|'m) )?"
    rf"(?:(?:an?|the) )?(?:{_PLAIN_WORD},? ){{0,3}}"
)
_KIN = r"kids?|child|children|sons?|daughters?|twins|boys?|girls?|baby|wife|husband"
_FIRST_PHRASE = rf"^(?:(?!\b(?:of|with|whose|for|has|to|who \w+s|{_KIN})\b).)*?"
_AGES = [
    rf"{_SUBJECT}{_YEARS_OLD}",
    rf"{_SUBJECT}(?P<months>\d{{1,2}})[- ]months?[- ]old",
    rf"{_SUBJECT}(?P<part>early|mid|late)[- ]?{_DECADE}(?!.*\b(?:fan|is \d))",
    rf"{_FIRST_PHRASE}\b(?:(?:who|she|he) is|now) {_YEARS_OLD}",
    rf"{_FIRST_PHRASE}(?:(?<!ed )\baged|(?:^|[,.;(] ?)age:?) (?P<age>-?\d{{1,5}})\b",
    rf"{_FIRST_PHRASE}, (?P<age>\d{{1,3}})(?: years old)?(?:,|\.?$)",
    rf"^(?:(?!\b(?:of|with|whose|for|who|\w+ed(?= (?:in|to)\b))\b).)*?"
    rf"\bin (?:his|her|their|my) {_PART}{_DECADE}",
    rf"{_SUBJECT}(?:child|boy|girl|(?:wo)?man|someone|person|widow(?:er)?) of (?P<age>\d{{1,3}})\b",
    r"^(?:一[位个名個])?(?P<age>\d{1,5}) ?[岁歳歲](?!.{0,6}的(?:妈|爸|父|母|爷|奶))",
]
_BORN = re.compile(r"\b(?:born|birthday)\b(?P<when>[^.;]{0,45})|(?P<year>\d{4})年出?生", re.I)
_SOMEONE_ELSE = re.compile(
    rf"\b(?:whose|his|her|their|with|of|to)(?: \w+){{0,2}} (?:{_KIN}|\w+ther)(?:'s| was| were)? $",
    re.I,
)
_MONTHS = [name.lower() for name in month_abbr]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS[1:])})[a-z]*"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_LEAD = r"^(?: is)?(?: in (?-i:[A-Z])[\w ,]*?)?,?(?: (?:on|in))?(?: the)? "
_BIRTHS = [
    rf"{_LEAD}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"{_LEAD}{_DAY} (?:of )?{_MONTH}(?:,? (?P<year>\d{{4}}))?",
    rf"{_LEAD}{_MONTH} {_DAY}\b(?:,? (?P<year>\d{{4}}))?",
    rf"{_LEAD}(?:{_MONTH} )?(?P<year>\d{{4}})\b",
]
_SETTING = re.compile(
    rf"(?P<before>\w+ )?\b[Ii]n (?P<era>{_PART}\d{{3}}0'?s) (?=[A-Z])",
)
_NOT_A_SETTING = re.compile(r"(?:born|up|\w+ed|age|interest|place|expert|speciali\w+|set) ", re.I)


@dataclass(frozen=True)
class Clues:
    """What a brief says about time. Ranges are inclusive."""

    ages: Range | None = None
    birth_year: int | None = None
    birth_month: int | None = None
    birth_day: int | None = None
    era: Range | None = None

    def without_birth(self) -> "Clues":
        """The age and the era alone."""
        return Clues(ages=self.ages, era=self.era)


def read_clues(brief: str) -> Clues:
    """The clues that need no model to understand."""
    text = " ".join(unicodedata.normalize("NFKC", brief).split())
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).replace("\u2019", "'")
    year, month, day = _birth(text)
    settings = (
        years_in(match["era"])
        for match in _SETTING.finditer(text)
        if not _NOT_A_SETTING.match((match["before"] or "").replace("based", ""))
    )
    return Clues(_ages(text[:400]), year, month, day, next(settings, None))


def years_in(words: str) -> Range | None:
    """The year or the decade that `words` name in digits."""
    if decade := re.search(rf"{_PART}(?<!\d)(?P<start>\d{{3}}0)(?:'?s|er|年代)", words, re.I):
        return _within_decade(int(decade["start"]), decade["part"])
    if year := re.search(r"(?<!\d)\d{4}(?!\d)", words):
        return int(year[0]), int(year[0])
    return None


def _within_decade(start: int, part: str | None) -> Range:
    low, high = _PARTS[(part or "").lower()]
    return start + low, start + high


def _ages(text: str) -> Range | None:
    for pattern in _AGES:
        if not (match := re.match(pattern, text, re.I)):
            continue
        found = match.groupdict()
        if decade := (found.get("decade") or "").lower():
            tens = _DECADES.index(decade) + 2 if decade in _DECADES else int(decade[0])
            return _within_decade(tens * 10, found["part"])
        age = int(found["months"]) // 12 if "months" in found else int(found["age"])
        return age, age
    return None


def _birth(text: str) -> tuple[int | None, int | None, int | None]:
    for mention in _BORN.finditer(text):
        if mention["year"]:
            return int(mention["year"]), None, None
        if _SOMEONE_ELSE.search(text[max(0, mention.start() - 60) : mention.start()]):
            continue
        for pattern in _BIRTHS:
            if match := re.match(pattern, mention["when"], re.I):
                year, month, day = (match.groupdict().get(key) for key in ("year", "month", "day"))
                if month and not month.isdigit():
                    month = str(_MONTHS.index(month.lower()))
                return _number(year), _number(month), _number(day)
    return None, None, None


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
