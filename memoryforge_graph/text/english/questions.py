"""English words by which a question asks, names a relative or refers back."""

import re

# The words of asking, which say nothing of what is asked about.
ASKING_WORDS = re.compile(
    r"\b(?:you|your|yours|yourself|what|whats|where|why|how|whom|do|does|did|can|could|should|ever"
    r"|any|anything|anyone|some|something|tell|remember|recall|memory|memories|life|happen|happened"
    r"|please|describe|think|know|get|got|go|going|kind|sort|much|really|back|around|during|things?"
    r"|hi|hello|hey|thanks|yes|no|ok|okay|am|if|just|still|usually|doing)\b|(?<=\w)'\w+"
)
_MOTHER, _FATHER, _CHILDREN = ("mother",), ("father",), ("son", "daughter")
FAMILIAR_RELATIONS = {
    word: relations
    for words, relations in {
        "mom mum mama mommy mummy": _MOTHER,
        "dad papa daddy": _FATHER,
        "parent parents folks": _MOTHER + _FATHER,
        "grandma granny nana": ("grandmother",),
        "grandpa granddad grandad": ("grandfather",),
        "grandparent grandparents": ("grandmother", "grandfather"),
        "kid kids child children": _CHILDREN,
        "sibling siblings": ("brother", "sister"),
        "spouse partner ex": ("wife", "husband", "partner"),
        "coworker coworkers workmate": ("colleague",),
    }.items()
    for word in words.split()
}
PRESENT_TIME = re.compile(
    r"\b(?:these days|nowadays|current(?:ly)?|lately|recent(?:ly)?|now|today|at present"
    r"|at the moment|this year|(?:this|last) (?:week|weekend|month))\b"
)
BACK_REFERENCE = re.compile(r"\b(?:then|that|there|it|he|she|him|her|his|they|them)\b")
