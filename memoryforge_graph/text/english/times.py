"""English words and patterns for dates, decades and ages. `dates/reader.py` gives them meaning."""

import re

# The first and last year of each part of a decade. "Mid-thirties" is 34 to 36.
PARTS_OF_DECADE = {"": (0, 9), "early": (0, 3), "mid": (4, 6), "late": (7, 9)}

_UNITS = re.findall(
    r"\w+",
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: n for n, word in enumerate(_UNITS, 1)}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS, 2)}
_NUMBER = re.compile(rf"\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_NUMBERS)})\b(?! of\b)")
DECADES = {f"{word[:-1]}ies": _NUMBERS[word] for word in _TENS}
_MONTH_NAMES = re.findall(
    r"\w+", "january february march april may june july august september october november december"
)
MONTHS = {name: n for n, full in enumerate(_MONTH_NAMES, 1) for name in (full, full[:3])}
MONTHS["sept"] = 9

# "(?a:" keeps a look-alike such as the Turkish dotless i from matching when case is ignored.
PART = r"(?:(?P<part>(?a:early|mid|late))[- ]?)?"
DECADE = rf"(?P<decade>(?a:\d0'?s|{'|'.join(DECADES)}))\b"
MONTH = rf"(?P<month>(?a:{'|'.join(MONTHS)}))\b"
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_DECADE_SUFFIX = r"(?:'?s|er|年代)"
# Neither a price nor the start of "1990s".
_YEAR = rf"(?<![\d$€£])(?!\d{{3}}0{_DECADE_SUFFIX})(?P<year>\d{{4}})(?!\d)"
_AGE = r"(?: about| around| only| just)? (?P<age>\d{1,3})\b(?![:.]\d| ?(?:[ap]m|o'clock)\b)"
_AGE += r"(?: years? old)?"
# A bare "at 6" is more often a time of day than an age.
_AT = r"at(?! (?:about |around )?(?:\d|1[012])\b)"
_WAS = r"(?:as|you were|i was)"

DATES = (
    rf"{_YEAR}-(?P<month>0\d|1[0-2])(?:-(?P<day>\d\d))?\b",
    rf"\b{DAY},? (?:of )?{MONTH}[.,]? {_YEAR}",
    rf"\b{MONTH}[.,]? (?:{DAY},? )?{_YEAR}",
)
YEARS = (_YEAR,)
FULL_DECADES = (rf"{PART}(?<!\d)(?P<decade>\d{{3}}0){_DECADE_SUFFIX}",)
SHORT_DECADES = (rf"\bthe {PART}'?{DECADE}",)
YEARS_AGO = (r"\b(?:(?P<count>\d{1,3})|a) years? ago\b",)
MONTHS_AGO = (r"\b(?:(?P<count>\d{1,3})|a) months? ago\b",)
# A day or a month without a year.
DAYS_OF_THE_YEAR = (
    rf"\b{DAY} (?:of )?{MONTH}",
    rf"\b{MONTH}\.? (?:the )?{DAY}\b",
    rf"\b(?:last|this|this past) {MONTH}",
)
DAYS_AGO = (r"\b(?:(?P<count>\d{1,3})|a) days? ago\b",)
WEEKS_AGO = (r"\b(?:(?P<count>\d{1,3})|a) weeks? ago\b",)
# The fewest and the most days before today.
RECENT_DAYS = {
    r"the day before yesterday": (2, 2),
    r"yesterday|last night": (1, 1),
    r"this (?:morning|afternoon|evening)|earlier today": (0, 0),
    r"the other day|a (?:few|couple(?: of)?) days ago": (1, 7),
    r"(?:this|the past) week(?:end)?|(?:last|the) weekend": (0, 7),
    r"last week": (1, 14),
    r"(?:this|the past) month": (0, 31),
    r"a (?:few|couple(?: of)?) weeks ago": (7, 42),
    r"last month": (1, 62),
}
WEEKDAYS = {
    rf"(?:last|on|this past) {name}day": (number, number)
    for number, name in enumerate(("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"))
}
# The first month of each season, in the northern hemisphere.
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
LAST_SEASONS = {rf"(?:last|this past) {name}": (month, 0) for name, month in SEASONS.items()}
THIS_SEASONS = {rf"this {name}": (month, 0) for name, month in SEASONS.items()}
# The words before a time that make it a limit.
_FILLER = r"(?:the (?:year |\w+ of )?|you |i )?"
BEFORE = re.compile(rf"\b(?:before|prior to|earlier than|pre-)\s?{_FILLER}$")
UNTIL = re.compile(rf"\b(?:until|till|up to|by) {_FILLER}$")
AFTER = re.compile(rf"\b(?:after|later than|post-)\s?{_FILLER}$")
SINCE = re.compile(rf"\bsince {_FILLER}$")
IN_A_MONTH = re.compile(rf"\bin (?={MONTH}\W*$)")
QUANTITY = re.compile(
    r"\b\d{4}(?= (?:dollars|euros|pounds|bucks|miles|km|feet|met|kilo|people|times))"
)
LAST_YEAR = (r"\blast year\b",)
THIS_YEAR = (r"\bthis year\b",)
OWN_AGES = (
    rf"\b(?:your|my) {PART}'?{DECADE}",
    rf"\b(?:aged?(?: of)?|you were|i was|turn(?:ed|ing)|{_AT}){_AGE}",
    r"\bas an? (?P<age>\d{1,3})[- ]year[- ]old\b",
    r"\b(?:between|from) (?:the )?ages(?: of)? (?P<age>\d{1,3})\b",
    r"\bages(?: of)? \d{1,3} (?:and|to) (?P<age>\d{1,3})\b",
)
# In a question these may be a time of day, or someone else's age.
LIKELY_AGES = (rf"\b(?:his|her|their) {PART}'?{DECADE}", rf"\b(?:at|was){_AGE}")
# The first and last age of each stage of life.
LIFE_STAGES = {
    rf"earliest|first memory|toddler|{_WAS} (?:very (?:little|young|small)|a baby)": (0, 6),
    r"childhood|(?:^|(?<=you )|(?<=\bi )|(?<=like )|(?<=, )|(?<=while ))gr[eo]w(?:ing)? up": (
        0,
        12,
    ),
    rf"{_WAS} (?:little|small|a (?:\w+ )?(?:child|kid|boy|girl))": (0, 12),
    r"teens?|teenage(?:rs?)?|adolescen\w+": (13, 19),
    r"young (?:adult|man|woman)\w*": (18, 29),
    rf"youth|{_WAS} young(?:er)?": (6, 25),
    r"middle[- ]age\w*|midlife": (40, 60),
}
# Where a sentence such as "in 1998, not 2005" divides, and the mark of the half that it denies.
CONTRAST = re.compile(r"\bbut\b|;| (?=not\b|instead\b|rather\b)")
DENIAL = re.compile(r"\bnot\b|n't|instead|rather")


def with_digits(text: str) -> str:
    """Lower-case `text` with numbers below 100 in digits: "at 21" for "at twenty-one"."""
    return _NUMBER.sub(lambda m: str(_NUMBERS.get(m[1], 0) + _NUMBERS[m[2]]), text)
