"""English patterns by which a sentence mentions a relative."""

import re

_QUALIFIERS = {
    **{word: word for word in ("older", "younger", "step", "half", "great", "foster", "other")},
    **{word: word for word in ("childhood", "school", "university", "in-law")},
    **{"elder": "older", "big": "older", "little": "younger", "in law": "in-law"},
}
_QUALIFIER = "|".join(_QUALIFIERS)
RELATION_PHRASE = re.compile(rf"\b((?:(?:{_QUALIFIER})[- ])*)(\w+)([- ]in[- ]law)?")
OWN_ATTRIBUTES = r"(?:\w+ )?name|job|work|death|birth|wedding"


def qualifiers_and_noun(relation: str) -> tuple[set[str], str]:
    """Such as {"older"} and "brother"."""
    phrases = RELATION_PHRASE.findall(relation)
    before, word, after = phrases[-1] if phrases else ("", relation, "")
    return {_QUALIFIERS[found] for found in re.findall(_QUALIFIER, before + after)}, word
