"""English words for choosing the keys that trigger a lorebook's entries."""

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
    alone surrounded shared"""
)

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
