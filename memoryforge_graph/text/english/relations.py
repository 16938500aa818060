"""What the English word for a relation says: its role, its gender and its way through a family."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Gender = Literal["female", "male", "nonbinary"]
Role = Literal[
    "parent", "sibling", "partner", "child", "relative", "friend", "colleague", "pet", "other"
]
CLOSE_FAMILY: tuple[Role, ...] = ("parent", "sibling", "partner", "child")

# A way through the family, such as a parent's sibling. The shorter ones come first.
Path = tuple[str, ...]
KIN_WORDS: dict[Path, str] = {
    ("parent",): "mother father parent",
    ("spouse",): "wife husband spouse",
    ("child",): "daughter son child",
    ("sibling",): "sister brother sibling",
    ("parent", "parent"): "grandmother grandfather grandparent",
    ("child", "child"): "granddaughter grandson grandchild",
    ("parent", "sibling"): "aunt uncle relative",
    ("sibling", "child"): "niece nephew relative",
    ("spouse", "parent"): "mother-in-law father-in-law parent-in-law",
    ("child", "spouse"): "daughter-in-law son-in-law child-in-law",
    ("spouse", "sibling"): "sister-in-law brother-in-law sibling-in-law",
    ("sibling", "spouse"): "sister-in-law brother-in-law sibling-in-law",
    ("spouse", "child"): "stepdaughter stepson stepchild",
    ("parent", "spouse"): "stepmother stepfather step-parent",
    ("parent", "spouse", "child"): "stepsister stepbrother stepsibling",
}
_GENDERS: tuple[Gender, ...] = ("female", "male", "nonbinary")
_ROLES: dict[Path, Role] = {
    **dict.fromkeys([("parent",), ("parent", "spouse")], "parent"),
    **dict.fromkeys([("child",), ("spouse", "child")], "child"),
    **dict.fromkeys([("sibling",), ("parent", "spouse", "child")], "sibling"),
    ("spouse",): "partner",
}
_OTHER_WORDS: dict[str, tuple[Role, Gender | None]] = {
    **dict.fromkeys(("girlfriend", "fiancée", "fiancee"), ("partner", "female")),
    **dict.fromkeys(("boyfriend", "fiancé", "fiance"), ("partner", "male")),
    **dict.fromkeys(("partner", "lover"), ("partner", None)),
    **dict.fromkeys(("dog", "cat", "pet"), ("pet", None)),
    "cousin": ("relative", None),
}
_AT_WORK_OR_SCHOOL = ("colleague", "boss", "supervisor", "instructor", "teacher", "classmate")
_SYNONYMS = {
    **{"mom": "mother", "mum": "mother", "dad": "father", "grandma": "grandmother"},
    **{"grandpa": "grandfather", "elder": "older", "big": "older", "little": "younger"},
    **{"former": "ex", "biological": "birth", "adopted": "adoptive", "deceased": "late"},
}
_QUALIFIER = re.compile(
    r"(older|younger|eldest|oldest|youngest|middle|only|twin|identical|fraternal|half|adoptive"
    r"|foster|birth|ex|late|estranged|first|second|third|fourth|maternal|paternal)(?:[- ]|$)"
)


class Relation(NamedTuple):
    """A relation, read. `role` is None for a word that we do not know."""

    word: str
    qualifiers: frozenset[str]
    role: Role | None
    gender: Gender | None
    path: Path

    @property
    def by_birth(self) -> bool:
        """Whether it is a parent, child or sibling whose dates biology limits."""
        close = self.path in (("parent",), ("child",), ("sibling",))
        return close and not self.qualifiers & {"adoptive", "foster"}

    @property
    def is_spouse(self) -> bool:
        """Whether the two are or were married."""
        return self.path == ("spouse",)


@lru_cache(maxsize=1024)
def read_relation(relation: str) -> Relation:
    """Take apart "older half-sister" or "ex-wife". "Business partner" is not a partner."""
    word = re.sub(r"\w+", lambda found: _SYNONYMS.get(found[0], found[0]), relation.lower().strip())
    qualifiers = set()
    while found := _QUALIFIER.match(word):
        qualifiers.add(found[1])
        word = word[found.end() :]
    word = word or ("sibling" if "twin" in qualifiers else "partner" * ("ex" in qualifiers))
    word = re.sub(r"^step[- ](?!parent)", "step", word).replace(" in law", "-in-law")
    for path, words in KIN_WORDS.items():
        if word in (listed := words.split()) and word != "relative":
            gender = None if word == listed[-1] else _GENDERS[listed.index(word)]
            return Relation(word, frozenset(qualifiers), _ROLES.get(path, "relative"), gender, path)
    role, gender = _OTHER_WORDS.get(word, (_role_of_a_phrase(word), None))
    return Relation(word, frozenset(qualifiers), role, gender, ())


def _role_of_a_phrase(phrase: str) -> Role | None:
    last = phrase.rpartition(" ")[2]
    if phrase.startswith("pet "):
        return "pet"
    if last == "relative" or phrase.startswith("great-"):
        return "relative"
    return "friend" if last == "friend" else "colleague" if last in _AT_WORK_OR_SCHOOL else None


def word_for(path: Path, gender: Gender) -> str:
    """What someone of this gender at the end of the path is called."""
    return KIN_WORDS[path].split()[_GENDERS.index(gender)]
