"""English patterns that the checks of a memory's text use."""

import re

YEAR_NUMBER = re.compile(
    r"(?<![\d$€£#.,:-])\d{4}(?![\d,]\d|\d| (?:dollars|euros|miles|km|feet|met))"
)
# A term or a plan may name a year that is still to come.
YEAR_AHEAD = re.compile(r"\b(?:until|till|through|by|to|for|before|due in|class of) \d{4}\b", re.I)
OWN_AGE = re.compile(
    r"\b(?:I was|I am|I'm|I turned)(?: only| just)? (\d{1,3})"
    r"(?= years? old| (?:and|when|then|that|at)\b|[.,;!?](?!\d)|$)"
)


def says_i(text: str) -> bool:
    """Whether an English text speaks of its speaker."""
    return bool(re.search(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us)\b", text))
