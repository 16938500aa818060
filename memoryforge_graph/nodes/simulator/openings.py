"""First words for a memory. Left alone, a small model begins every memory the same way."""

from random import Random

from memoryforge_graph.life.moment import Moment
from memoryforge_graph.life.words import is_english

_OPENINGS = {
    "habit": ("I used to", "{name} and I", "My {relation} {name}", "I always", "{often}, I"),
    "current habit": ("These days I", "{name} and I", "{often}, I", "I like to"),
    "event": ("I remember", "The day I", "I was with {name}", "My {relation} {name}"),
    "episode": ("{name} and I", "I was with {name}", "I remember"),
    "period": ("Back then I", "I spent those years", "In those days I", "For a while I"),
    "first period": ("I grew up", "When I was little"),
    "current period": ("These last years I", "Lately I", "For some time now I"),
}
_OFTEN = {
    "daily": "Most days",
    "weekly": "Most weeks",
    "monthly": "Once a month",
    "yearly": "Every year",
}


def opening(kind: str, moment: Moment, rng: Random, frequency: str | None = None) -> str | None:
    """Seeded first words for an English memory of this kind; None in other languages."""
    if not is_english(moment.language):
        return None
    if kind == "period" and moment.start == moment.birth_date:
        kind = "first period"
    elif moment.current:
        kind = f"current {kind}"
    other = moment.people[0] if moment.people else None
    return rng.choice([text for text in _OPENINGS[kind] if other or "{name}" not in text]).format(
        name=other and other.name,
        relation=other and other.relation,
        often=_OFTEN.get(frequency or ""),
    )
