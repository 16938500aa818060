"""English patterns for the protagonist's own age, birth date and era in a brief."""

import re

from memoryforge_graph.text.english.times import DAY, DECADE, MONTH, PART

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
AGES = [
    rf"{_SUBJECT}{_YEARS_OLD}",
    rf"{_SUBJECT}(?P<months>\d{{1,2}})[- ]months?[- ]old",
    rf"{_SUBJECT}(?=early|mid|late){PART}{DECADE}(?!.*\b(?:fan|is \d))",
    rf"{_FIRST_PHRASE}\b(?:(?:who|she|he) is|now) {_YEARS_OLD}",
    rf"{_FIRST_PHRASE}(?:(?<!ed )\baged|(?:^|[,.;(] ?)age:?) (?P<age>-?\d{{1,5}})\b",
    rf"{_FIRST_PHRASE}, (?P<age>\d{{1,3}})(?: years old)?(?:,|\.?$)",
    rf"^(?:(?!\b(?:of|with|whose|for|who|\w+ed(?= (?:in|to)\b))\b).)*?"
    rf"\bin (?:his|her|their|my) {PART}{DECADE}",
    rf"{_SUBJECT}(?:child|boy|girl|(?:wo)?man|someone|person|widow(?:er)?) of (?P<age>\d{{1,3}})\b",
    r"^(?:一[位个名個])?(?P<age>\d{1,5}) ?[岁歳歲](?!.{0,6}的(?:妈|爸|父|母|爷|奶))",
]
BORN = re.compile(r"\b(?:born|birthday)\b(?P<when>[^.;]{0,45})|(?P<year>\d{4})年出?生", re.I)
SOMEONE_ELSE = re.compile(
    rf"\b(?:whose|his|her|their|with|of|to)(?: \w+){{0,2}} (?:{_KIN}|\w+ther)(?:'s| was| were)? $",
    re.I,
)
_AFTER_BORN = r"^(?: is)?(?: in (?-i:[A-Z])[\w ,]*?)?,?(?: (?:on|in))?(?: the)? "
BIRTH_DATES = [
    rf"{_AFTER_BORN}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"{_AFTER_BORN}{DAY} (?:of )?{MONTH}(?:,? (?P<year>\d{{4}}))?",
    rf"{_AFTER_BORN}{MONTH} {DAY}\b(?:,? (?P<year>\d{{4}}))?",
    rf"{_AFTER_BORN}(?:{MONTH} )?(?P<year>\d{{4}})\b",
]
SETTING = re.compile(
    rf"(?P<before>\w+ )?\b[Ii]n (?P<era>{PART}\d{{3}}0'?s) (?=[A-Z])",
)
NOT_A_SETTING = re.compile(r"(?:born|up|\w+ed|age|interest|place|expert|speciali\w+|set) ", re.I)
