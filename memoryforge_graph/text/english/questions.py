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
# A sentence that asks, with or without a question mark. Only the marks serve other languages.
ASKS = re.compile(
    r"[?\uff1f\u061f]|\b(?:tell (?:me|us) (?:about|how|what|why|who)"
    r"|I(?:'d| would) (?:love|like) to hear)\b"
    r"|^\W*(?:please )?describe\b",
    re.I,
)
YOU = re.compile(r"\b(?:you|your|yours|yourself)\b", re.I)
ONESELF = re.compile(r"\b(?:i|my|we|our)\b", re.I)
_SYNONYMS = {
    **FAMILIAR_RELATIONS,
    **{"mother": ("mom", "mum", "mama"), "father": ("dad", "daddy", "papa")},
    # Formal words for a life's occasions. Memories have the plain ones, and a small embedder
    # does not know that they are the same.
    **{
        formal: tuple(plain.split())
        for words, plain in {
            "nuptials matrimony wedlock": "wedding married",
            "betrothal": "engaged proposed",
            "breakup breakups separation": "divorce",
            "bereavement bereavements demise": "died funeral",
            "occupation profession vocation livelihood employment": "job",
            "pastime pastimes": "hobby",
            "schooling education": "school college university",
            "ailment ailments": "illness sick hospital",
            "relocation": "moved",
        }.items()
        for formal in words.split()
    },
}


def synonyms_of(word: str) -> tuple[str, ...]:
    """The word with the others that a memory may have for it, or nothing if it has none."""
    return (word, *_SYNONYMS[word]) if word in _SYNONYMS else ()


NAMES_THAT_ARE_WORDS = frozenset({"will", "may", "hope", "bill", "mark", "so", "do", "he", "an"})
POSSESSIVE = re.compile(r"^(?:my|your|his|her|their|the) ")
GENDER_OF_TITLE = {
    "mr": "male",
    "mister": "male",
    "mrs": "female",
    "ms": "female",
    "miss": "female",
}
# Questions about nothing in most lives. Their mean vector is what all asking has in common, and
# their nearest memories show how near an embedder puts unrelated texts.
UNRELATED_QUESTIONS = (
    "What is the boiling point of tungsten?",
    "How do penguins moult?",
    "Explain the rules of sumo wrestling.",
    "Who designed the Sydney Opera House?",
    "Have you ever been inside a submarine?",
    "Tell me about your trip to the moon.",
    "Did you ever keep a camel?",
    "Do you believe in ghosts?",
    "What do you think of modern architecture?",
    "Did you ever go skydiving?",
    "Do you know anything about cryptocurrency?",
    "Have you ever met an astronaut?",
    "What is your opinion of chess computers?",
    "Do you speak Finnish?",
    "Which volcano is your favourite?",
    "Were you ever on television?",
)
