"""English words for choosing the keys that trigger a lorebook's entries."""

import re

from memoryforge_graph.text.words import stems

# Words of any conversation. As a key, one would trigger its memory at random.
COMMON_STEMS = stems(
    """always never often ever every each most some many much more less just still even only really
    once again back down over under through around together another other first last next little
    long good well make made take took come came going went know knew think thought feel felt
    want need tell told said says look thing something what where because though could should
    will these those than such both during until remember days week month today like help keep
    kept find found give gave start begin began decide moment life despite causing spend spent
    local near onto across along behind inside outside without between people place small large
    trying getting making having early later usually finally really especially sometimes
    alone surrounded shared against everything nothing anything time year night morning evening
    part number answer leave show name word hand face side room home house
    left right hour minute second line
    monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december"""
)
_DETERMINER = r"[Tt]he|[Aa]n?|[Mm]y|[Hh]is|[Oo]ur|[Tt]heir|\w+['\u2019]s"
_PHRASE = (
    r" (?:[\w-]+ )??([a-z]+)(?<![^e]ed)(?<!ly)(?<!est)"
    r"(?=[.,;:!?]|$| (?:of|in|on|onto|at|to|for|with|from|and|or|that|was|were|is|had|by|as|I)\b)"
)
# The last word of a phrase that begins with a determiner, unless it ends like a verb or adverb.
NOUN = re.compile(rf"\b(?:{_DETERMINER}){_PHRASE}")
# Titles leave determiners out, as in "playing dominoes".
NOUN_IN_TITLE = re.compile(rf"\b(?=(?:{_DETERMINER}|\w+ing|with|of|from){_PHRASE})")

# The words that people use when they ask about each type of milestone.
MILESTONE_KEYS = {
    "wedding": ("wedding", "married", "marriage"),
    "divorce": ("divorce", "divorced"),
    "birth of child": ("first child", "baby"),
    "first job": ("first job",),
    "career change": ("career",),
    "higher education": ("university", "college"),
    "leaving school": ("dropped out",),
    "move": ("moved",),
    "retirement": ("retired", "retirement"),
    "roots": ("childhood", "hometown"),
}
DEATH_KEYS = ("died", "funeral")
