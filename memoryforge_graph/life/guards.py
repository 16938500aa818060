"""Keep sexual content away from anyone under 18. It is a word list, and so no content filter."""

import re

_SEXUAL = re.compile(
    r"(?<!same-)\b(?:sex(?! education| therap)|sex[yo]|sexting|sexu[ae]l\w*|eroti\w*|porn\w*"
    r"|nude\w*|naked|seduc\w+|fetish\w*|prostitu\w+|strippers?|escorts?|brothel\w*|courtesans?"
    r"|cam ?girls?|onlyfans|nsfw|virginity|lolita|horny|molest\w*|rap(?:e[ds]?|ist)|incest\w*"
    r"|pa?edophil\w+|intercourse)\b|色情|性爱|性交|性行为|卖淫|妓女|エロ",
    re.I,
)
_MINOR = re.compile(
    r"\b(?:child\w*|kids?|\w*teen\w*|minors?|underage|girls?|boys?|school\w*|young|son|daughter"
    r"|adolescen\w+|pupils?|freshman|five|six|seven|eight|nine|ten|eleven|twelve|1[0-7]|[1-9])\b"
    r"|儿童|未成年|少女|少年",
    re.I,
)


def is_sexual(text: str) -> bool:
    """Whether `text` uses a word of the sexual-content list."""
    return bool(_SEXUAL.search(text))


def must_withhold(brief: str, words: str, age: int) -> bool:
    """Whether `words` of the brief are sexual and could concern someone under 18."""
    sentences = [part for part in re.split(r"[.!?。\n]", brief) if words in part] or [brief]
    undated = (re.sub(r"\d{4}(-\d\d){1,2}", "", part) for part in sentences)  # A month is no age.
    return is_sexual(words) and (age < 18 or any(map(_MINOR.search, undated)))
