"""Keep sexual content away from anyone under 18. It is a word list, and so no content filter."""

import re

_SEXUAL = re.compile(
    r"(?<!same-)\b(?:sex(?! education| therap| of )|sex[yo]|sexting|sexu[ae]l\w*|eroti\w*|porn\w*"
    r"|seduc\w+|fetish\w*|prostitu\w+|brothel\w*|courtesans?|nude\w*"
    r"|cam ?girls?|onlyfans|nsfw|virginity|lolita|horny|molest(?:s|ed|ing|ers?|ation)?"
    r"|rap(?:e[ds]?|ist)|incest\w*"
    r"|pa?edophil\w+|intercourse)\b|色情|性爱|性交|性行为|卖淫|妓女|エロ",
    re.I,
)
# These have everyday uses too: in a name, as a verb, and of or beside a thing.
_AMBIGUOUS = re.compile(r"\b(?:naked|strippers?|escorts?)\b", re.I)
_EVERYDAY = re.compile(
    r"\b(?:Ford|[Mm]y|[Oo]ur|[Hh]is|[Hh]er|old|\d{4}) Escorts?\b"
    r"|(?i:\b(?:police|armed|military|naval|fighter|convoy|destroyer|funeral|under) escorts?\b"
    r"|\b(?:paint|wire|floor|varnish) strippers?\b|\bstripper wells?\b"
    r"|\bescorts? (?:the|her|him|me|us|them|vessel|ship|carrier|vehicle|car)\b"
    r"|\bnaked (?:eye|bulb|light|flame|blade|truth|ambition|branch|mole)\w*)"
)
_MINOR = re.compile(
    r"\b(?:child\w*|kids?|\w*teen\w*|minors?|underage|girls?|boys?|school\w*|young|son|daughter"
    r"|adolescen\w+|pupils?|freshman|five|six|seven|eight|nine|ten|eleven|twelve|1[0-7]|[1-9])\b"
    r"|儿童|未成年|少女|少年",
    re.I,
)


def sexual_word(text: str) -> str | None:
    """The first word of the sexual-content list that `text` uses."""
    found = _SEXUAL.search(text) or _AMBIGUOUS.search(_EVERYDAY.sub("", text))
    return found[0] if found else None


def is_sexual(text: str) -> bool:
    """Whether `text` uses a word of the sexual-content list."""
    return bool(sexual_word(text))


def must_withhold(brief: str, words: str, age: int) -> bool:
    """Whether `words` of the brief are sexual and could concern someone under 18."""
    sentences = [part for part in re.split(r"[.!?。\n]", brief) if words in part] or [brief]
    undated = (re.sub(r"\d{4}(-\d\d){1,2}", "", part) for part in sentences)  # A month is no age.
    return is_sexual(words) and (age < 18 or any(map(_MINOR.search, undated)))
