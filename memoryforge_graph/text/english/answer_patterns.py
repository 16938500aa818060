"""Words and patterns with which the evaluations read answers and messages, without a judge."""

import re

# An answer that opens by denying the question's premise.
DENIAL = re.compile(
    r"(?i)^\W*(?:\w+\W+){0,2}(?:no|nope)\b(?! ?\w)"
    r"|^[^.!?]*\b(?:not quite|(?:is|was|did)(?:n['\u2019]t| not))\b"
    r"|^[^.!?]*n['\u2019]t think so"
)
ASSENT = re.compile(r"(?i)\b(?:y(?:es|eah|ep)|(?:that|you)(?:['\u2019]\w+| is| are) right)\b")
# A capitalised interjection, such as "Unfortunately," or "Hmm,", which is not a name.
OPENING_REMARK = re.compile(r"(?<![\w,] )\b(?:[A-Z]\w{6,}ly|[HUM][hm]*m+|Uh+|Gosh|Um+),")
# A location after a name: " in Sligo".
LOCATION = re.compile(r"(?<=\w),? in [A-Z][\w ,]*")
# Capitalised words that name nobody and nothing in particular.
GENERIC_WORDS = """
    yes yeah yep well sure actually oh ah no nope sorry honestly back first just thanks thank
    those these what why how right let don't didn't can't i'm i've it's that's she's he's mom mum
    dad mother father high school elementary primary secondary middle university college academy
    institute hospital center centre company inc st saint mr mrs january february march april may
    june july august september october november december
"""
MONTHS_THAT_ARE_NAMES = "april may june august"
# Words that do not help to tell one name from another, as in "the University of Cork".
NAME_FILLERS = ("the", "of")
COURTESY = r"(?i)\b(?:please|pls|thanks?|thx)\b"
